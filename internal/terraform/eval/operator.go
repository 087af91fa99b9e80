package eval

import (
	"reflect"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

func (s scope) binary(expr *hclsyntax.BinaryOpExpr) value {
	left, right := s.eval(expr.LHS), s.eval(expr.RHS)
	switch expr.Op {
	case hclsyntax.OpLogicalAnd, hclsyntax.OpLogicalOr:
		decisive := expr.Op == hclsyntax.OpLogicalOr
		for _, side := range []value{left, right} {
			if is, ok := side.asBool(); ok && is == decisive && !left.failed {
				o := side.choice()
				o.sensitive = left.sensitive || right.sensitive
				return fromCty(cty.BoolVal(decisive)).from(o)
			}
		}
		if !left.known() && !left.failed {
			right.failed = false // the left side may yet decide
		}
	case hclsyntax.OpEqual, hclsyntax.OpNotEqual:
		if equal, ok := s.equalWithoutTypes(left, right); ok {
			if expr.Op == hclsyntax.OpNotEqual {
				equal.cty = equal.cty.Not()
			}
			return equal
		}
	}
	return s.operate(expr.Op, expr.SrcRange, left, right)
}

// equalWithoutTypes answers the comparisons that must not depend on a guessed
// type, and those with null, which need no look inside a collection.
func (s scope) equalWithoutTypes(left, right value) (value, bool) {
	if left.failed || right.failed || !left.known() || !right.known() {
		return value{}, false
	}
	if left.null() || right.null() {
		return fromCty(cty.BoolVal(left.null() && right.null())).from(left.choice().and(right.choice())), true
	}
	if !left.countable() || !right.countable() {
		return value{}, false
	}
	both, o := s.force(tuple([]value{left, right}))
	if !o.untyped {
		return value{}, false
	}
	o.sensitive = both.ContainsMarked()
	if both, _ = both.UnmarkDeep(); both.IsWhollyKnown() {
		if sides, ok := s.tree(fromCty(both), new(origin)).([]any); ok && !reflect.DeepEqual(sides[0], sides[1]) {
			return fromCty(cty.False).from(o), true
		}
	}
	return value{cty: cty.UnknownVal(cty.Bool)}.from(o.and(origin{reason: reasonUntyped})), true
}

func (s scope) operate(op *hclsyntax.Operation, at hcl.Range, operands ...value) value {
	result := s.apply(op.Impl, operands, at)
	if !result.known() {
		result.cty = cty.UnknownVal(op.Type)
	}
	return result
}

func (s scope) conditional(expr *hclsyntax.ConditionalExpr) value {
	condition := s.eval(expr.Condition)
	chosen, other := s.eval(expr.TrueResult), s.eval(expr.FalseResult)
	o := condition.choice()
	o.sensitive = o.sensitive || chosen.sensitive || other.sensitive
	is, ok := condition.asBool()
	if !ok {
		result := condition.unusable(expr.SrcRange).from(o)
		if chosen.parts == nil && other.parts == nil && chosen.cty.Type().Equals(other.cty.Type()) {
			result.cty = cty.UnknownVal(chosen.cty.Type())
		}
		return result
	}
	if !is {
		chosen, other = other, chosen
	}
	return s.unify(chosen, other, expr.SrcRange).from(o)
}

// unify converts the chosen branch of a conditional to the type that it shares with the other.
func (s scope) unify(chosen, other value, at hcl.Range) value {
	switch {
	case chosen.failed || !chosen.known():
		return chosen
	case other.parts == nil && other.cty.Type() == cty.DynamicPseudoType && (other.failed || other.null() && !other.untyped):
		return chosen
	case chosen.deferred() || other.deferred():
		return chosen.from(origin{untyped: true})
	}
	mine, o := s.force(chosen)
	theirs, their := s.force(other)
	if mine.Type().Equals(theirs.Type()) {
		return chosen.from(origin{untyped: their.untyped})
	}
	if theirs.Type() == cty.DynamicPseudoType || theirs.Type().HasDynamicTypes() && !theirs.IsWhollyKnown() {
		return chosen.from(origin{untyped: true})
	}
	if mine.Type() == cty.DynamicPseudoType {
		return fromCty(cty.NullVal(theirs.Type())).from(o)
	}
	if chosen.countable() && other.countable() && chosen.length() != other.length() {
		mine, theirs = collect(mine), collect(theirs)
	}
	o.untyped = o.untyped || their.untyped
	if shared, _ := convert.UnifyUnsafe([]cty.Type{mine.Type(), theirs.Type()}); shared != cty.NilType {
		if converted, err := convertTo(mine, shared, nil); err == nil {
			if o.untyped && converted.Type().IsListType() && chosen.countable() && chosen.maybeSet() {
				return chosen // a list would claim that it is no set
			}
			return fromCty(converted).from(o)
		}
	}
	if o.untyped {
		return chosen.from(origin{untyped: true})
	}
	return invalid(at).from(o.choice())
}
