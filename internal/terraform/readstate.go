package terraform

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
)

// ReadState reads a raw state of version 4, or `terraform show -json` of a
// state. It streams, and keeps attributes undecoded until they are asked for.
func ReadState(r io.Reader) (*State, error) {
	text, err := openJSON(r)
	if errors.Is(err, ErrSavedPlan) {
		return nil, errPlanAsState
	}
	if err != nil {
		return nil, explain(err, errNotState)
	}
	reader := stateReader{stream: newStream(text), state: &State{}, seen: members{}, placed: map[objectID]bool{}}
	if err := reader.document(reader.member); err != nil {
		return nil, explain(err, errNotState)
	}
	if err := reader.recognise(); err != nil {
		return nil, err
	}
	return reader.state, nil
}

type stateReader struct {
	stream
	state         *State
	seen          members
	version       int
	formatVersion string
	hasRootModule bool
	placed        map[objectID]bool

	names        shared[string]
	providers    shared[Provider]
	dependencies shared[[]string]
	paths        shared[[]sensitivePath]
	masks        shared[any]
}

type objectID struct{ address, deposedKey string }

func (r *stateReader) member(name string) error {
	r.seen[name] = true
	switch name {
	case "version":
		return r.Decode(&r.version)
	case "format_version":
		return r.Decode(&r.formatVersion)
	case "lineage":
		return r.Decode(&r.state.Lineage)
	case "serial":
		return r.Decode(&r.state.Serial)
	case "resources":
		if r.version > 4 {
			return r.skip()
		}
		return r.array(r.rawResource)
	case "values":
		return r.object(func(name string) error {
			if name != "root_module" {
				return r.skip()
			}
			r.hasRootModule = true
			return r.shownModule()
		})
	default:
		return r.skip()
	}
}

// recognise refuses whatever is not positively a state: most other JSON would
// pass for one with no resources.
func (r *stateReader) recognise() error {
	versioned := r.seen["version"] && (r.seen["lineage"] || r.seen["serial"] || r.seen["terraform_version"])
	switch {
	case r.seen["encryption_version"]:
		return errEncrypted
	case r.seen.ofPlan(), r.seen["remote_plan_format"]:
		return errPlanAsState
	case r.seen.ofShownState() && r.hasRootModule:
		return checkFormat(r.formatVersion)
	case r.seen.ofRawState() && r.version == 4:
		return nil
	case r.seen["backend"] && r.seen["version"]:
		return errBackendStub
	case versioned && r.version < 4:
		return errOldState
	case versioned && r.version > 4:
		return errNewState
	case r.seen["format_version"] && len(r.seen) == 1:
		return errShowsNothing
	default:
		return errNotState
	}
}

func checkFormat(formatVersion string) error {
	if major, _, _ := strings.Cut(formatVersion, "."); major != "0" && major != "1" {
		return errShowFormat
	}
	return nil
}

// record is an instance that waits for its address, which may come later in the file.
type record struct {
	*Instance
	deposedKey string
	flat       bool
}

func (r *stateReader) rawResource() error {
	var (
		module, mode, resourceType, name, provider string
		records                                    []record
	)
	fields := map[string]*string{"module": &module, "mode": &mode, "type": &resourceType, "name": &name, "provider": &provider}
	hasInstances := false
	err := r.object(func(member string) error {
		if field, ok := fields[member]; ok {
			return r.Decode(field)
		}
		if member != "instances" {
			return r.skip()
		}
		hasInstances = true
		return r.array(func() error {
			next, err := r.rawInstance()
			records = append(records, next)
			return err
		})
	})
	if err != nil {
		return err
	}
	if !hasInstances {
		return errShape
	}
	for _, next := range records {
		if next.Provider == (Provider{}) {
			if next.Provider, err = r.provider(provider); err != nil {
				return err
			}
		}
		next.Type, next.Name = resourceType, name
		if err := r.place(next, module, mode); err != nil {
			return err
		}
	}
	return nil
}

func (r *stateReader) rawInstance() (record, error) {
	var raw struct {
		Key           json.RawMessage `json:"index_key"`
		Status        string          `json:"status"`
		Deposed       string          `json:"deposed"`
		Provider      string          `json:"provider"`
		SchemaVersion uint64          `json:"schema_version"`
		Attributes    json.RawMessage `json:"attributes"`
		Flat          *ignored        `json:"attributes_flat"`
		Sensitive     json.RawMessage `json:"sensitive_attributes"`
		Dependencies  json.RawMessage `json:"dependencies"`
	}
	if err := r.Decode(&raw); err != nil {
		return record{}, err
	}
	instance := &Instance{Tainted: raw.Status == "tainted", schemaVersion: raw.SchemaVersion, attributes: raw.Attributes}
	var keyErr, pathsErr, dependenciesErr, providerErr error
	instance.Key, keyErr = decodeKey(raw.Key)
	instance.sensitivePaths, pathsErr = r.paths.decode(raw.Sensitive)
	instance.Dependencies, dependenciesErr = r.dependencies.decode(raw.Dependencies)
	if raw.Provider != "" { // OpenTofu, when the provider block has for_each.
		instance.Provider, providerErr = r.provider(raw.Provider)
	}
	return record{instance, raw.Deposed, raw.Flat != nil}, cmp.Or(keyErr, pathsErr, dependenciesErr, providerErr)
}

func (r *stateReader) provider(reference string) (Provider, error) {
	return r.providers.get(reference, func() (Provider, error) {
		provider, ok := parseProviderReference(reference)
		if !ok {
			return provider, errShape
		}
		return provider, nil
	})
}

func (r *stateReader) shownModule() error {
	var (
		module  string
		records []record
		modes   []string
	)
	err := r.object(func(member string) error {
		switch member {
		case "address":
			return r.Decode(&module)
		case "child_modules":
			return r.array(r.shownModule)
		case "resources":
			return r.array(func() error {
				next, mode, err := r.shownInstance()
				records, modes = append(records, next), append(modes, mode)
				return err
			})
		default:
			return r.skip()
		}
	})
	for n := 0; err == nil && n < len(records); n++ {
		err = r.place(records[n], module, modes[n])
	}
	return err
}

func (r *stateReader) shownInstance() (next record, mode string, err error) {
	var shown struct {
		Mode          string          `json:"mode"`
		Type          string          `json:"type"`
		Name          string          `json:"name"`
		Key           json.RawMessage `json:"index"`
		Provider      string          `json:"provider_name"`
		SchemaVersion uint64          `json:"schema_version"`
		Values        json.RawMessage `json:"values"`
		Sensitive     json.RawMessage `json:"sensitive_values"`
		Dependencies  json.RawMessage `json:"depends_on"`
		Tainted       bool            `json:"tainted"`
		DeposedKey    string          `json:"deposed_key"`
	}
	if err := r.Decode(&shown); err != nil {
		return record{}, "", err
	}
	instance := &Instance{
		Type: shown.Type, Name: shown.Name, Tainted: shown.Tainted,
		schemaVersion: shown.SchemaVersion, attributes: shown.Values,
	}
	var keyErr, maskErr, dependenciesErr, providerErr error
	instance.Key, keyErr = decodeKey(shown.Key)
	instance.sensitiveMask, maskErr = r.masks.decode(shown.Sensitive)
	instance.Dependencies, dependenciesErr = r.dependencies.decode(shown.Dependencies)
	instance.Provider, providerErr = r.provider(`provider["` + shown.Provider + `"]`)
	return record{Instance: instance, deposedKey: shown.DeposedKey}, shown.Mode, cmp.Or(keyErr, maskErr, dependenciesErr, providerErr)
}

// place gives an instance its address and adds it to the state.
func (r *stateReader) place(next record, module, mode string) error {
	if next.Type == "" || next.Name == "" || (mode != "managed" && mode != "data") {
		return errShape
	}
	next.Module, next.Type, next.Name = r.intern(module), r.intern(next.Type), r.intern(next.Name)
	next.Data, next.Deposed = mode == "data", next.deposedKey != ""
	if !next.Data {
		mode = ""
	}
	next.Address = joinAddress(module, mode, next.Type, next.Name+string(next.Key))

	const repair = "; the state is damaged, so restore an earlier version of it"
	if !bytes.HasPrefix(next.attributes, []byte(`{"`)) {
		if !next.flat {
			return refusal(next.Address + " has no attributes" + repair)
		}
		next.attributes = nil
	}
	id := objectID{next.Address, next.deposedKey}
	if r.placed[id] {
		return refusal(next.Address + " appears twice" + repair)
	}
	r.placed[id] = true
	r.state.Instances = append(r.state.Instances, next.Instance)
	return nil
}

func (r *stateReader) intern(name string) string {
	name, _ = r.names.get(name, func() (string, error) { return name, nil })
	return name
}

func decodeKey(raw json.RawMessage) (Key, error) {
	if len(raw) == 0 || string(raw) == "null" {
		return "", nil
	}
	if raw[0] == '"' {
		var key string
		err := json.Unmarshal(raw, &key)
		return StringKey(key), err
	}
	index, err := strconv.ParseUint(string(raw), 10, 31)
	return IntKey(int(index)), err
}
