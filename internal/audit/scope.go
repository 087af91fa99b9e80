package audit

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/attribution"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/observation"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// Scope limits a pass of a series to some objects. The other resources are only known to own theirs.
type Scope struct {
	Families map[attribution.Family]bool
	// EveryState has all states read, and not only those that had the objects when they were last read.
	EveryState bool
}

// Index remembers which objects each state has, so that a scoped pass need neither
// read nor decode the rest. The zero value is empty. It is safe for concurrent use.
type Index struct {
	mu     sync.Mutex
	stacks map[string]*indexed
}

// indexed is one state, located. It never changes. Its state is nil if that could not be read.
type indexed struct {
	state    *terraform.State
	targets  []target
	families map[attribution.Family][]int
	places   []collectors.Place
	presumed []resource.PresumedOwner
}

func (x *Index) get(stack string) *indexed {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.stacks[stack]
}

// note records a stack once it is prepared. One that cannot be read keeps what it had.
func (x *Index) note(s *stackPass) {
	if x == nil {
		return
	}
	entry := &indexed{families: map[attribution.Family][]int{}}
	if s.err == nil {
		entry.state, entry.places, entry.presumed = s.state, s.places, s.presumed
		for i, t := range s.targets {
			entry.targets = append(entry.targets, *t)
			for _, family := range t.families {
				entry.families[family] = append(entry.families[family], i)
			}
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.stacks == nil {
		x.stacks = map[string]*indexed{}
	}
	if s.err == nil || x.stacks[s.judged.Name] == nil {
		x.stacks[s.judged.Name] = entry
	}
}

// keep forgets every stack but these.
func (x *Index) keep(stacks map[string]*observation.Stack) {
	if x == nil {
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	maps.DeleteFunc(x.stacks, func(name string, _ *indexed) bool { return stacks[name] == nil })
}

// Has reports whether any state had an object of a family when it was last read.
func (x *Index) Has(family attribution.Family) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, entry := range x.stacks {
		if entry.families[family] != nil {
			return true
		}
	}
	return false
}

// Families gives those of some resources.
func (x *Index) Families(resources map[finding.Claimant]bool) map[attribution.Family]bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	families := map[attribution.Family]bool{}
	for name, entry := range x.stacks {
		for _, t := range entry.targets {
			if len(t.families) > 0 && resources[finding.Claimant{Stack: name, Address: t.instance.Address}] {
				families[t.families[0]] = true
			}
		}
	}
	return families
}

// within gives the families of the scope that a state has.
func (e *indexed) within(scope *Scope) (families []attribution.Family) {
	for family := range scope.Families {
		if e != nil && e.families[family] != nil {
			families = append(families, family)
		}
	}
	return families
}

// stateTimeout keeps one dead server from holding up a scoped pass.
const stateTimeout = 6 * time.Second

// recall prepares a stack for a scoped pass from the index, if its state is the same. It reports whether that was all it took.
func (s *stackPass) recall() (done bool) {
	scope := s.run.options.Scope
	if scope == nil {
		return false
	}
	known := s.run.series.Index.get(s.judged.Name)
	concerned := len(known.within(scope)) > 0
	// One that the last pass could not read would only hold this one up.
	if concerned || scope.EveryState && (known == nil || known.state != nil) {
		ctx, cancel := context.WithTimeout(s.run.ctx, stateTimeout)
		defer cancel()
		// State may give what was read when the stack was found.
		read := s.stack.Reread
		if read == nil {
			read = s.stack.State
		}
		state, err := read(ctx)
		if s.err = err; err != nil {
			return true
		}
		if s.stack.Pinned {
			paired, _ := s.stack.State(ctx) // It is nil after an error.
			s.stateIsNewer = paired == nil || paired.Serial != state.Serial || paired.Lineage != state.Lineage
		}
		s.stack.State = func(context.Context) (*terraform.State, error) { return state, nil }
		if known == nil || known.state != state {
			return false
		}
	}
	if known == nil || known.state == nil {
		s.err = ErrLate
		return true
	}
	s.state, s.places, s.presumed = known.state, slices.Clone(known.places), known.presumed
	targets := slices.Clone(known.targets)
	for i := range targets {
		s.targets = append(s.targets, &targets[i])
	}
	if s.recalled = !concerned; s.recalled {
		return true
	}
	if s.err = s.load(s.run.ctx, s.stack); s.err != nil {
		return true
	}
	for _, t := range s.selected() {
		if attributes, err := t.instance.Attributes(); err == nil && t.err == nil {
			s.want(t, attributes)
		}
	}
	s.takeWitnesses()
	return true
}

func (s *stackPass) inScope(t *target) bool {
	scope := s.run.options.Scope
	return scope == nil || slices.ContainsFunc(t.families, func(family attribution.Family) bool { return scope.Families[family] })
}

// narrow leaves a scoped pass what it can vouch for, and says which families it could not read.
func (r *Result) narrow(passes []*stackPass, scope *Scope, index *Index) {
	stateIsNewer := map[string]bool{}
	for _, s := range passes {
		stateIsNewer[s.judged.Name] = s.stateIsNewer
	}
	untold := func(f finding.Finding) bool {
		// The apply may have come from a later commit, which only a full pass fetches.
		return !f.Facts.Check.HoldsInScope() || stateIsNewer[f.Stack] && f.Facts.Check.RestsOnConfig()
	}
	r.Findings = slices.DeleteFunc(r.Findings, untold)
	// An older pass, which read AWS before the change, must not end these as mended.
	differing := map[finding.Claimant]bool{}
	for _, f := range r.Findings {
		if f.Kind != finding.Unverified {
			differing[finding.Claimant{Stack: f.Stack, Address: f.Address}] = true
		}
	}
	for _, s := range passes {
		seen := r.Stacks[s.judged.Name]
		if s.err != nil {
			r.Unread = append(r.Unread, index.get(s.judged.Name).within(scope)...)
			continue
		}
		for _, t := range s.targets {
			if t.result == nil {
				continue
			}
			address := t.instance.Address
			if t.result.Verified() || differing[finding.Claimant{Stack: s.judged.Name, Address: address}] {
				seen.Judged = append(seen.Judged, address)
			}
			if !t.result.Verified() {
				r.Unread = append(r.Unread, t.families...)
			}
			for _, f := range s.tracked[address] {
				if untold(f) {
					delete(t.result.Observed.Readings, f.ID)
				}
			}
		}
	}
}
