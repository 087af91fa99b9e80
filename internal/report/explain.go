package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/tfwitness/tfwitness/internal/finding"
)

const (
	// rowLead is the width of a row's indent and its sign.
	rowLead   = len(indent) + 2
	columnGap = 3
)

// table is the layout of an explanation: a column of paths, and one for each witness.
type table struct {
	witnesses             []string
	pathWidth, valueWidth int
}

func testimonies(row finding.Row) []testimony {
	return []testimony{{"config", value(row.Config)}, {"state", value(row.State)}, {"plan", value(row.Plan)}, {"live", value(row.Live)}}
}

func newTable(e finding.Explanation, width int) table {
	var t table
	for _, column := range testimonies(finding.Row{}) {
		if slices.Contains(e.Witnesses, column.witness) {
			t.witnesses = append(t.witnesses, column.witness)
		}
	}
	t.pathWidth = len("path") + columnGap
	for _, row := range e.Rows {
		t.pathWidth = max(t.pathWidth, ansi.StringWidth(Printable(row.Path))+columnGap)
	}
	t.pathWidth = min(t.pathWidth, width/3)
	t.valueWidth = (width - rowLead - t.pathWidth) / max(len(t.witnesses), 1)
	return t
}

func (p *page) explanation(e finding.Explanation) {
	place := "Stack " + e.Stack
	if e.File != "" {
		place += ", " + position(e.File, e.Line)
	}
	p.heading(e.Address, e.ARN, place)
	p.print("")

	t := newTable(e, p.width)
	header := strings.Repeat(" ", rowLead) + pad("path", t.pathWidth)
	for _, witness := range t.witnesses {
		header += pad(ansi.Truncate(witness, t.valueWidth-1, ""), t.valueWidth)
	}
	p.print(p.faint(strings.TrimRight(header, " ")))
	counts := map[finding.Agreement]int{}
	for _, row := range e.Rows {
		counts[row.Agreement]++
		p.row(t, row)
	}
	p.print("")
	p.print(wrap(fmt.Sprintf("%d agree (=), %d differ (≠), %d not compared (?). %s.",
		counts[finding.Agree], counts[finding.Differ], counts[finding.NotCompared], count(len(e.Findings), "finding")), p.width, p.strong)...)
	p.resourceFindings(e.Findings)
}

func (p *page) row(t table, row finding.Row) {
	sign, paint := p.faint("?"), p.faint
	switch row.Agreement {
	case finding.Agree:
		sign, paint = p.good("="), plain
	case finding.Differ:
		sign, paint = p.bad("≠"), p.strong
	}
	lines := wrap(row.Path, p.width-rowLead, paint)
	margin := t.pathWidth
	body, ok := p.cells(t, row)
	if !ok {
		margin = len(indent)
		body = p.stacked(consulted(testimonies(row)...), p.width-rowLead-margin, false)
	}
	for _, note := range row.Notes {
		body = append(body, wrap(note, p.width-rowLead-margin, p.faint)...)
	}
	if ok && len(lines) == 1 && ansi.StringWidth(lines[0]) < margin {
		lines = hang(pad(lines[0], margin), body)
	} else {
		lines = append(lines, hang(pad("", margin), body)...)
	}
	p.print(hang(indent+sign+" ", lines)...)
}

// cells puts each value under its witness, if they all fit.
func (p *page) cells(t table, row finding.Row) ([]string, bool) {
	said := consulted(testimonies(row)...)
	line := ""
	for _, cell := range testimonies(row) {
		text, paint := "·", p.faint
		if len(cell.value) > 0 {
			text, paint = cell.value.inline(), plain
			if row.Agreement == finding.Differ {
				paint = p.inkFor(cell, said)
			}
		}
		switch hasColumn := slices.Contains(t.witnesses, cell.witness); {
		case hasColumn && ansi.StringWidth(text) < t.valueWidth:
			line += pad(paint(text), t.valueWidth)
		case len(cell.value) > 0:
			return nil, false
		}
	}
	return []string{line}, true
}
