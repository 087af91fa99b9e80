package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const sampleSecret = "sample-token-5521"

func (o outcomeOfRun) wantHidden(t *testing.T, secret string) {
	t.Helper()
	if strings.Contains(o.stdout+o.stderr, secret) {
		t.Errorf("%q is printed:\n%s%s", secret, o.stdout, o.stderr)
	}
}

func TestStateFromStandardInput(t *testing.T) {
	w := driftedWorkspace(t)
	w.stdin = bytes.NewReader(w.read("terraform.tfstate"))
	w.audit("--state", "-", "--state", "-", "--dir", ".").want(t, 2, retentionDrift)
	w.run("audit", "--state", "-").wantRefusal(t, "empty")
}

func TestStateFromHTTP(t *testing.T) {
	w := driftedWorkspace(t)
	state := w.read("terraform.tfstate")
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); r.Method != http.MethodGet || user != "ci" || password != "hunter2" {
			reply.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = reply.Write(state)
	}))
	defer server.Close()
	withLogin := func(login string) string { return strings.Replace(server.URL, "://", "://"+login+"@", 1) + "/shop" }

	out := w.audit("--state", withLogin("ci:hunter2"), "--dir", ".")
	out.want(t, 2, retentionDrift)
	out.wantHidden(t, "hunter2")
	out = w.run("audit", "--state", withLogin("nobody:hunter2"))
	out.wantRefusal(t, "401")
	out.wantHidden(t, "hunter2")
	w.env = []string{"TF_HTTP_USERNAME=ci", "TF_HTTP_PASSWORD=hunter2"}
	w.audit("--state", server.URL+"/shop", "--dir", ".").want(t, 2, retentionDrift)
}

func TestBackendThatInitSelected(t *testing.T) {
	w := driftedWorkspace(t)
	objects := map[string]string{"states/shop": w.stateOf("empty"), "states/env:/prod/shop": string(w.read("terraform.tfstate"))}
	w.upload(homeAccount+"/us-east-1", objects)
	must(t, os.Remove(filepath.Join(w.dir, "terraform.tfstate")))
	w.run("audit").wantRefusal(t, "terraform.tfstate", "run `terraform init`")
	w.write(".terraform/terraform.tfstate", `{"version":3,"backend":{"type":"s3","config":{"bucket":"states","key":"shop","region":"us-east-1"}}}`)
	w.audit("--workspace", "prod").want(t, 2, retentionDrift)
	w.write(".terraform/environment", "prod")
	w.audit().want(t, 2, retentionDrift)

	objects["states/env:/prod/shop.tflock"] = `{"ID":"1","Operation":"OperationTypeApply"}`
	w.upload(homeAccount+"/us-east-1", objects)
	out := w.audit()
	out.want(t, 3, stackUnread)
	wantText(t, out.summary.Stacks[0].Error, "lock")
}

func TestWorkspacesShareADirectory(t *testing.T) {
	w := driftedWorkspace(t)
	w.edit("live.json", `\"countNumber\":1,`, `\"countNumber\":14,`)
	w.edit("main.tf", `"countNumber": 14`, `"countNumber": ${terraform.workspace == "prod" ? 14 : 7}`)
	w.write("terraform.tfstate.d/prod/terraform.tfstate", w.stateOf("prod", repositoryType, policyType))
	w.write("terraform.tfstate.d/dev/terraform.tfstate", strings.ReplaceAll(w.stateOf("dev", repositoryType, policyType), "shop/app", "shop/dev"))
	w.edit("main.tf", `"shop/app"`, `terraform.workspace == "dev" ? "shop/dev" : "shop/app"`)
	w.audit("--workspace", "prod").want(t, 0)
	out := w.audit("--dir", ".", "--state", "terraform.tfstate.d/*/terraform.tfstate")
	out.want(t, 2, "missing unknown high aws_ecr_repository.app", "missing unknown high aws_ecr_lifecycle_policy.app")
	out.wantStacks(t, "terraform.tfstate.d/dev/terraform.tfstate", "terraform.tfstate.d/prod/terraform.tfstate")

	w.run("audit", "--plan", "plan.json", "--state", "terraform.tfstate.d/*/terraform.tfstate").wantRefusal(t, "one plan", "--config")
	w.write("other.tfstate", w.stateOf("other"))
	w.run("audit", "--dir", ".", "--state", "*.tfstate").wantRefusal(t, "not its workspaces", "--config")
	w.run("audit", "--dir", ".", "--state", "other.tfstate", "--state", "terraform.tfstate.d/dev/terraform.tfstate").wantRefusal(t, "not its workspaces")
}

func TestPathsAreRelativeToTheFileAndMayBeLinks(t *testing.T) {
	w := driftedWorkspace(t)
	w.write("etc/[a]/tfwitness.yaml", "stacks: [{name: shop, state: ../../terraform.tfstate, dir: current}]")
	must(t, os.Symlink(w.dir, filepath.Join(w.dir, "etc/[a]/current")))
	out := w.audit("--config", "etc/[a]/tfwitness.yaml")
	out.want(t, 2, retentionDrift)
	wantText(t, out.stdout, `"file":"etc/[a]/current/main.tf"`)
}

func TestVariables(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "config-variable-from-ci")
	const unapplied = "unapplied unknown low aws_lambda_function.orders memory_size"
	w.write("small.tfvars", "memory = 128")
	w.audit("--var-file", "small.tfvars", "--var", "memory=1024").want(t, 0)
	w.audit("--var", "memory=1024", "--var-file", "small.tfvars").want(t, 2, unapplied)
	w.audit(w.configure("stacks: [{name: a, dir: ., var_files: [small.tfvars]}]")...).want(t, 2, unapplied)
	w.audit(w.configure("stacks: [{name: a, dir: ., variables: {memory: 1024}, var_files: [small.tfvars]}]")...).want(t, 0)

	out := w.audit("--state", "terraform.tfstate", "--var", "memory=128")
	out.want(t, 0)
	wantText(t, out.stderr, "warning: --var")

	w.edit("main.tf", "= var.memory", "= var.sizes.orders[0]")
	w.write("sizes.tf", `variable "sizes" { type = map(list(number)) }`)
	w.audit(w.configure("stacks: [{name: a, dir: ., variables: {sizes: {orders: [1024]}}}]")...).want(t, 0)
	w.audit(w.configure("stacks: [{name: a, dir: ., variables: {sizes: {orders: [128]}}}]")...).want(t, 2, unapplied)
}

func TestOtherFormsOfStateAndPlan(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, inputsDir)
	forms := [][]string{
		{"--state", "opentofu.tfstate"},
		{"--state", "state-show.json"},
		{"--state", "opentofu.tfstate", "--plan", "opentofu.tfplan"},
		{"--state", "state-show.json", "--plan", "terraform.tfplan"},
	}
	for _, args := range forms {
		out := w.audit(args...)
		out.want(t, 0)
		out.wantHidden(t, sampleSecret)
		if out.summary.Resources.Checked != 7 {
			t.Errorf("%q checked %+v", args, out.summary.Resources)
		}
		if slices.Contains(args, "--plan") {
			wantText(t, out.stdout, `"witnesses":["live","state","config"]`, "need `terraform show -json")
		}
	}
	w.edit("live.json", sampleSecret, "rotated-token")
	for _, args := range forms {
		out := w.audit(args...)
		if out.status != 2 {
			t.Errorf("%q missed a changed secret: %s", args, out.stdout)
		}
		out.wantHidden(t, sampleSecret)
		out.wantHidden(t, "rotated-token")
	}
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	t.Parallel()
	utf16 := func(order unicode.Endianness) func(string) (string, error) {
		return unicode.UTF16(order, unicode.UseBOM).NewEncoder().String
	}
	for name, encode := range map[string]func(string) (string, error){
		"UTF-8":     unicode.UTF8.NewEncoder().String,
		"UTF-8 BOM": unicode.UTF8BOM.NewEncoder().String,
		"UTF-16LE":  utf16(unicode.LittleEndian),
		"UTF-16BE":  utf16(unicode.BigEndian),
	} {
		t.Run(name, func(t *testing.T) {
			w := driftedWorkspace(t)
			w.edit("main.tf", `"countNumber": 14`, `"countNumber": ${var.days}`)
			w.write("days.tf", `variable "days" {}`)
			w.write("days.tfvars", "# two weeks\ndays = 14\n")
			flags := w.configure("stacks:\n  - name: café\n    dir: .\n    plan: plan.json\n    var_files:\n      - days.tfvars\n")
			for _, file := range []string{"terraform.tfstate", "plan.json", "days.tfvars", "tfwitness.yaml"} {
				saved, err := encode(strings.ReplaceAll(string(w.read(file)), "\n", "\r\n"))
				must(t, err)
				w.write(file, saved)
			}
			out := w.audit(flags...)
			out.want(t, 2, retentionDrift)
			out.wantStacks(t, "café")
			wantText(t, out.stdout, `"config":14`, `"witnesses":["live","state","config","plan"]`)
		})
	}
}

func TestUnusableStatesAreRefused(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, inputsDir)
	state := string(w.read("opentofu.tfstate"))
	plan, err := os.ReadFile(filepath.Join(casesDir, "ecr-clean-minimal/plan.json"))
	must(t, err)
	for content, cause := range map[string]string{
		string(w.read("opentofu-encrypted.tfstate")): "tofu state pull",
		string(w.read("terraform.tfplan")):           "not a state",
		string(plan):                                 "it is a plan",
		"":                                           "it is empty",
		state[:strings.Index(state, sampleSecret)+len(sampleSecret)]:                                 "cut short",
		`{"token":"` + sampleSecret + `"}`:                                                           "not laid out as a Terraform state",
		`{"version":3,"backend":{"config":{"secret":"` + sampleSecret + `"}}}`:                       "only the backend settings",
		`{"version":3,"serial":1,"modules":[]}`:                                                      "below 4",
		strings.Replace(state, `"version":4`, `"version":5`, 1):                                      "above 4",
		`{"version":4,"resources":[{"instances":[{"attributes":{"a":` + strings.Repeat("[", 100_000): "nest",
	} {
		w.write("input", content)
		out := w.run("audit", "--state", "input")
		out.wantRefusal(t, "input", cause)
		out.wantHidden(t, sampleSecret)
	}
	w.run("audit", "--state", "opentofu.tfstate", "--plan", "opentofu.tfstate").wantRefusal(t, "it is a state, not a plan")
}

func TestWrongFlagsAreRefused(t *testing.T) {
	w := driftedWorkspace(t)
	w.configure("stacks: [{name: shop, dir: .}]")
	for args, cause := range map[string]string{
		"--var hunter2":                        "NAME=VALUE",
		"--var =hunter2":                       "NAME=VALUE",
		"--state=":                             "--state is empty",
		"--config=":                            "--config is empty",
		"--state a https://u:hunter2@host":     "quote a glob",
		"--fail-on severe":                     "one of [low medium high critical]",
		"--quota-share 2":                      "from 0 to 1",
		"--dir nowhere":                        "nowhere",
		"--config gone.yaml":                   "gone.yaml",
		"--config tfwitness.yaml --state a":    "--state cannot go with --config",
		"--config tfwitness.yaml --var a=b":    "--var cannot go with --config",
		"--state terraform.tfstate --dir gone": "gone",
	} {
		out := w.run(append([]string{"audit"}, strings.Fields(args)...)...)
		out.wantRefusal(t, cause)
		out.wantHidden(t, "hunter2")
	}
}

func TestEscapeSequenceInATagStaysText(t *testing.T) {
	w := driftedWorkspace(t)
	w.edit("live.json", `"tags": {}`, fmt.Sprintf(`"tags": {"note\u001b[2J": "%s"}`, `\u001b]0;owned\u0007\r\nforged line\u009b2J`))
	if out := w.audit(); len(out.findings) != 2 {
		t.Fatalf("the tag is not reported on one line: %s", out.stdout)
	}
	for _, format := range []string{"text", "json"} {
		out := w.run("audit", "--format", format)
		wantText(t, out.stdout, "forged")
		if strings.ContainsAny(out.stdout+out.stderr, "\x1b\a\r\u009b") || strings.Contains(out.stdout, "\nforged") {
			t.Errorf("%s output has a control character: %q", format, out.stdout)
		}
	}
}

func TestStateFromHCPTerraform(t *testing.T) {
	w := driftedWorkspace(t)
	replies := map[string]string{
		"/api/v2/organizations/acme/workspaces/shop": `{"data":{"type":"workspaces","id":"ws-1","attributes":{"locked":false}}}`,
		"/api/v2/organizations/acme/workspaces/busy": `{"data":{"type":"workspaces","id":"ws-1","attributes":{"locked":true}}}`,
		"/api/v2/workspaces/ws-1/current-state-version": `{"data":{"type":"state-versions","id":"sv-1",
			"attributes":{"hosted-state-download-url":"/download"}}}`,
		"/download": string(w.read("terraform.tfstate")),
	}
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.Header.Get("Authorization") != "Bearer hunter2" {
			reply.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprint(reply, replies[r.URL.Path])
	}))
	defer server.Close()
	host := server.Listener.Addr().String()

	w.run("audit", "--state", "tfe://"+host+"/acme/shop").wantRefusal(t, "no token", "terraform login")
	w.write(".terraform.d/credentials.tfrc.json", `{"credentials":{"`+host+`":{"token":"hunter2"}}}`)
	out := w.audit("--state", "tfe://"+host+"/acme/shop", "--dir", ".")
	out.want(t, 2, retentionDrift)
	out.wantHidden(t, "hunter2")
	w.audit("--state", "tfe://"+host+"/acme/busy").want(t, 3, stackUnread)
}
