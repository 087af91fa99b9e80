package track

import (
	"maps"
	"slices"
	"time"

	"github.com/tfwitness/tfwitness/internal/attribution"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/observation"
)

const (
	// longestApply is how long a difference waits after a call of Terraform's, unless an interval is less.
	longestApply = 5 * time.Minute
	// intervalsForRecord bounds, with attribution.Delay, the wait for a record that an ignore rests on.
	intervalsForRecord = 20
)

// ApplyWait is how long a difference that an apply may explain waits, where a scoped pass has found it.
func ApplyWait(interval time.Duration) time.Duration { return min(interval, longestApply) }

// wait is how long a finding must have stood before it opens.
func (s *step) wait(r Record, f finding.Finding) time.Duration {
	switch {
	case f.Facts.Blame.Awaited && s.MayIgnore != nil && s.MayIgnore(f):
		return max(s.Interval, min(intervalsForRecord*s.Interval, attribution.Delay))
	case s.Prompt && !f.Facts.Blame.Applying:
		return 0
	case r.Hinted:
		return ApplyWait(s.Interval)
	}
	return s.Interval
}

// outdated reports whether a scoped pass has seen a finding's resource since this pass began on it.
func (s *step) outdated(f finding.Finding) bool {
	return f.Facts.Check.HoldsInScope() && slices.ContainsFunc(f.Claimants(), func(c finding.Claimant) bool {
		return s.Looked[c].After(s.startedOn(c.Stack))
	})
}

// scoped reports whether the pass had only some of a stack in its scope.
func (s *step) scoped(stack string) bool {
	seen := s.Stacks[stack]
	return seen != nil && seen.Read && !seen.Whole
}

// rememberAuthors keeps each author for as long as its difference stands, ignored or not.
func (s *step) rememberAuthors() {
	if s.Authors == nil {
		return
	}
	present := map[string]bool{}
	for _, f := range slices.Concat(s.Findings, s.Ignored) {
		if !f.Facts.Blame.Sought {
			continue
		}
		known, remembered := s.Authors[f.ID]
		if !remembered || known.Value != f.Facts.Live {
			known = observation.Authorship{Stack: f.Stack, Address: f.Address, Value: f.Facts.Live, Since: s.Time}
		}
		known.Author, known.Suspects = f.ChangedBy, f.Facts.Blame.Suspects
		s.Authors[f.ID], present[f.ID] = known, true
	}
	maps.DeleteFunc(s.Authors, func(id string, known observation.Authorship) bool {
		stack := s.Stacks[known.Stack]
		switch _, tracked := s.Records[id]; {
		case present[id], tracked && s.Records[id].Ending == "", s.Looked[finding.Claimant{Stack: known.Stack, Address: known.Address}].After(s.startedOn(known.Stack)):
			return false
		case stack == nil:
			return s.Standing(known.Stack).gone()
		}
		return stack.Complete || slices.Contains(stack.Judged, known.Address)
	})
}

// AwaitingAuthors gives the resources with a tracked finding whose record may still be on its way.
func (m Memory) AwaitingAuthors(now time.Time) map[finding.Claimant]bool {
	resources := map[finding.Claimant]bool{}
	for id, known := range m.Authors {
		if r := m.Records[id]; r.Facts.Blame.Awaited && r.Ending == "" && now.Sub(known.Since) < 2*attribution.Delay {
			resources[finding.Claimant{Stack: known.Stack, Address: known.Address}] = true
		}
	}
	return resources
}

func gainedAuthor(old, now finding.Finding) bool {
	return now.ChangedBy != nil && (old.ChangedBy == nil || old.ChangedBy.EventID != now.ChangedBy.EventID)
}
