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
func (s Subject) phantom(differs, misnamed bool) (root, follower *finding.Finding) {
	known, cause := defect.Fabricating(s.defectCase())
	if !s.PlanSpeaks() {
		return s.foreseen(known, cause, differs), nil
	}
	switch action := s.Change.Action; {
	case action != terraform.Update && action != terraform.Replace:
		return nil, nil
	case s.Change.Reason == "replace_because_tainted":
		if known == nil || !known.Taints || differs {
			return nil, nil
		}
		return s.fabricated(cause, known), nil
	}

	strongest, attribute := s.strongestMotive(cause, misnamed || known != nil)
	switch {
	case attribute == "" || strongest == genuine:
		return nil, nil
	case strongest == dependency:
		return nil, s.fabricated(attribute, nil)
	case known != nil:
		return s.fabricated(cause, known), nil
	case strongest == placeholder:
		attribute = cmp.Or(s.unechoed(), attribute)
	}
	return s.fabricated(cmp.Or(s.formerCause(), attribute), nil), nil
}

// formerCause keeps a tracked phantom's attribute, and so its id, while the configuration that showed it is unread.
func (s Subject) formerCause() string {
	for _, f := range s.Tracked {
		if s.Undecided && f.Facts.Check == finding.CheckPlan {
			return f.Attribute
		}
	}
	return ""
}

// foreseen gives the phantom that a known defect will put in the next plan,
// unless that plan has a real reason too. No update excuses a replacement that
// would destroy data.
func (s Subject) foreseen(known *defect.Defect, cause string, differs bool) *finding.Finding {
	if known == nil {
		return nil
	}
	_, renamed := s.ConfiguredObject()
	destroys := known.Replaces && s.HoldsData() && !renamed
	if !destroys && (differs || s.inputsEdited(cause)) {
		return nil
	}
	return s.fabricated(cause, known)
}

// unechoed names the likely cause of a plan that shows only placeholders: a
// block that the configuration writes and the provider reads back as none.
func (s Subject) unechoed() string {
	for segment, wanted := range s.Wanted.Children() {
		if wanted.Written() && wanted.Known() && !s.Before.At(compare.Path{segment}).Written() {
			return segment.Key
		}
	}
	return ""
}

// strongestMotive weighs what an update changes, or what forces a replacement.
// Nothing forces one that the user asked for, so that gives no attribute.
func (s Subject) strongestMotive(knownCause string, misread bool) (strongest motive, attribute string) {
	replacing := s.Change.Action == terraform.Replace
	if replacing && s.Change.Reason != "" && s.Change.Reason != "replace_because_cannot_update" {
		return genuine, ""
	}
	for _, touch := range s.Touches() {
		if replacing && !touch.Forces {
			continue
		}
		m := s.motiveOf(touch, misread)
		if touch.Attribute == knownCause && s.incomparable(knownCause) {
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
func (s Subject) incomparable(attribute string) bool {
	path := compare.Keys(attribute)
	return compare.Parse(s.Change.After[attribute]).Known() &&
		(slices.Contains(s.Traits(path).Via, attribute) || s.awaitsInput(s.After.At(path), path))
}

func (s Subject) motiveOf(touch resource.Touch, misread bool) motive {
	path := compare.Keys(touch.Attribute)
	if touch.Computed {
		return placeholder
	}
	if touch.Foreign {
		if resource.Attributes(s.Change.After).Unknown(touch.Attribute) && !s.Change.Arguments[touch.Attribute] {
			return placeholder
		}
		return genuine
	}
	before, after, live := s.Before.At(path), s.After.At(path), s.Live.At(path)
	within := func(other compare.Path) bool { return other.HasPrefix(path) }
	_, unreadable := live.First(compare.Node.Unreadable)
	_, neverReturned := live.Unknown()
	switch {
	case unreadable, neverReturned && after.Known(), slices.ContainsFunc(s.Differences(s.After), within):
		return genuine
	case slices.ContainsFunc(compare.Diff(before, after), func(d compare.Difference) bool {
		// The plan saw something that AWS does not hold now, so it may only be stale.
		return !live.At(d.Path).Known() || d.Left.Written() && !misread
	}):
		return genuine
	case s.awaitsInput(after, path):
		if s.changesItself(path) || s.incomparable(touch.Attribute) {
			return genuine
		}
		return dependency
	case !after.Known() && touch.Forces && s.edits(path):
		// A setting that is taken out shows only as one that the provider will compute.
		return genuine
	case after.Known() || touch.Forces:
		return respelling
	}
	return placeholder
}

// changesItself reports whether an attribute may change even if every resource
// that it refers to keeps its values: it is edited, or rests on the clock.
func (s Subject) changesItself(path compare.Path) bool {
	return s.Config != nil && !compare.Parse(s.Config.Values[path[0].Key]).Known() || s.edits(path)
}

// edits reports whether the configuration asks for something else than AWS holds within a path.
func (s Subject) edits(path compare.Path) bool {
	return slices.ContainsFunc(s.Differences(s.Wanted), func(other compare.Path) bool { return other.HasPrefix(path) && !s.Ignored(other) })
}

// awaitsInput reports whether a value that the configuration gives is unknown in the plan.
func (s Subject) awaitsInput(planned compare.Node, path compare.Path) bool {
	if _, unknown := planned.Unknown(); unknown {
		return planned.Written() && s.Supplied(path)
	}
	for segment, child := range planned.Children() {
		if !child.Known() && s.awaitsInput(child, append(slices.Clip(path), segment)) {
			return true
		}
	}
	return false
}

// inputsEdited reports whether the configuration changes something that only
// Terraform knows, which makes the next apply a real one.
func (s Subject) inputsEdited(cause string) bool {
	return slices.ContainsFunc(compare.Diff(s.Stated, s.Wanted), func(d compare.Difference) bool {
		return d.Path[0].Key != cause && d.Right.Written() && !s.Live.At(d.Path).Known() && !s.Ignored(d.Path)
	})
}

func (s Subject) fabricated(attribute string, known *defect.Defect) *finding.Finding {
	path := compare.Keys(attribute)
	replaces := known != nil && known.Replaces
	if s.PlanSpeaks() {
		replaces = s.Change.Action == terraform.Replace
	}
	f := s.finding(finding.CheckPlan, finding.Phantom, finding.Fabricated, path, finding.Stakes{DestroysData: replaces && s.HoldsData()})
	if _, unknown := s.Wanted.At(path).Unknown(); unknown && s.Config != nil && s.Config.Values[attribute] != nil {
		// The tree has no opinion of a trigger hash, but it is the cause.
		s.recordValues(&f, path, compare.Parse(s.Config.Values[attribute]), s.Stated.At(path), s.Live.At(path))
	} else if s.Live.At(path).Written() || s.Stated.At(path).Written() {
		s.recordValues(&f, path, s.Wanted.At(path), s.Stated.At(path), s.Live.At(path))
	}
	if replaces {
		f.Message = "Terraform plans to replace it, though AWS already holds the value that forces this."
	}
	nameDefect(&f, known)
	return &f
}

// suspects lists the attributes that would still cause a phantom, were a real
// change not in the way: those that the plan changes, and a known defect's cause.
func (s Subject) suspects() []string {
	var attributes []string
	if s.PlanSpeaks() {
		if action := s.Change.Action; action != terraform.Update && action != terraform.Replace {
			return nil
		}
		for _, touch := range s.Touches() {
			attributes = append(attributes, touch.Attribute)
		}
	}
	if known, cause := defect.Fabricating(s.defectCase()); known != nil {
		attributes = append(attributes, cause)
	}
	return attributes
}
