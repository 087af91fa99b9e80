package track

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/finding"
)

// keepIDs gives a new finding the id of the vanished one that it continues.
func (s *step) keepIDs(findings []finding.Finding) []finding.Finding {
	present := map[string]bool{}
	for _, f := range findings {
		present[f.ID] = true
	}
	var vanished []finding.Finding
	for _, id := range slices.Sorted(maps.Keys(s.Records)) {
		if f := s.Records[id].Finding(); !present[id] && idMayChange(f) && !slices.ContainsFunc(f.Claimants(), s.unread) {
			vanished = append(vanished, f)
		}
	}
	for i, f := range findings {
		if _, tracked := s.Records[f.ID]; tracked || !idMayChange(f) {
			continue
		}
		if earlier := slices.IndexFunc(vanished, func(old finding.Finding) bool { return continues(old, f) }); earlier >= 0 {
			findings[i].ID = vanished[earlier].ID
			vanished = slices.Delete(vanished, earlier, earlier+1)
		}
	}
	return findings
}

// idMayChange holds where an id rests on a contest's first claimant, or on the place of an element that has no name.
func idMayChange(f finding.Finding) bool {
	return f.Kind == finding.Contested ||
		f.Facts.Live != "" && slices.ContainsFunc(f.Facts.Path, func(step compare.Segment) bool { return step.Element && step.Label == "" })
}

func continues(old, f finding.Finding) bool {
	if old.Kind == finding.Contested || f.Kind == finding.Contested {
		return old.Kind == f.Kind && shareAClaimant(old, f)
	}
	return differenceOf(old) == differenceOf(f)
}

// difference is all of one but its place in a list.
type difference struct {
	finding.Claimant
	attribute, key string
	// element tells them apart: by the one that AWS holds, else by the state's value.
	live, element string
}

func differenceOf(f finding.Finding) difference {
	key := f.Facts.Path[len(f.Facts.Path)-1].Key
	return difference{f.Claimants()[0], f.Attribute, key, f.Facts.Live, cmp.Or(f.Facts.Element, f.Facts.State)}
}
