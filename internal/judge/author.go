package judge

import (
	"slices"
	"time"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/attribution"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/observation"
	"github.com/tfwitness/tfwitness/internal/resource"
)

const (
	// applyLength is how long after a call of Terraform's its apply may still be under way.
	applyLength = 5 * time.Minute
	// authorSlack allows for the gap between this clock and CloudTrail's.
	authorSlack = 5 * time.Minute
	// objectSlack does so where only its time speaks for a call.
	objectSlack = 2 * time.Second
)

// Calls gives what CloudTrail has recorded.
type Calls interface {
	Of(attribution.Family) attribution.History
	// Deepen gives them once more, having looked further back.
	Deepen(attribution.Family) attribution.History
	// Expects reports whether more records could still come.
	Expects(attribution.Family) bool
}

// Trail is what a pass knows of who changed what.
type Trail struct {
	Calls
	// Remembered holds what earlier passes knew.
	Remembered observation.Authors
	Now        time.Time
}

// attribute gives each difference and deletion its author.
func (s Subject) attribute(r *Result) {
	if s.Stack.Trail == nil {
		return
	}
	for i := range r.findings {
		switch f := &r.findings[i]; f.Facts.Check {
		case finding.CheckExists:
			s.Stack.Trail.nameAuthor(f, s.Type, s.Object, func(h attribution.History) attribution.Blame { return h.Absence(s.Object) })
		case finding.CheckState, finding.CheckConfig:
			path := compare.Locate(f.Facts.Path, s.Live, s.Stated, s.Wanted)
			if _, written := s.Origin(path); !written {
				f.Facts.Blame.Applying = s.Stack.Trail.applying(s.Type, s.Stack.Trail.Of(attribution.FamilyOf(s.Object.Ref)))
				continue
			}
			s.Stack.Trail.nameAuthor(f, s.Type, s.Object, func(h attribution.History) attribution.Blame {
				b := h.Value(s.Witnesses, path, s.Stack.Trail.Now)
				if f.Facts.Check == finding.CheckConfig && byTerraform(s.Type, b.Author) {
					// AWS holds what was applied, and it is the configuration that has moved.
					return attribution.Blame{Certain: true}
				}
				return b
			})
		case finding.CheckCode:
			s.awaitUpload(f)
		}
	}
	if s.Err == nil {
		s.recallCode(r)
	}
}

// awaitUpload notes that other code than the configured may be an apply's, or an upload's whose record is late.
func (s Subject) awaitUpload(f *finding.Finding) {
	trail, family := s.Stack.Trail, attribution.FamilyOf(s.Object.Ref)
	calls := trail.Of(family)
	code, runs := s.RunningCode()
	f.Facts.Blame.Applying = trail.applying(s.Type, calls)
	f.Facts.Blame.Awaited = runs && calls.Code(s.Object, code.Digest).Author == nil && trail.Expects(family)
}

// AttributeAttachments follows Settle, since nearly every attachment turns out to have an owner.
func AttributeAttachments(results []*Result, findings []finding.Finding) {
	unmanaged := map[string]*finding.Finding{}
	for i, f := range findings {
		if f.Facts.Check == finding.CheckAttachments || f.Facts.Check == finding.CheckAltered {
			unmanaged[f.ID] = &findings[i]
		}
	}
	for _, r := range results {
		for _, a := range r.attachments {
			if f := unmanaged[a.finding.ID]; f != nil && r.stack.Trail != nil {
				r.stack.Trail.nameAuthor(f, r.of, a.object, func(h attribution.History) attribution.Blame { return h.Attachment(a.object, f.Live) })
			}
		}
	}
}

// nameAuthor weighs what the records say against what is remembered of the same value.
func (t *Trail) nameAuthor(f *finding.Finding, of *resource.Type, object resource.Object, ask func(attribution.History) attribution.Blame) attribution.Blame {
	family := attribution.FamilyOf(object.Ref)
	known, remembered := t.Remembered[f.ID]
	remembered = remembered && known.Value == f.Facts.Live
	calls := t.Of(family)
	b := ask(calls)
	if !b.Certain && (!remembered || known.Author == nil) {
		if deeper := t.Deepen(family); len(deeper) != len(calls) {
			b = ask(deeper)
		}
	}
	f.ChangedBy, f.Facts.Blame = b.Author, finding.Blame{Sought: true, Suspects: b.Earlier}
	switch exact := b.Author != nil && b.Author.Match == finding.MatchValue; {
	case !remembered, exact && b.Certain:
	case known.Author != nil && (!exact || !b.Author.Time.Before(known.Author.Time)):
		f.ChangedBy, f.Facts.Blame.Suspects = withLateRecords(known, b)
	case b.Author != nil && !exact:
		f.ChangedBy, f.Facts.Blame.Suspects = nil, nil
		if could := couldBy(known.Since.Add(objectSlack), b); len(could) > 0 {
			f.ChangedBy, f.Facts.Blame.Suspects = &could[0], could[1:]
		}
	case b.Author != nil && b.Author.Time.After(known.Since.Add(authorSlack)):
		// The value was there before that call.
		f.ChangedBy, f.Facts.Blame.Suspects = nil, nil
	}
	f.Facts.Blame.Awaited = f.ChangedBy == nil && !b.Certain && t.Expects(family)
	f.Facts.Blame.Applying = byTerraform(of, f.ChangedBy) || f.ChangedBy == nil && t.applying(of, calls)
	return b
}

// withLateRecords corrects an author who was matched by object, with the calls that came before the value was first seen.
func withLateRecords(known observation.Authorship, b attribution.Blame) (author *finding.Author, suspects []finding.Author) {
	if known.Author.Match != finding.MatchObject || b.Author == nil || b.Author.Match != finding.MatchObject {
		return known.Author, known.Suspects
	}
	// Records give their time to the second.
	could := couldBy(known.Since.Add(-time.Second), b)
	if len(could) > 0 && could[0].Time.After(known.Author.Time) {
		return &could[0], could[1:]
	}
	return known.Author, slices.Concat(known.Suspects, slices.DeleteFunc(could, func(a finding.Author) bool {
		return a.EventID == known.Author.EventID || slices.ContainsFunc(known.Suspects, func(other finding.Author) bool { return other.EventID == a.EventID })
	}))
}

// couldBy gives the calls that could have set a withheld value by some moment, the last first.
func couldBy(moment time.Time, b attribution.Blame) []finding.Author {
	could := slices.DeleteFunc(append([]finding.Author{*b.Author}, b.Earlier...), func(a finding.Author) bool { return a.Time.After(moment) })
	if len(could) > 0 {
		could[0].Match = finding.MatchObject
	}
	return could
}

// applying reports whether Terraform has made one of the calls so lately that its apply may be under way.
func (t *Trail) applying(of *resource.Type, calls attribution.History) bool {
	return slices.ContainsFunc(calls.Since(t.Now.Add(-applyLength)), func(a finding.Author) bool { return byTerraform(of, &a) })
}

// byTerraform counts Cloud Control, whose calls look like CloudFormation's, for the types that are applied through it.
func byTerraform(of *resource.Type, author *finding.Author) bool {
	return author != nil && (author.Via == finding.ViaTerraform || author.Via == finding.ViaCloudFormation && of.ViaCloudControl())
}
