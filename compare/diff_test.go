package compare_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/compare"
)

func paths(differences []compare.Difference) []string {
	var out []string
	for _, d := range differences {
		out = append(out, d.Path.String())
	}
	return out
}

func TestDiff(t *testing.T) {
	under := func(rules ...compare.Rule) compare.Rule { return compare.Under("a", rules...) }
	plain := under()
	for _, c := range []struct {
		name, left, right string
		rule              compare.Rule
		want              []string
	}{
		{"key order", `{"a":1,"b":2}`, `{"b":2,"a":1}`, plain, nil},
		{"unheard-of key", `{"a":1}`, `{"a":1,"new.key":2}`, plain, []string{`["new.key"]`}},
		{"null is a value", `{"a":null}`, `{}`, plain, []string{"a"}},
		{"number spellings", `{"a":[100,0,-0.50]}`, `{"a":[1e2,-0.0,-5E-1]}`, plain, nil},
		{"numbers past a float", `{"a":9007199254740993}`, `{"a":9007199254740992}`, plain, []string{"a"}},
		{"huge exponent", `{"a":1e999999999}`, `{"a":10e999999998}`, plain, nil},
		{"number or text", `{"a":1}`, `{"a":"1"}`, plain, []string{"a"}},
		{"order in a list", `{"a":[1,2]}`, `{"a":[2,1]}`, plain, []string{"a"}},
		{"reordered objects", `{"a":[{"x":1},{"x":2}]}`, `{"a":[{"x":2},{"x":1}]}`, plain, []string{"a"}},
		{"edit in a list", `{"a":[{"x":1},{"x":2}]}`, `{"a":[{"x":1},{"x":3}]}`, plain, []string{"a[1].x"}},
		{"order in a set", `{"a":[1,2,2]}`, `{"a":[2,1]}`, under(compare.Set()), nil},
		{"member of a set", `{"a":[1,2]}`, `{"a":[2]}`, under(compare.Set()), []string{"a"}},
		{"object added to a set", `{"a":[]}`, `{"a":[{"x":1}]}`, under(compare.Set()), []string{"a[0]"}},
		{"edited key", `{"a":[{"k":1,"x":1}]}`, `{"a":[{"k":2,"x":1}]}`, under(compare.KeyedBy("k")), []string{"a[k=1].k"}},
		{"another element", `{"a":[{"k":1,"x":1}]}`, `{"a":[{"k":2,"x":2}]}`, under(compare.KeyedBy("k")), []string{"a[k=1]", "a[k=2]"}},
		{"repeated key", `{"a":[{"k":1,"x":1},{"k":1,"x":2}]}`, `{"a":[{"k":1,"x":2}]}`, under(compare.KeyedBy("k")), []string{"a[0]"}},
		{"default", `{}`, `{"a":3}`, under(compare.Default(3)), nil},
		{"not the default", `{}`, `{"a":4}`, under(compare.Default(3)), []string{"a"}},
		{"one or many", `{"a":"x"}`, `{"a":["x"]}`, under(compare.OneOrMany()), nil},
		{"one or more", `{"a":"x"}`, `{"a":["x","y"]}`, under(compare.OneOrMany()), []string{"a"}},
		{"respelled", `{"a":"X"}`, `{"a":"x"}`, under(compare.Respell("case", strings.ToLower)), nil},
		{"broken document", `{"a":"{} x"}`, `{"a":"{}"}`, under(compare.Document()), []string{"a"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			open := compare.Document(c.rule)
			got := paths(compare.Diff(compare.Parse(c.left).Apply(open), compare.Parse(c.right).Apply(open)))
			if !slices.Equal(got, c.want) {
				t.Errorf("differences at %q, want %q", got, c.want)
			}
		})
	}
}

func TestUnknownHidesOnlyItself(t *testing.T) {
	left := compare.Parse(map[string]any{"a": compare.Unknown{Reason: "why"}, "b": []any{compare.Unreadable{}, 1}, "c": 1})
	right := compare.Parse(map[string]any{"a": map[string]any{"x": 1}, "b": []any{5, 1}, "c": 2})
	if got := paths(compare.Diff(left, right)); !slices.Equal(got, []string{"c"}) {
		t.Errorf("differences at %q", got)
	}
	if reason, _ := left.At(compare.Keys("a", "x")).Unknown(); reason != "why" {
		t.Errorf("below an unknown node the reason is %q", reason)
	}
}

func TestRulesKeepSpellingAndSensitivity(t *testing.T) {
	open := compare.Document(compare.Under("a", compare.OneOrMany(), compare.Set()), compare.Under("b", compare.Default(1)))
	n := compare.Parse(compare.Sensitive{Value: `{"a":"x"}`}).Apply(open)
	a, b := n.At(compare.Keys("a")), n.At(compare.Keys("b"))
	if a.Spelling() != "x" || !a.Sensitive() || len(a.Rules()) != 2 {
		t.Errorf("a is spelled %v, sensitive %v, by rules %q", a.Spelling(), a.Sensitive(), a.Rules())
	}
	if b.Written() || b.Spelling() != nil {
		t.Errorf("a default reads as written: %v", b.Spelling())
	}
}

func TestAlignedPathsHoldInEveryTree(t *testing.T) {
	set := compare.Document(compare.Set())
	trees := compare.Align(
		compare.Parse(`[{"n":"a","v":1},{"n":"b","v":2}]`).Apply(set),
		compare.Parse(`[{"n":"b","v":3},{"n":"a","v":1}]`).Apply(set),
		compare.Parse(`[{"n":"c","v":9},{"n":"a","v":1},{"n":"b","v":4}]`).Apply(set))
	differences := compare.Diff(trees[0], trees[1])
	if len(differences) != 1 || !compare.Equal(trees[2].At(differences[0].Path), compare.Parse(4)) {
		t.Errorf("differences at %q do not lead to the third tree's 4", paths(differences))
	}
}
