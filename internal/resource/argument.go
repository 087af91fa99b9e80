package resource

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfwitness/tfwitness/compare"
)

// Argument gives the line of HCL that declares AWS's value at a path. It is ""
// where AWS has none, or where one line in the path's parent could not set it.
func (w *Witnesses) Argument(path compare.Path) string {
	passed, _ := w.fields.along(path)
	last, live := path[len(path)-1], w.Live.At(path)
	unsettable := func(f *field) bool { return f.role != compared || f.isRecorded || f.via != nil || w.lacking[f] }
	if last.Element || len(passed) == 0 || passed[len(passed)-1].form == blocksForm || slices.ContainsFunc(passed, unsettable) || !live.Known() {
		return ""
	}
	value := live.Spelling()
	if !live.Written() {
		value = live.Value()
	}
	flat, isFlat := hclValue(value, true)
	if !isFlat {
		return ""
	}
	key := spell(cty.StringVal(last.Key))
	if f := passed[len(passed)-1]; f.form == mapForm && w.statesPairs(passed) {
		keyName, valueName := f.pairNames()
		return fmt.Sprintf("{ %s = %s, %s = %s }", keyName, key, valueName, spell(flat))
	}
	if hclsyntax.ValidIdentifier(last.Key) {
		key = last.Key
	}
	return key + " = " + spell(flat)
}

func spell(value cty.Value) string { return string(hclwrite.TokensForValue(value).Bytes()) }

// statesPairs reports whether the state has a list at the dictionary that the fields lead to.
func (w *Witnesses) statesPairs(passed []*field) bool {
	var names []string
	for _, f := range passed {
		names = append(names, f.name)
	}
	_, isList := w.State.Get(names...).([]any)
	return isList
}

// hclValue takes a scalar, or a list of them.
func hclValue(value any, mayBeList bool) (cty.Value, bool) {
	switch v := value.(type) {
	case string:
		return cty.StringVal(v), true
	case bool:
		return cty.BoolVal(v), true
	case json.Number:
		number, err := v.Float64()
		return cty.NumberFloatVal(number), err == nil
	case []any:
		elements := make([]cty.Value, len(v))
		for i := range v {
			var isScalar bool
			if elements[i], isScalar = hclValue(v[i], false); !isScalar {
				return cty.NilVal, false
			}
		}
		return cty.TupleVal(elements), mayBeList
	}
	return cty.NilVal, false
}
