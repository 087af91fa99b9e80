package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/internal/finding"
)

// The verdict's own word comes first, since that is what JSON and the manual use.
var verdictPhrases = map[finding.Verdict]string{
	finding.Hidden:      "hidden from Terraform's plan",
	finding.Fabricated:  "fabricated by Terraform's plan",
	finding.Ineffective: "ineffective: applying will not mend it",
	finding.Visible:     "visible in Terraform's plan",
	finding.Unknown:     "unknown whether Terraform sees it",
}

func (p *page) findings(findings []finding.Finding, severalStacks bool) {
	severalStacks = severalStacks || slices.ContainsFunc(findings, func(f finding.Finding) bool {
		return f.Stack != findings[0].Stack
	})
	for _, g := range groupFindings(findings) {
		first := g.findings[0]
		stack := ""
		if severalStacks {
			stack = first.Stack + " › "
		}
		switch {
		case g.flooded != nil:
			p.heading(stack + count(len(g.flooded), "resource") + " unverified")
			p.flood(first, g.flooded)
		case first.Address == "":
			p.heading("Stack " + first.Stack)
			p.resourceFindings(g.findings)
		default:
			p.heading(stack+first.Address, first.ARN)
			p.resourceFindings(g.findings)
		}
		p.print("")
	}
}

func (p *page) flood(f finding.Finding, addresses []string) {
	const named = floodSize - 1
	p.headline(f)
	p.entry("Affects", p.prose(plain, addresses[:named]...))
	p.entry("", p.prose(p.faint, fmt.Sprintf("and %d more, which --format json lists", len(addresses)-named)))
	p.entry("Why", p.prose(plain, f.Why))
	p.entry("Fix", p.prose(plain, f.Advice))
}

func (p *page) resourceFindings(findings []finding.Finding) {
	// Findings on one resource often share a document, a cause and a remedy.
	previous := map[string][]string{}
	once := func(label string, body []string) {
		repeated := len(body) > 1 && slices.Equal(body, previous[label])
		previous[label] = body
		if repeated {
			body = []string{p.faint("as above")}
		}
		p.entry(label, body)
	}
	for _, f := range findings {
		p.headline(f)
		p.entry("Path", p.prose(p.accent, cmp.Or(f.Path, f.Attribute)))
		documents := documentsOf(f)
		p.entry("Values", p.values(f, documents != nil))
		once("Diff", p.diff(documents))
		p.entry("Shared by", p.prose(plain, claimants(f)...))
		p.entry("Caused by", p.prose(plain, f.CausedBy))
		p.entry("Source", p.prose(plain, position(f.File, f.Line)))
		p.entry("Assumes", p.prose(plain, f.Assumes...))
		once("Why", p.prose(plain, f.Why))
		once("Fix", p.prose(plain, f.Advice))
		once("Defect", p.defect(f.Defect))
	}
}

func (p *page) headline(f finding.Finding) {
	title := string(f.Kind)
	if phrase, ok := verdictPhrases[f.Verdict]; ok && f.Kind != finding.Unverified {
		title += " · " + phrase
	}
	badge := p.severity(f.Severity)(Printable(strings.ToUpper(string(f.Severity))))
	p.print("")
	p.print(hang(pad(indent+badge, marginWidth), append(p.prose(p.strong, title), p.prose(plain, f.Message)...))...)
}

func (p *page) defect(defect *finding.Defect) []string {
	if defect == nil {
		return nil
	}
	return append(p.prose(plain, defect.ID), p.prose(p.faint, defect.URL)...)
}

func claimants(f finding.Finding) []string {
	names := slices.Clone(f.Related)
	for i := range min(len(names), len(f.RelatedStacks)) {
		if f.RelatedStacks[i] != f.Stack {
			names[i] += " in stack " + f.RelatedStacks[i]
		}
	}
	return names
}

func position(file string, line int) string {
	if file == "" || line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}
