// Package trail sweeps CloudTrail's event history, once for each account and
// region, and keeps the calls that it finds in memory.
package trail

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/attribution"
)

// mostCalls bounds the calls that are kept of one account and region.
const mostCalls = 20_000

// Cursor is where the sweep of one account and region has got to.
type Cursor struct {
	Until time.Time `json:"until"`
}

// Trail serves every pass of a process. It is safe for concurrent use.
type Trail struct {
	// order counts listings and messages, so that the calls of a later one rank as later.
	order atomic.Int64

	mu    sync.Mutex
	sites map[string]*site
}

// site is one account and region.
type site struct {
	// turn is held for a whole sweep, and guards progress.
	turn chan struct{}
	progress

	mu  sync.Mutex
	log attribution.Log
	// until is when the last sweep of the newest records began.
	until time.Time
	// failure is that of the last sweep, and refused is set if AWS turned down its newest records.
	failure error
	refused bool
}

// New returns a trail that goes on from some cursors, which are by account and region.
func New(cursors map[string]Cursor) *Trail {
	t := &Trail{sites: map[string]*site{}}
	for key, cursor := range cursors {
		t.site(key).until = cursor.Until
	}
	return t
}

func keyOf(account, region string) string { return account + "/" + region }

func (t *Trail) site(key string) *site {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sites[key] == nil {
		t.sites[key] = &site{turn: make(chan struct{}, 1)}
	}
	return t.sites[key]
}

// Cursors gives what New needs to go on from here.
func (t *Trail) Cursors() map[string]Cursor {
	t.mu.Lock()
	sites := maps.Clone(t.sites)
	t.mu.Unlock()
	cursors := map[string]Cursor{}
	for key, s := range sites {
		s.mu.Lock()
		if !s.until.IsZero() {
			cursors[key] = Cursor{s.until}
		}
		s.mu.Unlock()
	}
	return cursors
}

// Add takes a call that came by another way than the sweep.
func (t *Trail) Add(call *attribution.Call) {
	s := t.site(keyOf(call.Object.Account, call.Object.Region))
	s.add(call, t.order.Add(1)<<32, false)
}

func (s *site) add(call *attribution.Call, order int64, sure bool) (isNew bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.log.Len() >= mostCalls {
		s.log.Forget(s.log.Median().Add(time.Second), nil)
	}
	return s.log.Add(call, order, sure)
}

func (s *site) calls(family attribution.Family) attribution.History {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Of(family)
}

func placeOf(family attribution.Family) collectors.Place {
	return collectors.Place{Account: family.Account, Region: family.Region}
}

func sortedPlaces[T any](places map[collectors.Place]T) []collectors.Place {
	return slices.SortedFunc(maps.Keys(places), func(a, b collectors.Place) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Region, b.Region))
	})
}
