package terraform

import (
	"bytes"
	"io"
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
