package terraform

import (
	"encoding/json"
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/internal/textfile"
)

// checkRead holds a reader to two rules: it accepts only valid JSON, and its
// errors are its own, since those of a decoder quote the input.
func checkRead(t *testing.T, text string, err error) (accepted bool) {
	t.Helper()
	if err != nil {
		if !errors.As(err, new(refusal)) {
			t.Fatalf("not a refusal: %v", err)
		}
		return false
	}
	if decoded, _ := textfile.Decode([]byte(text)); !json.Valid(decoded) {
		t.Fatal("accepted invalid JSON")
	}
	return true
}

func FuzzReadState(f *testing.F) {
	f.Add(stateOf(resourceOf("y", `{"index_key":"k","attributes":{"a":[{"b":1}]},"dependencies":["a.b"],
		"sensitive_attributes":[[{"type":"get_attr","value":"a"},{"type":"index","value":{"value":0}}]]}`)))
	f.Add(`{"format_version":"1.0","values":{"root_module":{"child_modules":[{"address":"module.a","resources":[
		{"mode":"data","type":"a","name":"b","index":0,"provider_name":"a/b/c","values":{"a":[1]},"sensitive_values":{"a":[true]}}]}]}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		state, err := ReadState(strings.NewReader(text))
		if !checkRead(t, text, err) {
			return
		}
		for _, instance := range state.Instances {
			if attributes, err := instance.Attributes(); instance.attributes != nil && (err != nil || len(attributes) == 0) {
				t.Fatalf("%s was accepted with attributes %v, %v", instance.Address, attributes, err)
			}
		}
	})
}

func FuzzReadPlan(f *testing.F) {
	const before = `{"a":[{"b":1}]},"after":{"a":[{}]},"after_unknown":{"a":[{"b":true}]},"before_sensitive":{"a":true},"replace_paths":[["a",0]]`
	f.Add(planOf(changes(changeOf("z", `["update"]`, before, `"previous_address":"aws_x.y",`)) + "," + drifts(changeOf("w", `["delete"]`, before, ""))))
	f.Add(planOf(`"variables":{"a":{"value":1}},"configuration":{"root_module":{"module_calls":{"a":{"module":{"resources":[{"expressions":{"a":[{"b":{}}]}}]}}}}},
		"prior_state":{"format_version":"1.0","values":{"outputs":{"a":{"type":["object",{"a":"string"},["a"]]}},"root_module":{"child_modules":[{"resources":[{}]}]}}}`))
	state := mustState(f, stateOf(resourceOf("y", `{"attributes":{"a":[{"b":1}]}}`)))
	f.Fuzz(func(t *testing.T, text string) {
		plan, err := ReadPlan(strings.NewReader(text))
		if !checkRead(t, text, err) {
			return
		}
		_ = plan.StartsFrom(state) // Either answer may be right, but it must not panic.
		for _, change := range plan.Changes {
			if change.StateAddress != "" && plan.For(change.StateAddress) != change {
				t.Fatalf("For does not find %s", change.Address)
			}
		}
	})
}

func FuzzReadLockFile(f *testing.F) {
	f.Add(recorded(f, "cases/ecr-clean-minimal/"+lockFileName))
	f.Fuzz(func(t *testing.T, text string) {
		versions, _ := readLock(text)
		for _, locked := range versions.locked {
			if versions.Of(locked.Provider) == nil {
				t.Fatalf("no version for %v", locked.Provider)
			}
		}
	})
}

// The manifest is fuzzed apart from the archive, whose checksums would reject any change to it.
func FuzzOpenSavedPlan(f *testing.F) {
	f.Add([]byte(recorded(f, "inputs/opentofu.tfplan")), `[{"Key":"","Dir":"."},{"Key":"a","Dir":"../a"}]`)
	f.Fuzz(func(t *testing.T, archive []byte, manifest string) {
		built := zipOf(t, map[string]string{"tfconfig/modules.json": manifest, "tfconfig/m-/main.tf": "", "tfconfig/m-a/main.tf": ""})
		for _, data := range [][]byte{archive, built} {
			if fsys, dir, err := OpenSavedPlan(data); err == nil {
				if _, err := fs.ReadDir(fsys, dir); err != nil {
					t.Fatal(err)
				}
			}
		}
	})
}
