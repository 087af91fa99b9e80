package judge

import (
	"slices"
	"time"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/defect"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// clockSlack allows for the gap between Terraform's clock and AWS's.
const clockSlack = time.Minute

// PlanSpeaks reports whether a plan covers the resource as it is now.
func (h Hearing) PlanSpeaks() bool {
	if h.Change == nil {
		return false
	}
	made := h.Stack.Plan.Timestamp
	return made.IsZero() || !h.Modified.After(made.Add(clockSlack))
}

// verdict says what Terraform makes of a difference, and gives the known defect
// that explains it. settled says that nothing is left to mend.
func (h Hearing) verdict(path compare.Path, settled bool) (finding.Verdict, *defect.Defect) {
	if settled {
		if h.PlanSpeaks() {
			return finding.Visible, nil
		}
		return finding.Unknown, nil
	}
	known := defect.Hiding(h.defectCase(), path)
	if !h.PlanSpeaks() {
		if known != nil && !h.Ignored(path) {
			return known.Verdict, known
		}
		return finding.Unknown, nil
	}
	verdict := h.plannedVerdict(path, known)
	if known != nil && known.Verdict != verdict {
		known = nil
	}
	return verdict, known
}

func (h Hearing) plannedVerdict(path compare.Path, known *defect.Defect) finding.Verdict {
	switch h.Change.Action {
	case terraform.NoOp, terraform.Forget:
		return finding.Hidden
	case terraform.Update:
		if !h.mends(path) {
			return finding.Hidden
		}
		if h.Traits(path).Immutable || known != nil && known.Verdict == finding.Ineffective {
			return finding.Ineffective
		}
	}
	return finding.Visible
}

// planAccepts stands in for a configured value that is not known: the plan read
// what AWS holds for an argument that the configuration sets, and leaves it be.
func (h Hearing) planAccepts(path compare.Path) bool {
	if !h.PlanSpeaks() || len(path) > 1 || h.Wanted.At(path).Known() || !h.Change.Arguments[path[0].Key] {
		return false
	}
	read := h.Before.At(path)
	touched := slices.ContainsFunc(h.Touches(), func(touch resource.Touch) bool { return touch.Attribute == path[0].Key })
	return !touched && read.Known() && compare.Equal(read, h.Live.At(path))
}

// mends reports whether a planned update writes something else than AWS holds at path.
func (h Hearing) mends(path compare.Path) bool {
	via := h.Traits(path).Via
	return slices.ContainsFunc(h.Touches(), func(touch resource.Touch) bool {
		if slices.Contains(via, touch.Attribute) {
			return true
		}
		if touch.Attribute != path[0].Key {
			return false
		}
		if planned := h.After.At(path); planned.Known() {
			return !compare.Equal(planned, h.Live.At(path))
		}
		return h.Supplied(path)
	})
}
