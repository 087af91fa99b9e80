package estate

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tfwitness/tfwitness/internal/baseline"
	"github.com/tfwitness/tfwitness/internal/finding"
)

// Request says what to change in the baseline.
type Request struct {
	// Terms is nil to record nothing.
	Terms *baseline.Terms
	// IDs, if any, name the only findings to record.
	IDs []string
	// Tracked holds the findings of the daemon's store, which has some that no single pass can see.
	Tracked []finding.Finding
	// Prune drops the entries that are stale or have expired.
	Prune bool
}

// Change is what became of a request.
type Change struct {
	Recorded []finding.Finding
	// Refused says why each of the other findings was not recorded.
	Refused []error
	Pruned  int
}

// Accept writes the baseline after a pass. If a named finding cannot be recorded, it writes nothing.
func (e *Estate) Accept(r *Result, request Request, now time.Time) (*Change, error) {
	// The file may have been edited during the pass.
	if err := e.ReadBaseline(); err != nil {
		return nil, err
	}
	b, change := &e.accepted, &Change{}
	b.Lock()
	defer b.Unlock()
	present := r.ids()
	tracked := slices.DeleteFunc(slices.Clone(request.Tracked), func(f finding.Finding) bool {
		_, inPass := r.stacks[f.Stack]
		return !inPass || present[f.ID]
	})
	chosen, err := r.choose(request.IDs, tracked)
	if err != nil {
		return nil, err
	}
	if request.Prune {
		lapsed := slices.Clone(r.lapsed)
		for _, f := range tracked {
			held := b.Match(f, r.stacks[f.Stack].Stack, now)
			lapsed = slices.DeleteFunc(lapsed, func(entry *baseline.Entry) bool {
				return onlyDaemonSees(f) && (entry == held || entry.ID == f.ID && !entry.Expired(now))
			})
		}
		change.Pruned = b.Remove(lapsed)
	}
	for _, f := range chosen {
		stack := r.stacks[f.Stack]
		if request.Terms == nil || len(request.IDs) == 0 && b.Match(f, stack.Stack, now) != nil {
			continue
		}
		if err := b.Accept(f, stack.Stack, needOf(f, stack, present[f.ID]), *request.Terms); err != nil {
			change.Refused = append(change.Refused, fmt.Errorf("finding %s cannot be accepted: %w", f.ID, err))
		} else {
			change.Recorded = append(change.Recorded, f)
		}
	}
	if len(request.IDs) > 0 && len(change.Refused) > 0 {
		return nil, errors.Join(change.Refused...)
	}
	return change, b.Write(e.file.Baseline)
}

// choose gives the named findings, or else all that are not yet quiet.
func (r *Result) choose(ids []string, tracked []finding.Finding) ([]finding.Finding, error) {
	if len(ids) == 0 {
		present := slices.DeleteFunc(slices.Clone(r.Findings), func(f finding.Finding) bool { return f.Kind == finding.Unverified })
		return append(present, slices.DeleteFunc(slices.Clone(tracked), func(f finding.Finding) bool { return !onlyDaemonSees(f) })...), nil
	}
	all := slices.Concat(r.Findings, r.Accepted, r.Ignored, tracked)
	var chosen []finding.Finding
	var errs []error
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if i := slices.IndexFunc(all, func(f finding.Finding) bool { return f.ID == id }); i >= 0 {
			chosen = append(chosen, all[i])
		} else {
			errs = append(errs, fmt.Errorf("no finding has the id %q; give accept the flags of the audit that showed it", id))
		}
	}
	return chosen, errors.Join(errs...)
}

func onlyDaemonSees(f finding.Finding) bool {
	return f.Copied || f.Facts.Check == finding.CheckField || f.Facts.Check == finding.CheckVersions
}

func needOf(f finding.Finding, stack stackSeen, inPass bool) baseline.Need {
	switch check := f.Facts.Check; {
	case !inPass:
		return baseline.NeedsDaemon
	case check == finding.CheckAttachments:
		return baseline.NeedsUnmanaged
	case check == finding.CheckTrail:
		return baseline.NeedsTrail
	case check == finding.CheckPlan && stack.planned:
		return baseline.NeedsPlan
	case check == finding.CheckPlan, check.RestsOnConfig():
		return baseline.NeedsConfig
	}
	return ""
}
