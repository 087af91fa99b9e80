package eval

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfwitness/tfwitness/internal/terraform/eval/budget"
	"github.com/tfwitness/tfwitness/internal/terraform/eval/funcs"
)

// origin is what a value hands on to every value that is made from it.
type origin struct {
	assumes   []string // sorted, and never modified in place
	reason    string   // why the value, or a part of it, is unknown
	sensitive bool
	// recorded says that the value rests on what a state holds of a resource or a data source.
	recorded bool
	// untyped says that a tuple in the value may really be a list or a set,
	// and a map an object, as with anything read from a state.
	untyped bool
	// absent, if set, is why a name that an object in the value lacks is unknown
	// rather than an error. It takes over from parts.absent in a cty value.
	absent string
	// risk, if set, is why a step of the expression was unknown. That step may
	// yet fail, even where the result does not depend on it.
	risk string
	// failed says that Terraform would raise an error here, which try and can catch.
	failed bool
}

func (o origin) and(other origin) origin {
	if len(o.assumes) == 0 {
		o.assumes = other.assumes
	} else if len(other.assumes) > 0 && !slices.Equal(o.assumes, other.assumes) {
		o.assumes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(o.assumes, other.assumes))))
	}
	o.reason, o.absent = cmp.Or(o.reason, other.reason), cmp.Or(o.absent, other.absent)
	o.risk = cmp.Or(o.risk, other.risk)
	o.sensitive = o.sensitive || other.sensitive
	o.recorded = o.recorded || other.recorded
	o.untyped = o.untyped || other.untyped
	o.failed = o.failed || other.failed
	return o
}

// choice is what remains of an origin in a value that it only helped to pick.
func (o origin) choice() origin {
	return origin{assumes: o.assumes, sensitive: o.sensitive, recorded: o.recorded, risk: o.risk}
}

// value is the result of an expression: a cty value with no mark at its top, or parts.
type value struct {
	cty   cty.Value
	parts *parts
	// sorted is set for a known set. cty sorts one afresh for every look inside.
	sorted *sortedSet
	origin
}

type sortedSet struct {
	members func() (members []cty.Value, known bool)
	paid    bool
}

// parts is an object or a tuple whose members keep their own origins and can be
// computed one at a time, so that one attribute of one instance costs no more than that.
type parts struct {
	keyed bool
	names []string // sorted
	size  int
	at    func(i int) value
	// deferred says that the members, at some depth, are resources or modules.
	deferred bool
	// absent, if set, is why a missing name is unknown rather than an error.
	absent string
	// blocks says what a tuple of blocks from a state stands for.
	blocks sequence
}

func fromCty(v cty.Value) value {
	v, marks := v.Unmark()
	_, sensitive := marks[funcs.Sensitive]
	if v.Type() == cty.Number && v.IsKnown() && !v.IsNull() {
		if exponent := v.AsBigFloat().MantExp(nil); max(exponent, -exponent) > budget.MaxExponent {
			return unknown(reasonTooLarge)
		}
	}
	result := value{cty: v, origin: origin{sensitive: sensitive}}
	if v.Type().IsSetType() && v.IsKnown() && !v.IsNull() {
		result.sorted = &sortedSet{members: sync.OnceValues(func() ([]cty.Value, bool) {
			members := v.AsValueSlice()
			return members, cty.TupleVal(members).IsWhollyKnown()
		})}
	}
	return result
}

func text(s string) value { return value{cty: cty.StringVal(s)} }

func number(n int) value { return value{cty: cty.NumberIntVal(int64(n))} }

func unknown(reason string) value {
	return value{cty: cty.DynamicVal, origin: origin{reason: reason}}
}

func tuple(members []value) value {
	v := value{parts: &parts{size: len(members), at: func(i int) value { return members[i] }}}
	for _, member := range members {
		v.failed, v.risk = v.failed || member.failed, cmp.Or(v.risk, member.risk)
		v.parts.deferred = v.parts.deferred || member.deferred()
		if member.failed { // what try then falls back to rests on the same defaults
			v.origin = v.and(origin{assumes: member.assumes})
		}
	}
	return v
}

func object(members map[string]value) value {
	names := slices.Sorted(maps.Keys(members))
	ordered := make([]value, len(names))
	for i, name := range names {
		ordered[i] = members[name]
	}
	v := tuple(ordered)
	v.parts.keyed, v.parts.names = true, names
	return v
}

// from adds the origin of something that v was made from.
func (v value) from(o origin) value {
	v.origin = v.and(o)
	if v.parts == nil && v.cty.IsKnown() && v.cty.Type().IsPrimitiveType() {
		v.reason, v.absent, v.untyped = "", "", false
	}
	return v
}

// known reports whether the top of v is known; its members may not be.
func (v value) known() bool { return v.parts != nil || v.cty.IsKnown() }

func (v value) null() bool { return v.parts == nil && v.cty.IsNull() }

func (v value) deferred() bool { return v.parts != nil && v.parts.deferred }

// keyed reports whether v is a map or an object.
func (v value) keyed() bool {
	if v.parts != nil {
		return v.parts.keyed
	}
	return v.cty.Type().IsMapType() || v.cty.Type().IsObjectType()
}

// ordered reports whether v is a list or a tuple.
func (v value) ordered() bool {
	if v.parts != nil {
		return !v.parts.keyed
	}
	return v.cty.Type().IsListType() || v.cty.Type().IsTupleType()
}

func (v value) set() bool { return v.parts == nil && v.cty.Type().IsSetType() }

// countable reports whether v is a collection whose length and order are known.
// An unknown member of a set may turn out to equal another.
func (v value) countable() bool {
	if v.sorted != nil {
		_, known := v.sorted.members()
		return known
	}
	return v.known() && !v.null() && (v.keyed() || v.ordered())
}

// length needs a countable value.
func (v value) length() int {
	if v.parts != nil {
		return v.parts.size
	}
	return v.cty.LengthInt()
}

// force builds the whole cty value, with its marks, and gathers the origins of its members.
func (e *evaluator) force(v value) (cty.Value, origin) {
	whole, o := v.cty, v.origin
	if p := v.parts; p != nil {
		if !e.enter(2*p.size + budget.Collection) {
			return cty.DynamicVal, o.and(origin{reason: reasonTooLarge})
		}
		defer e.leave()
		members := make([]cty.Value, p.size)
		for i := range members {
			var inner origin
			members[i], inner = e.force(p.at(i))
			inner.sensitive = false // the member carries its own mark
			o = o.and(inner)
		}
		whole, o.absent = assemble(p, members), cmp.Or(o.absent, p.absent)
	}
	if v.sensitive {
		whole = whole.Mark(funcs.Sensitive)
	}
	return whole, o
}

// forceAll is force for a caller that goes on to visit every part of the value.
func (e *evaluator) forceAll(v value) (cty.Value, origin) {
	whole, o := e.force(v)
	if !e.budget.Walk(whole) {
		return cty.DynamicVal.WithSameMarks(whole), o.and(origin{reason: reasonTooLarge})
	}
	return whole, o
}

func assemble(p *parts, members []cty.Value) cty.Value {
	if !p.keyed {
		return cty.TupleVal(members)
	}
	attributes := make(map[string]cty.Value, len(members))
	for i, name := range p.names {
		attributes[name] = members[i]
	}
	return cty.ObjectVal(attributes)
}
