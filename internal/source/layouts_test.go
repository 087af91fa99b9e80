package source

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/source/git/gittest"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

type files = map[string]string

// written gives a directory that holds the files.
func written(t *testing.T, all files) string {
	t.Helper()
	tree, dir := fstest.MapFS{}, t.TempDir()
	for name, text := range all {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

// stateWith takes each resource as "TYPE.LABEL=NAME".
func stateWith(resources ...string) string {
	var all []string
	for _, resource := range resources {
		address, name, _ := strings.Cut(resource, "=")
		kind, label, _ := strings.Cut(address, ".")
		all = append(all, fmt.Sprintf(`{"mode":"managed","type":%q,"name":%q,"provider":"provider[\"registry.terraform.io/hashicorp/aws\"]",
			"instances":[{"attributes":{"name":%q}}]}`, kind, label, name))
	}
	return `{"version":4,"serial":1,"resources":[` + strings.Join(all, ",") + `]}`
}

// declaring takes resources as stateWith does.
func declaring(resources ...string) (text string) {
	for _, resource := range resources {
		address, name, _ := strings.Cut(resource, "=")
		kind, label, _ := strings.Cut(address, ".")
		text += fmt.Sprintf("resource %q %q { name = \"%s\" }\n", kind, label, name)
	}
	return text
}

func block(kind, settings string) string {
	return fmt.Sprintf("terraform {\n backend %q {\n %s\n }\n}\n", kind, settings)
}

func initialisedAt(address string) string {
	return fmt.Sprintf(`{"version":3,"backend":{"type":"http","config":{"address":%q}}}`, address)
}

const app = "aws_ecr_repository.app=app"

// stateServer keeps a state of app at every path that starts with /there. asked is the last path.
func stateServer(t *testing.T) (url string, asked *atomic.Value) {
	asked = &atomic.Value{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Store(r.URL.Path); !strings.HasPrefix(r.URL.Path, "/there") {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, stateWith(app))
	}))
	t.Cleanup(server.Close)
	return server.URL, asked
}

func find(t *testing.T, entry config.Stack, environ ...string) *Found {
	return New(&config.File{Stacks: []config.Stack{entry}}, Options{Environ: environ, CacheDir: t.TempDir()}).Find(t.Context())
}

// wantStacks takes "NAME<DIR" for a state with another's configuration, "NAME<" for one with none,
// "NAME!" for one that cannot be read and "NAME?" for a root module without a state.
func wantStacks(t *testing.T, found *Found, want string) {
	t.Helper()
	var got, problems []string
	for _, s := range found.Stacks {
		if _, err := s.State(t.Context()); err != nil {
			got, problems = append(got, s.Name+"!"), append(problems, err.Error())
		} else if dir := found.Origins[s.Name].Dir; dir == "" || !Covers(dir, s.Name) {
			got = append(got, s.Name+"<"+dir)
		} else {
			got = append(got, s.Name)
		}
	}
	for _, name := range found.WithoutState {
		got = append(got, name+"?")
	}
	if slices.Sort(got); strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q\n%q %v", got, want, problems, found.Refusal)
	}
}

func TestNoRootModuleIsLeftOutOrMadeUp(t *testing.T) {
	t.Parallel()
	url, _ := stateServer(t)
	at := func(path string) string { return fmt.Sprintf("address = %q", url+path) }
	root := func(path string) string { return block("http", at(path)) + declaring(app) }
	partial := block("http", "") + declaring(app)
	for name, c := range map[string]struct {
		files
		want string
	}{
		"called by its tests": {files{"app/main.tf": partial, "app/tests/setup/main.tf": `module "m" { source = "../.." }`}, "app!"},
		"called, but with backend files": {files{
			"app/main.tf": partial, "app/backends/prod.hcl": at("/there"), "copy/main.tf": `module "m" { source = "../app" }`,
		}, "app@backends/prod copy?"},
		"broken under modules": {files{"app/main.tf": root("/there"), "modules/api/main.tf": root("/there/2") + "}", "modules/lib/main.tf": declaring(app) + "}"}, "app modules/api!"},
		"a file gives a setting that does not move the state": {files{
			"app/main.tf": block("http", at("/there")+"\n retry_max = var.tries") + declaring(app) + `variable "tries" {}`, "app/prod.tfvars": "tries = 1",
		}, "app@prod"},
		"nothing gives it": {files{"app/main.tf": block("http", at("/there")+"\n retry_max = var.tries") + declaring(app) + `variable "tries" {}`}, "app"},
		"under modules, beside Terragrunt": {files{
			"app/terragrunt.hcl": "", "app/main.tf": root("/there"), "modules/api/main.tf": partial, "modules/api/env/prod.hcl": at("/there/2"),
		}, "app modules/api@env/prod"},
		"a module for Terragrunt": {files{
			"app/terragrunt.hcl": "", "app/main.tf": root("/there"), "modules/unused/main.tf": partial,
		}, "app"},
		"backend files with mistakes, and with a setting that we do not know": {files{
			"main.tf": partial, "dev.hcl": at("/there"), "merged.hcl": "<<<<<<< HEAD\n" + at("/there/2"), "open.tfvars": `address = "x`, "bare.tfbackend": "address = x",
			"newer.conf": at("/there/3") + "\nretry_max = 1\nnovel = true", "nginx.conf": "listen 80;", "app.conf": "[db]\nusername = app",
		}, ".@bare! .@dev .@merged! .@newer .@open!"},
		"a stray file that resembles a backend file": {files{
			"main.tf": partial, ".terraform/terraform.tfstate": initialisedAt(url + "/there"), "backend.hcl": `address = "${ADDRESS}"`,
			"scripts/upload.conf": at("/other") + "\nretry_max = 1\nnovel = true", "scripts/ini.conf": "[default]\naddress = x",
		}, "."},
		"a template beside backend files": {files{
			"main.tf": partial, "dev.hcl": at("/there") + "\nlock_address = null", "backend.hcl": `address = "${ADDRESS}"`, "scripts/ini.conf": "[default]\naddress = x",
		}, ".@dev"},
		"an application's folder named backend": {files{
			"infra/main.tf": partial, "infra/dev.tfbackend": at("/there"), "backend/config/uploads.conf": "address = host\nretry_max = 1\nnovel = true",
		}, "infra@dev"},
		"mistakes in folders of their own": {files{
			"main.tf": partial, "envs/dev/state.hcl": at("/there"), "envs/prod/state.hcl": `address = "x`, "envs/qa/http.tfbackend": "address = x",
		}, ".@envs/dev/state .@envs/prod/state! .@envs/qa/http!"},
		"a merge marker in the plain backend file": {files{
			"main.tf": partial, "backend-dev.hcl": at("/there"), "backend.hcl": "<<<<<<< HEAD\n" + at("/there/2"),
		}, ".@backend! .@backend-dev"},
		"only an unquoted one":       {files{"main.tf": partial, "backends/prod.hcl": "address = x"}, ".@backends/prod!"},
		"only a broken backend file": {files{"main.tf": partial, "backends/prod.hcl": `address = "x`}, ".@backends/prod!"},
		"Terragrunt in JSON":         {files{"app/main.tf": root("/there"), "unit/terragrunt.hcl.json": "{}"}, "app unit!"},
		"a linked working tree": {files{
			"app/main.tf": root("/there"), ".trees/fix/app/main.tf": root("/there"), ".trees/fix/.git": "gitdir: /infra/.git/worktrees/fix\n",
			"vendored/main.tf": root("/there/2"), "vendored/.git": "gitdir: ../.git/modules/vendored\n",
		}, "app vendored"},
	} {
		t.Run(name, func(t *testing.T) { wantStacks(t, find(t, config.Stack{Repo: written(t, c.files)}), c.want) })
	}
}

func TestABackendFileThatLacksTheKeyIsAGap(t *testing.T) {
	t.Parallel()
	dir := written(t, files{
		"main.tf": block("s3", "") + declaring(app), "dev.tfbackend": "bucket = \"dev\"\nkey = \"app\"", "prod.tfbackend": `bucket = "prod"`, "eu.tfbackend": `region = "eu-west-1"`,
	})
	described, err := New(&config.File{Stacks: []config.Stack{{Repo: dir}}}, Options{Offline: true}).Describe(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if stacks := described.Roots[0].Stacks; len(stacks) != 2 || stacks[1].Name != ".@prod" || !strings.Contains(fmt.Sprint(stacks[1].Gaps), "no key") {
		t.Errorf("%+v", stacks)
	}
}

func TestAbsenceIsBelievedOnlyOfAPlaceThatIsSure(t *testing.T) {
	t.Parallel()
	url, _ := stateServer(t)
	root := func(path string) string { return block("http", fmt.Sprintf("address = %q", url+path)) + declaring(app) }
	wantStacks(t, find(t, config.Stack{Repo: written(t, files{"a/main.tf": root("/typo"), "b/main.tf": root("/there")})}), "a? b")
	wantStacks(t, find(t, config.Stack{Repo: written(t, files{"a/main.tf": root("/typo"), "b/main.tf": declaring(app)})}), "a! b?")

	picking := New(&config.File{Stacks: []config.Stack{{Repo: written(t, files{"a/main.tf": root("/new"), "b/main.tf": root("/there")})}}}, Options{Pick: []string{"a"}})
	wantStacks(t, picking.Find(t.Context()), "a?")

	local := written(t, files{"a/main.tf": block("local", "") + declaring(app)})
	wantStacks(t, find(t, config.Stack{Repo: local}), "a?")
	wantStacks(t, find(t, config.Stack{Repo: local, Workspace: "staging"}), "a:staging?")
	wantStacks(t, find(t, config.Stack{Repo: local, BackendConfig: []config.Variable{{Name: "path", Value: "typo"}}}), "a!")
	wantStacks(t, find(t, config.Stack{Repo: written(t, files{
		"a/main.tf": declaring(app), "a/terragrunt.hcl": `remote_state = { backend = "local", config = { path = get_env("STATE", "placeholder") } }`,
	})}), "a!")
}

func TestABackendConfigThatACompleteBlockOverrulesIsTold(t *testing.T) {
	t.Parallel()
	dir := written(t, files{"a/main.tf": block("local", `path = "own"`) + declaring(app), "a/own": stateWith(app)})
	for path, want := range map[string]int{"own": 0, "other": 1} {
		found := find(t, config.Stack{Repo: dir, BackendConfig: []config.Variable{{Name: "path", Value: path}}})
		if wantStacks(t, found, "a"); len(found.Stacks[0].Warnings) != want {
			t.Errorf("path=%s warns %q", path, found.Stacks[0].Warnings)
		}
	}
}

func TestStacksMayBeInWhatCannotBeSearched(t *testing.T) {
	t.Parallel()
	found := find(t, config.Stack{Name: "infra", Repo: written(t, files{"live/terragrunt.stack.hcl": "unit {", "app/main.tf": declaring(app)})})
	if !found.MayHave("infra/live/.terragrunt-stack/api") || found.MayHave("infra/gone") {
		t.Error("a broken stack file must keep its own units, and no others")
	}

	tree := unreadable{fstest.MapFS{"app/main.tf": {Data: []byte(declaring(app))}, "live/api/main.tf": {}}, "live"}
	r := &repository{entry: config.Stack{Name: "infra"}, files: tree, top: ".", start: ".", base: eval.Options{FS: tree}}
	if _, err := New(&config.File{}, Options{}).survey(t.Context(), r); err != nil {
		t.Fatal(err)
	}
	found = &Found{all: []*located{{repository: r, local: "app"}}}
	if !found.MayHave("infra/live/api:prod") || !found.MayHave("infra/live:prod") || found.MayHave("infra/lively") {
		t.Error("a directory that cannot be listed must keep its own stacks, and no others")
	}
}

type unreadable struct {
	fstest.MapFS
	dir string
}

func (u unreadable) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == u.dir {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	}
	return u.MapFS.ReadDir(name)
}

func TestNoStateIsPairedWithAnothersRootModule(t *testing.T) {
	t.Parallel()
	const inline, stage, queue = "aws_iam_role_policy.p=inline", "aws_apigatewayv2_stage.s=v1", "aws_sqs_queue.q=jobs"
	queues := slices.Clip(strings.Fields("aws_sqs_queue.a=a aws_sqs_queue.b=b aws_sqs_queue.c=c aws_sqs_queue.d=d aws_sqs_queue.e=e aws_sqs_queue.f=f"))
	for name, c := range map[string]struct {
		files
		want string
	}{
		"made from one template": {files{
			"app/main.tf": declaring(app, inline, stage), "states/own": stateWith(app, inline, stage), "states/foreign": stateWith("aws_ecr_repository.app=other", inline, stage),
		}, "foreign< own<app"},
		"a rename among many names that agree": {files{
			"app/main.tf": declaring(append(queues, "aws_ecr_repository.app=renamed")...), "states/1": stateWith(append(queues, app)...),
		}, "1<app"},
		"a block that prod no longer has": {files{
			"dev/main.tf": declaring(app, "aws_sqs_queue.q=${var.unset}"), "prod/main.tf": declaring(app), "states/prod.json": stateWith(app, queue),
		}, "dev? prod.json< prod?"},
		"a backend that names the state": {files{
			"a/main.tf": block("local", `path = "../states/1"`) + declaring("aws_ecr_repository.app=renamed"), "b/main.tf": declaring(app), "states/1": stateWith(app),
		}, "1<a b?"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := written(t, c.files)
			wantStacks(t, find(t, config.Stack{Repo: dir, State: filepath.Join(dir, "states", "*")}), c.want)
		})
	}
}

// configured gives an argument of app, and "?" for one that is unknown.
func configured(t *testing.T, s audit.Stack, argument string) string {
	t.Helper()
	loaded, err := eval.Load(s.Config)
	if err != nil {
		t.Fatal(err)
	}
	resource, _ := loaded.Resource("aws_ecr_repository.app")
	if _, unknown := resource.Values[argument].(compare.Unknown); unknown {
		return "?"
	}
	return fmt.Sprint(resource.Values[argument])
}

const sized = `
variable "env" {}
variable "size" { default = "default" }
resource "aws_ecr_repository" "app" {
  name = var.env
  size = var.size
}
`

func TestVariableFilesThatAScriptPasses(t *testing.T) {
	t.Parallel()
	const prod = "env = \"app\"\nsize = \"prod\""
	for name, c := range map[string]struct {
		files
		want string
	}{
		"shared from above":      {files{"vars/prod.tfvars": prod, "versions.tf": "terraform {}"}, "prod"},
		"another's":              {files{"other/prod.tfvars": prod, "other/main.tf": sized}, "default"},
		"of a root module above": {files{"prod.tfvars": prod, "main.tf": sized}, "default"},
		"named after another":    {files{"vars/web.tfvars": prod, "web/main.tf": sized}, "default"},
		"named after a far one":  {files{"vars/web.tfvars": prod, "platform/web/main.tf": sized}, "default"},
		"named after no module":  {files{"vars/common.tfvars": `size = "common"`, "vars/prod.tfvars": prod, "prod/values.yaml": ""}, "prod"},
		"far, over a near one":   {files{"common.tfvars": `size = "common"`, "deploy/prod.tfvars": prod}, "prod"},
		"auto, of another":       {files{"common.auto.tfvars": `size = "common"`}, "default"},
		"auto, in a folder":      {files{"stacks/app/envs/prod.auto.tfvars": prod}, "prod"},
		"auto, and copied":       {files{"stacks/site.auto.tfvars": `size = "site"`, "stacks/app/site.auto.tfvars": `size = "site"`}, "site"},
	} {
		c.files[".git/HEAD"], c.files["stacks/app/main.tf"], c.files["stacks/app/terraform.tfstate.d/prod/terraform.tfstate"] = "", sized, stateWith(app)
		top := written(t, c.files)
		for _, start := range []string{".", "stacks", "stacks/app"} {
			found := find(t, config.Stack{Repo: filepath.Join(top, start)})
			if got := configured(t, found.Stacks[0], "size"); got != c.want || start != "." && len(found.Stacks)+len(found.WithoutState) != 1 {
				t.Errorf("%s, from %s: the size is %s, want %s; without a state: %q", name, start, got, c.want, found.WithoutState)
			}
		}
	}
}

func TestAPartOfACheckoutTakesLittleFromTheRest(t *testing.T) {
	t.Parallel()
	url, _ := stateServer(t)
	at := fmt.Sprintf("address = %q", url+"/there")
	all := files{".git/HEAD": "", "app/main.tf": block("http", at) + sized, "downloads/x.tfvars": `size = "foreign"`}
	found := find(t, config.Stack{Repo: filepath.Join(written(t, all), "app")})
	if wantStacks(t, found, "app"); configured(t, found.Stacks[0], "size") != "default" {
		t.Error("a stranger's file has a say")
	}
	all = files{
		".git/HEAD": "", "app/main.tf": block("http", "") + sized, "backends/prod.tfbackend": at,
		"platform/web/main.tf": sized, "backends/web.tfbackend": fmt.Sprintf("address = %q", url+"/there/web"),
	}
	wantStacks(t, find(t, config.Stack{Repo: filepath.Join(written(t, all), "app")}), "app@backends/prod")
	all["app/.terraform/terraform.tfstate"] = initialisedAt(url + "/there")
	wantStacks(t, find(t, config.Stack{Repo: filepath.Join(written(t, all), "app")}), "app")
}

func TestABackendFileBesideAWholeBlockIsAWarning(t *testing.T) {
	t.Parallel()
	found := find(t, config.Stack{Repo: written(t, files{
		"app/main.tf": block("local", `path = "state"`) + declaring(app), "app/state": stateWith(app),
		"app/prod.tfbackend": `path = "prod"`, "app/same.tfbackend": `path = "state"`, "all.tfbackend": `path = "all"`,
	})})
	if wantStacks(t, found, "app"); len(found.Stacks[0].Warnings) != 1 || !strings.Contains(found.Stacks[0].Warnings[0], "prod.tfbackend") {
		t.Errorf("the warnings are %q", found.Stacks[0].Warnings)
	}
	found = find(t, config.Stack{Repo: written(t, files{"main.tf": block("local", `path = "placeholder"`) + declaring(app), "prod.tfbackend": `path = "prod"`})})
	if wantStacks(t, found, ".?"); len(found.Warnings) != 1 {
		t.Errorf("without a state, the warnings are %q", found.Warnings)
	}
}

func TestAFetchedRepositorySendsNoVariableOfTheEnvironment(t *testing.T) {
	t.Parallel()
	url, asked := stateServer(t)
	repository := gittest.New(t)
	repository.Commit(files{
		"sends/main.tf": block("http", `address = "`+url+`/there/${var.size}"`) + sized,
		"shows/main.tf": sized, "shows/terraform.tfstate": stateWith(app),
	})
	fetched := find(t, config.Stack{Repo: "file://" + repository.Dir}, "TF_VAR_size=secret")
	if wantStacks(t, fetched, "sends! shows"); asked.Load() != nil || configured(t, fetched.Stacks[1], "size") != "secret" {
		t.Errorf("the host was asked for %v, and the size is %s", asked.Load(), configured(t, fetched.Stacks[1], "size"))
	}
	local := find(t, config.Stack{Repo: repository.Dir}, "TF_VAR_size=secret")
	if wantStacks(t, local, "sends shows"); asked.Load() != "/there/secret" || configured(t, local.Stacks[1], "size") != "secret" {
		t.Error("a directory is trusted with them")
	}
}

func TestARenameLeavesAStateUnpairedButNotDisowned(t *testing.T) {
	t.Parallel()
	dir := written(t, files{
		"app/main.tf": declaring("aws_ecr_repository.app=renamed"), "states/1": stateWith(app), "states/2": stateWith("aws_ecr_repository.other=other"),
	})
	found := find(t, config.Stack{Repo: dir, State: filepath.Join(dir, "states", "*")})
	if wantStacks(t, found, "1< 2< app?"); !found.Stacks[0].Unpaired || found.Stacks[1].Unpaired {
		t.Error("findings are to stay open just where a root module has the state's blocks")
	}
}

func TestOnlyTheSettingsThatPlaceAStateMustBeKnown(t *testing.T) {
	t.Parallel()
	url, _ := stateServer(t)
	root := func(settings string) string { return block("http", settings) + declaring(app) + `variable "unset" {}` }
	wantStacks(t, find(t, config.Stack{Repo: written(t, files{
		"a/main.tf": root(`address = "` + url + "/there\"\nlock_address = var.unset"), "b/main.tf": root("address = var.unset"),
	})}), "a b!")
}

func TestAStoredStackIsPickedAsAFoundOneIs(t *testing.T) {
	t.Parallel()
	for pattern, want := range map[string]bool{"infra": true, "infra/*": true, "infra/api": true, "infra/api/": true, "infra/ap": false, "*/web": false} {
		if got := Picks(pattern, "infra/api@backends/prod:eu"); got != want {
			t.Errorf("--stack %s gives %t", pattern, got)
		}
	}
}
