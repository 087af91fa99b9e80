package funcs

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

type mark string

// Sensitive is the cty mark that sensitive() adds and nonsensitive() removes.
const Sensitive mark = "sensitive"

func sensitivityFuncs() table {
	unary := func(impl func(cty.Value) cty.Value) function.Function {
		return define(lenient(cty.DynamicPseudoType), nil, cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) {
			return impl(args[0]), nil
		})
	}
	return table{
		"sensitive":    unary(func(v cty.Value) cty.Value { return v.Mark(Sensitive) }),
		"nonsensitive": unary(nonsensitive),
		"issensitive": unary(func(v cty.Value) cty.Value {
			answer := cty.BoolVal(v.HasMark(Sensitive))
			if answer.False() && !v.IsKnown() {
				answer = cty.UnknownVal(cty.Bool)
			}
			return nonsensitive(answer.WithSameMarks(v))
		}),
	}
}

// nonsensitive leaves other marks, and sensitive elements, as they are.
func nonsensitive(v cty.Value) cty.Value {
	v, marks := v.Unmark()
	delete(marks, Sensitive)
	return v.WithMarks(marks)
}

func holdsSensitive(v cty.Value) bool { return v.HasMarkDeep(Sensitive) }

func deepMarks(values ...cty.Value) cty.ValueMarks {
	_, marks := cty.TupleVal(values).UnmarkDeep()
	return marks
}
