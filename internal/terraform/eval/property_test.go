package eval_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
	"github.com/tfwitness/tfwitness/internal/terraform/eval/funcs"
)

var (
	atoms = []string{
		`0`, `1`, `"a"`, `"1"`, `true`, `false`, `null`, `[]`, `{}`, `["a", "b"]`, `{ a = 1 }`, `[1, 2, 3, 4, 5, 6, 7, 8, 9]`,
		`var.r.text`, `var.r.flag`, `var.r.list`, `var.r.set`, `var.r.map`, `var.r.blocks`, `var.r.none`,
	}
	forms = []string{
		`[#, #]`, `{ a = #, b = # }`, `(#).a`, `(#)[#]`, `(#)[*]`, `(#)[*].a`, `(# == #)`, `(# != #)`, `(# + #)`, `!#`, `(# && #)`, `(# || #)`,
		`(# ? # : #)`, `(true ? # : #)`, `(false ? # : #)`, `"x${#}"`, `"%{for v in #}${v}%{endfor}"`, `[for v in # : v]`, `[for k, v in # : k]`,
		`{ for k, v in # : k => v if v != # }`, `{ for v in # : v => #... }`, `try(#, #)`, `can(#)`, `length(#)`, `lookup(#, "a", #)`, `element(#, #)`,
		`contains(#, #)`, `toset(#)`, `tolist(#)`, `tomap(#)`, `keys(#)`, `values(#)`, `merge(#, #)`, `concat(#, #)`, `coalesce(#, #)`, `flatten(#)`, `jsonencode(#)`,
	}
)

const (
	recordType = `object({ text = string, flag = bool, list = list(string), set = set(string), map = map(string), blocks = list(object({ a = number })), none = string })`
	recordJSON = `{"text":"a","flag":true,"list":["a","b"],"set":["a","b"],"map":{"a":"x"},"blocks":[{"a":1}],"none":null}`
)

func randomExpression(random *rand.Rand, depth int) string {
	if depth == 0 || random.IntN(5) == 0 {
		return atoms[random.IntN(len(atoms))]
	}
	pieces := strings.Split(forms[random.IntN(len(forms))], "#")
	for i := range pieces[:len(pieces)-1] {
		pieces[i] += randomExpression(random, depth-1)
	}
	return strings.Join(pieces, "")
}

// hclAnswers returns random expressions that HCL itself can evaluate, and its answers.
func hclAnswers(t *testing.T, count int) (exprs []string, answers []any) {
	t.Helper()
	texts, object := cty.List(cty.String), cty.Object
	record, err := ctyjson.Unmarshal([]byte(recordJSON), object(map[string]cty.Type{
		"text": cty.String, "flag": cty.Bool, "list": texts, "set": cty.Set(cty.String), "map": cty.Map(cty.String),
		"blocks": cty.List(object(map[string]cty.Type{"a": cty.Number})), "none": cty.String,
	}))
	if err != nil {
		t.Fatal(err)
	}
	context := &hcl.EvalContext{
		Variables: map[string]cty.Value{"var": cty.ObjectVal(map[string]cty.Value{"r": record})},
		Functions: funcs.Table(funcs.Env{}),
	}
	for random := rand.New(rand.NewPCG(1, 2)); len(exprs) < count; {
		source := randomExpression(random, 3)
		expr, diags := hclsyntax.ParseExpression([]byte(source), "", hcl.InitialPos)
		if diags.HasErrors() {
			continue
		}
		v, diags := expr.Value(context)
		if diags.HasErrors() || !v.IsWhollyKnown() || hasBrokenBranch(expr, context) {
			continue
		}
		var answer any
		if encoded, err := (ctyjson.SimpleJSONValue{Value: v}).MarshalJSON(); err == nil && decodeJSON(encoded, &answer) == nil {
			exprs, answers = append(exprs, source), append(answers, answer)
		}
	}
	return exprs, answers
}

// hasBrokenBranch spots the conditionals whose type HCL takes from the leftovers of an error.
func hasBrokenBranch(expr hclsyntax.Expression, context *hcl.EvalContext) bool {
	return hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		conditional, ok := node.(*hclsyntax.ConditionalExpr)
		if !ok {
			return nil
		}
		_, first := conditional.TrueResult.Value(context)
		_, second := conditional.FalseResult.Value(context)
		return first.Extend(second)
	}).HasErrors()
}

// consistent reports whether the known parts of got are those of want.
func consistent(got, want any) bool {
	switch got := got.(type) {
	case compare.Unknown:
		return true
	case []any:
		items, ok := want.([]any)
		ok = ok && len(items) == len(got)
		for i := range got {
			ok = ok && consistent(got[i], items[i])
		}
		return ok
	case map[string]any:
		members, ok := want.(map[string]any)
		ok = ok && len(members) == len(got)
		for name := range got {
			ok = ok && consistent(got[name], members[name])
		}
		return ok
	}
	return reflect.DeepEqual(got, want)
}

func TestNoKnownValueDiffersFromHCL(t *testing.T) {
	exprs, answers := hclAnswers(t, 2000)
	var body strings.Builder
	for i, expr := range exprs {
		fmt.Fprintf(&body, "v%d = %s\n", i, expr)
	}
	source := "variable \"r\" { type = " + recordType + " }\nresource \"aws_probe\" \"p\" {\n" + body.String() + "}\n"
	given := options(files{"main.tf": source})
	given.Variables = []eval.Assignment{{Name: "r", Value: recordJSON}}

	for _, input := range []struct {
		name         string
		config       *eval.Config
		percentKnown int
	}{
		{"given", load(t, given), 98},
		{"unset", load(t, options(files{"main.tf": source})), 40},
	} {
		values, known := configured(t, input.config, "aws_probe.p").Values, 0
		for i, expr := range exprs {
			got := values[fmt.Sprint("v", i)]
			if !consistent(got, answers[i]) {
				t.Errorf("with the variable %s, %s\n got %s\nwant %s", input.name, expr, show(got), show(answers[i]))
			}
			if len(reasons(got)) == 0 {
				known++
			}
		}
		if known*100 < input.percentKnown*len(exprs) {
			t.Errorf("with the variable %s, only %d of %d values are known", input.name, known, len(exprs))
		}
	}
}
