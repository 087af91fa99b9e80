// Package report writes findings for people and for programs. It sees only
// masked values, so it cannot leak a secret.
package report

import (
	"fmt"
	"io"
	"time"

	"github.com/tfwitness/tfwitness/internal/finding"
)

// Format is a form of output.
type Format string

// The formats.
const (
	// Text is the report for people, and what the zero Format means.
	Text Format = "text"
	// JSON is one object per line: each finding, then the summary.
	JSON Format = "json"
)

// Formats lists every format, the default first.
func Formats() []Format { return []Format{Text, JSON} }

// Options say how to write. The zero value gives plain text, 80 columns wide.
type Options struct {
	Format Format
	// Color and Width, in columns, apply to Text.
	Color bool
	Width int
	// Version is that of tfwitness.
	Version string
	// Now dates the events. It defaults to time.Now.
	Now func() time.Time
}

func (o Options) now() time.Time {
	if o.Now == nil {
		return time.Now().UTC()
	}
	return o.Now().UTC()
}

// Write reports one pass: its findings, worst first, and then its summary.
func Write(w io.Writer, o Options, findings []finding.Finding, s finding.Summary) error {
	findings = sorted(findings)
	switch o.Format {
	case Text, "":
		p := newPage(w, o)
		p.findings(findings, len(s.Stacks) > 1)
		p.summary(s, o.Version)
		return p.flush()
	case JSON:
		return writeEvents(newEventWriter(w, o), findings, s)
	default:
		return unknownFormat(o.Format)
	}
}

// Explain shows one resource under every witness, as text or as one JSON object.
func Explain(w io.Writer, o Options, e finding.Explanation) error {
	e.Findings = sorted(e.Findings)
	switch o.Format {
	case Text, "":
		p := newPage(w, o)
		p.explanation(e)
		return p.flush()
	case JSON:
		return newEventWriter(w, o).write("explanation", e)
	default:
		return unknownFormat(o.Format)
	}
}

func sorted(findings []finding.Finding) []finding.Finding {
	findings = append([]finding.Finding{}, findings...)
	finding.Sort(findings)
	return findings
}

func unknownFormat(format Format) error {
	return fmt.Errorf("unknown format %q; the formats are %v", format, Formats())
}
