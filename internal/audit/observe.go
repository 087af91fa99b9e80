package audit

import (
	"maps"
	"slices"

	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/judge"
	"github.com/tfwitness/tfwitness/internal/observation"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// observe says what the pass saw of the stack, and of its resources with tracked findings.
func (s *stackPass) observe() *observation.Stack {
	seen := &observation.Stack{Started: s.run.series.Started, Stale: s.stack.Stale != nil, OutOfScope: s.recalled}
	if s.err != nil || s.recalled {
		return seen
	}
	seen.Read, seen.Whole, seen.Lineage, seen.Serial = true, s.run.options.whole(), s.state.Lineage, s.state.Serial
	seen.Complete = seen.Whole && s.counted().resources.Unverified == 0 &&
		!slices.ContainsFunc(s.stackFindings(), func(f finding.Finding) bool { return f.Kind == finding.Unverified })
	switch {
	case s.config != nil:
		seen.Config = observation.Present
	case s.configErr == nil:
		seen.Config = observation.Absent
	}
	if len(s.tracked) == 0 {
		return seen
	}
	seen.Resources = map[string]*observation.Resource{}
	for _, t := range s.targets {
		switch address := t.instance.Address; {
		case s.tracked[address] == nil:
		case t.elsewhere:
			seen.Resources[address] = &observation.Resource{Presence: observation.Elsewhere}
		case t.result != nil:
			seen.Resources[address] = t.result.Observed
		default:
			seen.Resources[address] = nil
		}
	}
	for address, findings := range s.tracked {
		if _, inState := seen.Resources[address]; !inState && seen.Whole {
			seen.Resources[address] = s.observeUnstated(address, findings)
		}
	}
	return seen
}

// observeUnstated speaks of an address that the state does not have.
func (s *stackPass) observeUnstated(address string, findings []finding.Finding) *observation.Resource {
	seen := &observation.Resource{Presence: observation.NotInState, Readings: map[string]observation.Reading{}}
	for _, f := range findings {
		if f.Facts.Check != finding.CheckCreated || s.configUnread() {
			continue
		}
		if s.config == nil || s.wholeCopy {
			seen.Readings[f.ID] = observation.Reading{Outcome: observation.Off}
		} else if _, presence := s.config.Resource(address); presence != eval.Undecided {
			seen.Readings[f.ID] = observation.Reading{Outcome: observation.ClearByInputs}
		}
	}
	return seen
}

// remember brings the history up to date with the stacks that were read.
func remember(passes []*stackPass, series Series) {
	if series.History.Stacks == nil {
		return
	}
	stated := map[string]map[string]bool{}
	for _, s := range passes {
		if s.err != nil {
			continue
		}
		name := s.judged.Name
		stack := observation.StackHistory{Places: s.places, Known: judge.Known(s.results(), series.History.Stacks[name].Known)}
		if s.wholeCopy {
			stack.CopyOf = s.copyOf
		}
		series.History.Stacks[name] = stack
		if len(series.History.Baselines) > 0 {
			stated[name] = make(map[string]bool, len(s.targets))
			for _, t := range s.targets {
				stated[name][t.instance.Address] = true
			}
		}
	}
	maps.DeleteFunc(series.History.Baselines, func(_ string, b observation.Baseline) bool {
		return stated[b.Stack] != nil && !stated[b.Stack][b.Address] && series.Tracked[b.Stack][b.Address] == nil
	})
}
