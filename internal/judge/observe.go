package judge

import (
	"errors"
	"slices"
	"sync"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/code"
	"github.com/tfwitness/tfwitness/internal/defect"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/observation"
	"github.com/tfwitness/tfwitness/internal/resource"
)

// observer says what each check saw at the places of one resource's tracked findings.
type observer struct {
	Subject
	result *Result
	// misnamed says that the configuration holds, of another object than the state's.
	misnamed       bool
	drifted, unmet func() []compare.Path
}

func (s Subject) observe(r *Result, misnamed bool) *observation.Resource {
	if len(s.Tracked) == 0 {
		return nil
	}
	seen := &observation.Resource{
		Presence: observation.Present, Account: s.Object.Account, Region: s.Object.Region, Readings: map[string]observation.Reading{},
	}
	switch {
	case errors.Is(s.Err, resource.ErrMissing):
		seen.Presence = observation.Absent
		return seen
	case s.Err != nil:
		seen.Presence = observation.Unread
		return seen
	}
	o := observer{
		Subject: s, result: r, misnamed: misnamed,
		drifted: sync.OnceValue(func() []compare.Path { return s.Differences(s.Stated) }),
		unmet:   sync.OnceValue(func() []compare.Path { return s.Differences(s.Wanted) }),
	}
	for _, f := range s.Tracked {
		switch f.Facts.Check {
		case finding.CheckState, finding.CheckConfig:
			seen.Readings[f.ID] = o.value(s.placeOf(f))
		case finding.CheckTrail:
			seen.Readings[f.ID] = o.code(f)
		default:
			seen.Readings[f.ID] = observation.Reading{Outcome: o.outcome(f)}
		}
	}
	return seen
}

// outcome is Untold for a check that it does not know. Those that need the
// other resources, or earlier passes, are completed later.
func (o observer) outcome(f finding.Finding) observation.Outcome {
	switch f.Facts.Check {
	case finding.CheckExists:
		return observation.Clear
	case finding.CheckCreated:
		return observation.ClearByInputs
	case finding.CheckRead:
		// It may have come from a sweep, which does not visit every resource in every pass.
		return when(o.readAt(f.Facts.Path) && (o.Swept || !o.Stack.Sweeps), observation.Clear)
	case finding.CheckOwners:
		return o.ownersOutcome(f)
	case finding.CheckPlan:
		return o.planOutcome(f)
	case finding.CheckAttachments:
		if !o.Stack.Sweeps {
			return observation.Off
		}
		return when(o.Swept && !holds(o.Attached, f.Facts.Path), observation.Clear)
	case finding.CheckAltered:
		if !o.Inspected {
			return observation.Off
		}
		return when(o.result.Verified() && !holds(o.Altered, f.Facts.Path), observation.Clear)
	case finding.CheckCode:
		if o.released(f) {
			return observation.Clear
		}
		return o.codeOutcome(f)
	case finding.CheckHealth, finding.CheckImage, finding.CheckRetention, finding.CheckIntendedRetention:
		return o.Safety.Outcome(f)
	case finding.CheckVersions:
		if o.Published == nil {
			return observation.Off
		}
		return when(o.Published.Err == nil, observation.Clear)
	}
	return observation.Untold
}

// released reports whether Terraform has uploaded other code since a finding, where the package cannot be had to compare.
func (o observer) released(f finding.Finding) bool {
	if o.Code == nil || o.Code.Outcome != code.Untold || o.Code.Err != nil {
		return false
	}
	now := o.value(o.Code.Path)
	return now.StateAgrees && f.Facts.Inputs != "" && now.Inputs != "" && now.Inputs != f.Facts.Inputs &&
		o.Code.Running != "" && f.Facts.Live != o.Stack.digestOf(compare.Parse(o.Code.Running))
}

func holds(attachments []resource.Attachment, path compare.Path) bool {
	return slices.ContainsFunc(attachments, func(a resource.Attachment) bool { return a.Path.Overlaps(path) })
}

func when(told bool, outcome observation.Outcome) observation.Outcome {
	if told {
		return outcome
	}
	return observation.Untold
}

// readAt reports whether AWS gave all that was asked for at a path. The empty
// one stands for the object itself.
func (o observer) readAt(path compare.Path) bool {
	return len(path) == 0 || !slices.ContainsFunc(o.result.findings, func(f finding.Finding) bool {
		return f.Kind == finding.Unverified && f.Facts.Path.Overlaps(path)
	})
}

func (o observer) value(path compare.Path) observation.Reading {
	if len(path) == 0 || !o.Live.At(path).Known() {
		return observation.Reading{}
	}
	return observation.Reading{
		Outcome: observation.Compared, Digests: o.digests(path), Shown: shown(o.Live.At(path), o.secretAt(path)),
		StateAgrees: o.Stated.At(path).Known() && !slices.ContainsFunc(o.drifted(), path.Overlaps),
		Stance:      o.stance(path), About: concerns[o.Traits(path).About], Released: o.uploadedByTerraform(path),
	}
}

func (o observer) stance(path compare.Path) observation.Stance {
	switch {
	case o.Undecided:
		return observation.Unknown
	case o.Config == nil:
		return observation.Gone
	case o.misnamed, o.runsNamedCodeAt(path):
		return observation.Agrees
	}
	wanted := o.Wanted.At(path)
	_, leftToAWS := wanted.Unknown()
	_, unevaluated := wanted.First(func(n compare.Node) (string, bool) {
		reason, unknown := n.Unknown()
		return reason, unknown && n.Written()
	})
	switch {
	case !leftToAWS && !unevaluated && compare.Equal(wanted, o.Live.At(path)):
		return observation.Agrees
	case o.Ignored(path):
		return observation.Ignores
	case slices.ContainsFunc(o.unmet(), path.Overlaps):
		return observation.Disagrees
	case unevaluated, slices.ContainsFunc(o.Traits(path).Via, func(input string) bool { return !o.evaluated(input) }):
		return observation.Unknown
	}
	return observation.Indifferent
}

func (s Subject) evaluated(attribute string) bool {
	return compare.Parse(s.Config.Values[attribute]).Known()
}

// ownersOutcome takes care over inline attributes, which only a configuration can show to be claims.
func (o observer) ownersOutcome(f finding.Finding) observation.Outcome {
	for attribute := range o.Inline() {
		if o.Undecided || o.Config != nil && !o.evaluated(attribute) {
			return observation.Untold
		}
		if o.Config == nil && (f.Address != o.Instance.Address && f.ResourceType != o.Type.Name || f.Attribute == attribute) {
			return observation.Off
		}
	}
	return observation.ClearByInputs
}

// planOutcome needs a plan, or all that the catalogue would need to foresee the phantom again.
func (o observer) planOutcome(f finding.Finding) observation.Outcome {
	foreseeable := f.Defect != nil && (o.Config != nil || o.Undecided)
	if !o.Stack.Planned && !foreseeable {
		return observation.Off
	}
	foreseen := foreseeable && o.Config != nil && o.evaluated(f.Attribute) &&
		(o.Version.Known() || !slices.ContainsFunc(defect.Catalogue(), func(d *defect.Defect) bool { return d.ID == f.Defect.ID && d.Since+d.Fixed != "" }))
	// Without the configuration, there is no telling what lies behind a change that is still planned.
	suspected := slices.ContainsFunc(o.suspects(), func(attribute string) bool { return o.Undecided || attribute == f.Attribute })
	return when((o.PlanSpeaks() || foreseen) && o.result.Verified() && !suspected, observation.ClearByInputs)
}

// reread replaces a reading, if the finding is tracked.
func (r *Result) reread(id string, change func(*observation.Reading)) {
	if r.Observed == nil {
		return
	}
	if reading, tracked := r.Observed.Readings[id]; tracked {
		change(&reading)
		r.Observed.Readings[id] = reading
	}
}
