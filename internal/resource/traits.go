package resource

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// Concern says what a setting decides, where that raises the stakes of a difference.
type Concern uint8

// The concerns.
const (
	NoConcern Concern = iota
	// Access is who may use the object, or what it may use.
	Access
	// Code is what runs.
	Code
)

// Traits are what the declaration says about one place in a resource.
type Traits struct {
	About Concern
	// Inexpressible is set where this provider version has no attribute.
	Inexpressible bool
	// Status is set where it is the object's condition and no setting.
	Status bool
	// Immutable is set where AWS has no call that could update it.
	Immutable bool
	// Document leads to the JSON document that holds it, if one does.
	Document compare.Path
	// Map leads to the map that holds it, if that map's keys may be secrets.
	Map compare.Path
	// Via names the inputs whose change rewrites it.
	Via []string
	// Follows names the attributes whose drift explains its own.
	Follows []string
}

// Traits describes the place that a path leads to.
func (w *Witnesses) Traits(path compare.Path) Traits {
	traits := Traits{Immutable: w.Type.Immutable && path[0].Key != "tags"}
	passed, rest := w.fields.along(path)
	for _, f := range passed {
		traits.About = cmp.Or(f.about, traits.About)
		traits.Inexpressible = traits.Inexpressible || w.lacking[f]
		traits.Status = f.role == condition
		traits.Via = append(traits.Via, f.via...)
		traits.Follows = append(traits.Follows, f.follows...)
		// Where the declaration itself masks the values, the keys are only their names.
		if f.form == mapForm && !f.isSecret && len(rest) > 0 {
			traits.Map = path[:len(path)-len(rest)]
		}
		if f.isDocument {
			traits.Document = path[:len(path)-len(rest)]
		}
	}
	return traits
}

// HoldsData reports whether replacing the object destroys what is stored in it.
func (w *Witnesses) HoldsData() bool { return w.Type.HoldsData }

// OwnInputs names the attributes that only Terraform knows. The state has them as they were last applied.
func (w *Witnesses) OwnInputs() (names []string) {
	for _, f := range w.fields {
		if f.role == neverReturned {
			names = append(names, f.name)
		}
	}
	return names
}

// Inline gives the objects that attributes hold and another resource may own.
func (w *Witnesses) Inline() map[string]Object {
	var inline map[string]Object
	for _, f := range w.fields {
		if !f.isInline {
			continue
		}
		if origin, _ := w.Origin(compare.Keys(f.name)); origin.mount != "" {
			if inline == nil {
				inline = map[string]Object{}
			}
			inline[f.name] = origin.Object
		}
	}
	return inline
}

// Ignored reports whether ignore_changes covers a path, or a part of it.
func (w *Witnesses) Ignored(path compare.Path) bool {
	if w.Config == nil {
		return false
	}
	via := append([]string{path[0].Key}, w.Traits(path).Via...)
	watcher := slices.IndexFunc(via, func(input string) bool { return Attributes(w.Config.Values).Get(input) != nil })
	return w.Config.IgnoreAll || slices.ContainsFunc(w.Config.IgnoreChanges, func(steps []string) bool {
		return overlaps(steps, path) || watcher > 0 && slices.Contains(via[1:watcher+1], steps[0])
	})
}

func overlaps(steps []string, path compare.Path) bool {
	if treeName(steps[0]) != path[0].Key {
		return false
	}
	path = path[1:]
	for _, step := range steps[1:] {
		if len(path) == 0 {
			return true
		}
		_, err := strconv.Atoi(step)
		isIndex := err == nil
		switch segment := path[0]; {
		case segment.Element && isIndex:
			// AWS's order need not be Terraform's, so any element may be the one meant.
			path = path[1:]
		case segment.Key == step:
			path = path[1:]
		case step != "0":
			// A zero steps into a single block, which the trees do not wrap in a list.
			return false
		}
	}
	return true
}

// Source says where the configuration sets, or would set, a path.
func (w *Witnesses) Source(path compare.Path) eval.Source {
	if w.Config == nil {
		return eval.Source{}
	}
	source := w.Config.Source
	if len(path) == 0 {
		return source
	}
	for _, name := range append([]string{path[0].Key}, w.Traits(path).Via...) {
		if written, ok := w.Config.Sources[name]; ok {
			source.File, source.Line = written.File, written.Line
			source.Assumes = slices.Concat(source.Assumes, written.Assumes)
			break
		}
	}
	if path[0].Key == "tags" {
		source.Assumes = slices.Concat(source.Assumes, w.Config.Provider.Assumes)
	}
	source.Assumes = slices.Compact(slices.Sorted(slices.Values(source.Assumes)))
	return source
}

// GuardsAccess reports whether the whole object is a policy of who has access.
func (w *Witnesses) GuardsAccess() bool {
	policy := cmp.Or(w.fields.named("policy"), w.fields.named("policy_text"))
	return w.Object.Part != "" || policy != nil && policy.about == Access
}
