package judge

import (
	"errors"
	"slices"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// differences gives one finding for each place where AWS differs from the state
// or, failing that, from the configuration.
func (s Subject) differences(configurationHolds bool) []finding.Finding {
	var findings []finding.Finding
	for attribute, node := range s.Live.Children() {
		if reason, unreadable := node.First(compare.Node.Unreadable); unreadable {
			findings = append(findings, s.unverified(compare.Path{attribute}, errors.New(reason)))
		}
	}
	drifted := s.Differences(s.Stated)
	for _, path := range drifted {
		if kind, is := s.driftKind(path, drifted); is {
			findings = append(findings, s.difference(finding.CheckState, kind, path))
		}
	}
	if configurationHolds {
		return findings
	}
	unmet := s.Differences(s.Wanted)
	for _, path := range unmet {
		if !slices.ContainsFunc(drifted, path.Overlaps) && !s.Ignored(path) && !s.follows(path, unmet) {
			findings = append(findings, s.difference(finding.CheckConfig, s.configKind(path), path))
		}
	}
	return findings
}

// follows reports whether one of the other differences explains this one.
func (s Subject) follows(path compare.Path, others []compare.Path) bool {
	causes := s.Traits(path).Follows
	return causes != nil && slices.ContainsFunc(others, func(other compare.Path) bool { return slices.Contains(causes, other[0].Key) })
}

func (s Subject) driftKind(path compare.Path, drifted []compare.Path) (finding.Kind, bool) {
	if s.follows(path, drifted) {
		return "", false
	}
	if s.Traits(path).Inexpressible {
		// A configuration for a newer provider than the state's may declare it.
		return finding.Undeclared, !s.Ignored(path) && !s.asConfigured(path)
	}
	return finding.Drift, true
}

// configKind takes a document as one value: a key left out of it is an edit.
func (s Subject) configKind(path compare.Path) finding.Kind {
	if document := s.Traits(path).Document; document != nil {
		path = document
	}
	if s.Wanted.At(path).Written() {
		return finding.Unapplied
	}
	return finding.Undeclared
}

// asConfigured reports whether AWS is known to hold what the configuration asks for.
func (s Subject) asConfigured(path compare.Path) bool {
	wanted := s.Wanted.At(path)
	return wanted.Known() && (compare.Equal(wanted, s.Live.At(path)) || s.Excuse(path, s.Wanted) != "") || s.runsNamedCodeAt(path)
}

func (s Subject) difference(check finding.Check, kind finding.Kind, path compare.Path) finding.Finding {
	settled := kind == finding.Drift && (s.asConfigured(path) || s.planAccepts(path))
	verdict, known := s.verdict(path, settled)
	proof := s.proof(check, path)
	if proof != nil && verdict == finding.Unknown {
		verdict = finding.Hidden
	}
	traits := s.Traits(path)
	f := s.finding(check, kind, verdict, path, finding.Stakes{About: concerns[traits.About], Accepted: settled || s.Ignored(path)})
	s.recordValues(&f, path, s.Wanted.At(path), s.Stated.At(path), s.Live.At(path))
	f.Documents = s.documents(kind, traits.Document)
	switch {
	case traits.Status:
		f.Message, f.Advice, f.Config, f.State = "AWS reports that the object has failed or is out of service.", adviceFailed, nil, nil
	case traits.Inexpressible:
		f.Message, f.Advice = "AWS holds a setting that this provider version has no attribute for.", adviceInexpressible
	case settled:
		f.Why, f.Advice = "AWS already holds what the configuration asks for.", adviceRefresh
	case s.Ignored(path):
		f.Why, f.Advice = "It is under ignore_changes.", adviceRefresh
	default:
		if verdict == finding.Hidden && s.HoldsData() {
			f.Advice = adviceHoldsData
		}
		if proof != nil {
			proof.explain(&f)
		}
		nameDefect(&f, known)
	}
	return f
}

func (s Subject) missing() finding.Finding {
	verdict := finding.Unknown
	if s.Change != nil {
		verdict = finding.Hidden
		if s.Change.Action != terraform.NoOp && s.Change.Action != terraform.Update {
			verdict = finding.Visible
		}
	}
	f := s.finding(finding.CheckExists, finding.Missing, verdict, nil, finding.Stakes{About: s.about()})
	f.Facts.State = s.Stack.digest(s.Stack.Serial)
	return f
}

func (s Subject) unverified(path compare.Path, err error) finding.Finding {
	f := s.finding(finding.CheckRead, finding.Unverified, finding.Unknown, path, finding.Stakes{})
	if f.Cause = finding.CauseAWS; collectors.MidUpdate(err) {
		f.Facts.State = s.Stack.digest(s.Stack.Serial)
	}
	if !s.Type.HasSecretName(s.State) {
		f.Message = "Not verified: " + err.Error()
	}
	return f
}
