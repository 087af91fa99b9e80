package resource

import (
	"maps"
	"slices"

	"github.com/tfwitness/tfwitness/compare"
)

// Touch is one attribute that a plan shows as changing.
type Touch struct {
	// Attribute is its name in the witnesses' trees.
	Attribute string
	// Computed is set when it only follows from others.
	Computed bool
	// Foreign is set when no declaration names it.
	Foreign bool
	// Forces is set when it is a reason for the replacement.
	Forces bool
}

// Touches lists the attributes whose spelling a plan changes, whether or not
// their meaning changes with it.
func (w *Witnesses) Touches() []Touch { return w.touches() }

func (w *Witnesses) findTouches() []Touch {
	if w.Change == nil {
		return nil
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(w.Change.Before)), maps.Keys(w.Change.After))
	slices.Sort(names)
	var touches []Touch
	for _, name := range slices.Compact(names) {
		forces := slices.ContainsFunc(w.Change.ReplacePaths, func(steps []string) bool { return len(steps) > 0 && steps[0] == name })
		before, after := w.Change.Before[name], w.Change.After[name]
		if planned := compare.Parse(after); !forces && planned.Known() && compare.Equal(compare.Parse(before), planned) {
			continue
		}
		f := w.fields.named(treeName(name))
		touches = append(touches, Touch{
			Attribute: treeName(name), Forces: forces, Foreign: f == nil, Computed: f != nil && (!f.inTree() || f.isRecorded),
		})
	}
	return touches
}

// Supplied reports whether the configuration gives a value at a path. Where it
// gives none, an unknown in the plan is only the provider's placeholder.
func (w *Witnesses) Supplied(path compare.Path) bool {
	// Inside a value that is unknown as a whole, that value decides.
	for len(path) > 1 {
		if _, unknown := w.After.At(path[:len(path)-1]).Unknown(); !unknown {
			break
		}
		path = path[:len(path)-1]
	}
	attribute := path[0].Key
	if w.Config != nil {
		return w.Wanted.At(path).Written() || len(path) == 1 && Attributes(w.Config.Values).Get(attribute) != nil
	}
	// A plan's own record of the configuration leaves out dynamic blocks, which
	// only the aws provider has.
	return w.Change.Arguments[attribute] || !w.Type.ViaCloudControl()
}
