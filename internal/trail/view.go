package trail

import (
	"context"
	"sync"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/attribution"
	"github.com/tfwitness/tfwitness/internal/finding"
)

// View is one pass's use of the trail. It sweeps each account and region at most
// once, when that is first needed. It is safe for concurrent use.
type View struct {
	ctx   context.Context
	trail *Trail
	aws   *collectors.Pass
	// lookups is the limit for each account and region.
	lookups    int
	progressed func()

	mu     sync.Mutex
	sweeps map[collectors.Place]*heldSweep
}

type heldSweep struct {
	mu sync.Mutex
	sweep
}

// View begins a pass. With no lookups allowed, it has only the calls that are
// known already, and never waits. progressed is called after each page.
func (t *Trail) View(ctx context.Context, aws *collectors.Pass, lookups int, progressed func()) *View {
	return &View{ctx: ctx, trail: t, aws: aws, lookups: lookups, progressed: progressed, sweeps: map[collectors.Place]*heldSweep{}}
}

// with runs work on a place's sweep, once that has read what is new.
func (v *View) with(place collectors.Place, work func(*sweep)) {
	place.Partition = ""
	v.mu.Lock()
	held := v.sweeps[place]
	if held == nil {
		held = &heldSweep{sweep: sweep{site: v.trail.site(keyOf(place.Account, place.Region)), view: v, place: place}}
		v.sweeps[place] = held
	}
	v.mu.Unlock()
	held.mu.Lock()
	defer held.mu.Unlock()
	if !held.began {
		held.began = true
		held.inTurn(func() {
			held.forward()
			held.noteRefusal()
		})
	}
	work(&held.sweep)
}

// noteRefusal follows forward alone, since an older listing is also refused once its token has expired.
func (s *sweep) noteRefusal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refused = collectors.Refusal(s.err) != ""
}

func (s *sweep) inTurn(work func()) {
	if s.view.lookups == 0 {
		return
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-s.view.ctx.Done():
		return
	}
	work()
	s.reach, s.complete = s.since, s.whole
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failure = s.err
}

// Refresh reads what is new of an account and region, and gives the families that it is about.
func (v *View) Refresh(place collectors.Place) (news []attribution.Family) {
	v.with(place, func(s *sweep) { news = s.news })
	return news
}

// Of gives a family's calls, as far as they are known.
func (v *View) Of(family attribution.Family) (calls attribution.History) {
	v.with(placeOf(family), func(s *sweep) { calls = s.calls(family) })
	return calls
}

// Deepen spends the rest of the lookups on older records, and then gives a family's calls.
func (v *View) Deepen(family attribution.Family) attribution.History {
	v.with(placeOf(family), func(s *sweep) {
		if !s.deepened {
			s.deepened = true
			s.inTurn(s.backward)
		}
	})
	return v.Of(family)
}

// Expects reports whether a record that is not known yet could still be read.
func (v *View) Expects(family attribution.Family) bool {
	s := v.trail.site(keyOf(family.Account, family.Region))
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.refused
}

// Summarize says how far back the sweeps got, and why any of them failed. One that is still under way is left out.
func (v *View) Summarize(summary *finding.Summary) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, place := range sortedPlaces(v.sweeps) {
		s := v.sweeps[place]
		if !s.mu.TryLock() {
			continue
		}
		if s.err != nil {
			summary.Skip(collectors.LookupEventsAction, collectors.Cause(s.err)+"; findings lack their authors, and code that a refresh copied may go unseen")
		}
		if !s.reach.IsZero() {
			if summary.Trail == nil {
				summary.Trail = &finding.Sweep{}
			}
			if s.reach.After(summary.Trail.Since) {
				summary.Trail.Since = s.reach
			}
			summary.Trail.Lookups += s.lookups
			summary.Trail.Shortened = summary.Trail.Shortened || !s.complete
		}
		s.mu.Unlock()
	}
}
