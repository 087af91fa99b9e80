package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfwitness/tfwitness/internal/finding"
)

// tone says how a remark is to strike the reader.
type tone string

const (
	neutral tone = ""
	strong  tone = "strong"
	good    tone = "good"
	caution tone = "caution"
	bad     tone = "bad"
)

// remark is one statement about a pass. If it has a Count, Text goes on from that.
type remark struct {
	Count int
	Text  string
	Tone  tone
}

func (r remark) String() string {
	if r.Count == 0 {
		return r.Text
	}
	return fmt.Sprintf("%d %s", r.Count, r.Text)
}

// topic is one part of what was checked and what was not.
type topic struct {
	Label   string
	Remarks []remark
}

var kindMeanings = map[finding.Kind]string{
	finding.Drift:      "AWS differs from the state",
	finding.Missing:    "in the state, but not in AWS",
	finding.Contested:  "several resources own one object",
	finding.Unapplied:  "the configuration asks for what AWS does not hold",
	finding.Undeclared: "AWS holds a setting that nobody declares",
	finding.Phantom:    "Terraform plans a change that nothing calls for",
	finding.Unmanaged:  "attached to a managed object, but in no state",
	finding.Endangered: "code cannot run, or its image is about to be deleted",
	finding.Unverified: "AWS, the state or the configuration could not be read",
}

// overview words a summary. Unless it is in full, it keeps each list to a few lines.
func overview(s finding.Summary, version string, inFull bool) []topic {
	brief := func(remarks []remark) []remark {
		if inFull || len(remarks) <= 2*few {
			return remarks
		}
		return append(remarks[:2*few:2*few], remark{Text: fmt.Sprintf("and %d more, which --verbose lists", len(remarks)-2*few)})
	}
	listing := func(title string, items []string) string {
		if len(items) == 0 {
			return ""
		}
		if !inFull && len(items) > 2*few {
			items = append(items[:2*few:2*few], fmt.Sprintf("and %d more", len(items)-2*few))
		}
		return title + ": " + strings.Join(items, ", ")
	}
	topics := []topic{
		{"Checked", say(neutral, fmt.Sprintf("%d of %s, in full", s.Resources.Checked, count(total(s.Resources), "resource")))},
		{"Unchecked", unchecked(s)},
		{"Config", brief(knowledge(s))},
		{"Not sought", notSought(s)},
		{"Authors", swept(s.Trail)},
		{"Skipped", skipped(s.Skipped)},
		{"Too new", say(neutral,
			listing("Attributes from a newer provider, not compared", s.UnknownAttributes),
			listing("Fields from a newer AWS API, not compared", s.UnknownFields))},
		{"Ignored", append(say(neutral, unless(s.Ignored == 0, count(s.Ignored, "finding"))), say(caution,
			listing("Ignores that matched nothing", s.UnusedIgnores),
			listing("Ignores that have expired", s.ExpiredIgnores))...)},
		{"Baseline", append(baselineCounts(s.BaselineCounts), say(caution,
			listing("Stale, since the finding is gone or has other values ('tfwitness accept --prune' drops them)", s.StaleIDs),
			listing("Expired", s.ExpiredIDs))...)},
		{"Stacks", brief(stacks(s.Stacks, inFull))},
		{"No state", say(neutral, listing("Nothing has been applied, or no backend says where", s.WithoutState))},
		{"Warning", brief(say(caution, s.Warnings...))},
		{"Run", say(neutral, run(s, version))},
		{"Found", found(s)},
	}
	return slices.DeleteFunc(topics, func(t topic) bool { return len(t.Remarks) == 0 })
}

// say leaves out the empty texts.
func say(t tone, texts ...string) (remarks []remark) {
	for _, text := range texts {
		if text != "" {
			remarks = append(remarks, remark{Text: text, Tone: t})
		}
	}
	return remarks
}

func unless(empty bool, text string) string {
	if empty {
		return ""
	}
	return text
}

// counted leaves out the zeros.
func counted(remarks ...remark) []remark {
	return slices.DeleteFunc(remarks, func(r remark) bool { return r.Count == 0 })
}

func swept(sweep *finding.Sweep) []remark {
	switch {
	case sweep == nil:
		return nil
	case sweep.Shortened:
		return say(neutral, "CloudTrail was read back to "+sweep.Since.Format("2006-01-02 15:04 UTC")+" only; an older change may have none")
	}
	return say(neutral, "from all 90 days of CloudTrail's history")
}

func found(s finding.Summary) (kinds []remark) {
	for _, kind := range finding.Kinds {
		kinds = append(kinds, remark{Count: s.ByKind[kind], Text: string(kind) + ": " + kindMeanings[kind]})
	}
	return counted(kinds...)
}

func total(r finding.Resources) int {
	return r.Checked + r.Unverified + r.OutOfScope + r.Unchecked + r.NotObjects + r.Deposed
}

func unchecked(s finding.Summary) []remark {
	types := unless(len(s.UncheckedTypes) == 0, ": "+strings.Join(s.UncheckedTypes, ", "))
	return counted(
		remark{Count: s.Resources.Unverified, Text: "unverified: could not be read, in whole or in part"},
		remark{Count: s.Resources.Unchecked, Text: "of a type that tfwitness cannot check" + types},
		remark{Count: s.Resources.OutOfScope, Text: "outside Lambda, ECR and Image Builder"},
		remark{Count: s.Resources.NotObjects, Text: "with nothing in AWS to read, such as an invocation"},
		remark{Count: s.Resources.Deposed, Text: "deposed: replaced, and waiting to be destroyed"},
	)
}

func knowledge(s finding.Summary) []remark {
	k := s.Configuration
	switch {
	case k == nil && total(s.Resources) == 0:
		return nil
	case k == nil:
		return say(neutral, "not read, so an edit that the provider swallowed would not show; add --dir")
	case k.Attributes == 0:
		return say(neutral, "sets no attribute of a checked resource")
	}
	// Rounded down, so that 100% means all.
	remarks := say(neutral, fmt.Sprintf("%d of %s known (%d%%)", k.Known, count(k.Attributes, "configured attribute"), k.Known*100/k.Attributes))
	for _, gap := range k.Unknown {
		remarks = append(remarks, remark{Count: gap.Count, Text: "unknown: " + gap.Reason})
	}
	return remarks
}

// notSought says what a pass was not asked to look for.
func notSought(s finding.Summary) []remark {
	without := func(witness, what string) string {
		lacking := 0
		for _, stack := range s.Stacks {
			if len(stack.Witnesses) > 0 && !slices.Contains(stack.Witnesses, witness) {
				lacking++
			}
		}
		return unless(lacking == 0, unless(lacking == len(s.Stacks), "in "+count(lacking, "stack")+", ")+what)
	}
	return say(neutral,
		unless(s.Swept, "what was attached by hand; add --unmanaged"),
		unless(s.Configuration == nil, without("config", "edits that the provider swallowed; add --dir")),
		without("plan", "changes that the plan fabricates, beyond the known defects; add --plan"))
}

func skipped(skips []finding.Skip) (remarks []remark) {
	for _, skip := range skips {
		remarks = append(remarks, say(caution, skip.Action+": "+skip.Reason)...)
	}
	return remarks
}

func baselineCounts(c *finding.BaselineCounts) []remark {
	if c == nil {
		return nil
	}
	return say(neutral, fmt.Sprintf("%d accepted, %d stale, %d expired", c.Accepted, c.Stale, c.Expired))
}

// stacks counts the ones that went well, if there are many.
func stacks(all []finding.StackSummary, inFull bool) []remark {
	var remarks []remark
	many, alike := !inFull && len(all) > 2*few, map[string]int{}
	if many {
		all = first(all, func(stack finding.StackSummary) bool { return stack.Error != "" })
	}
	for _, stack := range all {
		from := unless(len(stack.Witnesses) == 0, "from "+series(stack.Witnesses))
		switch {
		case from == "" && stack.Error != "":
			remarks = append(remarks, say(bad, stack.Name+" was not audited: "+stack.Error)...)
		case many && stack.Error == "" && len(stack.Warnings) == 0:
			alike[from]++
		default:
			description := stack.Name + ": " + count(stack.Resources, "resource") + unless(from == "", ", "+from) +
				unless(len(stack.VarFiles) == 0, ", with "+series(stack.VarFiles)) + unless(!inFull || stack.Commit == "", ", at commit "+stack.Commit)
			remarks = slices.Concat(remarks, say(neutral, description), say(bad, stack.Error))
		}
		for _, warning := range stack.Warnings {
			remarks = append(remarks, say(caution, "Warning: "+warning)...)
		}
	}
	var counts []remark
	for from, n := range alike {
		counts = append(counts, remark{Count: n, Text: from})
	}
	slices.SortFunc(counts, func(a, b remark) int { return cmp.Compare(b.Text, a.Text) })
	return append(counts, remarks...)
}

func run(s finding.Summary, version string) string {
	took := time.Duration(s.DurationMS) * time.Millisecond
	if took > time.Second {
		took = took.Round(100 * time.Millisecond)
	}
	return fmt.Sprintf("%s to AWS in %s", count(s.Calls, "call"), took) +
		unless(s.Throttled == 0, fmt.Sprintf(", %d throttled", s.Throttled)) + unless(version == "", ", by tfwitness "+version)
}

// conclusion is good only when something was checked, nothing was found and nothing failed.
func conclusion(s finding.Summary) []remark {
	var remarks []remark
	accepted := cmp.Or(s.BaselineCounts, &finding.BaselineCounts{}).Accepted
	switch {
	case s.Findings > 0:
		remarks = say(strong, count(s.Findings, "finding")+": "+bySeverity(s.BySeverity)+".")
	case s.Resources.Checked == 0:
		remarks = say(caution, "No resource was checked.")
	case s.Complete:
		remarks = say(good, "No findings in the "+count(s.Resources.Checked, "resource")+" checked"+
			unless(accepted == 0, fmt.Sprintf(", beyond the %d accepted", accepted))+".")
	}
	return append(remarks, incompleteness(s)...)
}

func incompleteness(s finding.Summary) []remark {
	return say(caution, unless(s.Complete, "The audit is incomplete: what could not be read may hide findings."))
}

// listConclusion vouches for nothing: a list is only as fresh as the daemon's last pass.
func listConclusion(stored Stored, open []finding.Finding, resolved int) []remark {
	var tally finding.Summary
	tally.Count(open)
	text := count(len(open), "open finding") + unless(len(open) == 0, ": "+bySeverity(tally.BySeverity)) +
		unless(resolved == 0, fmt.Sprintf("; %d resolved", resolved)) + "."
	return slices.Concat(say(strong, text), say(neutral, unless(stored.Filter == "", "Listed with "+stored.Filter+".")), lastPass(stored))
}

// lastPass says how far a list can be trusted.
func lastPass(stored Stored) []remark {
	if stored.Summary == nil {
		return say(caution, "The store has no record of a pass; the first may be under way.")
	}
	unconfirmed := cmp.Or(stored.Summary.Tracking, &finding.Tracking{}).Unconfirmed
	return append(say(neutral, "The daemon's last pass ended at "+minute(stored.Time)+" UTC."), say(caution,
		unless(stored.Summary.Complete, "It was incomplete: what could not be read may hide findings."),
		unless(unconfirmed == 0, "It saw "+count(unconfirmed, "finding")+" not yet confirmed. A finding opens when it is seen again an interval later."))...)
}

// bySeverity gives "1 critical, 2 low".
func bySeverity(counts map[finding.Severity]int) string {
	var parts []string
	for _, severity := range slices.Backward(finding.Severities) {
		if counts[severity] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[severity], severity))
		}
	}
	return strings.Join(parts, ", ")
}
