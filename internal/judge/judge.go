// Package judge turns witnesses into findings. It does no I/O, and knows no
// resource type.
package judge

import (
	"errors"
	"slices"

	"github.com/hashicorp/go-version"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/defect"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// Stack is what the judge knows of the stack that a resource is in.
type Stack struct {
	Name string
	// Identity tells this state from any other, and is part of every id.
	Identity string
	// Plan is nil unless there is a usable one.
	Plan *terraform.Plan
	// SealKey, if set, keys the findings' seals.
	SealKey []byte
}

// Hearing is everything that is known of one resource.
type Hearing struct {
	*resource.Witnesses
	Stack    *Stack
	Instance *terraform.Instance
	// Version is the provider's, and nil if it is unknown.
	Version *version.Version
	// Err is resource.ErrMissing, or says why AWS would not tell.
	Err error
	// Intended holds the witnesses of the object that the configuration names,
	// where that exists and is not the state's.
	Intended *resource.Witnesses
	// Attached is what hangs on the object, if that was looked for.
	Attached []resource.Attachment

	// secrets, if set, remembers each attribute's sensitive strings between findings.
	secrets map[string][]string
}

// Ruling is what one hearing gave. It holds no tree, so that a pass can keep
// one for every resource until Settle has seen them together.
type Ruling struct {
	stack    *Stack
	instance *terraform.Instance
	// subject has the fields that every finding on this resource shares.
	subject  finding.Finding
	findings []finding.Finding
	claims   []claim
	strays   []stray
	// follower is a phantom, if what the resource depends on turns out to be one.
	follower *finding.Finding
	// action is the plan's, and empty where no plan speaks of the resource.
	action terraform.Action
}

// Examine judges one resource on its own.
func Examine(h Hearing) *Ruling {
	h.secrets = map[string][]string{}
	r := &Ruling{stack: h.Stack, instance: h.Instance, subject: h.subject()}
	if h.PlanSpeaks() {
		r.action = h.Change.Action
	}
	intended := h.intended()
	r.claims = h.claims(intended)
	switch {
	case errors.Is(h.Err, resource.ErrMissing):
		r.findings = append(r.findings, h.missing())
	case h.Err != nil:
		r.findings = append(r.findings, h.unverified(nil, h.Err.Error()))
	default:
		r.findings = h.differences(intended != nil)
		suspect := h
		if intended != nil {
			suspect.Witnesses, suspect.secrets = intended, nil
		}
		root, follower := suspect.phantom(slices.ContainsFunc(r.findings, mayCauseChange), intended != nil)
		if root != nil {
			r.findings = append(r.findings, *root)
		}
		r.follower = follower
		r.strays = h.strays()
	}
	return r
}

// mayCauseChange is false for what Terraform overlooks, and for drift that it
// is told to accept.
func mayCauseChange(f finding.Finding) bool {
	return f.Verdict != finding.Hidden && (f.Kind != finding.Drift || f.Severity != finding.Low)
}

// Settle judges what lies between resources, and gives every finding.
// mayBeOwned speaks for the owners that were not heard.
func Settle(rulings []*Ruling, mayBeOwned func(resource.Object) bool) []finding.Finding {
	owners := ownersOf(rulings)
	findings := owners.settleContests()
	settleCascades(rulings)
	reported := map[resource.Object]bool{}
	for _, r := range rulings {
		findings = append(findings, r.findings...)
		for _, s := range r.strays {
			if s.finding.Kind == finding.Unverified || len(owners[s.object]) == 0 && !reported[s.object] && !mayBeOwned(s.object) {
				findings, reported[s.object] = append(findings, s.finding), true
			}
		}
	}
	finding.Sort(findings)
	// Differences under a path that stops short of a secret share an id, and the worst speaks for them.
	seen := map[string]bool{}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		repeated := seen[f.ID]
		seen[f.ID] = true
		return repeated
	})
}

// intended gives the witnesses of the configured object, if it is as configured
// while the state's object is not: the state then misnames a correct resource.
func (h Hearing) intended() *resource.Witnesses {
	if h.Intended == nil || len(h.Intended.Differences(h.Intended.Wanted)) > 0 {
		return nil
	}
	if !slices.ContainsFunc(h.Differences(h.Wanted), func(path compare.Path) bool { return !h.Ignored(path) }) {
		return nil
	}
	return h.Intended
}

func (h Hearing) defectCase() defect.Case {
	return defect.Case{Witnesses: h.Witnesses, Version: h.Version, Tainted: h.Instance.Tainted}
}

// Verified reports whether AWS told all that was asked of it.
func (r *Ruling) Verified() bool {
	return !slices.ContainsFunc(r.findings, func(f finding.Finding) bool { return f.Kind == finding.Unverified }) &&
		!slices.ContainsFunc(r.strays, func(s stray) bool { return s.finding.Kind == finding.Unverified })
}
