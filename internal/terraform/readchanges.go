package terraform

import (
	"cmp"
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// convertChanges joins what the plan will do with what its refresh found.
func convertChanges(source *tfjson.Plan) ([]*Change, error) {
	changes, err := convertEach(source.ResourceChanges)
	if err != nil {
		return nil, err
	}
	drifts, err := convertEach(source.ResourceDrift)
	if err != nil {
		return nil, err
	}
	planned := make(map[string]*Change, len(changes))
	for _, change := range changes {
		if planned[change.Address] != nil {
			return nil, plannedTwice(change.Address)
		}
		planned[change.Address] = change
	}
	for _, drift := range drifts {
		change := planned[drift.Address]
		switch {
		case change != nil:
			change.stored = drift.Before
			if drift.StateAddress != drift.Address {
				change.StateAddress = drift.StateAddress
			}
		case drift.Action == Delete:
			drift.Action, drift.Before = Forget, nil
			changes = append(changes, drift)
		}
	}
	return changes, nil
}

func plannedTwice(address string) refusal {
	return refusal(address + " appears twice; the plan is damaged, so " + getPlan)
}

func convertEach(sources []*tfjson.ResourceChange) ([]*Change, error) {
	var changes []*Change
	for _, source := range sources {
		if source == nil || source.Change == nil || source.Address == "" {
			return nil, errShape
		}
		if source.DeposedKey != "" {
			continue
		}
		action, ok := convertActions(source.Change.Actions)
		if !ok {
			return nil, refusal(source.Address + " has an action that tfwitness does not know; upgrade tfwitness")
		}
		changes = append(changes, convertChange(source, action))
	}
	return changes, nil
}

func convertActions(actions tfjson.Actions) (Action, bool) {
	switch len(actions) {
	case 1:
		action := Action(actions[0])
		return action, slices.Contains([]Action{NoOp, Create, Read, Update, Delete, Forget}, action)
	case 2: // The old object is deleted or forgotten, before or after.
		return Replace, slices.Contains(actions, tfjson.ActionCreate)
	default:
		return "", false
	}
}

func convertChange(source *tfjson.ResourceChange, action Action) *Change {
	change := &Change{
		Address:      source.Address,
		StateAddress: cmp.Or(source.PreviousAddress, source.Address),
		Type:         source.Type,
		Data:         source.Mode == tfjson.DataResourceMode,
		Action:       action,
		Reason:       string(source.ActionReason),
		Importing:    source.Change.Importing != nil,
	}
	change.Before, _ = source.Change.Before.(map[string]any)
	change.After, _ = source.Change.After.(map[string]any)
	markAttributes(change.Before, source.Change.BeforeSensitive, markSensitive)
	markAttributes(change.After, source.Change.AfterUnknown, markUnknown)
	markAttributes(change.After, source.Change.AfterSensitive, markSensitive)
	if !change.Importing { // An import's Before comes from AWS, not from the state.
		change.stored = change.Before
	}
	for _, path := range source.Change.ReplacePaths {
		steps, _ := path.([]any)
		texts := make([]string, len(steps))
		for i, step := range steps {
			texts[i] = fmt.Sprint(step)
		}
		change.ReplacePaths = append(change.ReplacePaths, texts)
	}
	return change
}
