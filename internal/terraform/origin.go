package terraform

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tfwitness/tfwitness/compare"
)

// StartsFrom returns nil if the plan was made from this state, and otherwise
// names a resource that shows it was not. Plan JSON has no serial, so this
// compares the values that the plan found before its refresh.
func (p *Plan) StartsFrom(state *State) error {
	held := make(map[string]*Instance, len(state.Instances))
	for _, instance := range state.Instances {
		if instance.Data || instance.Deposed {
			continue
		}
		held[instance.Address] = instance
		// Even with -target, prior_state lists every resource.
		if p.refreshed != nil && !p.refreshed[instance.Address] && p.For(instance.Address) == nil {
			return otherState(instance.Address, "is in the state, but was not when the plan was made")
		}
	}
	for _, change := range p.Changes {
		instance := held[change.StateAddress]
		switch {
		case change.Data, instance == nil && change.stored == nil:
		case instance == nil:
			return otherState(change.StateAddress, "was in the plan's state, but is not in this one")
		case change.stored == nil:
			return otherState(change.StateAddress, "is new to the plan, but is already in the state")
		case !change.startsFrom(instance):
			return otherState(change.StateAddress, "has changed in the state since the plan was made")
		}
	}
	return nil
}

func otherState(address, evidence string) error {
	return fmt.Errorf("the plan was made from another state: %s %s; make a new plan", address, evidence)
}

func (c *Change) startsFrom(instance *Instance) bool {
	if instance.Tainted && (c.Action == NoOp || c.Action == Update) {
		return false
	}
	// The provider rewrites a value of another type or an older form before
	// the plan sees it, so a difference would prove nothing.
	if c.Type != instance.Type || instance.attributes == nil {
		return true
	}
	attributes, err := instance.unmarked()
	if err != nil {
		return false
	}
	if c.schemaVersion != nil && *c.schemaVersion > instance.schemaVersion {
		return sameValue(attributes["arn"], c.stored["arn"]) || attributes["arn"] == nil
	}
	return sameBlock(attributes, c.stored)
}

// sameBlock passes over attributes that only one side has, since provider
// releases add and remove them.
func sameBlock(state, plan map[string]any) bool {
	for name, value := range state {
		if planned, ok := plan[name]; ok && !sameValue(value, planned) {
			return false
		}
	}
	return true
}

func sameValue(state, plan any) bool {
	if sensitive, ok := plan.(compare.Sensitive); ok {
		plan = sensitive.Value
	}
	if state == nil || plan == nil {
		return IsUnset(state) && IsUnset(plan)
	}
	switch state := state.(type) {
	case map[string]any:
		planned, ok := plan.(map[string]any)
		return ok && sameMap(state, planned) || isDynamic(state) && sameValue(state["value"], plan)
	case []any:
		planned, ok := plan.([]any)
		return ok && slices.EqualFunc(state, planned, sameElement)
	default:
		return state == plan
	}
}

// sameMap counts every key, since one more tag is a change.
func sameMap(state, plan map[string]any) bool {
	for key, planned := range plan {
		if _, ok := state[key]; !ok && !IsUnset(planned) {
			return false
		}
	}
	for key, value := range state {
		if !sameValue(value, plan[key]) {
			return false
		}
	}
	return true
}

func sameElement(state, plan any) bool {
	block, isBlock := state.(map[string]any)
	if planned, ok := plan.(map[string]any); ok && isBlock {
		return sameBlock(block, planned)
	}
	return sameValue(state, plan)
}

// IsUnset holds for the values that providers exchange freely with null.
func IsUnset(value any) bool {
	return !anyLeaf(value, func(leaf any) bool {
		return leaf != nil && leaf != "" && leaf != false && leaf != json.Number("0")
	})
}
