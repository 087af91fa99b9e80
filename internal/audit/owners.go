package audit

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/judge"
	"github.com/tfwitness/tfwitness/internal/observation"
	"github.com/tfwitness/tfwitness/internal/resource"
)

// unjudged holds what may be owned by a resource that the judge does not know as its owner.
type unjudged struct {
	objects map[resource.Object]bool
	// unplaced holds the objects whose account or region is not known.
	unplaced []resource.Object
	presumed []resource.PresumedOwner
}

func (u *unjudged) add(s *stackPass) {
	u.presumed = append(u.presumed, s.presumed...)
	for _, t := range s.targets {
		if t.object.Account == "" || t.object.Region == "" {
			u.unplaced = append(u.unplaced, t.object)
		} else if t.result == nil {
			u.objects[t.object] = true
		}
	}
}

func (u *unjudged) mayOwn(object resource.Object) bool {
	return u.objects[object] || u.objects[object.Whole()] ||
		slices.ContainsFunc(u.presumed, func(p resource.PresumedOwner) bool { return p.MayOwn(object) }) ||
		slices.ContainsFunc(u.unplaced, func(o resource.Object) bool {
			place := o.Place
			o.Place = object.Place
			return mayBe(place, object.Place) && (o == object || o == object.Whole())
		})
}

// mayBe takes an empty part of a place for any.
func mayBe(vague, place collectors.Place) bool {
	return (vague.Account == "" || vague.Account == place.Account) && (vague.Region == "" || vague.Region == place.Region)
}

// otherOwners says whether an unread state, or a resource that was not judged,
// may own an object. It notes on each such state what that holds back.
func (r *run) otherOwners(passes []*stackPass) func(resource.Object) bool {
	var places []collectors.Place
	others := &unjudged{objects: map[resource.Object]bool{}}
	for _, s := range passes {
		if s.err == nil {
			others.add(s)
			continue
		}
		if r.options.Sweeps == nil || r.options.Ignores != nil && r.options.Ignores(judge.Unread(s.judged, s.cause(), s.err)) {
			continue
		}
		last, known := lastPlaces(r.series.History, s.judged.Name)
		where := " in the accounts and regions that it last had"
		if !known {
			last, where = []collectors.Place{{}}, ""
		}
		if places = append(places, last...); len(last) > 0 {
			s.notes = append(s.notes, "nothing is called unmanaged"+where+" while this state, which might own it, is unread")
		}
	}
	addUnpicked := sync.OnceFunc(func() { r.addUnpicked(others) })
	return func(object resource.Object) bool {
		if others.mayOwn(object) || slices.ContainsFunc(places, func(p collectors.Place) bool { return mayBe(p, object.Place) }) {
			return true
		}
		addUnpicked()
		return others.mayOwn(object)
	}
}

// addUnpicked reads the states that the pass leaves out, and none of their objects.
func (r *run) addUnpicked(others *unjudged) {
	if r.options.Unpicked == nil {
		return
	}
	r.strict = false
	tasks := r.prepare(r.options.Unpicked())
	if r.ctx.Err() != nil {
		return
	}
	for _, t := range tasks {
		if t.pass.err == nil {
			others.add(t.pass)
		} else {
			r.warnings = append(r.warnings, fmt.Sprintf("what stack %s owns may be called unmanaged, since it cannot be read: %v", t.stack.Name, t.pass.err))
		}
	}
}

// lastPlaces also speaks for a pattern that cannot be listed, by its former matches.
func lastPlaces(history observation.History, name string) (places []collectors.Place, known bool) {
	for other, stack := range history.Stacks {
		if other == name || strings.HasPrefix(other, name+"/") {
			places, known = append(places, stack.Places...), true
		}
	}
	return places, known
}
