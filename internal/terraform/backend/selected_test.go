package backend

import (
	"path/filepath"
	"strings"
	"testing"
)

const stubPath = ".terraform/terraform.tfstate"

var selections = []struct {
	stub, environment string
	env               vars
	// want is "name workspace", or a part of the error.
	want string
}{
	{want: "terraform.tfstate default"},
	{stub: `{"version":3}`, environment: "\ufeffprod\r\n", want: "terraform.tfstate.d/prod/terraform.tfstate prod"},
	{environment: "prod", env: vars{"TF_WORKSPACE": "test"}, want: "terraform.tfstate.d/test/terraform.tfstate test"},
	{stub: stubOf("local", `{"path":"../s.json","workspace_dir":null}`), want: "../s.json default"},
	{stub: stubOf("local", `{"path":"s.json","workspace_dir":"w"}`), environment: "a", want: "w/a/terraform.tfstate a"},
	{stub: "\ufeff" + stubOf("s3", `{"bucket":"b","key":"k*"}`), want: "s3://b/k* default"},
	{stub: stubOf("s3", `{"bucket":"b","key":"k","workspace_key_prefix":null}`), environment: "a", want: "s3://b/env:/a/k a"},
	{stub: stubOf("s3", `{"bucket":"b","key":"k","workspace_key_prefix":""}`), environment: "a", want: "s3://b/a/k a"},
	{stub: stubOf("http", `{"address":"https://me:`+secret+`@h.example/s?`+secret+`"}`), want: "https://h.example/s default"},
	{stub: stubOf("remote", `{"organization":"o","workspaces":[{"name":"n"}]}`), want: "tfe://app.terraform.io/o/n default"},
	{stub: stubOf("remote", `{"organization":"o","workspaces":{"prefix":"p-"}}`), environment: "a", want: "tfe://app.terraform.io/o/p-a a"},
	{stub: stubOf("cloud", `{"organization":"o","workspaces":{"name":"n","tags":null}}`), want: "tfe://app.terraform.io/o/n n"},
	{
		stub: stubOf("cloud", `{"workspaces":{"tags":["x"]}}`), environment: "a",
		env: vars{"TF_CLOUD_HOSTNAME": "h.example", "TF_CLOUD_ORGANIZATION": "o"}, want: "tfe://h.example/o/a a",
	},

	{stub: stubOf("gcs", `{"credentials":"`+secret+`"}`), want: `"gcs" backend cannot be read directly; use ` + "`terraform state pull | tfwitness audit --state -`"},
	{stub: `{"version":3,"state_store":{"type":"x"}}`, want: "state store cannot be read"},
	{stub: `{"backend":` + secret, want: "terraform init"},
	{stub: `{}`, want: "terraform init"},
	{stub: stubOf("s3", `{"bucket":["`+secret+`"]}`), want: "terraform init"},
	{stub: stubOf("s3", `{"secret_key":"`+secret+`"}`), want: "no valid bucket"},
	{stub: stubOf("http", `{}`), want: "TF_HTTP_ADDRESS"},
	{stub: stubOf("http", `{}`), environment: "a", want: "has no workspaces"},
	{stub: stubOf("cloud", `{"organization":"o"}`), want: "no workspace is selected"},
	{stub: stubOf("cloud", `{"workspaces":{"name":"n"}}`), environment: "a", want: `only the workspace "n"`},
	{environment: "../a", want: "not the name of one workspace"},
}

func TestSelected(t *testing.T) {
	for _, c := range selections {
		files := vars{}
		if c.stub != "" {
			files[stubPath] = c.stub
		}
		if c.environment != "" {
			files[".terraform/environment"] = c.environment
		}
		t.Chdir(writeFiles(t, t.TempDir(), files))
		if source, err := Selected(t.Context(), ".", c.env.options()); err != nil {
			wantError(t, err, c.want)
		} else if got := filepath.ToSlash(source.Name) + " " + source.Workspace; got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestSelectedWithDataDir(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), vars{
		stubPath:                 strings.Repeat(" ", maxSettingsBytes+1),
		"data/terraform.tfstate": stubOf("local", `{"path":"mine"}`),
		"mine":                   stateOf("a"),
	})
	source, err := Selected(t.Context(), dir, vars{"TF_DATA_DIR": "data"}.options())
	if err != nil {
		t.Fatal(err)
	}
	wantState(t, source, nil, "a")
	_, err = Selected(t.Context(), dir, vars{}.options())
	wantError(t, err, "larger than the limit")
}

// FuzzStub makes no request: a source does nothing until it is read.
func FuzzStub(f *testing.F) {
	for _, c := range selections {
		f.Add(c.stub, c.environment)
	}
	f.Fuzz(func(t *testing.T, stub, workspace string) {
		source, err := fromStub([]byte(stub), ".", workspace, vars{}.options())
		if err != nil {
			if printable(err.Error()) != err.Error() {
				t.Errorf("the error is not plain text: %q", err)
			}
			return
		}
		if source.store == nil || source.Name == "" || printable(source.Name) != source.Name {
			t.Errorf("bad source %q", source.Name)
		}
		if _, isRemote := source.store.(remote); isRemote && strings.HasPrefix(source.Name, "http") {
			host, _, _ := strings.Cut(strings.SplitN(source.Name, "://", 2)[1], "/")
			if strings.Contains(host, "@") || strings.Contains(source.Name, "?") {
				t.Errorf("the name %q shows a user or a query", source.Name)
			}
		}
	})
}

func FuzzTokenFile(f *testing.F) {
	f.Add(tokenJSON)
	f.Add(tokenHCL)
	f.Add(`credentials "\777" { token = "\777" }`)
	f.Fuzz(func(t *testing.T, text string) {
		token, err := tokenIn([]byte(text), "my-tfe.example")
		if err != nil && (token != "" || err.Error() != errBadTokenFile.Error()) {
			t.Errorf("got %q with the error %v", token, err)
		}
	})
}
