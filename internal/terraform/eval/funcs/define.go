package funcs

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

type body = func(args []cty.Value) (cty.Value, error)

// define makes a function whose body alone decides on the result and its errors.
func define(params []function.Parameter, rest *function.Parameter, result cty.Type, impl body) function.Function {
	return function.New(&function.Spec{
		Params:   params,
		VarParam: rest,
		Type:     function.StaticReturnType(result),
		Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	})
}

// required describes arguments that reach the body unmarked, and neither null
// nor unknown, though their elements may be. cty puts the marks on the result.
func required(types ...cty.Type) []function.Parameter {
	params := make([]function.Parameter, len(types))
	for i, ty := range types {
		params[i] = function.Parameter{Name: "value", Type: ty}
	}
	return params
}

// lenient describes arguments that reach the body whatever state they are in.
func lenient(types ...cty.Type) []function.Parameter {
	params := required(types...)
	for i := range params {
		p := &params[i]
		p.AllowNull, p.AllowUnknown, p.AllowDynamicType, p.AllowMarked = true, true, true, true
	}
	return params
}

// strict makes a function that is unknown unless its arguments are wholly known.
func strict(params []function.Parameter, result cty.Type, impl body) function.Function {
	return define(params, nil, result, func(args []cty.Value) (cty.Value, error) {
		if !cty.TupleVal(args).IsWhollyKnown() {
			return cty.UnknownVal(result), nil
		}
		return impl(args)
	})
}

// mapString makes a function from one string to another.
func mapString(convert func(string) (string, error)) function.Function {
	return strict(required(cty.String), cty.String, func(args []cty.Value) (cty.Value, error) {
		out, err := convert(args[0].AsString())
		return cty.StringVal(out), err
	})
}

func infallible(convert func(string) string) function.Function {
	return mapString(func(s string) (string, error) { return convert(s), nil })
}
