package terraform

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
)

// ReadPlan reads `terraform show -json` of a saved plan. Given the saved plan
// itself, it returns ErrSavedPlan.
func ReadPlan(r io.Reader) (*Plan, error) {
	plan, err := readPlan(r)
	if err != nil {
		return nil, explain(err, errNotPlan)
	}
	return plan, nil
}

func readPlan(r io.Reader) (*Plan, error) {
	text, err := openJSON(r)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Variables: map[string]any{}, byStateAddress: map[string]*Change{}}
	var data bytes.Buffer
	if plan.Errored, err = recognisePlan(newStream(io.TeeReader(text, &data))); err != nil {
		return nil, err
	}
	source, err := decodePlan(data.Bytes())
	if err != nil {
		return nil, err
	}
	if source.Timestamp != "" {
		if plan.Timestamp, err = time.Parse(time.RFC3339, source.Timestamp); err != nil {
			return nil, err
		}
	}
	for name, variable := range source.Variables {
		if variable != nil {
			plan.Variables[name] = variable.Value
		}
	}
	if plan.Changes, err = convertChanges(source); err != nil {
		return nil, err
	}
	if source.Config != nil {
		plan.addConfiguration(source.Config.RootModule)
	}
	plan.addPriorState(source)
	return plan, plan.index()
}

func decodePlan(data []byte) (source *tfjson.Plan, err error) {
	// cty panics on some malformed types of outputs.
	defer func() {
		if recover() != nil {
			source, err = nil, errShape
		}
	}()
	source = &tfjson.Plan{}
	source.UseJSONNumber(true)
	return source, source.UnmarshalJSON(data)
}

// recognisePlan refuses what is not a plan, and reads the one member that
// terraform-json does not know.
func recognisePlan(s stream) (errored bool, err error) {
	seen := members{}
	var formatVersion string
	err = s.document(func(name string) error {
		seen[name] = true
		switch name {
		case "errored":
			return s.Decode(&errored)
		case "format_version":
			return s.Decode(&formatVersion)
		case "@level":
			return errPlanLog
		default:
			return s.skip()
		}
	})
	switch {
	case err != nil:
		return false, err
	case seen.ofPlan():
		return errored, checkFormat(formatVersion)
	case seen["encryption_version"]:
		return false, errEncrypted
	case seen["remote_plan_format"]:
		return false, errRemotePlan
	case seen.ofRawState(), seen.ofShownState():
		return false, errStateAsPlan
	default:
		return false, errNotPlan
	}
}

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

func (p *Plan) addConfiguration(root *tfjson.ConfigModule) {
	arguments := map[string]map[string]bool{}
	collectArguments(root, "", arguments)
	for _, change := range p.Changes {
		change.Arguments = arguments[change.Block()]
	}
}

func collectArguments(module *tfjson.ConfigModule, path string, byBlock map[string]map[string]bool) {
	if module == nil {
		return
	}
	for _, resource := range module.Resources {
		if resource == nil {
			continue
		}
		written := make(map[string]bool, len(resource.Expressions))
		for name := range resource.Expressions {
			written[name] = true
		}
		byBlock[joinAddress(path, resource.Address)] = written
	}
	for name, call := range module.ModuleCalls {
		if call != nil {
			collectArguments(call.Module, joinAddress(path, "module", name), byBlock)
		}
	}
}

func (p *Plan) addPriorState(source *tfjson.Plan) {
	// Terraform omits an empty prior_state.
	if source.PriorState == nil && (source.Complete == nil || !*source.Complete) {
		return
	}
	p.refreshed = map[string]bool{}
	if source.PriorState == nil || source.PriorState.Values == nil {
		return
	}
	schemaVersions := map[string]*uint64{}
	for modules := []*tfjson.StateModule{source.PriorState.Values.RootModule}; len(modules) > 0; modules = modules[1:] {
		if modules[0] == nil {
			continue
		}
		modules = append(modules, modules[0].ChildModules...)
		for _, resource := range modules[0].Resources {
			if resource != nil && resource.Mode == tfjson.ManagedResourceMode {
				p.refreshed[resource.Address] = true
				schemaVersions[resource.Type] = new(resource.SchemaVersion)
			}
		}
	}
	for _, change := range p.Changes {
		change.schemaVersion = schemaVersions[change.Type]
	}
}

// index files moved resources first: the address that one leaves may be taken
// by a new resource, which the state knows nothing about.
func (p *Plan) index() error {
	for _, change := range p.Changes {
		if change.StateAddress == change.Address {
			continue
		}
		if p.byStateAddress[change.StateAddress] != nil {
			return plannedTwice(change.StateAddress)
		}
		p.byStateAddress[change.StateAddress] = change
	}
	for _, change := range p.Changes {
		switch p.byStateAddress[change.StateAddress] {
		case nil:
			p.byStateAddress[change.StateAddress] = change
		case change:
		default:
			change.StateAddress = ""
		}
	}
	return nil
}
