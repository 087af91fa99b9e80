package terraform

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/tfwitness/tfwitness/compare"
)

var exportedOnly = cmpopts.IgnoreUnexported(Instance{}, Change{})

func TestInstances(t *testing.T) {
	// The members are sorted, as `jq -S` leaves them.
	state := mustState(t, stateOf(
		`{"instances":[
		   {"attributes":{"id":"a"},"dependencies":["aws_x.y"],"index_key":0,"status":"tainted"},
		   {"attributes":{"id":"b"},"deposed":"00ff","index_key":0},
		   {"attributes":{"id":"c"},"index_key":"k","provider":"provider[\"registry.opentofu.org/hashicorp/aws\"].by[\"eu\"]"}],
		  "mode":"managed","module":"module.a[\"x].y\"]","name":"b","provider":"module.a.provider[\"example.com/acme/aws\"].eu","type":"aws_x"}`,
		`{"mode":"data","type":"aws_region","name":"this","provider":"provider.aws.old","instances":[{"attributes":{"id":"d"}}]}`))
	const module = `module.a["x].y"]`
	acme := Provider{"example.com", "acme", "aws", "module.a.eu"}
	want := &State{Lineage: "l", Serial: 3, Instances: []*Instance{
		{Address: module + ".aws_x.b[0]", Module: module, Type: "aws_x", Name: "b", Key: "[0]", Provider: acme, Tainted: true, Dependencies: []string{"aws_x.y"}},
		{Address: module + ".aws_x.b[0]", Module: module, Type: "aws_x", Name: "b", Key: "[0]", Provider: acme, Deposed: true},
		{Address: module + `.aws_x.b["k"]`, Module: module, Type: "aws_x", Name: "b", Key: `["k"]`, Provider: Provider{"registry.opentofu.org", "hashicorp", "aws", `by["eu"]`}},
		{Address: "data.aws_region.this", Data: true, Type: "aws_region", Name: "this", Provider: Provider{"registry.terraform.io", "hashicorp", "aws", "old"}},
	}}
	if diff := cmp.Diff(want, state, exportedOnly); diff != "" {
		t.Error(diff)
	}
	if got := state.Instances[2].Block(); got != "module.a.aws_x.b" {
		t.Errorf("Block() = %q", got)
	}
}

func TestStringKey(t *testing.T) {
	for key, want := range map[string]Key{
		"": `[""]`, "a/b <é>": `["a/b <é>"]`, "\"\\\n": `["\"\\\n"]`, "${a} %{b} $c": `["$${a} %%{b} $c"]`, "\x1b": `["\u001b"]`,
	} {
		if got := StringKey(key); got != want || withoutKeys("a.b"+string(got)) != "a.b" {
			t.Errorf("StringKey(%q) = %s, want %s", key, got, want)
		}
	}
}

func TestShownStateEqualsRawState(t *testing.T) {
	raw, shown := mustState(t, recorded(t, "inputs/opentofu.tfstate")), mustState(t, recorded(t, "inputs/state-show.json"))
	if diff := cmp.Diff(raw.Instances, shown.Instances, exportedOnly); diff != "" || len(raw.Instances) == 0 {
		t.Fatalf("%d instances:\n%s", len(raw.Instances), diff)
	}
	for i, instance := range raw.Instances {
		if diff := cmp.Diff(mustAttributes(t, instance), mustAttributes(t, shown.Instances[i])); diff != "" {
			t.Errorf("%s:\n%s", instance.Address, diff)
		}
	}
	if !raw.ByOpenTofu() || mustState(t, recorded(t, "cases/ecr-clean-minimal/terraform.tfstate")).ByOpenTofu() {
		t.Error("ByOpenTofu does not tell the two tools apart")
	}
}

func TestShownModules(t *testing.T) {
	const resource = `"resources":[{"mode":"managed","type":"aws_x","name":"y","index":"k","provider_name":"aws","values":{"id":"a"}}]`
	state := mustState(t, `{"format_version":"1.0","values":{"root_module":{"child_modules":[
		{"child_modules":[{`+resource+`,"address":"module.a[0].module.b"}],"address":"module.a[0]"}]}}}`)
	if len(state.Instances) != 1 || state.Instances[0].Address != `module.a[0].module.b.aws_x.y["k"]` {
		t.Errorf("got %+v", state.Instances)
	}
}

func TestSensitivePaths(t *testing.T) {
	const env = `{"type":"get_attr","value":"env"}`
	index := func(value string) string { return `,{"type":"index","value":{"value":` + value + `}}` }
	hidden := func(value any) any { return compare.Sensitive{Value: value} }
	block := map[string]any{"a": "x", "n": json.Number("9007199254740993")}
	for paths, want := range map[string]any{
		``: []any{block},
		`[` + env + index("0") + index(`"z"`) + `]`: []any{block},
		`[` + env + index("0") + index(`"a"`) + `]`: []any{map[string]any{"a": hidden("x"), "n": block["n"]}},
		`[` + env + `],[` + env + index("0") + `]`:  hidden([]any{block}),
		`[` + env + index(`{"a":"x"}`) + `]`:        hidden([]any{block}),
		`[` + env + index("7") + `]`:                hidden([]any{block}),
		`[]`:                                        hidden([]any{block}),
	} {
		instance := mustState(t, stateOf(resourceOf("y", `{"attributes":{"env":[{"a":"x","n":9007199254740993}]},"sensitive_attributes":[`+paths+`]}`))).Instances[0]
		clear(mustAttributes(t, instance))
		if diff := cmp.Diff(want, mustAttributes(t, instance)["env"]); diff != "" {
			t.Errorf("paths %s:\n%s", paths, diff)
		}
	}
}

func TestDynamicAttributes(t *testing.T) {
	state := mustState(t, stateOf(resourceOf("y", `{"attributes":{"input":{"value":{"a":"x"},"type":["map","string"]}},
		"sensitive_attributes":[[{"type":"get_attr","value":"input"},{"type":"get_attr","value":"a"}]]}`)))
	want := map[string]any{"value": map[string]any{"a": compare.Sensitive{Value: "x"}}, "type": []any{"map", "string"}}
	if diff := cmp.Diff(want, mustAttributes(t, state.Instances[0])["input"]); diff != "" {
		t.Error(diff)
	}
	for before, same := range map[string]bool{`{"input":{"a":"x"}}`: true, `{"input":{"a":"y"}}`: false} {
		if err := mustPlan(t, planOf(changes(changeOf("y", `["no-op"]`, before, "")))).StartsFrom(state); (err == nil) != same {
			t.Errorf("plan from %s: %v", before, err)
		}
	}
}

func TestFlatAttributes(t *testing.T) {
	_, err := mustState(t, stateOf(resourceOf("y", `{"attributes_flat":{"id":"`+secret+`"}}`))).Instances[0].Attributes()
	wantRefusal(t, "flat", err, "refresh the state")
}

func TestEmptyStateIsValid(t *testing.T) {
	for _, text := range []string{stateOf(), stateOf(resourceOf("y")), `{"format_version":"1.0","values":{"root_module":{}}}`} {
		if state := mustState(t, text); len(state.Instances) != 0 {
			t.Errorf("%s has instances", text)
		}
	}
}

func TestFilesAsSaved(t *testing.T) {
	const dir = "cases/lambda-console-edits/"
	state, plan := recorded(t, dir+"terraform.tfstate"), recorded(t, dir+"plan.json")
	for name, save := range map[string]func(string) string{
		"mark": func(text string) string { return "\ufeff" + text },
		"PowerShell": func(text string) string {
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			return text
		},
	} {
		everything := cmp.AllowUnexported(Instance{}, Plan{}, Change{})
		if diff := cmp.Diff(mustState(t, state), mustState(t, save(state)), everything); diff != "" {
			t.Errorf("state, %s:\n%s", name, diff)
		}
		if diff := cmp.Diff(mustPlan(t, plan), mustPlan(t, save(plan)), everything); diff != "" {
			t.Errorf("plan, %s:\n%s", name, diff)
		}
	}
}

func TestStateRefusals(t *testing.T) {
	const instance = `{"attributes":{"id":"` + secret + `"}}`
	for name, c := range map[string]struct{ text, cause string }{
		"empty":           {"", "is empty"},
		"blank":           {"\ufeff \r\n", "is empty"},
		"text":            {secret, "not valid JSON"},
		"split number":    {`{"version":4,"serial":1 2,"resources":[]}`, "not valid JSON"},
		"trailing text":   {stateOf() + secret, "more text follows"},
		"two states":      {stateOf() + stateOf(), "more text follows"},
		"null":            {"null", "not laid out as a Terraform state"},
		"list":            {"[]", "not laid out as a Terraform state"},
		"other JSON":      {recorded(t, "inputs/live.json"), "not laid out as a Terraform state"},
		"package.json":    {`{"version":"` + secret + `"}`, "not laid out as a Terraform state"},
		"no resources":    {`{"version":4,"lineage":"l"}`, "not laid out as a Terraform state"},
		"no version":      {`{"resources":[]}`, "not laid out as a Terraform state"},
		"null resource":   {stateOf("null"), "not laid out as a Terraform state"},
		"bad key":         {stateOf(resourceOf("y", `{"index_key":1.5,"attributes":{"id":"a"}}`)), "not laid out as a Terraform state"},
		"show of nothing": {`{"format_version":"1.0"}`, "finds no state"},
		"show format 2":   {`{"format_version":"2.0","values":{"root_module":{}}}`, "format_version"},
		"encrypted":       {recorded(t, "inputs/opentofu-encrypted.tfstate"), "tofu state pull"},
		"plan":            {recorded(t, "cases/ecr-clean-minimal/plan.json"), "a plan, not a state"},
		"saved plan":      {recorded(t, "inputs/terraform.tfplan"), "a plan, not a state"},
		"backend stub":    {`{"version":3,"serial":1,"backend":{"config":{"token":"` + secret + `"}},"modules":[]}`, "backend settings"},
		"version 3":       {`{"version":3,"serial":1,"modules":[]}`, "below 4"},
		"version 5":       {`{"version":5,"serial":1,"resources":{"a":1}}`, "above 4"},
		"duplicate":       {stateOf(resourceOf("y", instance), resourceOf("y", instance)), "aws_x.y appears twice"},
		"no attributes":   {stateOf(resourceOf("y", `{}`)), "aws_x.y has no attributes"},
		"null attributes": {stateOf(resourceOf("y", `{"attributes":null}`)), "aws_x.y has no attributes"},
		"deep":            {`{"outputs":` + strings.Repeat("[", maxDepth), "levels deep"},
	} {
		_, err := ReadState(strings.NewReader(c.text))
		wantRefusal(t, name, err, c.cause)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	whole := stateOf(resourceOf("y", `{"index_key":10,"attributes":{"id":"a\"[","on":true}}`))
	for end := 1; end < len(whole); end++ {
		_, err := ReadState(strings.NewReader(whole[:end]))
		wantRefusal(t, whole[:end], err, "cut short")
	}
}

func TestSourceErrorsPassThrough(t *testing.T) {
	broken := errors.New("connection reset")
	for _, start := range []string{"", `{"version":4,`, stateOf()} {
		if _, err := ReadState(io.MultiReader(strings.NewReader(start), iotest.ErrReader(broken))); !errors.Is(err, broken) {
			t.Errorf("after %q: %v", start, err)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	text := stateOf()
	for limit, want := range map[int]error{len(text): nil, len(text) - 1: errTooLarge} {
		if _, err := io.ReadAll(&boundedJSON{source: strings.NewReader(text), remaining: limit}); !errors.Is(err, want) {
			t.Errorf("limit %d: got %v, want %v", limit, err, want)
		}
	}
}

func TestLargeFileIsRefusedUnread(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "sparse"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := file.Truncate(MaxBytes + 1); err != nil {
		t.Fatal(err)
	}
	_, err = ReadState(file)
	wantRefusal(t, "large", err, "limit of 512 MiB")
}

// BenchmarkReadState reads 50,000 indented instances, 10,000 to a block.
func BenchmarkReadState(b *testing.B) {
	attributes := mustState(b, recorded(b, "cases/ecr-clean-everything/terraform.tfstate")).Instances
	var resources []string
	for block := range 5 {
		instances := make([]string, 10_000)
		for i := range instances {
			instances[i] = fmt.Sprintf(`{"index_key":"app-%d","attributes":%s,"dependencies":["aws_x.y"]}`, i, attributes[i%len(attributes)].attributes)
		}
		resources = append(resources, resourceOf(fmt.Sprint("r", block), instances...))
	}
	indented, err := json.MarshalIndent(json.RawMessage(stateOf(resources...)), "", "  ")
	if err != nil {
		b.Fatal(err)
	}
	text := string(indented)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	before := liveHeap()
	var state *State
	for b.Loop() {
		state = mustState(b, text)
	}
	b.ReportMetric((liveHeap()-before)/1e6, "MB-kept")
	runtime.KeepAlive(state)
	runtime.KeepAlive(text)
}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
