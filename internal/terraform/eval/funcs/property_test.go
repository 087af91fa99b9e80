package funcs

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// variation is a recorded call with one argument, or one part of one, changed.
type variation struct {
	name, description string
	whole             bool      // the change is to a whole argument
	original, result  cty.Value // original is cty.NilVal if the recorded call fails
	diags             hcl.Diagnostics
}

// vary applies change to each part of each argument of each recorded call in turn.
func vary(t *testing.T, change func(cty.Value) cty.Value, check func(variation)) {
	c, count := fixtureConsole(t), 0
	for _, s := range loadSamples(t) {
		call, ok := parse(t, s.expression).(*hclsyntax.FunctionCallExpr)
		if !ok || strings.Contains(s.expression, "sensitive(") {
			continue
		}
		original, diags := call.Value(c.ctx)
		if diags.HasErrors() {
			original = cty.NilVal
		}
		for i, argExpr := range call.Args {
			arg, diags := argExpr.Value(c.ctx)
			if diags.HasErrors() {
				continue
			}
			for path := range cty.DeepValues(arg) {
				changed, ok := changeAt(arg, path, change)
				if !ok {
					continue
				}
				varied := *call
				varied.Args = slices.Clone(call.Args)
				varied.Args[i] = &hclsyntax.LiteralValueExpr{Val: changed}
				v := variation{name: call.Name, whole: len(path) == 0, original: original}
				v.description = fmt.Sprintf("%s with argument %d as %#v", s.expression, i, changed)
				v.result, v.diags = varied.Value(c.ctx)
				for _, diag := range v.diags {
					if extra, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diag); ok {
						if _, crashed := errors.AsType[function.PanicError](extra.FunctionCallError()); crashed {
							t.Errorf("%s panics", v.description)
						}
					}
				}
				check(v)
				count++
			}
		}
	}
	t.Logf("%d variations", count)
}

// changeAt declines to give an element of a collection another type.
func changeAt(root cty.Value, at cty.Path, change func(cty.Value) cty.Value) (cty.Value, bool) {
	inCollection := false
	for i := range at {
		parent, err := at[:i].Apply(root)
		inCollection = inCollection || err != nil || parent.Type().IsCollectionType()
	}
	changed, err := cty.Transform(root, func(path cty.Path, v cty.Value) (cty.Value, error) {
		if !path.Equals(at) {
			return v, nil
		}
		if inCollection && !change(v).Type().Equals(v.Type()) {
			return v, errors.ErrUnsupported
		}
		return change(v), nil
	})
	return changed, err == nil
}

func TestAnUnknownArgumentNeverChangesAKnownAnswer(t *testing.T) {
	for _, hide := range []func(cty.Value) cty.Value{
		func(v cty.Value) cty.Value { return cty.UnknownVal(v.Type()) },
		func(cty.Value) cty.Value { return cty.DynamicVal },
	} {
		vary(t, hide, func(v variation) {
			switch {
			case v.original == cty.NilVal || !v.original.IsWhollyKnown():
			case v.diags.HasErrors(): // try would take its fallback
				t.Errorf("%s fails: %v", v.description, v.diags)
			case v.result.Equals(v.original).RawEquals(cty.False):
				t.Errorf("%s = %#v, which cannot become %#v", v.description, v.result, v.original)
			}
		})
	}
}

func TestMarksPassThrough(t *testing.T) {
	const tag = "rests on a default"
	// These return one of several arguments, or one element, with its marks alone.
	choosers := []string{"try", "lookup", "core::lookup"}
	selectors := []string{"can", "contains", "element", "keys", "length", "merge", "slice", "zipmap", "issensitive", "setproduct"}
	vary(t, func(v cty.Value) cty.Value { return v.Mark(tag) }, func(v variation) {
		if (v.original == cty.NilVal) != v.diags.HasErrors() {
			t.Errorf("%s: the mark decides whether it fails: %v", v.description, v.diags)
			return
		}
		if v.original == cty.NilVal {
			return
		}
		plain, marks := v.result.UnmarkDeep()
		if v.original.IsKnown() && !plain.RawEquals(v.original) {
			t.Errorf("%s = %#v, want %#v", v.description, plain, v.original)
		}
		mayDrop := slices.Contains(choosers, v.name) || !v.whole && slices.Contains(selectors, v.name)
		if !marks.Has(tag) && !mayDrop {
			t.Errorf("%s loses the mark", v.description)
		}
	})
}

// vary itself reports panics.
func TestNullsAndMarkedUnknownsDoNotPanic(t *testing.T) {
	for _, change := range []func(cty.Value) cty.Value{
		func(v cty.Value) cty.Value { return cty.NullVal(v.Type()) },
		func(v cty.Value) cty.Value { return cty.NullVal(v.Type()).Mark(Sensitive) },
		func(cty.Value) cty.Value { return cty.NullVal(cty.DynamicPseudoType) },
		func(v cty.Value) cty.Value { return cty.UnknownVal(v.Type()).Mark(Sensitive) },
	} {
		vary(t, change, func(variation) {})
	}
}
