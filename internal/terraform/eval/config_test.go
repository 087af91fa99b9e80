package eval_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEachSourceOfVariablesBeatsTheOneBefore(t *testing.T) {
	sources := files{"main.tf": "variable \"v\" { default = \"default\" }\nresource \"aws_x\" \"x\" { v = var.v }"}
	var given eval.Options
	for _, step := range []struct {
		want string
		add  func()
	}{
		{"default", func() {}},
		{"a=b", func() { given.Environ = []string{"TF_VAR_v=a=b", "v=no", "TF_VAR_other=1"} }},
		{"tfvars", func() { sources["terraform.tfvars"] = `v = "tfvars"` }},
		{"${json}", func() { sources["terraform.tfvars.json"] = `{"v": "${json}"}` }},
		{"a", func() { sources["a.auto.tfvars.json"] = `{"v": "a"}` }},
		{"b", func() { sources["b.auto.tfvars"], sources["z.tfvars"] = "\ufeffv = \"b\"\r\n", `v = "not automatic"` }},
		{"plan", func() { given.PlanVariables = map[string]any{"v": "plan"} }},
		{"[flag]", func() { given.Variables = []eval.Assignment{{Name: "v", Value: "[flag]"}} }},
		{"file", func() {
			given.Variables = append(given.Variables, eval.Assignment{File: writeFile(t, "x.tfvars", `v = "file"`)})
		}},
	} {
		step.add()
		given.FS, given.Dir = options(sources).FS, "stack"
		resource := configured(t, load(t, given), "aws_x.x")
		if assumed := len(resource.Sources["v"].Assumes) > 0; resource.Values["v"] != step.want || assumed != (step.want == "default") {
			t.Errorf("got %v (assumed: %v), want %s", resource.Values["v"], assumed, step.want)
		}
	}
}

func TestVariableTypes(t *testing.T) {
	for _, c := range []struct{ declaration, given, want string }{
		{"type = number", "007", `7`},
		{"type = any", `{ a = [1] }`, `{"a":[1]}`},
		{"type = set(string)", `["b", 1, "b"]`, `["1","b"]`},
		{`type = "list"`, `[1, "a"]`, `["1","a"]`},
		{"type = list(string)\nnullable = false\ndefault = [\"d\"]", "null", `["d"]`},
		{"type = list(string)\ndefault = [\"d\"]", "null", `null`},
		{"type = list(object({ n = optional(number, 1) }))", `[{}, {}, {}, {}, {}, {}, {}, { n = null }, { n = "2" }]`,
			"[" + strings.Repeat(`{"n":1},`, 8) + `{"n":2}]`},
		{"type = map(string)\nsensitive = true", `{ a = 1 }`, `{"secret":{"a":"1"}}`},
	} {
		o := options(files{"main.tf": "variable \"v\" {\n" + c.declaration + "\n}\nresource \"aws_x\" \"x\" { v = var.v }"})
		o.Variables = []eval.Assignment{{Name: "v", Value: c.given}}
		wantTree(t, c.declaration, configured(t, load(t, o), "aws_x.x").Values["v"], c.want)
	}
}

func TestLoadErrorsNameThePlaceAndNoValue(t *testing.T) {
	const declared = `variable "n" { type = list(number) }`
	deep := func(open, closing string, n int) string {
		return "locals {\na = " + strings.Repeat(open, n) + "1" + strings.Repeat(closing, n) + "\n}"
	}
	for _, c := range []struct {
		sources files
		given   eval.Assignment
		want    string
	}{
		{sources: files{"README.md": ""}, want: "infra: no Terraform configuration files"},
		{sources: files{"main.tf": "\nlocals { a = \"hunter2 }"}, want: "infra/main.tf:2: "},
		{sources: files{"main.tf.json": "{\n\"locals\": hunter2}"}, want: "infra/main.tf.json:2: "},
		{sources: files{"main.tf.json": "{\"locals\": {\n\"a\": \"${hunter2 +}\"}}"}, want: "infra/main.tf.json:2: "},
		{sources: files{"a.tf": declared, "b.tf": declared}, want: "infra/b.tf:1: variable n is declared twice"},
		{sources: files{"a.tf": "", "override.tf": declared}, want: "no variable n to override"},
		{sources: files{"a.tf": `resource "aws_x" {}`}, want: "wrong number of labels"},
		{sources: files{"a.tf": `moved { from = a.b }`}, want: "a.tf:1: a moved block needs"},
		{sources: files{"a.tf": `module "m" { source = "./" }`}, want: "does one call itself"},
		{sources: files{"a.tf": declared, "terraform.tfvars": "n = [hunter2"}, want: "infra/terraform.tfvars:1: "},
		{files{"a.tf": declared}, eval.Assignment{Name: "m", Value: "hunter2"}, `--var "m": the root module declares no such variable`},
		{files{"a.tf": declared}, eval.Assignment{Name: "n", Value: `["hunter2"]`}, "variable `n` does not fit its type"},
		{files{"a.tf": declared}, eval.Assignment{Name: "n", Value: `hunter2`}, "variable `n` does not fit its type"},
		{files{"a.tf": declared}, eval.Assignment{File: "absent.tfvars"}, "absent.tfvars: "},
		{sources: files{"a.tf": deep("[", "]", 1000)}, want: "a.tf:2: nested more than"},
		{sources: files{"a.tf": deep(`"${`, `}"`, 1000)}, want: "a.tf:2: nested more than"},
		{sources: files{"a.tf": deep("!", "", 20_000)}, want: "operators in one expression"},
		{sources: files{"a.tf.json": strings.Repeat("[", 20_000)}, want: "too deeply nested"},
		{sources: files{"a.tf": strings.Repeat(" ", 17<<20)}, want: "larger than 16 MiB"},
	} {
		o := options(c.sources)
		if o.Label = "infra"; c.given != (eval.Assignment{}) {
			o.Variables = []eval.Assignment{c.given}
		}
		if _, err := eval.Load(o); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestABadAutomaticValueIsUnknownAndNotTheDefault(t *testing.T) {
	config := load(t, options(files{
		"main.tf":          "variable \"n\" {\ntype = number\ndefault = 1\n}\nresource \"aws_x\" \"x\" { n = var.n }",
		"terraform.tfvars": "n = \"many\"\nstray = 1",
	}))
	wantTree(t, "values", configured(t, config, "aws_x.x").Values, `{"n":"?"}`)
	wantTree(t, "warnings", config.Warnings(),
		`["terraform.tfvars:2: the root module declares no variable \"stray\"","terraform.tfvars:1: the value of variable `+"`n`"+` does not fit its type"]`)
}

func TestWhichFilesCount(t *testing.T) {
	resource := func(v string) string { return `resource "aws_x" "x" { v = "` + v + `" }` }
	both := files{"main.tf": resource("tf"), "main.tofu": resource("tofu"), ".#main.tf": "(", "main.tf~": "(", "#main.tf#": "(", "old.tf/a.tf": "("}
	for _, c := range []struct {
		sources files
		tofu    bool
		want    string
	}{
		{both, false, "tf"},
		{both, true, "tofu"},
		{files{"main.tofu": resource("tofu")}, false, "tofu"},
		{files{"z.tf": resource("z"), "a_override.tf": resource("a"), "override.tf.json": `{"resource":{"aws_x":{"x":{"v":"last"}}}}`}, false, "last"},
		{files{"a.tf": resource("${terraform.workspace}"), ".terraform/environment": "prod\n"}, false, "prod"},
	} {
		o := options(c.sources)
		o.Tofu = c.tofu
		if got := configured(t, load(t, o), "aws_x.x").Values["v"]; got != c.want {
			t.Errorf("got %v, want %s", got, c.want)
		}
	}
}

func TestJSONAndOverrides(t *testing.T) {
	config := load(t, options(files{
		"main.tf.json": `{
  "variable": {"sizes": {"type": "list(number)", "default": ["1", "2"]}, "raw": {"default": "${x}"}},
  "provider": {"aws": [{"region": "us-east-1"}, {"alias": "eu", "region": "eu-west-1", "default_tags": {"tags": {"a": "b"}}}]},
  "resource": {"aws_x": {"x": {
    "//": "a comment",
    "provider": "aws.eu",
    "raw": "${var.raw}$${y}",
    "tags": {"dynamic": "yes"},
    "disk": {"size": 0},
    "dynamic": {"disk": {"for_each": "${var.sizes}", "iterator": "d", "content": {"size": "${d.value}"}}},
    "outer": {"//": "another", "dynamic": {"inner": {"for_each": [1], "content": {"n": "${inner.key}"}}}},
    "replaced": [{"n": 1}, {"n": 2}],
    "lifecycle": {"ignore_changes": ["tags[\"a\"]"]}
  }}}}`,
		"override.tf": "resource \"aws_x\" \"x\" {\nreplaced { n = 3 }\nlifecycle { prevent_destroy = true }\n}",
	}))
	resource := configured(t, config, "aws_x.x")
	wantTree(t, "values", resource.Values,
		`{"disk":[{"size":0},{"size":1},{"size":2}],"outer":{"inner":[{"n":0}]},"raw":"${x}${y}","replaced":[{"n":3}],"tags":{"dynamic":"yes"}}`)
	wantTree(t, "the rest", []any{resource.IgnoreChanges, resource.Provider.Region, resource.Provider.DefaultTags}, `[[["tags","a"]],"eu-west-1",{"a":"b"}]`)
	if a, b := resource.Sources["tags"], resource.Sources["replaced"]; a.Line != 8 || b.File != "override.tf" || b.Line != 2 {
		t.Errorf("sources are %v and %v", a, b)
	}
}

func TestRunawayValuesAreUnknown(t *testing.T) {
	for _, c := range []struct {
		next   string
		rounds int
	}{
		{`"${local.v#}${local.v#}"`, 60},
		{`[local.v#, local.v#]`, 60},
		{`true ? [local.v#, local.v#] : []`, 60},
		{`local.v#`, 6000},
	} {
		var source strings.Builder
		source.WriteString("locals {\nv0 = \"x\"\n")
		for i := range c.rounds {
			fmt.Fprintf(&source, "v%d = %s\n", i+1, strings.ReplaceAll(c.next, "#", fmt.Sprint(i)))
		}
		fmt.Fprintf(&source, "}\nresource \"aws_x\" \"x\" { v = jsonencode(local.v%d) }\nresource \"aws_x\" \"y\" { v = 1 }", c.rounds)
		config := load(t, options(files{"main.tf": source.String()}))
		if got := reasons(configured(t, config, "aws_x.x").Values["v"]); !slices.ContainsFunc(got, func(r string) bool { return strings.Contains(r, "too large") }) {
			t.Errorf("%s: reasons are %q", c.next, got)
		}
		wantTree(t, "the next resource", configured(t, config, "aws_x.y").Values, `{"v":1}`)
	}
}

func TestFileDigest(t *testing.T) {
	config := load(t, options(files{"main.tf": "", "build/app.zip": "abc"}))
	for name, found := range map[string]bool{"build/app.zip": true, "./build/../build/app.zip": true, "/stack/build/app.zip": true, "build": false, "../../x": false} {
		digest, ok := config.FileDigest(name)
		if ok != found || ok && digest != "ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=" {
			t.Errorf("%s: %q, %v", name, digest, ok)
		}
	}
}
