package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfwitness/tfwitness/internal/observation"
	"github.com/tfwitness/tfwitness/internal/resource"
)

// stateCopy is the part of a state that a newer one of its lineage has too.
type stateCopy struct {
	original *stackPass
	targets  map[*target]bool
}

func (c stateCopy) isWhole(s *stackPass) bool {
	return c.original != nil && len(c.targets) == len(s.targets)
}

// findCopies takes a state for a copy if one with the same lineage and a higher
// serial has one of its objects at the same address. Workspaces that were cloned
// share a lineage too, so whatever only the copy has is left out.
func findCopies(passes []*stackPass, history observation.History) map[*stackPass]stateCopy {
	lineages := map[string][]*stackPass{}
	for _, s := range passes {
		if s.err == nil && s.state.Lineage != "" {
			lineages[s.state.Lineage] = append(lineages[s.state.Lineage], s)
		}
	}
	copies := map[*stackPass]stateCopy{}
	for _, kin := range lineages {
		if len(kin) > 1 {
			findCopiesAmong(kin, history, copies)
		}
	}
	return copies
}

func findCopiesAmong(kin []*stackPass, history observation.History, copies map[*stackPass]stateCopy) {
	newcomer := func(s *stackPass) int {
		if earlier, read := history.Stacks[s.judged.Name]; read && earlier.CopyOf == "" {
			return 0
		}
		return 1
	}
	// Of two equal states, the one with more witnesses finds more, and the one that has been audited keeps its findings.
	slices.SortStableFunc(kin, func(a, b *stackPass) int {
		return cmp.Or(cmp.Compare(b.state.Serial, a.state.Serial), cmp.Compare(len(b.names()), len(a.names())), newcomer(a)-newcomer(b))
	})
	type entry struct {
		address string
		object  resource.Object
	}
	newest, owned := map[entry]*stackPass{}, map[resource.Object]bool{}
	for _, s := range kin {
		c := stateCopy{targets: map[*target]bool{}}
		for _, t := range s.targets {
			c.original = cmp.Or(c.original, newest[entry{t.instance.Address, t.object}])
			if owned[t.object] {
				c.targets[t] = true
			}
		}
		if c.original != nil {
			copies[s] = c
		}
		for _, t := range s.targets {
			if key := (entry{t.instance.Address, t.object}); newest[key] == nil {
				newest[key], owned[t.object] = s, true
			}
		}
	}
}

// dropCopies leaves each object to the newest state that has it.
func dropCopies(passes []*stackPass, history observation.History) {
	copies, unread := findCopies(passes, history), map[string]bool{}
	for _, s := range passes {
		unread[s.judged.Name] = s.err != nil
	}
	for _, s := range passes {
		c := copies[s]
		switch original := history.Stacks[s.judged.Name].CopyOf; {
		case c.original != nil:
			s.copyOf, s.wholeCopy = c.original.judged.Name, c.isWhole(s)
			s.notes = append(s.notes, fmt.Sprintf("it is a copy of the state of %s (serial %d against %d), so %d of its %d resources are audited there",
				s.copyOf, s.state.Serial, c.original.state.Serial, len(c.targets), len(s.targets)))
			for t := range c.targets {
				t.elsewhere = true
			}
		case s.err == nil && original != "" && unread[original]:
			s.err = fmt.Errorf("it is a copy of the state of %s, which could not be read: %w", original, errCopy)
		}
	}
}
