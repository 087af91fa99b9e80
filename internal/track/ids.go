package track

import (
	"cmp"
	"slices"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/finding"
)

// followElements keeps a finding's id when AWS only reorders a list whose elements have no names.
func (s *step) followElements(findings []finding.Finding) []finding.Finding {
	type difference struct {
		finding.Claimant
		attribute, key string
		// whose tells elements apart: by the one that AWS holds, else by the state's value.
		live, whose string
	}
	keyOf := func(f finding.Finding) (difference, bool) {
		unnamed := slices.ContainsFunc(f.Facts.Path, func(step compare.Segment) bool { return step.Element && step.Label == "" })
		if !unnamed || f.Facts.Live == "" {
			return difference{}, false
		}
		key := f.Facts.Path[len(f.Facts.Path)-1].Key
		return difference{f.Claimants()[0], f.Attribute, key, f.Facts.Live, cmp.Or(f.Facts.Element, f.Facts.State)}, true
	}
	vanished := map[difference]string{}
	for id, r := range s.Records {
		if key, ok := keyOf(r.Finding()); ok && !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.ID == id }) {
			vanished[key] = id
		}
	}
	for i, f := range findings {
		if key, ok := keyOf(f); ok && vanished[key] != "" && s.Records[f.ID].Event.ID == "" {
			findings[i].ID, vanished[key] = vanished[key], ""
		}
	}
	return findings
}
