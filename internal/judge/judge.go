// Package judge turns witnesses into findings and observations. It does no
// I/O, and knows no resource type.
package judge

import (
	"errors"
	"slices"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/code"
	"github.com/tfwitness/tfwitness/internal/defect"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/observation"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// Stack is what the judge knows of the stack that a resource is in.
type Stack struct {
	Name string
	// Identity tells this state from any other, and is part of every id.
	Identity string
	Serial   uint64
	// Plan is nil unless there is a usable one.
	Plan *terraform.Plan
	// Planned and Sweeps say whether the stack is set up to have a plan, and to
	// be searched for attachments.
	Planned, Sweeps bool
	// Key, if set, keys the digests of values.
	Key []byte
	// Trail is nil unless authors are to be named.
	Trail *Trail
}

// Subject is everything that is known of one resource.
type Subject struct {
	*resource.Witnesses
	Stack    *Stack
	Instance *terraform.Instance
	// Version is what is known of the provider's.
	Version terraform.VersionRange
	// Err is resource.ErrMissing, or says why AWS would not tell.
	Err error
	// Undecided is set when there is a configuration, but no telling whether it has the resource.
	Undecided bool
	// Intended holds the witnesses of the object that the configuration names,
	// where that exists and is not the state's.
	Intended *resource.Witnesses
	// Attached is what hangs on the object, if it was Swept.
	Attached []resource.Attachment
	Swept    bool
	// Published is set when the object's versions were asked for.
	Published *Published
	// Code and Safety are set where there is an image or a package behind the object.
	Code   *code.Comparison
	Safety *code.Safety
	// Prove, if set, says how the configuration's value at a path is known to have been applied.
	Prove func(compare.Path) *Proof
	// Tracked holds the resource's findings from earlier passes.
	Tracked []finding.Finding

	// secrets, if set, remembers each attribute's sensitive strings between findings.
	secrets map[string][]string
}

// Result is what one resource gave. It holds no more of the trees than its commands
// carry, so that a pass can keep one for every resource until Settle has seen them together.
type Result struct {
	// Observed is nil unless the resource has tracked findings. Settle completes it.
	Observed *observation.Resource

	stack       *Stack
	instance    *terraform.Instance
	of          *resource.Type
	header      header
	findings    []finding.Finding
	claims      []claim
	attachments []attachment
	// tracked holds the findings of earlier passes.
	tracked []finding.Finding
	// documents holds the path of each differing JSON document, by its findings' ids.
	documents map[string]compare.Path
	// repositories are those that it runs images from.
	repositories []code.Use
	// follower is a phantom, if what the resource depends on turns out to be one.
	follower *finding.Finding
	// action is the plan's, and empty where no plan speaks of the resource.
	action terraform.Action
	// present is set when AWS has the object and gave it.
	present bool
	timeline
}

// Examine judges one resource on its own.
func Examine(s Subject) *Result {
	s.secrets = map[string][]string{}
	r := &Result{stack: s.Stack, instance: s.Instance, of: s.Type, header: s.header(), tracked: s.Tracked, present: s.Err == nil}
	if s.PlanSpeaks() {
		r.action = s.Change.Action
	}
	intended := s.intended()
	r.claims = s.claims(intended)
	switch {
	case errors.Is(s.Err, resource.ErrMissing):
		r.findings = append(r.findings, s.missing())
	case s.Err != nil:
		r.findings = append(r.findings, s.unverified(nil, s.Err))
	default:
		r.findings = s.differences(intended != nil)
		r.documents = s.documentsOf(r.findings)
		s.prescribe(r.findings)
		suspect := s
		if intended != nil {
			suspect.Witnesses, suspect.secrets = intended, nil
		}
		root, follower := suspect.phantom(slices.ContainsFunc(r.findings, mayCauseChange), intended != nil)
		if root != nil {
			r.findings = append(r.findings, *root)
		}
		r.follower = follower
		s.judgeCode(r, intended != nil)
		s.sweep(r)
		s.recordTimeline(r)
	}
	s.attribute(r)
	r.Observed = s.observe(r, intended != nil)
	return r
}

// mayCauseChange is false for what Terraform overlooks, and for drift that it
// is told to accept.
func mayCauseChange(f finding.Finding) bool {
	return f.Verdict != finding.Hidden && !f.Facts.Accepted
}

// Settle judges what lies between resources, and gives every finding.
// mayBeOwned speaks for the owners that were not examined.
func Settle(results []*Result, mayBeOwned func(resource.Object) bool) []finding.Finding {
	owners := ownersOf(results)
	findings := owners.settleContests()
	settleCascades(results)
	owners.withholdCommands(results)
	findings = append(findings, owners.unmanaged(results, mayBeOwned)...)
	for _, r := range results {
		findings = append(findings, r.findings...)
	}
	finding.Sort(findings)
	// Differences under a path that stops short of a secret share an id, and the worst speaks for them.
	seen := map[string]bool{}
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool {
		repeated := seen[f.ID]
		seen[f.ID] = true
		return repeated
	})
	finding.Prescribe(findings)
	return findings
}

// intended gives the witnesses of the configured object, if it is as configured
// while the state's object is not: the state then misnames a correct resource.
func (s Subject) intended() *resource.Witnesses {
	if s.Intended == nil || len(s.Intended.Differences(s.Intended.Wanted)) > 0 {
		return nil
	}
	if !slices.ContainsFunc(s.Differences(s.Wanted), func(path compare.Path) bool { return !s.Ignored(path) }) {
		return nil
	}
	return s.Intended
}

func (s Subject) defectCase() defect.Case {
	return defect.Case{Witnesses: s.Witnesses, Version: s.Version, Tainted: s.Instance.Tainted}
}

// Verified reports whether AWS told all that was asked of it.
func (r *Result) Verified() bool {
	return !slices.ContainsFunc(r.findings, func(f finding.Finding) bool { return f.Kind == finding.Unverified })
}

// Clean reports whether Settle can give no finding that rests on this resource alone.
func (r *Result) Clean() bool {
	return len(r.findings) == 0 && len(r.attachments) == 0 && r.follower == nil
}
