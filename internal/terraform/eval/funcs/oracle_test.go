package funcs

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

const answersFile = "testdata/answers.jsonl"

// sample is a line of testdata/expressions.txt.
type sample struct {
	expression, program string
	unknown             bool
}

// answer is what a real program made of a sample.
type answer struct {
	Expression string `json:"expression"`
	Fails      bool   `json:"fails,omitempty"`
	Value      string `json:"value,omitempty"` // as JSON
	Type       string `json:"type,omitempty"`
	Sensitive  bool   `json:"sensitive,omitempty"` // in any part
	From       string `json:"from"`
}

func lines(t *testing.T, name string) []string {
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	all := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	return slices.DeleteFunc(all, func(line string) bool { return line[0] == '#' })
}

func loadSamples(t *testing.T) []sample {
	var samples []sample
	for _, line := range lines(t, "testdata/expressions.txt") {
		s := sample{program: "terraform"}
		if rest, ok := strings.CutPrefix(line, "tofu: "); ok {
			line, s.program = rest, "tofu"
		}
		s.expression, s.unknown = strings.CutPrefix(line, "unknown: ")
		samples = append(samples, s)
	}
	return samples
}

func loadAnswers(t *testing.T) map[string]answer {
	answers := map[string]answer{}
	for _, line := range lines(t, answersFile) {
		var a answer
		if err := json.Unmarshal([]byte(line), &a); err != nil {
			t.Fatal(err)
		}
		answers[a.Expression] = a
	}
	return answers
}

// typeName spells a type as the console's type() does, less the white space.
func typeName(ty cty.Type) string {
	var members strings.Builder
	switch {
	case ty.IsObjectType():
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			members.WriteString(name + ":" + typeName(ty.AttributeType(name)) + ",")
		}
		return "object({" + members.String() + "})"
	case ty.IsTupleType():
		for _, member := range ty.TupleElementTypes() {
			members.WriteString(typeName(member) + ",")
		}
		return "tuple([" + members.String() + "])"
	case ty.IsCollectionType():
		return strings.Fields(ty.FriendlyName())[0] + "(" + typeName(ty.ElementType()) + ")"
	}
	return ty.FriendlyName()
}

func TestRecordedAnswers(t *testing.T) {
	samples := loadSamples(t)
	if *record {
		recordAnswers(t, samples)
	}
	answers, c := loadAnswers(t), fixtureConsole(t)
	for _, s := range samples {
		want, recorded := answers[s.expression]
		v, diags := c.eval(t, s.expression)
		switch {
		case !recorded:
			t.Errorf("%s has no answer: run with -record", s.expression)
		case s.unknown:
			if diags.HasErrors() || v.IsKnown() || len(c.reasons) == 0 {
				t.Errorf("%s = %#v, %v, reasons %q; want unknown with a reason", s.expression, v, diags, c.reasons)
			}
		case !diags.HasErrors() && !v.IsWhollyKnown():
			t.Errorf("%s is unknown (%q); want %+v", s.expression, c.reasons, want)
		default:
			got := answer{Expression: s.expression, From: want.From, Fails: diags.HasErrors()}
			if !got.Fails {
				got.Value, got.Type, got.Sensitive = asJSON(t, v), typeName(v.Type()), holdsSensitive(v)
			}
			if got != want {
				t.Errorf("\n got %+v %v\nwant %+v", got, diags, want)
			}
		}
	}
}

func asJSON(t *testing.T, v cty.Value) string {
	v, _ = v.UnmarkDeep()
	data, err := ctyjson.Marshal(v, v.Type())
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryFunctionHasARecordedSuccess(t *testing.T) {
	succeeded := map[string]bool{}
	for _, a := range loadAnswers(t) {
		if call, ok := parse(t, a.Expression).(*hclsyntax.FunctionCallExpr); ok && !a.Fails {
			succeeded[call.Name] = true
		}
	}
	functions := Table(Env{})
	for name := range functions {
		name = strings.TrimPrefix(name, "core::")
		if !succeeded[name] {
			t.Errorf("no recorded expression calls %s with success", name)
		}
		if _, ok := functions["core::"+name]; !ok {
			t.Errorf("core::%s is missing", name)
		}
	}
}
