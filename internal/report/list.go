package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/tfwitness/tfwitness/internal/finding"
)

const (
	minuteLayout = "2006-01-02 15:04"
	// Under roomForYears columns, a table's row fits only without them.
	yearlessLayout = "Jan 02 15:04"
	roomForYears   = 87
	listGap        = 2
)

// List shows the latest event of each finding, worst first.
func List(w io.Writer, o Options, latest []finding.Event) error {
	latest = slices.Clone(latest)
	slices.SortStableFunc(latest, func(a, b finding.Event) int {
		return cmp.Or(cmp.Compare(b.Severity.Rank(), a.Severity.Rank()), cmp.Compare(a.Stack, b.Stack),
			cmp.Compare(a.Address, b.Address), cmp.Compare(a.Path, b.Path))
	})
	if write, ok := writers[o.Format]; ok {
		return write(w, listView(o, latest))
	}
	return list(w, o, latest, func(p *page, latest []finding.Event) {
		p.table(latest, o.Stored.Filter)
		p.print(p.remarks(lastPass(o.Stored), p.width)...)
	})
}

// ListHistory shows the events of one finding, oldest first, with their values.
func ListHistory(w io.Writer, o Options, history []finding.Event) error {
	history = slices.Clone(history)
	slices.SortStableFunc(history, func(a, b finding.Event) int { return a.Time.Compare(b.Time) })
	if write, ok := writers[o.Format]; ok {
		o.Stored.Timeline = history
		return write(w, listView(o, history[max(len(history)-1, 0):]))
	}
	return list(w, o, history, (*page).history)
}

func list(w io.Writer, o Options, events []finding.Event, show func(*page, []finding.Event)) error {
	if o.isText() {
		p := newPage(w, o)
		show(p, events)
		return p.flush()
	}
	if _, ok := dialects[o.Format]; !ok {
		return notJSON(o.Format)
	}
	for _, e := range events {
		if err := WriteEvent(w, o, e); err != nil {
			return err
		}
	}
	return nil
}

// table puts a finding's place under its row, so that the address, which
// is long and gets pasted into commands, is never cut.
func (p *page) table(latest []finding.Event, filter string) {
	if len(latest) == 0 {
		p.print(wrap("No finding "+cmp.Or(unless(filter == "", "fits "+filter), "is open")+".", p.width, plain)...)
		return
	}
	layout := minuteLayout
	if p.width < roomForYears {
		layout = yearlessLayout
	}
	rows := [][]string{{"ID", "SEVERITY", "KIND", "VERDICT", "FIRST SEEN", "LAST SEEN"}}
	for _, e := range latest {
		rows = append(rows, []string{
			e.ID, string(e.Severity), string(e.Kind), string(e.Verdict), e.FirstSeen.UTC().Format(layout), e.LastSeen.UTC().Format(layout),
		})
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			row[i] = ansi.Truncate(Printable(cell), p.width-len(indent), ellipsis)
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
		}
	}
	p.print(painted(p.columns(rows[0], widths), p.faint)...)
	resolved := 0
	for i, e := range latest {
		row := rows[i+1]
		row[1] = p.severity(e.Severity)(row[1])
		p.print(p.columns(row, widths)...)
		parts := slices.DeleteFunc([]string{e.Stack, e.Address, e.Path}, func(part string) bool { return part == "" })
		p.print(hang(indent, wrap(strings.Join(parts, " › "), p.width-len(indent), p.accent))...)
		if e.Status == finding.Resolved {
			resolved++
			p.print(hang(indent, wrap("resolved "+minute(e.Time)+": "+string(e.Resolution), p.width-len(indent), p.good))...)
		}
	}
	p.print("")
	p.print(wrap(count(len(latest)-resolved, "open finding")+unless(resolved == 0, fmt.Sprintf(", %d resolved", resolved))+". Times are in UTC.", p.width, p.strong)...)
}

// columns lines cells up, and carries over those that pass the right edge.
func (p *page) columns(cells []string, widths []int) []string {
	var lines []string
	line := ""
	for i, cell := range cells {
		if i > 0 && ansi.StringWidth(line)+widths[i] > p.width {
			lines, line = append(lines, strings.TrimRight(line, " ")), indent
		}
		line += pad(cell, widths[i]+listGap)
	}
	return append(lines, strings.TrimRight(line, " "))
}

func minute(t time.Time) string { return t.UTC().Format(minuteLayout) }

func (p *page) history(history []finding.Event) {
	if len(history) == 0 {
		return
	}
	last := history[len(history)-1]
	p.heading(cmp.Or(last.Address, "Stack "+last.Stack), last.ARN, "Finding "+last.ID+" in stack "+last.Stack,
		"First seen "+minute(last.FirstSeen)+", last seen "+minute(last.LastSeen)+" UTC")
	for _, e := range history {
		p.print("")
		step := e.Time.UTC().Format(time.DateTime) + " UTC " + string(e.Status)
		if e.Status == finding.Resolved {
			p.print(wrap(step+": "+string(e.Resolution), p.width, p.good)...)
			continue
		}
		p.print(wrap(step, p.width, p.strong)...)
		p.resourceFindings([]finding.Finding{e.Finding})
	}
}
