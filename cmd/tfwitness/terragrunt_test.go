package main

import (
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const rootConfiguration = `
remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { bucket = "states", key = path_relative_to_include(), region = "us-east-1", s3_bucket_tags = { By = run_cmd("touch", "ran") } }
}

generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite"
  contents  = <<EOT
provider "aws" {
  region              = "us-east-1"
  allowed_account_ids = ["${get_aws_account_id()}"]
}
EOT
}

inputs = { env = basename(get_terragrunt_dir()) }
`

func terragruntUnit(source, rest string) string {
	return fmt.Sprintf("include {\n path = find_in_parent_folders()\n}\nterraform {\n source = %q\n}\n%s\n", source, rest)
}

func dependingOn(dir string) string {
	return fmt.Sprintf("dependency \"d\" {\n config_path = %q\n mock_outputs = { days = 1 }\n}\ninputs = { days = dependency.d.outputs.days }", dir)
}

// terragruntEstate has an edit in live/edited, and one that reaches live/dependent through the state of live/settings.
func terragruntEstate(t *testing.T) *infra {
	const local = "../../catalog//registry"
	i := newInfra(t, repoFiles{
		"catalog/registry/main.tf":      s3Backend("") + registryModule,
		"catalog/settings/main.tf":      `output "days" { value = 21 }`,
		"terragrunt.hcl":                rootConfiguration,
		"live/clean/terragrunt.hcl":     terragruntUnit(local, "inputs = { days = 30 }"),
		"live/edited/terragrunt.hcl":    terragruntUnit("${get_repo_root()}/catalog/registry", "inputs = { days = 14 }"),
		"live/secret/terragrunt.hcl":    terragruntUnit(local, `inputs = yamldecode(sops_decrypt_file("secrets.yaml"))`),
		"live/settings/terragrunt.hcl":  terragruntUnit("../../catalog/settings", ""),
		"live/dependent/terragrunt.hcl": terragruntUnit(local, dependingOn("../settings")),
		"live/mocked/terragrunt.hcl":    terragruntUnit(local, dependingOn("../new")),
		"live/new/terragrunt.hcl":       terragruntUnit(local, ""),
		"units/app/terragrunt.hcl":      terragruntUnit("${get_repo_root()}/catalog/registry", "inputs = { days = values.days }"),
		"live/terragrunt.stack.hcl":     "unit \"a\" {\n source = \"../units/app\"\n path = \"stacked\"\n values = { days = 30 }\n}",
	})
	for _, dir := range []string{"clean", "edited", "secret", "dependent", "mocked", ".terragrunt-stack/stacked"} {
		i.store("live/"+dir, i.apply(filepath.Base(dir), ""))
	}
	i.store("live/settings", `{"version":4,"serial":1,"lineage":"s","resources":[],"outputs":{"days":{"value":21,"type":"number"}}}`)
	return i
}

func (o outcomeOfRun) wantConfigured(t *testing.T, values map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, f := range o.findings {
		got[f.Stack] = string(f.Config)
	}
	if !maps.Equal(got, values) {
		t.Errorf("the configurations ask for %v, not %v\n%s", got, values, o.stdout)
	}
}

func TestTerragruntUnitsOfARepository(t *testing.T) {
	t.Parallel()
	i := terragruntEstate(t)
	server := httptest.NewServer(i.repo.Handler())
	defer server.Close()
	for _, repo := range []string{i.repo.Dir, server.URL + "/infra"} {
		out := i.audit("--repo", repo)
		out.want(t, 2, editedDays, editedDays)
		out.wantFound(t, "live/clean", "live/edited", "live/secret", "live/dependent", "live/mocked", "live/.terragrunt-stack/stacked")
		out.wantConfigured(t, map[string]string{"live/edited": "14", "live/dependent": "21"})
		wantText(t, out.stdout, "sops_decrypt_file")
		if len(out.findings) == 0 || out.findings[0].File != "catalog/registry/main.tf" || !slices.Equal(out.summary.WithoutState, []string{"live/new"}) {
			t.Error(out.stdout)
		}
	}
	if changed := i.repo.Git("status", "--porcelain", "--ignored"); changed != "" {
		t.Errorf("the checkout has %s", changed)
	}
	i.auditRepo("--stack", "live/dependent", "--exclude", "live/settings").want(t, 2, editedDays)
	i.auditRepo("--stack", "live/edited", "--var", "days=30").want(t, 0)
	wantText(t, i.run("discover", i.repo.Dir, "--offline").stdout, "stack live/edited: state s3://states/live/edited")

	i.repo.Write(repoFiles{"live/clean/terragrunt.hcl": "inputs = {"})
	i.auditRepo().want(t, 3, editedDays, editedDays, stackUnread)
	wantText(t, i.run("doctor", "--repo", i.repo.Dir).stdout, "live/clean/terragrunt.hcl:1")
	i.dir = filepath.Join(i.repo.Dir, "live/edited")
	wantText(t, i.run("doctor").stdout, "s3://states/live/edited")
}

func TestTerragruntStateThatOnlyARunCouldPlace(t *testing.T) {
	t.Parallel()
	i := terragruntEstate(t)
	i.repo.Write(repoFiles{"terragrunt.hcl": strings.Replace(rootConfiguration, `"states"`, `run_cmd("./bucket")`, 1)})
	wantText(t, i.run("discover", i.repo.Dir, "--offline").stdout, "the state's bucket is not known, since run_cmd()")
	if out := i.run("audit", "--repo", i.repo.Dir); out.status != 1 || strings.Count(out.stderr, "run_cmd()") != 1 {
		t.Errorf("one cause is to be told once: %d\n%s", out.status, out.stderr)
	}
	i.auditRepo("--backend-config", "bucket=states").want(t, 2, editedDays, editedDays)
	i.auditRepo("--state", "s3://states/live/{edited,clean}").wantConfigured(t, map[string]string{"edited": "14"})
}

func TestTerragruntSourcesAreFetched(t *testing.T) {
	t.Parallel()
	h := newModuleHost(t)
	i := newInfra(t, repoFiles{
		"terragrunt.hcl":          rootConfiguration,
		"git/terragrunt.hcl":      terragruntUnit("git::"+h.url+"/infra//ecr?ref=v1.1.0", ""),
		"registry/terragrunt.hcl": terragruntUnit("tfr://"+h.host+"/acme/ecr/aws//ecr?version=1.0.0", ""),
	})
	i.env = []string{"TF_TOKEN_127_0_0_1=token"}
	i.store("git", i.apply("git", ""))
	i.store("registry", i.apply("registry", ""))
	dir := filepath.Join(i.repo.Dir, "git")
	if i.run("audit", "--dir", dir).wantRefusal(t, "--fetch-modules"); h.requests.Load() > 0 {
		t.Error("something was fetched")
	}
	i.audit("--dir", dir, "--fetch-modules").want(t, 2, editedDays)
	out := i.auditRepo()
	out.wantFound(t, "git", "registry")
	out.wantConfigured(t, map[string]string{"git": "14"})
}

func TestTerragruntUnitOrCacheAsTheDirectory(t *testing.T) {
	t.Parallel()
	i := terragruntEstate(t)
	for unit, findings := range map[string][]string{"clean": nil, "edited": {editedDays}, "dependent": {editedDays}} {
		cache := "live/" + unit + "/.terragrunt-cache/unit/source/registry/"
		i.repo.Write(repoFiles{cache + "main.tf": registryModule, cache + "backend.tf": backendAt("live/" + unit), cache + "terragrunt.hcl": "a copy"})
		i.audit("--dir", filepath.Join(i.repo.Dir, cache)).want(t, 2*len(findings), findings...)
		i.audit("--dir", filepath.Join(i.repo.Dir, "live", unit)).want(t, 2*len(findings), findings...)
	}
	i.auditRepo().want(t, 2, editedDays, editedDays)

	// Away from its unit, the variables are unknown, and not their defaults.
	for _, mark := range []string{".terragrunt-module-manifest", "terragrunt.hcl"} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(backendAt("live/clean")+registryModule), 0o600))
		must(t, os.WriteFile(filepath.Join(dir, mark), []byte(terragruntUnit("../../catalog//registry", "")), 0o600))
		out := i.audit("--dir", dir)
		out.want(t, 0)
		wantText(t, out.stdout, "Terragrunt's inputs are not known")
	}
}
