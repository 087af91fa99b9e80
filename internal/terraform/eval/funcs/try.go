package funcs

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// tryFuncs replace those of HCL's tryfunc, which take a gap in this evaluator
// for a failure, drop marks, and evaluate twice at each level of nesting.
func (s scope) tryFuncs() table {
	closure := required(customdecode.ExpressionClosureType)
	return table{
		"try": define(closure, &closure[0], cty.DynamicPseudoType, s.try),
		"can": define(closure, nil, cty.Bool, s.can),
	}
}

func (s scope) try(args []cty.Value) (cty.Value, error) {
	var failures []cty.Value
	for _, arg := range args {
		v, failed := s.attempt(arg)
		if !failed {
			return v.WithSameMarks(failures...), nil
		}
		failures = append(failures, v)
	}
	return cty.NilVal, errors.New("no expression succeeded")
}

func (s scope) can(args []cty.Value) (cty.Value, error) {
	v, failed := s.attempt(args[0])
	answer := cty.BoolVal(!failed)
	if !failed && !v.IsKnown() {
		answer = cty.UnknownVal(cty.Bool)
	}
	return nonsensitive(answer.WithSameMarks(v)), nil
}

// attempt evaluates one argument, to a value that is wholly known or wholly
// unknown. After a failure, the value is only there to carry the marks of what
// the expression read: a fallback rests on those too, though it reveals no secret.
func (s scope) attempt(arg cty.Value) (v cty.Value, failed bool) {
	closure := customdecode.ExpressionClosureFromVal(arg)
	v, diags := closure.Value()
	switch {
	case !diags.HasErrors() && v.IsWhollyKnown():
		return v, false
	case !diags.HasErrors():
		return cty.DynamicVal.WithMarks(deepMarks(v)), false
	}
	read := cty.DynamicVal.WithMarks(marksRead(closure))
	if reason, found := s.gap(diags); found {
		return s.unknown(cty.DynamicPseudoType, reason).WithSameMarks(read), false
	}
	return nonsensitive(read), true
}

// gap finds an error that Terraform, with more functions, names and types, may not have had.
func (s scope) gap(diags hcl.Diagnostics) (reason string, found bool) {
	for _, diag := range diags {
		if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallUnknownDiagExtra](diag); ok {
			return s.unsupported(call.CalledFunctionNamespace() + call.CalledFunctionName()), true
		}
		if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diag); ok {
			if _, crashed := errors.AsType[function.PanicError](call.FunctionCallError()); crashed {
				return call.CalledFunctionName() + "() cannot be evaluated for these arguments", true
			}
		}
		switch diag.Summary { // HCL tells these apart by nothing else
		case "Unknown variable", "Variables not allowed":
			return "try() or can() refers to a name that is not evaluated", true
		case "Inconsistent conditional result types":
			return "try() or can() holds a conditional whose branches differ in type", true
		}
	}
	return "", false
}

func (s scope) unsupported(name string) string {
	if s.secret {
		return "a sensitive template calls a function that is not evaluated"
	}
	return fmt.Sprintf("function %s() is not evaluated", name)
}

// marksRead follows each reference as far as it leads, and gathers the marks
// there. It leaves out those of the elements, which would take a walk.
func marksRead(closure *customdecode.ExpressionClosure) cty.ValueMarks {
	marks := cty.ValueMarks{}
	for _, reference := range closure.Expression.Variables() {
		for end := len(reference); end > 0; end-- {
			if v, diags := reference[:end].TraverseAbs(closure.EvalContext); !diags.HasErrors() {
				marks.Insert(v.Marks().All())
				break
			}
		}
	}
	return marks
}
