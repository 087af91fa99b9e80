package report

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"github.com/tfwitness/tfwitness/internal/finding"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func written(t *testing.T, o Options, findings []finding.Finding, s finding.Summary) string {
	t.Helper()
	o.Now = fixedClock
	var out strings.Builder
	if err := Write(&out, o, findings, s); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func explained(t *testing.T, o Options, e finding.Explanation) string {
	t.Helper()
	o.Now = fixedClock
	var out strings.Builder
	if err := Explain(&out, o, e); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func listed(t *testing.T, list func(io.Writer, Options, []finding.Event) error, o Options, events []finding.Event) string {
	t.Helper()
	var out strings.Builder
	if err := list(&out, o, events); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func daemonLines(t *testing.T, format Format) string {
	t.Helper()
	o, s := Options{Format: format, Version: "1.2.3"}, sampleSummary()
	s.Tracking = &finding.Tracking{Open: 15, Resolved: 1}
	return listed(t, ListHistory, o, life(sampleFindings()[1])) + written(t, o, nil, s)
}

func TestGolden(t *testing.T) {
	clean := finding.Summary{
		Complete: true, DurationMS: 84, Calls: 9, Resources: finding.Resources{Checked: 7},
		Stacks: []finding.StackSummary{{Name: "terraform.tfstate", Witnesses: []string{"live", "state"}, Resources: 7}},
	}
	for name, got := range map[string]string{
		"audit-80.txt":      written(t, Options{Version: "1.2.3"}, sampleFindings(), sampleSummary()),
		"audit-120.txt":     written(t, Options{Width: 120}, sampleFindings(), sampleSummary()),
		"audit.jsonl":       written(t, Options{Format: JSON}, sampleFindings(), sampleSummary()),
		"audit-color.txt":   written(t, Options{Color: true}, sampleFindings(), sampleSummary()),
		"clean.txt":         written(t, Options{}, nil, clean),
		"clean.jsonl":       written(t, Options{Format: JSON}, nil, clean),
		"explain-80.txt":    explained(t, Options{}, sampleExplanation()),
		"explain-120.txt":   explained(t, Options{Width: 120}, sampleExplanation()),
		"open-80.txt":       listed(t, List, Options{}, sampleOpen()),
		"open-120.txt":      listed(t, List, Options{Width: 120}, sampleOpen()),
		"history.txt":       listed(t, ListHistory, Options{}, life(sampleFindings()[1])),
		"daemon.jsonl":      daemonLines(t, JSON),
		"daemon-ecs.jsonl":  daemonLines(t, ECS),
		"daemon-ocsf.jsonl": daemonLines(t, OCSF),
		"explain.json":      explained(t, Options{Format: JSON}, sampleExplanation()),
	} {
		path := filepath.Join("testdata", name)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s differs; run with -update if that is intended:\n%s", name, diff)
		}
	}
}

// fill puts text in every string and JSON value under v, so that a field added
// later is tested too.
func fill(v reflect.Value, text string) {
	switch {
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes(quoted(text + "\n" + text))
	case v.Kind() == reflect.String && v.Type() != reflect.TypeFor[finding.Severity]():
		v.SetString(text)
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(fixedClock()))
	case v.CanInt():
		v.SetInt(1)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), text)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), text)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), text)
		}
	}
}

func filled[T any](text string) (value T) {
	fill(reflect.ValueOf(&value).Elem(), text)
	return value
}

func TestForeignTextStaysText(t *testing.T) {
	const foreign = "a\x1b[2J\r\nforged\u009b\u202e\x7f\xff\U000e0041z"
	f := filled[finding.Finding](foreign)
	f.Documents.Live += "more"
	for _, format := range Formats() {
		o := Options{Format: format, Version: foreign}
		out := written(t, o, []finding.Finding{f}, filled[finding.Summary](foreign)) +
			listed(t, List, o, life(f)) + listed(t, ListHistory, o, life(f))
		if format == Text || format == JSON {
			out += explained(t, o, filled[finding.Explanation](foreign))
		}
		if !utf8.ValidString(out) || strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
			t.Errorf("%s has invisible characters: %q", format, out)
		}
		if strings.Contains(out, "\nforged") {
			t.Errorf("%s lets foreign text start a line", format)
		}
	}
}

func TestJSONKeepsValues(t *testing.T) {
	want := filled[finding.Finding]("<a&b>\n\u202e\U000e0041é")
	want.Config, want.State, want.Live = []byte("12345678901234567890"), []byte("null"), nil
	want.Documents, want.Facts = nil, finding.Facts{}
	line, _, _ := strings.Cut(written(t, Options{Format: JSON}, []finding.Finding{want}, finding.Summary{}), "\n")
	var got finding.Finding
	if err := json.Unmarshal([]byte(line), &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestJSONDropsNoRepeatedEvent(t *testing.T) {
	out := written(t, Options{Format: JSON}, denied(500), finding.Summary{})
	if got := strings.Count(out, `{"event":"finding"`); got != 500 {
		t.Errorf("got %d findings, want 500", got)
	}
}

func TestTextFitsAndColorAddsOnlyColor(t *testing.T) {
	long := strings.Repeat("漢字", 60) + " " + strings.Repeat("x", 300)
	findings := append(sampleFindings(), filled[finding.Finding](long))
	// A command is never folded.
	findings[len(findings)-1].Fix = nil
	explanation := filled[finding.Explanation](long)
	explanation.Findings[0].Fix = nil
	for _, width := range []int{minWidth, 53, 80, 120} {
		render := func(color bool) string {
			o := Options{Width: width, Color: color}
			return written(t, o, findings, sampleSummary()) + written(t, o, nil, filled[finding.Summary](long)) +
				explained(t, o, sampleExplanation()) + explained(t, o, explanation) +
				listed(t, List, o, sampleOpen()) + listed(t, List, o, life(findings[len(findings)-1])) +
				listed(t, ListHistory, o, life(findings[len(findings)-1]))
		}
		text, colored := render(false), render(true)
		if colored == text {
			t.Error("Color changed nothing")
		}
		if diff := cmp.Diff(strings.Fields(text), strings.Fields(ansi.Strip(colored))); diff != "" {
			t.Errorf("Color changed the text at width %d:\n%s", width, diff)
		}
		for line := range strings.SplitSeq(text+colored, "\n") {
			if ansi.StringWidth(line) > width {
				t.Errorf("wider than %d: %q", width, line)
			}
		}
	}
}

func TestOneRefusalIsToldOnce(t *testing.T) {
	for _, resources := range []int{1, 2, 1000} {
		out := written(t, Options{}, denied(resources), finding.Summary{})
		if got := strings.Count(out, "AWS denied"); got != 1 {
			t.Errorf("%d resources gave %d entries", resources, got)
		}
	}
}

func TestOnlyACompleteCheckReadsAsClean(t *testing.T) {
	for name, s := range map[string]finding.Summary{
		"incomplete":      {Resources: finding.Resources{Checked: 3}},
		"nothing checked": {Complete: true, Resources: finding.Resources{OutOfScope: 3}},
	} {
		if out := written(t, Options{}, nil, s); strings.Contains(out, "No findings") {
			t.Errorf("%s reads as clean:\n%s", name, out)
		}
	}
}

func TestDiffShowsInvisibleDifferences(t *testing.T) {
	for live, want := range map[string]string{"a\r\nb\n": `+ a\r`, "a\nb": "+ b (no line break at the end)"} {
		f := finding.Finding{Address: "a.b", State: quoted("a\nb\n"), Live: quoted(live)}
		if out := written(t, Options{}, []finding.Finding{f}, finding.Summary{}); !strings.Contains(out, want) {
			t.Errorf("want %q in:\n%s", want, out)
		}
	}
}

func TestErrorsAreReturned(t *testing.T) {
	reader, closed := io.Pipe()
	reader.Close()
	for _, format := range Formats() {
		if err := Write(closed, Options{Format: format}, nil, finding.Summary{}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("Write as %s: %v", format, err)
		}
		if err := List(closed, Options{Format: format}, life(sampleFindings()[0])); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("List as %s: %v", format, err)
		}
	}
	for _, format := range []Format{Text, JSON} {
		if err := Explain(closed, Options{Format: format}, sampleExplanation()); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("Explain as %s: %v", format, err)
		}
	}
	if Write(io.Discard, Options{Format: "xml"}, nil, finding.Summary{}) == nil {
		t.Error("an unknown format was accepted")
	}
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		`plain "é" 漢字 C:\dir`: `plain "é" 漢字 C:\dir`,
		"a\r\n\tb":            `a\r\n\tb`,
		"\x1b[31m\u009b":      `\x1b[31m\u009b`,
		"\u202eab\u2066":      `\u202eab\u2066`,
		"a\u2028b\u200b":      `a\u2028b\u200b`,
		"\xffa\ufffd":         `\xffa` + "\ufffd",
	} {
		if got := Printable(text); got != want {
			t.Errorf("Printable(%q) = %q, want %q", text, got, want)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	var findings []finding.Finding
	for i, f := range denied(10_000) {
		sample := sampleFindings()[1+i%4]
		sample.Address = f.Address
		findings = append(findings, sample)
	}
	for _, format := range Formats() {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				if err := Write(io.Discard, Options{Format: format}, findings, finding.Summary{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestAcceptingNothingDoesNotPassForACleanAudit(t *testing.T) {
	for _, format := range []Format{Text, Markdown, HTML, SARIF} {
		var out strings.Builder
		err := WriteAccepted(&out, Options{Format: format}, nil, finding.Summary{Complete: true, Resources: finding.Resources{Checked: 3}}, 0, "baseline")
		if err != nil || strings.Contains(out.String(), "No findings") || !strings.Contains(out.String(), "Accepted 0 findings in baseline.") {
			t.Errorf("%s gives %v and\n%s", format, err, &out)
		}
	}
}
