package eval

import (
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// convertTo fills in optional attributes and converts v. cty compares the type of
// each member with that of every other, so long collections go member by member.
func convertTo(v cty.Value, want cty.Type, defaults *typeexpr.Defaults) (cty.Value, error) {
	if defaults == nil && v.Type().Equals(want) {
		return v, nil
	}
	if converted, ok := convertMembers(v, want, defaults); ok {
		return converted, nil
	}
	if defaults != nil && !v.IsNull() {
		v = defaults.Apply(v)
	}
	return convert.Convert(v, want)
}

// convertMembers succeeds if v is long and its members come out with one type.
func convertMembers(v cty.Value, want cty.Type, defaults *typeexpr.Defaults) (cty.Value, bool) {
	if !want.IsCollectionType() {
		return cty.NilVal, false
	}
	v, marks := v.Unmark()
	source := fromCty(v)
	if !source.countable() || source.keyed() != want.IsMapType() || source.length() < manyMembers {
		return cty.NilVal, false
	}
	if defaults != nil {
		defaults = defaults.Children[""]
	}
	members := make([]cty.Value, 0, source.length())
	named := map[string]cty.Value{}
	for key, member := range v.Elements() {
		member, err := convertTo(member, want.ElementType(), defaults)
		if err != nil || len(members) > 0 && !member.Type().Equals(members[0].Type()) {
			return cty.NilVal, false
		}
		members = append(members, member)
		if want.IsMapType() {
			named[key.AsString()] = member
		}
	}
	switch {
	case want.IsMapType():
		v = cty.MapVal(named)
	case want.IsSetType():
		v = cty.SetVal(members)
	default:
		v = cty.ListVal(members)
	}
	return v.WithMarks(marks), true
}

// collect turns a long tuple or object whose members have one type into a list
// or a map, which cty then converts in linear time. Anything else stays as it is.
func collect(v cty.Value) cty.Value {
	want := cty.List(cty.DynamicPseudoType)
	switch {
	case v.Type().IsObjectType():
		want = cty.Map(cty.DynamicPseudoType)
	case !v.Type().IsTupleType():
		return v
	}
	if collected, ok := convertMembers(v, want, nil); ok {
		return collected
	}
	return v
}
