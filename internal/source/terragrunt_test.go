package source

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tfwitness/tfwitness/config"
)

func TestAnUnsetVariableIsNamedWithItsRemedy(t *testing.T) {
	t.Parallel()
	for _, path := range []string{
		`get_env("STAGE")`,
		`{ prod = "prod" }[get_env("STAGE")]`,
		`lookup({ prod = "prod" }, get_env("STAGE"), "other")`,
		`get_env("STAGE") == "prod" ? "prod" : "other"`,
		`yamldecode(file("${get_env("STAGE")}.yaml")).path`,
		`try(read_terragrunt_config(find_in_parent_folders("${get_env("STAGE")}.hcl")).inputs.path, "other")`,
	} {
		const unit = `include { path = find_in_parent_folders("root.hcl") }`
		entry := config.Stack{Repo: written(t, files{
			"root.hcl": "locals {\n path = " + path + "\n}\n" + `remote_state = { backend = "local", config = { path = "${local.path}.json" } }`,
			"prod.hcl": `inputs = { path = "prod" }`, "prod.yaml": "path: prod",
			"a/terragrunt.hcl": unit, "a/main.tf": declaring(app), "a/prod.json": stateWith(app), "b/terragrunt.hcl": unit, "b/main.tf": declaring(app),
		})}
		found := find(t, entry, "STAGE=prod")
		if wantStacks(t, found, "a b?"); fmt.Sprint(found.all[0].unit.wrapped.Environment) != "[env.STAGE]" {
			t.Errorf("%s does not tell what it rests on", path)
		}
		found = find(t, entry)
		wantStacks(t, found, "a! b!")
		_, first := found.Stacks[0].State(t.Context())
		_, second := found.Stacks[1].State(t.Context())
		// Reports tell one cause once.
		if text := fmt.Sprint(first); text != fmt.Sprint(second) || strings.Count(text, "STAGE") != 1 || !strings.Contains(text, "export it") {
			t.Errorf("%s gives\n%v\n%v", path, first, second)
		}
	}
}

func TestAnUnsetVariableInAGeneratedBackendIsNamed(t *testing.T) {
	t.Parallel()
	contents := `provider "aws" { region = "${get_env("A_REGION")}" }` + "\n" + block("local", `path = "${get_env("STAGE")}.json"`)
	found := find(t, config.Stack{Repo: written(t, files{
		"main.tf": declaring(app), "terragrunt.hcl": "generate \"all\" {\n path = \"all.tf\"\n contents = <<EOT\n" + contents + "EOT\n}",
	})})
	if _, err := found.Stacks[0].State(t.Context()); !strings.Contains(fmt.Sprint(err), "STAGE, which is not set") {
		t.Error(err)
	}
}

func TestTheEnvironmentMayPickTheIncludedFile(t *testing.T) {
	t.Parallel()
	found := find(t, config.Stack{Repo: written(t, files{
		"a/terragrunt.hcl": `include { path = "../${get_env("STAGE")}.hcl" }`, "prod.hcl": `inputs = { env = "app" }`, "a/main.tf": sized, "a/terraform.tfstate": stateWith(app),
	})}, "STAGE=prod")
	s := found.Stacks[0]
	var err error
	if s.Config, err = s.Locate(); err != nil || configured(t, s, "name") != "app" || fmt.Sprint(s.Config.Assumes) != "[env.STAGE]" {
		t.Error(err, s.Config.Assumes)
	}
}

func TestAnExcludedUnitIsNotTakenForApplied(t *testing.T) {
	t.Parallel()
	exclude := func(condition, action string) string {
		return fmt.Sprintf("exclude {\n if = %s\n actions = [%q]\n}\n", condition, action)
	}
	const include = "include { path = \"../root.hcl\" }\n"
	for unit, want := range map[string]bool{
		"":                                    true,
		"skip = true":                         false,
		include:                               false,
		include + exclude("false", "all"):     true,
		exclude("true", "apply"):              false,
		exclude("true", "destroy"):            true,
		exclude(`run_cmd("false")`, "all"):    false,
		exclude(`get_env("X", false)`, "all"): false,
	} {
		s := find(t, config.Stack{Applied: true, Repo: written(t, files{
			"root.hcl": exclude("true", "all_except_output"), "a/terragrunt.hcl": unit, "a/main.tf": declaring(app), "a/terraform.tfstate": stateWith(app),
		})}).Stacks[0]
		state, _ := s.State(t.Context())
		if evidence, _ := s.Evidence(t.Context(), state, &s.Config); evidence.Declared != want {
			t.Errorf("applied is %t with\n%s", evidence.Declared, unit)
		}
	}
}

func TestTerragruntsRoleIsAssumedToRead(t *testing.T) {
	const other = "210987654321"
	var policies sync.Map
	// Only the role may read the bucket guarded, and only the standard credentials the bucket open.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch assumed := strings.Contains(r.Header.Get("Authorization"), "ASSUMED"); {
		case r.FormValue("Action") == "GetCallerIdentity":
			fmt.Fprint(w, `<GetCallerIdentityResponse><GetCallerIdentityResult><Account>123456789012</Account></GetCallerIdentityResult></GetCallerIdentityResponse>`)
		case strings.HasSuffix(r.FormValue("RoleArn"), "/deploy"), assumed && strings.HasSuffix(r.FormValue("RoleArn"), "/spoke"):
			policies.Store(r.FormValue("Policy"), true)
			fmt.Fprint(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ASSUMED</AccessKeyId><SecretAccessKey>s</SecretAccessKey>`+
				`<SessionToken>t</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`)
		case r.Method == http.MethodPost || assumed != strings.HasPrefix(r.URL.Path, "/guarded") || strings.HasSuffix(r.URL.Path, ".tflock"):
			w.WriteHeader(http.StatusForbidden)
		case r.FormValue("list-type") != "":
			fmt.Fprint(w, `<ListBucketResult/>`)
		default:
			fmt.Fprint(w, stateWith(app))
		}
	}))
	defer server.Close()
	none := filepath.Join(t.TempDir(), "none")
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_ENDPOINT_URL_S3": server.URL, "AWS_ENDPOINT_URL_STS": server.URL, "AWS_EC2_METADATA_DISABLED": "true", "AWS_REGION": "us-east-1",
		"AWS_ACCESS_KEY_ID": "STANDARD", "AWS_SECRET_ACCESS_KEY": "s", "AWS_PROFILE": "", "AWS_CONFIG_FILE": none, "AWS_SHARED_CREDENTIALS_FILE": none,
	} {
		t.Setenv(name, value)
	}
	unit := func(bucket, role string) string {
		return fmt.Sprintf("iam_role = \"arn:aws:iam::%s:role/%s\"\nremote_state = { backend = \"s3\", config = { bucket = %q, key = \"app\" } }", other, role, bucket)
	}
	dir := written(t, files{"a/terragrunt.hcl": unit("guarded", "deploy"), "a/main.tf": declaring(app), "b/terragrunt.hcl": unit("open", "refused"), "b/main.tf": declaring(app)})
	wantStacks(t, find(t, config.Stack{Repo: dir}), "a! b")

	// Only Terragrunt's role is let into spoke.
	under := func(unit, role string) config.Stack {
		provider := fmt.Sprintf("provider \"aws\" {\n assume_role { role_arn = \"arn:aws:iam::%s:role/%s\" }\n}\n", other, role)
		return config.Stack{Repo: written(t, files{"a/terragrunt.hcl": unit, "a/main.tf": provider + declaring(app)})}
	}
	for _, entry := range []config.Stack{
		{Repo: dir}, {Dir: filepath.Join(dir, "a")}, under(unit("guarded", "deploy"), "spoke"), under(unit("open", "refused"), "deploy"),
	} {
		f := New(&config.File{Stacks: []config.Stack{entry}}, Options{AssumeRoles: true})
		for _, s := range f.Find(t.Context()).Stacks {
			if _, err := s.State(t.Context()); err != nil {
				t.Error(err)
			}
		}
		cfg, err := f.Logins()(t.Context(), other)
		if credentials, denied := cfg.Credentials.Retrieve(t.Context()); credentials.AccessKeyID != "ASSUMED" {
			t.Errorf("the account is read as %s: %v", credentials.AccessKeyID, cmp.Or(err, denied))
		}
	}
	if _, unlimited := policies.Load(""); unlimited {
		t.Error("the role was assumed without a session policy")
	}
}
