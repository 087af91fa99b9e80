package daemon

import (
	"maps"
	"slices"

	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/store"
)

func subjectOf(f finding.Finding) finding.Claimant {
	return finding.Claimant{Stack: f.Stack, Address: f.Address}
}

// claims holds the attributes that each resource fights over; "" stands for all.
type claims map[finding.Claimant][]string

func claimsOf(findings []finding.Finding) claims {
	all := claims{}
	for _, f := range findings {
		if f.Kind != finding.Contested {
			continue
		}
		// A finding has the attribute of its first claimant only.
		attribute := f.Attribute
		for _, c := range f.Claimants() {
			all[c], attribute = append(all[c], attribute), ""
		}
	}
	return all
}

func (all claims) cover(f finding.Finding) bool {
	attributes := all[subjectOf(f)]
	return slices.Contains(attributes, "") || slices.Contains(attributes, f.Attribute)
}

// explain reports whether one of the contests would be reported in place of f.
func (all claims) explain(f finding.Finding) bool {
	return f.Kind != finding.Contested && f.Kind != finding.Missing && f.Kind != finding.Unverified && all.cover(f)
}

// followContests keeps one fight to one finding while its claimants come and go.
func followContests(seen sighting, records map[string]store.Record) []finding.Finding {
	present, unverified := map[string]bool{}, map[finding.Claimant]bool{}
	for _, f := range seen.findings {
		if present[f.ID] = true; f.Kind == finding.Unverified && f.Path == "" {
			unverified[subjectOf(f)] = true
		}
	}
	var vanished, obscured []finding.Finding
	for _, id := range slices.Sorted(maps.Keys(records)) {
		f := records[id].Event.Finding
		switch {
		case f.Kind != finding.Contested:
		case slices.ContainsFunc(f.Claimants(), func(c finding.Claimant) bool { return seen.unread(c.Stack) }):
			obscured = append(obscured, f)
		case !present[id]:
			vanished = append(vanished, f)
		}
	}

	// Without one claimant's state, the fight looks like a smaller one, or like drift.
	hidden := claimsOf(obscured)
	findings := slices.DeleteFunc(slices.Clone(seen.findings), func(f finding.Finding) bool {
		if _, tracked := records[f.ID]; tracked {
			return f.Kind == finding.Contested && slices.ContainsFunc(obscured, func(contest finding.Finding) bool { return contest.ID == f.ID })
		}
		if f.Kind != finding.Contested {
			return hidden.explain(f)
		}
		// Only AWS can show that a claimant's state merely misnames its object.
		return hidden.cover(f) || slices.ContainsFunc(f.Claimants(), func(c finding.Claimant) bool { return unverified[c] })
	})

	// An id rests on the first claimant, but the fight goes on when that changes.
	for i, f := range findings {
		if _, tracked := records[f.ID]; tracked || f.Kind != finding.Contested {
			continue
		}
		if earlier := slices.IndexFunc(vanished, func(old finding.Finding) bool { return shareAClaimant(old, f) }); earlier >= 0 {
			findings[i].ID = vanished[earlier].ID
			vanished = slices.Delete(vanished, earlier, earlier+1)
		}
	}
	return findings
}

func shareAClaimant(a, b finding.Finding) bool {
	others := b.Claimants()
	return slices.ContainsFunc(a.Claimants(), func(c finding.Claimant) bool { return slices.Contains(others, c) })
}
