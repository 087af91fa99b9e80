package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/attribution"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/observation"
	"github.com/tfwitness/tfwitness/internal/resource"
)

// recallCode finds the drift that a refresh has erased: code that someone else
// than Terraform uploaded, and whose digest the state has copied or never had.
func (s Subject) recallCode(r *Result) {
	code, runs := s.RunningCode()
	if !runs || s.Ignored(code.Governs) || s.isConfigured(code) || s.tellsOf(code, r.findings) {
		return
	}
	trail := s.Stack.Trail
	ask := func(h attribution.History) attribution.Blame { return h.Code(s.Object, code.Digest) }
	foreign := func(author *finding.Author) bool { return attribution.IsUpload(author) && !byTerraform(s.Type, author) }
	if !foreign(ask(trail.Of(attribution.FamilyOf(s.Object.Ref))).Author) &&
		(len(trail.Remembered) == 0 || !foreign(trail.Remembered[s.finding(finding.CheckTrail, finding.Drift, finding.Unknown, code.Path, finding.Stakes{}).ID].Author)) {
		return
	}
	f := s.erased(code)
	if b := trail.nameAuthor(&f, s.Type, s.Object, ask); !foreign(f.ChangedBy) || s.endorsed(b) {
		return
	}
	f.Advice = fmt.Sprintf("Ask its author, and deploy your own code again. If this pipeline is meant to deploy, add to ignores: "+
		"{path: %s, by: %q, reason: it deploys the code}", f.Path, cmp.Or(f.ChangedBy.Role, f.ChangedBy.Principal))
	// What the configuration finds amiss with the code is this same difference.
	r.findings = append(slices.DeleteFunc(r.findings, func(other finding.Finding) bool {
		return other.ID == f.ID || other.Facts.Check == finding.CheckCode || other.Kind == finding.Unapplied &&
			(other.Attribute == f.Attribute || other.ChangedBy != nil && other.ChangedBy.EventID == f.ChangedBy.EventID && other.About == finding.Code)
	}), f)
}

func (s Subject) isConfigured(code resource.RunningCode) bool {
	return code.Packaged || s.runsNamedCode() || s.Live.At(code.Path).Written() && (s.asConfigured(code.Path) || s.planAccepts(code.Path))
}

// endorsed reports whether Terraform has uploaded the running code, first or since.
func (s Subject) endorsed(b attribution.Blame) bool {
	return byTerraform(s.Type, b.Author) || slices.ContainsFunc(b.Later, func(a finding.Author) bool { return byTerraform(s.Type, &a) })
}

// uploadedByTerraform reports whether the digest at a path is one that the state's
// inputs name, or that CloudTrail shows Terraform to have uploaded.
func (s Subject) uploadedByTerraform(path compare.Path) bool {
	code, runs := s.RunningCode()
	if !runs || !slices.Equal(code.Path, path) {
		return false
	}
	if slices.ContainsFunc(s.Traits(path).Via, func(input string) bool { return input != path[0].Key && s.State.Text(input) == code.Digest }) {
		return true
	}
	if s.Stack.Trail == nil {
		return false
	}
	b := s.Stack.Trail.Of(attribution.FamilyOf(s.Object.Ref)).Code(s.Object, code.Digest)
	return attribution.IsUpload(b.Author) && s.endorsed(b)
}

// tellsOf reports whether the state still shows the difference, or a finding on its cause is being followed.
func (s Subject) tellsOf(code resource.RunningCode, findings []finding.Finding) bool {
	causes := s.Traits(code.Path).Follows
	return slices.ContainsFunc(findings, func(f finding.Finding) bool {
		return f.Facts.Check == finding.CheckState && (f.Attribute == code.Path[0].Key || slices.Contains(causes, f.Attribute) ||
			!s.Live.At(code.Path).Written() && f.Attribute == code.Governs[0].Key && f.About == finding.Code)
	}) || slices.ContainsFunc(s.Tracked, func(f finding.Finding) bool {
		return f.Kind != finding.Unverified && slices.Contains(causes, f.Attribute)
	})
}

// erased has the id and the rank that the drift had before the refresh.
func (s Subject) erased(code resource.RunningCode) finding.Finding {
	verdict, known := s.verdict(code.Governs, false)
	f := s.finding(finding.CheckTrail, finding.Drift, verdict, code.Path, finding.Stakes{About: finding.Code})
	live, stated, wanted := compare.Parse(code.Digest), s.Stated.At(code.Path), s.Wanted.At(code.Path)
	if f.Copied = s.Live.At(code.Path).Written(); !f.Copied {
		stated = compare.Parse(compare.Unknown{Reason: "the state has no digest"})
		wanted = stated
	}
	s.recordValues(&f, code.Path, wanted, stated, live)
	f.Facts.Live = s.Stack.digestOf(live)
	nameDefect(&f, known)
	f.Message, f.Why = "The running code was uploaded outside Terraform.", "The state has no digest of the code, so no plan shows it."
	if f.Copied {
		f.Why = "A refresh has copied its digest into the state, so only CloudTrail shows it."
	}
	return f
}

// code speaks of a finding from the trail that this pass does not have. Records
// that could not be read end nothing.
func (o observer) code(f finding.Finding) observation.Reading {
	code, runs := o.RunningCode()
	switch {
	case !runs:
		return observation.Reading{}
	case o.Stack.Trail == nil, o.Ignored(code.Governs):
		return observation.Reading{Outcome: observation.Off}
	}
	moved := f.Facts.Live != "" && f.Facts.Live != o.Stack.digestOf(compare.Parse(code.Digest))
	b := o.Stack.Trail.Of(attribution.FamilyOf(o.Object.Ref)).Code(o.Object, code.Digest)
	switch {
	case b.Author != nil && b.Author.Match == finding.MatchValue && (o.endorsed(b) || !attribution.IsUpload(b.Author)), moved && o.isConfigured(code):
		return observation.Reading{Outcome: observation.Clear}
	case o.isConfigured(code):
		return observation.Reading{Outcome: observation.ClearByInputs}
	case moved && o.Live.At(code.Path).Written():
		return o.value(code.Path)
	}
	return observation.Reading{}
}
