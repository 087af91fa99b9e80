package terraform

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"path"
	"strings"
	"testing"
	"testing/fstest"
)

func zipOf(t testing.TB, files map[string]string) []byte {
	t.Helper()
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	if err := archive.AddFS(tree); err != nil {
		t.Fatal(err)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestRecordedSavedPlans(t *testing.T) {
	for _, name := range []string{"terraform.tfplan", "opentofu.tfplan"} {
		fsys, dir, err := OpenSavedPlan([]byte(recorded(t, "inputs/"+name)))
		if err != nil {
			t.Fatal(err)
		}
		if source, err := fs.ReadFile(fsys, path.Join(dir, "main.tf")); err != nil || !bytes.Contains(source, []byte("aws_lambda_function")) {
			t.Errorf("%s: main.tf is %q, %v", name, source, err)
		}
		versions, err := ReadLockFile(fsys, dir)
		if version := versions.Of(hashicorpAWS); err != nil || version == nil || version.String() != "6.46.0" {
			t.Errorf("%s: version %v, %v", name, version, err)
		}
	}
}

func TestSavedModulesLieWhereTheManifestSays(t *testing.T) {
	fsys, dir, err := OpenSavedPlan(zipOf(t, map[string]string{
		"tfconfig/modules.json": `[{"Key":"","Dir":"."},{"Key":"up","Dir":"..\\..\\modules\\up"},
			{"Key":"up.vpc","Dir":".terraform/modules/up.vpc"},{"Key":"abs","Dir":"/srv/abs"}]`,
		"tfconfig/m-/main.tf": "", "tfconfig/m-up/main.tf": "up", "tfconfig/m-up.vpc/main.tf": "up.vpc", "tfconfig/m-abs/main.tf": "abs",
	}))
	if err != nil {
		t.Fatal(err)
	}
	data, _ := fs.ReadFile(fsys, path.Join(dir, ".terraform/modules/modules.json"))
	var manifest struct{ Modules []savedModule }
	if err := json.Unmarshal(data, &manifest); err != nil || len(manifest.Modules) != 4 || manifest.Modules[1].Dir != "../../modules/up" {
		t.Fatalf("manifest %s: %v", data, err)
	}
	for _, module := range manifest.Modules {
		if source, err := fs.ReadFile(fsys, path.Join(dir, module.Dir, "main.tf")); err != nil || string(source) != module.Key {
			t.Errorf("module %q has %q, %v", module.Key, source, err)
		}
	}
}

func TestSavedPlanRefusals(t *testing.T) {
	whole := []byte(recorded(t, "inputs/terraform.tfplan"))
	for name, data := range map[string][]byte{
		"empty":       nil,
		"truncated":   whole[:len(whole)/2],
		"another zip": zipOf(t, map[string]string{"index.js": secret}),
		"no root":     zipOf(t, map[string]string{"tfconfig/modules.json": "[]"}),
	} {
		_, _, err := OpenSavedPlan(data)
		wantRefusal(t, name, err, "not a whole saved plan")
	}
	_, _, err := OpenSavedPlan(zipOf(t, map[string]string{
		"tfconfig/modules.json": `[{"Key":"","Dir":"."}]`, "tfconfig/m-/main.tf": strings.Repeat(" ", maxSavedConfigBytes),
	}))
	wantRefusal(t, "large", err, "limit of 64 MiB")
}
