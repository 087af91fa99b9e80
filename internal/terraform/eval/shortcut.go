package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// shortcut answers the plain uses of the functions that look at one member of a
// collection, or only at its shape. cty walks every argument in full on each
// call, which is quadratic when each instance makes one.
func (s scope) shortcut(name string, args []value, expr *hclsyntax.FunctionCallExpr) (value, bool) {
	if len(args) == 0 || slices.ContainsFunc(args, func(arg value) bool { return arg.failed }) {
		return value{}, false
	}
	subject := args[0]
	if name == "contains" && len(args) == 2 && s.invariant(expr.Args[0]) {
		return s.containsText(subject, args[1], expr)
	}
	if subject.set() && name == "length" && len(args) == 1 && subject.known() && !subject.null() && subject.reason == "" {
		return number(subject.length()).from(subject.choice()), true
	}
	if subject.set() || !subject.countable() {
		return value{}, false
	}
	switch {
	case name == "length" && len(args) == 1:
		return number(subject.length()).from(subject.choice()), true
	case name == "lookup" && subject.keyed() && (len(args) == 2 || len(args) == 3):
		return s.lookupMember(subject, args[1], args[2:])
	case name == "element" && len(args) == 2 && subject.ordered() && subject.length() > 0:
		if i, ok := args[1].asIndex(); ok {
			return subject.element(i % subject.length()).from(args[1].choice()), true
		}
	case (name == "keys" || name == "values") && len(args) == 1 && subject.deferred() && subject.keyed():
		p := subject.parts
		listed := &parts{size: p.size, at: p.key}
		if name == "values" {
			listed.at, listed.deferred = p.at, true
		}
		return value{parts: listed}.from(subject.origin), true
	case (name == "toset" || name == "tolist" || name == "tomap") && len(args) == 1:
		whole, o := s.force(subject)
		return s.apply(s.functions[name], []value{fromCty(collect(whole)).from(o)}, expr.Range()), true
	}
	return value{}, false
}

func (s scope) lookupMember(subject, key value, fallback []value) (value, bool) {
	name, ok := key.asString()
	if !ok {
		return value{}, false
	}
	// A map converts the default, and refuses one that does not fit even if it has the key.
	if len(fallback) > 0 && subject.parts == nil && subject.cty.Type().IsMapType() {
		whole, o := s.force(fallback[0])
		converted, err := convertTo(whole, subject.cty.Type().ElementType(), nil)
		if err != nil {
			return value{}, false
		}
		fallback = []value{fromCty(converted).from(o)}
	}
	if member, ok := subject.member(name); ok {
		return member.from(key.choice()), true
	}
	if len(fallback) == 0 {
		return value{}, false
	}
	return fallback[0].from(subject.choice()).from(key.choice()), true
}

// containsText searches an index of a list of strings that every round of a loop shares.
func (s scope) containsText(list, wanted value, expr *hclsyntax.FunctionCallExpr) (value, bool) {
	name, ok := wanted.asString()
	if !ok || wanted.cty.Type() != cty.String {
		return value{}, false
	}
	indexed := s.module.once(textIndex{expr}, expr.Range(), func() value {
		if !list.countable() || list.keyed() {
			return unknown("")
		}
		names, o := map[string]value{}, list.choice()
		for _, member := range list.members() {
			name, ok := member.asString()
			if !ok || member.cty.Type() != cty.String {
				return unknown("")
			}
			names[name], o = member, o.and(member.choice())
		}
		return object(names).from(o)
	})
	if !indexed.known() {
		return value{}, false
	}
	_, found := indexed.member(name)
	return fromCty(cty.BoolVal(found)).from(indexed.choice()).from(wanted.choice()), true
}

// textIndex names the index behind one call of contains.
type textIndex struct{ *hclsyntax.FunctionCallExpr }
