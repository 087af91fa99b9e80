package track

import (
	"slices"

	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/observation"
)

// ending is what a pass shows of a finding that it does not have. The zero value leaves it open.
type ending struct {
	resolution finding.Resolution
	// onInputs is set when only files have changed, as they do in a checkout.
	onInputs bool
	// copied is set instead of resolution when the state has merely taken AWS's value.
	copied *observation.Reading
	// looked is set when the finding was in the pass's scope.
	looked bool
}

var (
	stays  = ending{looked: true}
	mended = ending{resolution: finding.Mended}
)

func byInputs(resolution finding.Resolution) ending {
	return ending{resolution: resolution, onInputs: true}
}

// ignored gives the ids of the findings that an ignore took, and of the outages that those led.
func (s *step) ignored() map[string]bool {
	ids := map[string]bool{}
	for _, f := range s.Ignored {
		ids[f.ID] = true
		if outage, tracked := s.Records[outageID(f)]; tracked && f.Cause == finding.CauseAWS {
			ids[outage.Event.ID] = ids[outage.Event.ID] || outage.Facts.Lead == f.Address || outage.Facts.Lead == ""
		}
	}
	return ids
}

func (s *step) ending(r Record, ignored map[string]bool) ending {
	f := r.Finding()
	if ignored[f.ID] {
		return ending{resolution: finding.Ignored}
	}
	end := s.evidence(r, ignored)
	if slices.ContainsFunc(f.Claimants(), func(c finding.Claimant) bool { return s.doubted(c.Stack) }) {
		end = stays
	}
	if end.resolution == "" && s.Ignores(f) {
		// The operator can close what no pass can see.
		return ending{resolution: finding.Ignored}
	}
	return end
}

// evidence asks each claimant. One that cannot tell leaves the finding open,
// and any other end outweighs mended.
func (s *step) evidence(r Record, ignored map[string]bool) (end ending) {
	for i, c := range r.Event.Claimants() {
		own := s.ofClaimant(r, c, ignored)
		if i > 0 && own.resolution == finding.ResourceRemoved {
			// That is how a contest is settled.
			own = byInputs(finding.Mended)
		}
		if own.resolution == "" {
			return own
		}
		if i == 0 || end.resolution == finding.Mended {
			end = own
		}
	}
	return end
}

func (s *step) ofClaimant(r Record, c finding.Claimant, ignored map[string]bool) ending {
	f, stack := r.Finding(), s.Stacks[c.Stack]
	switch {
	case stack == nil && slices.Contains([]Standing{Expanded, Stateless}, s.Standing(c.Stack)) && f.Cause == finding.CauseState:
		return mended
	case stack == nil && s.Standing(c.Stack).gone():
		return byInputs(finding.StackRemoved)
	case stack == nil || !stack.Read:
		return ending{}
	case f.Address == "" || f.Cause == finding.CauseConfiguration:
		return ofStack(f, stack)
	}
	resource := stack.Resources[c.Address]
	if resource == nil {
		return ending{}
	}
	reading := resource.Readings[f.ID]
	switch {
	case resource.Presence == observation.NotInState && f.Facts.Check == finding.CheckCreated:
	case resource.Presence == observation.NotInState:
		return byInputs(finding.ResourceRemoved)
	case resource.Presence == observation.Elsewhere:
		return byInputs(finding.NoLongerChecked)
	case resource.Presence == observation.Unread:
		return stays
	case resource.Presence == observation.Absent && f.Kind != finding.Missing:
		return s.deleted(c)
	case f.Account != "" && f.Kind != finding.Unverified && (f.Account != resource.Account || f.Region != resource.Region):
		// The address now stands for an object somewhere else, and the old one was not read.
		return byInputs(finding.ResourceRemoved)
	case ignored[reading.ReplacedBy]:
		return ending{resolution: finding.Ignored}
	case reading.ReplacedBy != "" && reading.Outcome == observation.Compared && !r.holds(reading.Live, reading.Shown) && s.stoodBesideContest(r):
		// The value that no claimant had is gone, and the fight explains what is left.
		return mended
	case reading.ReplacedBy != "":
		return stays
	}
	switch reading.Outcome {
	case observation.Off:
		return byInputs(finding.NoLongerChecked)
	case observation.Clear:
		return mended
	case observation.ClearByInputs:
		return byInputs(finding.Mended)
	case observation.Compared:
		return ofValue(r, reading, stack.Config)
	default:
		return stays
	}
}

// stoodBesideContest reports whether a pass had a finding as well as a contest over its resource.
func (s *step) stoodBesideContest(r Record) bool {
	for _, other := range s.Records {
		if e := other.Event; e.Kind == finding.Contested && !e.FirstSeen.After(r.Event.LastSeen) && shareAClaimant(e.Finding, r.Event.Finding) {
			return true
		}
	}
	return false
}

// ofStack ends what is unverified of a whole stack, account or module, now that the state is read.
func ofStack(f finding.Finding, stack *observation.Stack) ending {
	switch {
	case !stack.Whole:
		return ending{}
	case f.Cause != finding.CauseConfiguration:
		return mended
	case stack.Config == observation.Present:
		return byInputs(finding.Mended)
	case stack.Config == observation.Absent:
		return byInputs(finding.NoLongerChecked)
	}
	return stays
}

// deleted lets a finding last until the one that takes its place has opened.
func (s *step) deleted(c finding.Claimant) ending {
	isMissing := func(f finding.Finding) bool {
		return f.Kind == finding.Missing && f.Stack == c.Stack && f.Address == c.Address
	}
	if i := slices.IndexFunc(s.Findings, isMissing); i >= 0 && s.Records[s.Findings[i].ID].Open() {
		return ending{resolution: finding.Superseded}
	}
	if slices.ContainsFunc(s.Ignored, isMissing) {
		return byInputs(finding.Superseded)
	}
	return stays
}

// ofValue is the table of the manual's "When a finding ends", for a difference in one value.
func ofValue(r Record, now observation.Reading, config observation.Presence) ending {
	was := r.Facts
	moved := !r.holds(now.Live, now.Shown)
	// A release's upload can be seen some passes before its state.
	released := differs(was.Inputs, now.Inputs) && (moved || now.Released || differs(r.Former, now.Live))
	restored := now.Live == r.Expected || moved && (now.Live == was.Config || was.Live == "" && string(now.Shown) == string(r.Event.State))
	// Only a release or the former digest shows that code is Terraform's again, and a value that a refresh copied shows nothing.
	followsAWS := moved && now.Inputs == "" && now.Live != r.Copy
	grave := !was.Accepted && now.Stance != observation.Ignores && (now.About != "" || r.Event.Verdict.Overlooked())
	copied := ending{copied: &now}

	switch {
	case now.Stance == observation.Agrees:
		return ending{resolution: finding.Mended, onInputs: !moved}
	case now.Stance == observation.Disagrees:
		return stays
	case !now.StateAgrees && now.Stance == observation.Ignores && r.Event.Kind == finding.Undeclared:
		return byInputs(finding.NoLongerChecked)
	case !now.StateAgrees:
		return stays
	case restored, released && now.Stance != observation.Unknown, released && was.Check != finding.CheckConfig:
		return ending{resolution: finding.Mended, onInputs: !moved}
	case differs(was.Object, now.Object):
		return byInputs(finding.ResourceRemoved)

	// The finding rested on the configuration, which no longer speaks against AWS.
	case was.Check == finding.CheckConfig && now.Stance == observation.Unknown:
		return stays
	case was.Check == finding.CheckConfig && now.Stance == observation.Indifferent && followsAWS:
		return mended
	case was.Check == finding.CheckConfig && now.Stance == observation.Indifferent && r.Expected != "" && grave:
		return copied
	case was.Check == finding.CheckConfig:
		return byInputs(finding.NoLongerChecked)

	// It rested on the state, which now agrees with AWS.
	case followsAWS:
		return mended
	case config == observation.Unread:
		return stays
	case !r.Event.Copied && !moved && was.State == now.State:
		// Nothing has moved, so an excuse has come to cover it.
		return byInputs(finding.NoLongerChecked)
	case grave:
		return copied
	default:
		return byInputs(finding.Absorbed)
	}
}
