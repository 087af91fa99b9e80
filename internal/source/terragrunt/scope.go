package terragrunt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfwitness/tfwitness/internal/terraform/eval/budget"
)

// maxDepth bounds a chain of references or of files that read each other.
const maxDepth = 200

// lazy is a value that is worked out when it is first needed, or an object of
// such values. So finding a unit's state reads no dependency's, and an include
// can be exposed to the blocks that its own inputs refer to.
type lazy struct {
	members map[string]*lazy
	compute func() cty.Value
	value   cty.Value
}

func (r *run) lazily(compute func() cty.Value) *lazy {
	return &lazy{compute: func() cty.Value {
		if r.depth++; r.depth > maxDepth {
			compute = func() cty.Value { return unknown(budget.Reason) }
		}
		defer func() { r.depth-- }()
		return compute()
	}}
}

// force gives as much of the value as the references reach, and all of it for none.
func (l *lazy) force(references ...hcl.Traversal) cty.Value {
	if l.members == nil {
		if compute := l.compute; compute != nil {
			l.compute, l.value = nil, unknown("a Terragrunt value refers to itself")
			l.value = compute()
		}
		return l.value
	}
	wanted, whole := map[string][]hcl.Traversal{}, len(references) == 0
	for _, reference := range references {
		name, ok := firstStep(reference)
		if whole = whole || !ok; ok {
			wanted[name] = append(wanted[name], reference[1:])
		}
	}
	values := map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(l.members)) {
		if whole {
			values[name] = l.members[name].force()
		} else if wanted[name] != nil {
			values[name] = l.members[name].force(wanted[name]...)
		}
	}
	return cty.ObjectVal(values)
}

func firstStep(reference hcl.Traversal) (string, bool) {
	if len(reference) > 0 {
		switch step := reference[0].(type) {
		case hcl.TraverseRoot:
			return step.Name, true
		case hcl.TraverseAttr:
			return step.Name, true
		case hcl.TraverseIndex:
			return stringOf(step.Key)
		}
	}
	return "", false
}

// scope is what the expressions of one file can refer to and call.
type scope struct {
	*run
	// file is an absolute path. dir is that of the configuration that is being read, which may include the file.
	file, dir string
	shown     string
	body      *hclsyntax.Body
	names     map[string]*lazy
	// includes has the directories of the included files by label, or in such a file its own.
	includes  map[string]string
	functions map[string]function.Function
	// lastUnknown is what one of Terraform's functions last gave as its reason.
	lastUnknown string
}

// evaluate never fails: Terragrunt ran with what may be missing here, so an error is one more unknown.
func (s *scope) evaluate(expr hclsyntax.Expression) (v cty.Value) {
	ctx := &hcl.EvalContext{Functions: s.table(), Variables: map[string]cty.Value{}}
	if references := expr.Variables(); len(references) > 0 {
		maps.Insert(ctx.Variables, members((&lazy{members: s.names}).force(references...)))
	}
	invalid := unknown(fmt.Sprintf("the expression at %s:%d cannot be evaluated: run terragrunt hcl validate", s.shown, expr.Range().Start.Line))
	defer func() {
		if recover() != nil { // cty panics on some operands.
			v = invalid
		}
	}()
	var (
		diags hcl.Diagnostics
		paid  bool
	)
	outerKeys := s.keys
	defer func() { s.keys = outerKeys }()
	s.lastUnknown, s.keys = "", nil
	s.budget.Apart(expr.Range(), func() { v, diags, paid = s.budget.Evaluate(expr, ctx) })
	switch {
	case !paid:
		return unknown(budget.Reason)
	case diags.HasErrors():
		return invalid
	}
	ofKeys := notesOf(cty.TupleVal(s.keys))
	for _, assumed := range ofKeys.assumes {
		v = v.Mark(assumption(assumed))
	}
	if why := cmp.Or(s.lastUnknown, ofKeys.reason); why != "" && !v.IsWhollyKnown() {
		return v.Mark(reason(why))
	}
	return v
}

// watchKeys has each index report its key, whose marks HCL drops. Otherwise
// local.accounts[local.stage] would not tell what it rests on, or why it is unknown.
func (r *run) watchKeys(body *hclsyntax.Body) {
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics { // The visitor reports nothing.
		if index, ok := node.(*hclsyntax.IndexExpr); ok {
			index.Key = &watchedKey{&hclsyntax.ParenthesesExpr{Expression: index.Key, SrcRange: index.Key.Range()}, r}
		}
		return nil
	})
}

type watchedKey struct {
	*hclsyntax.ParenthesesExpr
	run *run
}

func (k *watchedKey) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	key, diags := k.Expression.Value(ctx)
	if key.IsMarked() {
		k.run.keys = append(k.run.keys, null.WithSameMarks(key))
	}
	return key, diags
}

// argument is null if the body has none of that name.
func (s *scope) argument(body *hclsyntax.Body, name string) cty.Value {
	if written, ok := body.Attributes[name]; ok {
		return s.evaluate(written.Expr)
	}
	return null
}

// object evaluates a block's arguments, or some of them.
func (s *scope) object(body *hclsyntax.Body, only ...string) map[string]cty.Value {
	values := map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if only == nil || slices.Contains(only, name) {
			values[name] = s.argument(body, name)
		}
	}
	return values
}

func (s *scope) blocks(kind string) hclsyntax.Blocks { return blocksOf(s.body, kind) }

func blocksOf(body *hclsyntax.Body, kind string) hclsyntax.Blocks {
	return slices.DeleteFunc(slices.Clone(body.Blocks), func(b *hclsyntax.Block) bool { return b.Type != kind })
}

func label(block *hclsyntax.Block) string {
	if len(block.Labels) == 0 {
		return ""
	}
	return block.Labels[0]
}

// pieces takes apart merge(...) and {...}, so that one member that cannot be
// evaluated does not make the others unknown.
func (s *scope) pieces(expr hclsyntax.Expression) []cty.Value {
	switch expr := expr.(type) {
	case *hclsyntax.FunctionCallExpr:
		if expr.Name == "merge" && !expr.ExpandFinal {
			var all []cty.Value
			for _, argument := range expr.Args {
				all = append(all, s.pieces(argument)...)
			}
			return all
		}
	case *hclsyntax.ObjectConsExpr:
		values := map[string]cty.Value{}
		for _, item := range expr.Items {
			key := s.evaluate(item.KeyExpr)
			name, ok := stringOf(key)
			if !ok {
				return []cty.Value{unknown(reasonOf(key))}
			}
			values[name] = s.evaluate(item.ValueExpr).WithSameMarks(key)
		}
		return []cty.Value{cty.ObjectVal(values)}
	}
	return []cty.Value{s.evaluate(expr)}
}
