package daemon

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tfwitness/tfwitness/internal/attribution"
)

// familiesAtOnce bounds a look, so that the first outcomes of a burst need not wait for the last.
const familiesAtOnce = 100

// hint is a reason to look at some objects.
type hint struct {
	families []attribution.Family
	manner
	due time.Time
	// receipt is that of the message to delete once the outcome is saved, if there is one.
	receipt string
	// made is when the change was, if a message tells.
	made time.Time
	// applying is set for a call that may be part of an apply.
	applying bool
	tries    int
}

// manner is what the hints of one look have in common.
type manner struct {
	// prompt is set for word of a change, as opposed to the end of a wait.
	prompt     bool
	everyState bool
}

// hints holds those that await their look. It is safe for concurrent use.
type hints struct {
	mu      sync.Mutex
	waiting []hint
	added   chan struct{}
}

func newHints() *hints { return &hints{added: make(chan struct{}, 1)} }

// add lets a hint with no message replace an earlier one like it.
func (q *hints) add(h hint) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if h.receipt == "" {
		q.waiting = slices.DeleteFunc(q.waiting, func(old hint) bool {
			return old.receipt == "" && old.manner == h.manner && slices.Equal(old.families, h.families)
		})
	}
	q.waiting = append(q.waiting, h)
	select {
	case q.added <- struct{}{}:
	default:
	}
}

// messages counts those that are received and not yet deleted.
func (q *hints) messages() (count int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, h := range q.waiting {
		if h.receipt != "" {
			count++
		}
	}
	return count
}

// next waits for the hints of one look. It gives none once ctx has ended.
func (q *hints) next(ctx context.Context) []hint {
	for ctx.Err() == nil {
		taken, wait := q.take(time.Now())
		if len(taken) > 0 {
			return taken
		}
		select {
		case <-ctx.Done():
		case <-q.added:
		case <-time.After(wait):
		}
	}
	return nil
}

// take gives the hints that are due, those that need only some states first. Failing that, it says how long to wait.
func (q *hints) take(now time.Time) (taken []hint, wait time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	var chosen *manner
	wait = time.Hour
	for _, h := range q.waiting {
		if wait = min(wait, h.due.Sub(now)); !h.due.After(now) && (chosen == nil || chosen.everyState && !h.everyState) {
			chosen = &h.manner
		}
	}
	families := map[attribution.Family]bool{}
	q.waiting = slices.DeleteFunc(q.waiting, func(h hint) bool {
		if chosen == nil || h.manner != *chosen || h.due.After(now) || len(families) >= familiesAtOnce && !families[h.families[0]] {
			return false
		}
		taken, families[h.families[0]] = append(taken, h), true
		return true
	})
	return taken, wait
}
