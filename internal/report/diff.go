package report

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfwitness/tfwitness/internal/finding"
)

const (
	diffContext  = 2
	maxDiffLines = 40
)

// documentsOf returns the two texts that are worth a line diff, or nil.
func documentsOf(f finding.Finding) *finding.Documents {
	if f.Documents != nil && f.Documents.Wanted != f.Documents.Live {
		return f.Documents
	}
	live, ok := value(f.Live).text()
	if !ok {
		return nil
	}
	_, liveMultiline := value(f.Live).multiline()
	// Drift departs from the state; otherwise only the configuration differs.
	for _, t := range []testimony{{"state", value(f.State)}, {"config", value(f.Config)}} {
		wanted, isText := t.value.text()
		if _, multiline := t.value.multiline(); isText && wanted != live && (multiline || liveMultiline) {
			return &finding.Documents{Witness: t.witness, Wanted: wanted, Live: live}
		}
	}
	return nil
}

func (p *page) diff(documents *finding.Documents) []string {
	if documents == nil {
		return nil
	}
	wanted, live := endLines(documents.Wanted, documents.Live)
	unified, err := udiff.ToUnifiedDiff("", "", wanted, udiff.Lines(wanted, live), diffContext)
	if err != nil {
		return p.prose(p.faint, "not shown: "+err.Error())
	}
	var lines []string
	for i, hunk := range unified.Hunks {
		if i > 0 {
			lines = append(lines, p.faint("  ⋮"))
		}
		for _, line := range hunk.Lines {
			lines = append(lines, p.diffLine(line)...)
		}
	}
	legend := p.bad("- "+Printable(documents.Witness)) + "  " + p.good("+ live")
	return append([]string{legend}, p.shorten(lines, maxDiffLines)...)
}

// endLines makes it visible when only one text ends with a line break.
func endLines(wanted, live string) (string, string) {
	const unended = " (no line break at the end)\n"
	switch wantedEnds, liveEnds := strings.HasSuffix(wanted, "\n"), strings.HasSuffix(live, "\n"); {
	case wantedEnds == liveEnds, wanted == "", live == "":
		return wanted, live
	case wantedEnds:
		return wanted, live + unended
	default:
		return wanted + unended, live
	}
}

func (p *page) diffLine(line udiff.Line) []string {
	sign, paint := "  ", p.faint
	switch line.Kind {
	case udiff.Delete:
		sign, paint = "- ", p.bad
	case udiff.Insert:
		sign, paint = "+ ", p.good
	}
	return painted(hang(sign, fold(strings.TrimSuffix(line.Content, "\n"), p.bodyWidth()-len(sign))), paint)
}
