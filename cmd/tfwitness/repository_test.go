package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tfwitness/tfwitness/internal/finding"
)

const callsRegistry = "module \"r\" {\n source = \"../../modules/registry\"\n env = %s\n days = %s\n}\n"

// estateOfRoots has roots of each sort that must be told apart. Only live/prod has an edit.
func estateOfRoots(t *testing.T) *infra {
	i := newInfra(t, repoFiles{
		"modules/registry/main.tf": registryModule,
		"modules/unused/main.tf":   registryModule,
		"lib/called/main.tf":       registryModule,
		"examples/basic/main.tf":   rootAt("prod", "example", 1),
		"sandbox/toy/main.tf":      "resource \"aws_ecr_repository\" {",
		"live/prod/main.tf":        rootAt("prod", "prod", 14),
		"live/test/main.tf":        backendAt("test") + fmt.Sprintf(callsRegistry, `"test"`, "30"),
		"live/new/main.tf":         backendAt("new") + "module \"c\" {\n source = \"../../lib/called\"\n env = \"new\"\n}",
		"live/network/main.tf":     backendAt("network") + `resource "aws_vpc" "main" {}`,
		// What `terraform init -migrate-state` leaves behind.
		"live/prod/terraform.tfstate": `{"version":4,"serial":1,"lineage":"left","resources":[]}`,
	})
	i.store("prod", i.apply("prod", ""))
	i.store("test", i.apply("test", "module.r"))
	i.store("network", "never read")
	return i
}

func TestRepositoryFindsRootModules(t *testing.T) {
	t.Parallel()
	i := estateOfRoots(t)
	out := i.auditRepo("--exclude", "sandbox/**")
	out.want(t, 2, editedDays)
	out.wantFound(t, "live/prod", "live/test")
	if f := out.findings[0]; f.File != "live/prod/main.tf" || !slices.Equal(out.summary.WithoutState, []string{"live/new"}) {
		t.Errorf("file %s, without a state: %v", f.File, out.summary.WithoutState)
	}

	server := httptest.NewServer(i.repo.Handler())
	defer server.Close()
	for _, args := range [][]string{
		{"--repo", "file://" + i.repo.Dir}, {"--repo", server.URL + "/infra", "--ref", "main"},
		{"--repo", i.repo.Dir, "--ref", "HEAD"}, {"--repo", filepath.Join(i.repo.Dir, "live")},
	} {
		again := i.audit(append(args, "--stack", "live/*")...)
		if again.want(t, 2, editedDays); len(again.findings) == 1 && again.findings[0].ID != out.findings[0].ID {
			t.Errorf("%v gives another id", args)
		}
	}
	// A host that is down is an outage, but this is a mistake.
	i.run("audit", "--repo", server.URL+"/infra", "--state", "s3://states/*.typo").wantRefusal(t, "nothing matches")
	server.Close()
	i.audit("--repo", server.URL+"/infra", "--ref", "main", "--offline", "--stack", "live/prod").want(t, 2, editedDays)
	i.run("audit", "--repo", server.URL+"/other", "--offline").wantRefusal(t, "--offline")

	broken := i.auditRepo()
	broken.want(t, 3, editedDays, stackUnread)
	broken.wantFound(t, "live/prod", "live/test", "sandbox/toy -")
	i.auditRepo("--stack", "live/test").want(t, 0)
	i.auditRepo("--stack", "live/new").want(t, 0)
	i.run("audit", "--repo", i.repo.Dir, "--stack", "live/nope").wantRefusal(t, "live/nope")
	i.run("audit", "--repo", t.TempDir()).wantRefusal(t, "no Terraform root module")
	i.run("audit", "--repo", i.repo.Dir, "--ref", "nope").wantRefusal(t, "nope")
	i.run("audit", "--repo", i.repo.Dir, "--dir", ".").wantRefusal(t, "--dir")
	i.run("audit", "--ref", "main").wantRefusal(t, "--repo")

	explained := i.run("explain", "--repo", i.repo.Dir, "--stack", "live/prod", "aws_ecr_lifecycle_policy.app")
	wantText(t, explained.stdout, "live/prod")
	doctor := i.run("doctor", "--repo", i.repo.Dir)
	for _, phrase := range []string{"ok   stack live/prod", "FAIL stack sandbox/toy", "live/new"} {
		wantText(t, doctor.stdout, phrase)
	}
}

func TestBackendBlockWithoutInit(t *testing.T) {
	t.Parallel()
	i := estateOfRoots(t)
	i.repo.Write(repoFiles{
		"partial/main.tf":        strings.Replace(rootAt("prod", "prod", 14), `key = "prod"`, "", 1),
		"filed/main.tf":          strings.Replace(rootAt("prod", "prod", 14), `key = "prod"`, "", 1),
		"filed/prod.tfbackend":   `key = "prod"`,
		"profiled/main.tf":       strings.Replace(rootAt("prod", "prod", 14), "region", "profile = \"the-authors\"\nregion", 1),
		"tofu/main.tf":           strings.Replace(rootAt("prod", "prod", 14), `key = "prod"`, "key = local.key", 1) + `locals { key = "prod" }`,
		"json/main.tf":           strings.Replace(rootAt("prod", "prod", 14), backendAt("prod"), "", 1),
		"json/terraform.tf.json": `{"terraform":{"backend":{"s3":{"bucket":"states","key":"prod"}}}}`,
	})
	for _, dir := range []string{"live/prod", "filed", "profiled", "tofu", "json"} {
		i.audit("--dir", filepath.Join(i.repo.Dir, dir)).want(t, 2, editedDays)
	}
	i.repo.Write(repoFiles{
		"broken/main.tf": rootAt("prod", "prod", 14) + "}", "broken/terraform.tfstate": i.apply("test", ""),
		"local/main.tf": registryModule + "}", "local/terraform.tfstate": i.apply("test", ""),
	})
	out := i.audit(i.configure(fmt.Sprintf("stacks: [{name: a, dir: %s/broken}, {name: b, dir: %[1]s/local}]", i.repo.Dir))...)
	if stacks := out.summary.Stacks; out.status != 3 || stacks[0].Resources != 0 || stacks[1].Resources != 2 {
		t.Errorf("a local state beside a broken file with a backend, and one without: %d, %+v", out.status, stacks)
	}
	partial := filepath.Join(i.repo.Dir, "partial")
	i.run("audit", "--dir", partial).wantRefusal(t, "no key", "--backend-config")
	i.audit("--dir", partial, "--backend-config", "key=prod").want(t, 2, editedDays)
	i.audit("--dir", partial, "--backend-config", filepath.Join(i.repo.Dir, "filed/prod.tfbackend")).want(t, 2, editedDays)

	i.dir = filepath.Join(i.repo.Dir, "live/prod")
	if out := i.run("doctor"); out.status != 0 || !strings.Contains(out.stdout, "s3://states/prod") {
		t.Errorf("doctor with no flags: %d\n%s%s", out.status, out.stdout, out.stderr)
	}
}

func values(env string, days int) string { return fmt.Sprintf("env = %q\ndays = %d\n", env, days) }

func TestWorkspacesAndBackendFiles(t *testing.T) {
	t.Parallel()
	i := newInfra(t, repoFiles{
		"spaces/main.tf":                 s3Backend(`bucket = "states"; key = "s"; workspace_key_prefix = "a/b"`) + registryModule,
		"spaces/etc/dev.tfvars":          values("dev", 30),
		"spaces/etc/prod.tfvars":         values("prod", 14),
		"spaces/etc/prod-eu.tfvars":      values("prod-eu", 30),
		"spaces/etc/qa-names.tfvars":     `env = "qa"`,
		"spaces/etc/qa-sizing.tfvars":    `days = 30`,
		"files/main.tf":                  s3Backend(`region = "us-east-1"`) + registryModule,
		"files/backends/a.s3.tfbackend":  "\ufeffbucket = \"states\"\r\nkey = \"a\"\r\n",
		"files/backend-b.conf":           "bucket = \"states\"\nkey = \"b\"\nencrypt = true",
		"files/envs/c/backend.tfvars":    "bucket = \"states\"\nkey = \"c\"",
		"files/envs/c/terraform.tfvars":  values("c", 30),
		"files/nginx.conf":               "server { listen 80; }",
		"files/common.tfvars":            "days = 30",
		"files/vars/a.tfvars":            `env = "a"`,
		"files/vars/b.tfvars.json":       `{"env": "b"}`,
		"local/main.tf":                  registryModule,
		"variables/green/local.tfvars":   values("green", 30),
		"variables/green/spaces.tfvars":  values("other", 1),
		"script/main.tf":                 s3Backend("") + registryModule,
		"script/example.tfbackend":       "bucket = \"yours\"\nkey = \"here\"",
		"spaces/etc/prod.tfvars.example": values("prod", 1),
	})
	for _, env := range []string{"dev", "prod", "prod-eu", "qa"} {
		i.store("a/b/"+env+"/s", i.apply(env, ""))
	}
	for _, env := range []string{"a", "b", "c"} {
		i.store(env, i.apply(env, ""))
	}
	i.repo.Commit(repoFiles{"local/terraform.tfstate.d/green/terraform.tfstate": i.apply("green", "")})
	for _, repo := range []string{i.repo.Dir, "file://" + i.repo.Dir} {
		out := i.audit("--repo", repo)
		out.want(t, 3, editedDays, stackUnread)
		out.wantFound(t, "script -", "local:green variables/green/local.tfvars",
			"spaces:dev spaces/etc/dev.tfvars", "spaces:prod spaces/etc/prod.tfvars", "spaces:prod-eu spaces/etc/prod-eu.tfvars",
			"spaces:qa spaces/etc/qa-names.tfvars spaces/etc/qa-sizing.tfvars",
			"files@backends/a.s3 files/common.tfvars files/vars/a.tfvars", "files@backend-b files/common.tfvars files/vars/b.tfvars.json",
			"files@envs/c/backend files/common.tfvars files/envs/c/terraform.tfvars")
	}
	i.auditRepo("--stack", "spaces", "--workspace", "d*").wantFound(t, "spaces:dev spaces/etc/dev.tfvars")

	i.store("script/state", i.apply("script", ""))
	out := i.audit(i.configure(fmt.Sprintf(`
stacks:
  - name: infra
    repo: %s
    exclude: [files, local/]
    backend_config: {bucket: states, key: "{dir}/state"}
    overrides:
      - {stack: script, variables: {env: script, days: 30}}
      - {stack: "spaces:prod*", var_files: ["etc/{workspace}.tfvars"], variables: {days: 30}}
      - {stack: gone, variables: {days: 1}}`, i.repo.Dir))...)
	if out.want(t, 0); len(out.summary.Stacks) != 5 || !strings.Contains(fmt.Sprint(out.summary.Warnings), "gone") {
		t.Errorf("%+v", out.summary)
	}
	i.audit(i.configure(fmt.Sprintf(`stacks: [{name: s, dir: %[1]s/spaces, workspace: "{dev,prod}", var_files: ["%[1]s/spaces/etc/{workspace}.tfvars"]}]`,
		i.repo.Dir))...).want(t, 2, editedDays)
}

func TestAWorkspaceWithoutAnyStateIsAWarning(t *testing.T) {
	t.Parallel()
	i := newInfra(t, repoFiles{
		"api/main.tf": backendAt("api") + registryModule, "api/prod.tfvars": values("prod", 30),
		"new/main.tf": backendAt("new") + registryModule,
	})
	i.store("env:/prod/api", i.apply("prod", ""))
	for _, workspace := range []string{"prod", "pro*"} {
		if out := i.auditRepo("--workspace", workspace); out.status != 0 || len(out.summary.Warnings) > 0 || out.summary.Resources.Checked != 2 {
			t.Errorf("%s: exit status %d with\n%s", workspace, out.status, out.stdout)
		}
	}
	for _, workspace := range []string{"prd", "prd*"} {
		out := i.auditRepo("--workspace", workspace)
		out.want(t, 0)
		wantText(t, fmt.Sprint(out.summary.Warnings), fmt.Sprintf("matches %q has a state", workspace))
	}
	if warnings := i.auditRepo("--workspace", "prod", "--stack", "new").summary.Warnings; len(warnings) > 0 {
		t.Errorf("a stack that is picked alone warns %q", warnings)
	}
}

func TestVariablesAreChosenByNamesAlone(t *testing.T) {
	t.Parallel()
	named := backendAt("app") + registryModule
	fixed := strings.Replace(named, "${var.env}", "live", 1)
	for name, c := range map[string]struct {
		files  repoFiles
		chosen string
	}{
		"the file with the edit, not the one without": {repoFiles{"main.tf": named, "a.tfvars": values("dev", 30), "b.tfvars": values("live", 14)}, " b.tfvars"},
		"the file that repeats the default": {repoFiles{
			"main.tf": strings.Replace(named, `"env" {}`, `"env" { default = "live" }`, 1), "a.tfvars": values("dev", 30), "b.tfvars": values("live", 14),
		}, " b.tfvars"},
		"several fit":                  {repoFiles{"main.tf": named, "a.tfvars": values("live", 30), "b.tfvars": values("live", 14)}, ""},
		"none fits":                    {repoFiles{"main.tf": named, "a.tfvars": values("dev", 1)}, ""},
		"no name rests on them":        {repoFiles{"main.tf": fixed, "a.tfvars": "days = 30", "b.tfvars": "days = 14"}, ""},
		"a lone file may be unused":    {repoFiles{"main.tf": fixed, "load.tfvars": "days = 14"}, ""},
		"a broken file may be the one": {repoFiles{"main.tf": named, "a.tfvars": "env = ", "b.tfvars": values("live", 14)}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			i := newInfra(t, c.files)
			i.store("app", i.apply("live", ""))
			out := i.auditRepo()
			if out.wantFound(t, "."+c.chosen); c.chosen != "" {
				out.want(t, 2, editedDays)
				return
			}
			out.want(t, 0)
			wantText(t, out.stdout, "variable `days` is set by a file that may not be this stack's")
		})
	}
}

func TestStatesArePairedWithRootModules(t *testing.T) {
	t.Parallel()
	i := newInfra(t, repoFiles{
		"modules/registry/main.tf": registryModule,
		"envs/one/main.tf":         s3Backend("") + fmt.Sprintf(callsRegistry, `"red"`, "30"),
		"envs/two/main.tf":         fmt.Sprintf(callsRegistry, `"blue"`, "30"),
		"envs/later/main.tf":       s3Backend("") + fmt.Sprintf(callsRegistry, `"later"`, "1"),
		"envs/spaced/main.tf":      fmt.Sprintf(callsRegistry, `"in-${terraform.workspace}"`, "30"),
		"flat/main.tf":             registryModule,
		"flat/x.tfvars":            values("dev", 30),
		"flat/y.tfvars":            values("prod", 14),
		"written/main.tf":          rootAt("written", "written", 30),
	})
	for key, env := range map[string]string{"1": "red", "2": "blue", "east": "in-east", "stranger": "stranger"} {
		i.store("ci/"+key+".tfstate", i.apply(env, "module.r"))
	}
	i.store("ci/3.tfstate", i.apply("dev", ""))
	i.store("ci/4.tfstate", i.apply("prod", ""))
	i.store("written", i.apply("written", ""))
	out := i.auditRepo("--state", "s3://states/ci/*.tfstate")
	out.want(t, 2, editedDays)
	out.wantFound(t, "1.tfstate", "2.tfstate", "3.tfstate flat/x.tfvars", "4.tfstate flat/y.tfvars", "east.tfstate", "stranger.tfstate -", "written")
	if dirs := []string{out.summary.Stacks[0].Dir, out.summary.Stacks[1].Dir}; !slices.Equal(dirs, []string{"envs/one", "envs/two"}) {
		t.Errorf("paired with %v", dirs)
	}
}

func TestRootModulesThatShareABackend(t *testing.T) {
	t.Parallel()
	i := newInfra(t, repoFiles{"a/main.tf": rootAt("shared", "dev", 30), "b/main.tf": rootAt("shared", "prod", 14)})
	i.store("env:/dev/shared", i.apply("dev", ""))
	i.store("env:/prod/shared", i.apply("prod", ""))
	out := i.auditRepo()
	out.want(t, 2, editedDays)
	out.wantFound(t, "a:dev", "b:prod")
}

func TestVersionIsNarrowedWithoutALockFile(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "ecr-tag-pattern-edit")
	must(t, os.Remove(filepath.Join(w.dir, ".terraform.lock.hcl")))
	for constraint, want := range map[string]string{"< 5.40": "5.44.0", "~> 5.0": ""} {
		w.write("versions.tf", "terraform {\n required_providers {\n aws = { version = \""+constraint+"\" }\n}\n}")
		// The state's force_delete gives the lower bound.
		out := w.audit("--repo", ".")
		if len(out.findings) != 1 || want != "" && out.findings[0].Verdict != finding.Hidden || strings.Contains(out.stdout, "5.44.0") != (want != "") {
			t.Errorf("%s: %s", constraint, out.stdout)
		}
	}
}

func TestProviderRoleIsAssumedToRead(t *testing.T) {
	t.Parallel()
	const other = "210987654321"
	provider := "variable \"account\" { default = \"" + other + "\" }\nprovider \"aws\" {\n region = \"us-east-1\"\n" +
		"assume_role { role_arn = \"arn:aws:iam::${var.account}:role/deploy\" }\n}\n"
	i := newInfra(t, repoFiles{"main.tf": rootAt("app", "app", 14) + provider})
	i.account = other
	i.store("app", i.apply("app", ""))
	var assumed sync.Map
	spy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if form := peekForm(r); form.Get("Action") == "AssumeRole" {
			assumed.Store(form.Get("RoleArn"), form.Get("Policy"))
		}
		i.aws.ServeHTTP(w, r)
	}))
	defer spy.Close()
	i.url = spy.URL

	entry := "stacks: [{name: infra, repo: " + i.repo.Dir + "}]\n"
	i.write("tfwitness.yaml", "interval: 1s\ndata_dir: data\n"+entry)
	d := i.startDaemon()
	if events := d.settle(1); events[0].Kind != finding.Unverified {
		t.Errorf("the daemon gives %+v", events)
	}
	d.stop(os.Interrupt)
	if out := i.audit(i.configure(entry + "assume_provider_roles: false")...); out.status != 3 {
		t.Errorf("exit status %d", out.status)
	}
	i.audit(i.configure(entry+"accounts: [{role_name: reader}]")...).want(t, 2, editedDays)
	i.auditRepo(i.configure("accounts: [{role_name: reader}]")...).want(t, 2, editedDays)
	_, reader := assumed.Load("arn:aws:iam::" + other + ":role/reader")
	if _, deploy := assumed.Load("arn:aws:iam::" + other + ":role/deploy"); deploy || !reader {
		t.Errorf("assumed the provider's role: %t; the reader's: %t", deploy, reader)
	}

	i.auditRepo().want(t, 2, editedDays)
	i.audit("--dir", i.repo.Dir).want(t, 2, editedDays)
	policy, _ := assumed.Load("arn:aws:iam::" + other + ":role/deploy")
	wantText(t, fmt.Sprint(policy), `"ecr:Describe*"`)
}

func TestAFetchedBackendsRoleGivesWayToTheAccounts(t *testing.T) {
	t.Parallel()
	role := "assume_role = { role_arn = \"arn:aws:iam::" + homeAccount + ":role/deploy\" }\nregion"
	i := newInfra(t, repoFiles{"main.tf": strings.Replace(rootAt("app", "app", 14), "region", role, 1)})
	i.store("app", i.apply("app", ""))
	// The standard credentials are those of an account without the bucket, and there is no home for a cache.
	i.env = []string{"AWS_ACCESS_KEY_ID=AKIA210987654321", "HOME="}
	i.audit(i.configure("stacks: [{name: infra, repo: 'file://"+i.repo.Dir+"'}]\nassume_provider_roles: false\naccounts: [{role_name: reader}]")...).want(t, 2, editedDays)
}

func TestTextFromOutsideTheRepository(t *testing.T) {
	t.Parallel()
	const secret = "private-words"
	outside := filepath.Join(t.TempDir(), "secret")
	must(t, os.WriteFile(outside, []byte(secret), 0o600))
	for _, expression := range []string{`file("link")`, fmt.Sprintf("file(%q)", outside), fmt.Sprintf("templatefile(%q, {})", outside)} {
		tagged := strings.Replace(rootAt("app", "app", 30), `{ name = "app-${"app"}" }`,
			"{\n name = \"app-app\"\n tags = { far = "+expression+", near = file(\"../near\") }\n}", 1)
		i := newInfra(t, repoFiles{"app/main.tf": tagged + `provider "aws" {}`, "app/link": "-> " + outside, "near": "public-words"})
		i.store("app", i.apply("app", ""))
		const tag = "unapplied unknown low aws_ecr_repository.app tags."
		for _, args := range [][]string{{"--repo", i.repo.Dir}, {"--dir", i.repo.Dir + "/app"}} {
			out := i.audit(args...)
			out.want(t, 2, tag+"far", tag+"near")
			out.wantHidden(t, secret)
			wantText(t, out.stdout, "public-words")
		}
		i.audit("--repo", "file://"+i.repo.Dir).want(t, 2, tag+"near")
	}
}

func TestDaemonFollowsARepository(t *testing.T) {
	t.Parallel()
	i := newInfra(t, repoFiles{"app/main.tf": rootAt("app", "app", 14), "other/main.tf": rootAt("other", "other", 30)})
	i.store("env:/prod/app", i.apply("app", ""))
	i.store("other", i.apply("other", ""))
	var down atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		i.repo.Handler().ServeHTTP(w, r)
	}))
	defer server.Close()
	i.write("tfwitness.yaml", "interval: 1s\ndata_dir: data\nquota_share: 0\nstacks: [{name: infra, ref: main, repo: "+server.URL+"/infra}]")
	d := i.startDaemon()
	const edit = "unapplied aws_ecr_lifecycle_policy.app policy.rules[rulePriority=1].selection.countNumber"
	d.want("opened " + edit)

	// A root module that cannot be parsed no longer says which workspaces it has.
	i.repo.Commit(repoFiles{"app/broken.tf": "resource {"})
	d.want("opened unverified")
	i.repo.Git("revert", "--no-edit", "HEAD")
	d.want("resolved unverified mended")

	down.Store(true)
	i.repo.Commit(repoFiles{"app/main.tf": rootAt("app", "app", 30)})
	events := d.settle(1)
	for _, e := range events {
		if e.Kind != finding.Unverified || !strings.Contains(e.Message, " old ") {
			t.Errorf("while the fetch fails: %s %s %s", e.Status, e.Kind, e.Message)
		}
	}
	down.Store(false)
	d.want(append(slices.Repeat([]string{"resolved unverified mended"}, len(events)), "resolved "+edit+" mended")...)
	if copies, _ := filepath.Glob(filepath.Join(i.dir, "data/cache/git-v1/*")); len(copies) != 1 {
		t.Errorf("copies under data_dir: %v", copies)
	}
}

func TestDiscoverPrintsAWorkingFile(t *testing.T) {
	t.Parallel()
	i := estateOfRoots(t)
	i.repo.Commit(repoFiles{
		"spaces/main.tf": backendAt("s") + registryModule, "spaces/qa.tfvars": values("qa", 30),
		"odd\nstacks: x/main.tf": registryModule,
	})
	i.store("env:/qa/s", i.apply("qa", ""))
	before := i.aws.Stats().Total
	offline := i.run("discover", i.repo.Dir, "--offline", "--exclude", "sandbox/**")
	if i.aws.Stats().Total != before {
		t.Error("--offline calls AWS")
	}
	for _, phrase := range []string{"s3://states/prod", "spaces/qa.tfvars", "gap: no backend", "live/network"} {
		wantText(t, offline.stdout, phrase)
	}
	online := i.run("discover", "file://"+i.repo.Dir, "--exclude", "sandbox/**")
	for _, phrase := range []string{"stack spaces:qa", "guess: variables from the files named after the workspace", "stack live/new: no state yet"} {
		wantText(t, online.stdout, phrase)
	}
	for _, out := range []outcomeOfRun{offline, online} {
		audited := i.audit(i.configure(out.stdout)...)
		audited.want(t, 2, editedDays)
		audited.wantFound(t, "infra/live/prod", "infra/live/test", "infra/spaces:qa spaces/qa.tfvars")
	}
}

func TestAVanishedStateOrABrokenPairEndsNoFinding(t *testing.T) {
	t.Parallel()
	const edit = "unapplied aws_ecr_lifecycle_policy.app policy.rules[rulePriority=1].selection.countNumber"
	start := func(t *testing.T, more string) *infra {
		t.Helper()
		i := newInfra(t, repoFiles{"app/main.tf": rootAt("app", "app", 14)})
		i.store("app", i.apply("app", ""))
		i.write("tfwitness.yaml", "interval: 1s\ndata_dir: data\nquota_share: 0\nstacks: [{name: infra, ref: main, repo: "+i.repo.Dir+more+"}]")
		return i
	}
	t.Run("vanished", func(t *testing.T) {
		t.Parallel()
		i := start(t, "")
		d := i.startDaemon()
		d.want("opened " + edit)
		delete(i.objects, "states/app")
		i.publish()
		d.want()
		d.want()
		i.store("app", `{"version":4,"serial":2,"lineage":"app","resources":[]}`)
		d.want("resolved " + edit + " stack_removed")
	})
	t.Run("broken", func(t *testing.T) {
		t.Parallel()
		i := start(t, ", state: 's3://states/a*'")
		d := i.startDaemon()
		d.want("opened " + edit)
		i.repo.Commit(repoFiles{"app/broken.tf": "resource {"})
		d.want("opened unverified")
		d.want()
	})
}

func TestAnOverridesStateHasItsBackendsWorkspaces(t *testing.T) {
	t.Parallel()
	block := s3Backend(`key = "app"; workspace_key_prefix = "spaces"`)
	i := newInfra(t, repoFiles{"app/main.tf": block + strings.NewReplacer("var.env", "terraform.workspace", "var.days", "14").Replace(registryModule)})
	i.store("spaces/prod/app", i.apply("prod", ""))
	entry := "stacks: [{name: infra, repo: " + i.repo.Dir + ", overrides: [{stack: app, state: 's3://states/spaces/*/app'}]}]"
	i.audit(i.configure(entry)...).want(t, 2, editedDays)
}

func TestAFetchedDependencysRoleGivesWayToTheAccounts(t *testing.T) {
	t.Parallel()
	remote := func(key string) string {
		return fmt.Sprintf("remote_state {\n backend = \"s3\"\n config = { bucket = \"states\", key = %q, region = \"us-east-1\", role_arn = \"arn:aws:iam::%s:role/deploy\" }\n}\n", key, homeAccount)
	}
	i := newInfra(t, repoFiles{
		"base/terragrunt.hcl": remote("base"),
		"app/main.tf":         registryModule,
		"app/terragrunt.hcl":  remote("app") + "dependency \"base\" { config_path = \"../base\" }\ninputs = { env = \"app\", days = dependency.base.outputs.days }\n",
	})
	i.store("app", i.apply("app", ""))
	i.store("base", `{"version":4,"serial":1,"lineage":"base","outputs":{"days":{"value":14,"type":"number"}},"resources":[]}`)
	i.env = []string{"AWS_ACCESS_KEY_ID=AKIA210987654321", "HOME="}
	i.audit(i.configure("stacks: [{name: infra, repo: 'file://"+i.repo.Dir+"'}]\nassume_provider_roles: false\naccounts: [{role_name: reader}]")...).want(t, 2, editedDays)
}
