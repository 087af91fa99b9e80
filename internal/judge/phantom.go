package judge

import (
	"cmp"
	"slices"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/defect"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// motive is why a plan changes one attribute. A stronger one outweighs a weaker.
type motive int

const (
	// placeholder is an unknown that the provider shows for whatever it computes.
	placeholder motive = iota
	// respelling writes what AWS already holds.
	respelling
	// dependency is an unknown that comes from another resource.
	dependency
	// genuine changes something, or may for all that can be told.
	genuine
)

// phantom looks for a change that nothing calls for. It gives a root when the
// cause is the resource's own, and a follower when that depends on others.
// misnamed says that the state names another object than these witnesses'.
func (h Hearing) phantom(differs, misnamed bool) (root, follower *finding.Finding) {
	known, cause := defect.Fabricating(h.defectCase())
	if !h.PlanSpeaks() {
		return h.foreseen(known, cause, differs), nil
	}
	switch action := h.Change.Action; {
	case action != terraform.Update && action != terraform.Replace:
		return nil, nil
	case h.Change.Reason == "replace_because_tainted":
		if known == nil || !known.Taints || differs {
			return nil, nil
		}
		return h.fabricated(cause, known), nil
	}

	strongest, attribute := h.strongestMotive(cause, misnamed || known != nil)
	switch {
	case attribute == "" || strongest == genuine:
		return nil, nil
	case strongest == dependency:
		return nil, h.fabricated(attribute, nil)
	case known != nil:
		return h.fabricated(cause, known), nil
	case strongest == placeholder:
		attribute = cmp.Or(h.unechoed(), attribute)
	}
	return h.fabricated(attribute, nil), nil
}

// foreseen gives the phantom that a known defect will put in the next plan,
// unless that plan has a real reason too. No update excuses a replacement that
// would destroy data.
func (h Hearing) foreseen(known *defect.Defect, cause string, differs bool) *finding.Finding {
	if known == nil {
		return nil
	}
	_, renamed := h.ConfiguredObject()
	destroys := known.Replaces && h.HoldsData() && !renamed
	if !destroys && (differs || h.inputsEdited(cause)) {
		return nil
	}
	return h.fabricated(cause, known)
}

// unechoed names the likely cause of a plan that shows only placeholders: a
// block that the configuration writes and the provider reads back as none.
func (h Hearing) unechoed() string {
	for segment, wanted := range h.Wanted.Children() {
		if wanted.Written() && wanted.Known() && !h.Before.At(compare.Path{segment}).Written() {
			return segment.Key
		}
	}
	return ""
}

// strongestMotive weighs what an update changes, or what forces a replacement.
// Nothing forces one that the user asked for, so that gives no attribute.
func (h Hearing) strongestMotive(knownCause string, misread bool) (strongest motive, attribute string) {
	replacing := h.Change.Action == terraform.Replace
	if replacing && h.Change.Reason != "" && h.Change.Reason != "replace_because_cannot_update" {
		return genuine, ""
	}
	for _, touch := range h.Touches() {
		if replacing && !touch.Forces {
			continue
		}
		m := h.motiveOf(touch, misread)
		if touch.Attribute == knownCause && h.incomparable(knownCause) {
			m = min(m, respelling)
		}
		if m > strongest || attribute == "" {
			strongest, attribute = m, touch.Attribute
		}
	}
	return strongest, attribute
}

// incomparable reports whether the plan knows an attribute's new value, yet that
// says nothing of what AWS would hold: it only triggers an upload, or is a name
// that AWS resolves. Only a known defect can then tell a phantom.
func (h Hearing) incomparable(attribute string) bool {
	path := compare.Keys(attribute)
	return compare.Parse(h.Change.After[attribute]).Known() &&
		(slices.Contains(h.Traits(path).Via, attribute) || h.awaitsInput(h.After.At(path), path))
}

func (h Hearing) motiveOf(touch resource.Touch, misread bool) motive {
	path := compare.Keys(touch.Attribute)
	if touch.Computed {
		return placeholder
	}
	if touch.Foreign {
		if resource.Attributes(h.Change.After).Unknown(touch.Attribute) && !h.Change.Arguments[touch.Attribute] {
			return placeholder
		}
		return genuine
	}
	before, after, live := h.Before.At(path), h.After.At(path), h.Live.At(path)
	within := func(other compare.Path) bool { return other.HasPrefix(path) }
	_, unreadable := live.First(compare.Node.Unreadable)
	_, neverReturned := live.Unknown()
	switch {
	case unreadable, neverReturned && after.Known(), slices.ContainsFunc(h.Differences(h.After), within):
		return genuine
	case slices.ContainsFunc(compare.Diff(before, after), func(d compare.Difference) bool {
		// The plan saw something that AWS does not hold now, so it may only be stale.
		return !live.At(d.Path).Known() || d.Left.Written() && !misread
	}):
		return genuine
	case h.awaitsInput(after, path):
		if h.changesItself(path) || h.incomparable(touch.Attribute) {
			return genuine
		}
		return dependency
	case after.Known() || touch.Forces:
		return respelling
	}
	return placeholder
}

// changesItself reports whether an attribute may change even if every resource
// that it refers to keeps its values: it is edited, or rests on the clock.
func (h Hearing) changesItself(path compare.Path) bool {
	if h.Config == nil {
		return false
	}
	edited := func(other compare.Path) bool { return other.HasPrefix(path) && !h.Ignored(other) }
	return !compare.Parse(h.Config.Values[path[0].Key]).Known() || slices.ContainsFunc(h.Differences(h.Wanted), edited)
}

// awaitsInput reports whether a value that the configuration gives is unknown in the plan.
func (h Hearing) awaitsInput(planned compare.Node, path compare.Path) bool {
	if _, unknown := planned.Unknown(); unknown {
		return planned.Written() && h.Supplied(path)
	}
	for segment, child := range planned.Children() {
		if !child.Known() && h.awaitsInput(child, append(slices.Clip(path), segment)) {
			return true
		}
	}
	return false
}

// inputsEdited reports whether the configuration changes something that only
// Terraform knows, which makes the next apply a real one.
func (h Hearing) inputsEdited(cause string) bool {
	return slices.ContainsFunc(compare.Diff(h.Stated, h.Wanted), func(d compare.Difference) bool {
		return d.Path[0].Key != cause && d.Right.Written() && !h.Live.At(d.Path).Known() && !h.Ignored(d.Path)
	})
}

func (h Hearing) fabricated(attribute string, known *defect.Defect) *finding.Finding {
	path := compare.Keys(attribute)
	replaces := known != nil && known.Replaces
	if h.PlanSpeaks() {
		replaces = h.Change.Action == terraform.Replace
	}
	f := h.finding(finding.Phantom, finding.Fabricated, path, finding.Stakes{DestroysData: replaces && h.HoldsData()})
	if _, unknown := h.Wanted.At(path).Unknown(); unknown && h.Config != nil && h.Config.Values[attribute] != nil {
		// The tree has no opinion of a trigger hash, but it is the cause.
		h.testify(&f, path, compare.Parse(h.Config.Values[attribute]), h.Stated.At(path), h.Live.At(path))
	} else if h.Live.At(path).Written() || h.Stated.At(path).Written() {
		h.testify(&f, path, h.Wanted.At(path), h.Stated.At(path), h.Live.At(path))
	}
	if replaces {
		f.Message = "Terraform plans to replace it, though AWS already holds the value that forces this."
	}
	blame(&f, known)
	return &f
}
