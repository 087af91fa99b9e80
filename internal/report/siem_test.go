package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/tfwitness/tfwitness/internal/finding"
)

// mapping is one field of an index template.
type mapping struct {
	Type, Format string
	Enabled      *bool
	Properties   map[string]mapping
}

// index takes lines as OpenSearch does: a field has its mapping's type, or that of its first value.
type index struct {
	*testing.T
	types map[string]string
}

func (x index) add(path string, m mapping, tree any) {
	if list, ok := tree.([]any); ok {
		for _, item := range list {
			x.add(path, m, item)
		}
		return
	}
	if tree == nil || m.Enabled != nil {
		return
	}
	kind := fmt.Sprintf("%T", tree)
	if first, seen := x.types[path]; seen && first != kind {
		x.Errorf("%s is %s and also %s, so an index would reject one", path, first, kind)
	}
	x.types[path] = kind
	members, fits := tree.(map[string]any)
	text, isText := tree.(string)
	switch {
	case m.Format == "epoch_millis":
		_, fits = tree.(float64)
	case m.Type == "date":
		_, err := time.Parse(time.RFC3339, text)
		fits = err == nil
	case m.Type != "":
		fits = isText
	case m.Properties == nil:
		fits = true
	}
	if !fits {
		x.Errorf("%s holds %v, which does not fit its mapping", path, tree)
	}
	for name, member := range members {
		x.add(path+"."+name, m.Properties[name], member)
	}
}

func (x index) wantEveryMappingUsed(path string, m mapping) {
	if _, seen := x.types[path]; !seen && m.Enabled == nil {
		x.Errorf("the template maps %s, which no line has", path)
	}
	for name, member := range m.Properties {
		x.wantEveryMappingUsed(path+"."+name, member)
	}
}

func shipped(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../siem/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Every field is filled by reflection, so one that is added later is tried too.
func TestTheIndexTemplatesTakeEveryField(t *testing.T) {
	type template struct{ Template struct{ Mappings mapping } }
	for _, format := range []Format{JSON, ECS, OCSF} {
		o, e := Options{Format: format, Host: "host"}, filled[finding.Event]("192.0.2.1")
		var events []finding.Event
		for _, value := range []string{`7`, `"seven"`, `{"a":[1,"b"]}`, `[true]`, `null`} {
			e.Config, e.State, e.Live = json.RawMessage(value), json.RawMessage(value), json.RawMessage(value)
			events = append(events, e)
		}
		lines := listed(t, ListHistory, o, events) + daemonLines(t, format) + written(t, o, sampleFindings(), filled[finding.Summary]("text"))
		mappings := []mapping{decoded[template](t, shipped(t, "template-"+string(format)+".json")).Template.Mappings}
		if format != JSON {
			// These two need no template.
			mappings = append(mappings, mapping{})
		}
		for _, m := range mappings {
			x := index{t, map[string]string{}}
			for line := range strings.Lines(lines) {
				x.add(string(format), m, decoded[any](t, line))
			}
			x.wantEveryMappingUsed(string(format), m)
		}
	}
}

func TestTheSigmaRulesSelectWhatTheyName(t *testing.T) {
	o := Options{Format: ECS, Host: "host"}
	event := func(status finding.Status, kind finding.Kind, severity finding.Severity) string {
		return listed(t, ListHistory, o, []finding.Event{{Status: status, Finding: finding.Finding{Kind: kind, Severity: severity}}})
	}
	audited, _, _ := strings.Cut(written(t, o, []finding.Finding{{Kind: finding.Drift, Severity: finding.Critical}}, finding.Summary{}), "\n")
	lines := map[string]string{
		"critical":   event(finding.Opened, finding.Drift, finding.Critical),
		"raised":     event(finding.Changed, finding.Drift, finding.Critical),
		"audited":    audited,
		"endangered": event(finding.Opened, "endangered", finding.High),
		"ended":      event(finding.Resolved, "endangered", finding.Critical),
		"restated":   event(finding.Restated, "endangered", finding.Critical),
		"complete":   written(t, o, nil, finding.Summary{Complete: true}),
		"incomplete": written(t, o, nil, finding.Summary{}),
	}
	for name, want := range map[string][]string{
		"critical-opened": {"critical", "raised", "audited"}, "endangered": {"endangered"},
		"heartbeat-lost": {"complete", "incomplete"}, "long-unverified": {"incomplete"},
	} {
		var rule struct {
			Name      string
			Detection struct{ Selection map[string]string }
		}
		var second struct {
			Correlation struct {
				Rules   []string
				GroupBy []string `yaml:"group-by"`
			}
		}
		documents := yaml.NewDecoder(strings.NewReader(shipped(t, "sigma/"+name+".yml")))
		if err := documents.Decode(&rule); err != nil {
			t.Fatal(err)
		}
		if err := documents.Decode(&second); !errors.Is(err, io.EOF) && !slices.Equal(second.Correlation.Rules, []string{rule.Name}) {
			t.Errorf("%s counts %q, not its own rule: %v", name, second.Correlation.Rules, err)
		}
		for _, field := range second.Correlation.GroupBy {
			if fieldOf(decoded[any](t, lines[want[0]]), field) == nil {
				t.Errorf("%s groups by %s, which its events lack", name, field)
			}
		}
		for label, line := range lines {
			if selects(rule.Detection.Selection, decoded[any](t, line)) != slices.Contains(want, label) {
				t.Errorf("%s is wrong about %s", name, line)
			}
		}
	}
}

func fieldOf(tree any, dotted string) any {
	for name := range strings.SplitSeq(dotted, ".") {
		members, _ := tree.(map[string]any)
		tree = members[name]
	}
	return tree
}

func selects(selection map[string]string, line any) bool {
	for field, wanted := range selection {
		got := fieldOf(line, field)
		if values, several := got.([]any); several && !slices.Contains(values, any(wanted)) || !several && got != wanted {
			return false
		}
	}
	return true
}

func TestAMessageSaysWhatIsWrongAndWhere(t *testing.T) {
	for _, format := range []Format{ECS, OCSF} {
		f := sampleFindings()[1]
		message := decoded[struct{ Message string }](t, eventLine(t, format, f, journalLine)).Message
		for _, part := range []string{f.Message, f.Stack, f.Address, f.Path} {
			if part == "" || !strings.Contains(message, part) {
				t.Errorf("%s: %q lacks %q", format, message, part)
			}
		}
	}
}
