package eval_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

type files = map[string]string

func options(sources files) eval.Options {
	fsys := fstest.MapFS{}
	for name, source := range sources {
		fsys["stack/"+name] = &fstest.MapFile{Data: []byte(source)}
	}
	return eval.Options{FS: fsys, Dir: "stack"}
}

// load takes the instances of a state as pairs of an address and its attributes in JSON.
func load(t testing.TB, o eval.Options, instances ...string) *eval.Config {
	t.Helper()
	if len(instances) > 0 {
		o.State = stateOf(t, instances...)
	}
	config, err := eval.Load(o)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func stateOf(t testing.TB, instances ...string) *terraform.State {
	t.Helper()
	var resources []string
	for i := 0; i < len(instances); i += 2 {
		address, key := instances[i], "null"
		if strings.HasSuffix(address, "]") {
			cut := strings.LastIndex(address, "[")
			address, key = address[:cut], address[cut+1:len(address)-1]
		}
		names, mode := strings.Split(address, "."), "managed"
		module := names[:len(names)-2]
		if n := len(module); n > 0 && module[n-1] == "data" {
			module, mode = module[:n-1], "data"
		}
		resources = append(resources, fmt.Sprintf(
			`{"module":%q,"mode":%q,"type":%q,"name":%q,"provider":"provider[\"hashicorp/aws\"]","instances":[{"index_key":%s,"attributes":%s}]}`,
			strings.Join(module, "."), mode, names[len(names)-2], names[len(names)-1], key, instances[i+1]))
	}
	state, err := terraform.ReadState(strings.NewReader(`{"version":4,"serial":1,"lineage":"l","resources":[` + strings.Join(resources, ",") + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func configured(t testing.TB, config *eval.Config, address string) eval.Resource {
	t.Helper()
	resource, presence := config.Resource(address)
	if presence != eval.Configured {
		t.Fatalf("%s is not configured: %v %s", address, presence, resource.Reason)
	}
	return resource
}

func readFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decodeJSON[T any](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// rewrite replaces the marks in a tree.
func rewrite(tree any, unknown func(reason string) any) any {
	switch tree := tree.(type) {
	case compare.Unknown:
		return unknown(tree.Reason)
	case compare.Sensitive:
		return map[string]any{"secret": rewrite(tree.Value, unknown)}
	case []any:
		items := []any{}
		for _, item := range tree {
			items = append(items, rewrite(item, unknown))
		}
		return items
	case map[string]any:
		members := map[string]any{}
		for name, value := range tree {
			members[name] = rewrite(value, unknown)
		}
		return members
	}
	return tree
}

// show spells a tree as JSON, with "?" for an unknown and {"secret":...} for a sensitive value.
func show(tree any) string {
	encoded, err := json.Marshal(rewrite(tree, func(string) any { return "?" }))
	if err != nil {
		return err.Error()
	}
	return string(encoded)
}

func reasons(tree any) (found []string) {
	rewrite(tree, func(reason string) any { found = append(found, reason); return nil })
	return found
}

func wantTree(t testing.TB, what string, tree any, want string) {
	t.Helper()
	if got := show(tree); got != want {
		t.Errorf("%s\n got %s\nwant %s", what, got, want)
	}
}
