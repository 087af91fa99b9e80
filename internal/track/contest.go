package track

import (
	"slices"

	"github.com/tfwitness/tfwitness/internal/finding"
)

// claims holds the attributes that each resource fights over; "" stands for all.
type claims map[finding.Claimant][]string

func (all claims) add(contest finding.Finding) {
	// A finding has the attribute of its first claimant only.
	attribute := contest.Attribute
	for _, c := range contest.Claimants() {
		all[c], attribute = append(all[c], attribute), ""
	}
}

func (all claims) cover(f finding.Finding) bool {
	attributes := all[f.Claimants()[0]]
	return slices.Contains(attributes, "") || slices.Contains(attributes, f.Attribute)
}

// unread reports whether a claimant's stack may still be there, but was not read.
func (s *step) unread(c finding.Claimant) bool {
	if stack := s.Stacks[c.Stack]; stack != nil {
		return !stack.Read
	}
	return !s.Standing(c.Stack).gone()
}

// withoutPartialContests drops the findings that show a fight with some of its claimants unread.
func (s *step) withoutPartialContests(findings []finding.Finding) []finding.Finding {
	unverified := map[finding.Claimant]bool{}
	for _, f := range findings {
		if f.Cause == finding.CauseAWS && f.Path == "" {
			unverified[f.Claimants()[0]] = true
		}
	}
	obscured, hidden := map[string]bool{}, claims{}
	for id, r := range s.Records {
		if f := r.Event.Finding; f.Kind == finding.Contested && slices.ContainsFunc(f.Claimants(), s.unread) {
			obscured[id] = true
			hidden.add(f)
		}
	}

	// Without one claimant's state, the fight looks like a smaller one, or like drift.
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool {
		if _, tracked := s.Records[f.ID]; tracked {
			return obscured[f.ID]
		}
		if f.Kind != finding.Contested {
			return f.Kind.FollowsFromContest() && hidden.cover(f)
		}
		// Only AWS can show that a claimant's state merely misnames its object.
		return hidden.cover(f) || slices.ContainsFunc(f.Claimants(), func(c finding.Claimant) bool { return unverified[c] })
	})
}

func shareAClaimant(a, b finding.Finding) bool {
	others := b.Claimants()
	return slices.ContainsFunc(a.Claimants(), func(c finding.Claimant) bool { return slices.Contains(others, c) })
}
