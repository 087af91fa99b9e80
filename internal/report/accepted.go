package report

import (
	"fmt"
	"io"

	"github.com/tfwitness/tfwitness/internal/finding"
)

// WriteAccepted tells what was recorded in a baseline, and how many entries were dropped.
// It has no audit's conclusion, since the findings that were not recorded are not in it.
func WriteAccepted(w io.Writer, o Options, recorded []finding.Finding, s finding.Summary, pruned int, path string) error {
	text := fmt.Sprintf("Accepted %s in %s.", count(len(recorded), "finding"), path) + unless(pruned == 0, fmt.Sprintf(" Entries dropped: %d.", pruned))
	if write, ok := writers[o.Format]; ok {
		v := newView(o, recorded, &s)
		v.conclusion = append(say(strong, text), incompleteness(s)...)
		return write(w, v)
	}
	if !o.isText() {
		return Write(w, o, recorded, s)
	}
	o.Path = nil
	p := newPage(w, o)
	p.findings(newView(o, recorded, &finding.Summary{}))
	p.print(wrap(text, p.width, p.strong)...)
	return p.flush()
}
