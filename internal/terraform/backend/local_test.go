package backend

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tfwitness/tfwitness/internal/terraform"
)

func TestFindFiles(t *testing.T) {
	t.Chdir(writeFiles(t, t.TempDir(), vars{
		"README":                                          "",
		"a/terraform.tfstate":                             "",
		"a/terraform.tfstate.backup":                      "",
		"a/.terraform.tfstate.lock.info":                  "",
		"a/.terraform/terraform.tfstate":                  "",
		"a/terraform.tfstate.d/prod/terraform.tfstate":    "",
		"a/terraform.tfstate.d/test/terraform.tfstate":    "",
		"b[1]/terraform.tfstate.d/prod/terraform.tfstate": "",
		"c[1].tfstate":                                    "",
	}))
	const (
		prodA = "a/terraform.tfstate.d/prod/terraform.tfstate prod"
		testA = "a/terraform.tfstate.d/test/terraform.tfstate test"
		prodB = "b[1]/terraform.tfstate.d/prod/terraform.tfstate prod"
	)
	wantFound(t, "absent.tfstate", Options{}, "absent.tfstate")
	wantFound(t, "a/*", Options{}, "a/terraform.tfstate")
	wantFound(t, "a/*.backup", Options{}, "a/terraform.tfstate.backup")
	wantFound(t, "*/terraform.tfstate", Options{}, "a/terraform.tfstate")
	wantFound(t, "**/terraform.tfstate", Options{}, "a/terraform.tfstate", prodA, testA, prodB)
	wantFound(t, "c[1].tfstate", Options{}, "c[1].tfstate")
	wantFound(t, "a/terraform.tfstate", Options{Workspace: "prod"}, prodA)
	wantFound(t, "pulled.json", Options{Workspace: "prod"}, "pulled.json prod")
	wantFound(t, "a/terraform.tfstate", Options{Workspace: "*"}, "a/terraform.tfstate default", prodA, testA)
	wantFound(t, "b[1]/terraform.tfstate", Options{Workspace: "*"}, prodB)
	wantFound(t, "*/terraform.tfstate", Options{Workspace: "prod"}, prodA, prodB)
	wantFound(t, "**/terraform.tfstate", Options{Workspace: "p*"}, prodA, prodB)
}

func TestFindRefuses(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ location, workspace, cause string }{
		{"", "", "empty"},
		{"absent/*.tfstate", "", "nothing matches"},
		{"terraform.tfstate", "*", `nothing matches it in workspace "*"`},
		{"a[", "", "malformed"},
		{"a", "[", "malformed"},
		{"-", "*", "only local and S3"},
		{"gs://" + secret + "/key", "", "terraform state pull"},
		{"s3://bucket", "", "s3://BUCKET/KEY"},
		{"s3://id:" + secret + "@bucket/key", "", "s3://BUCKET/KEY"},
		{"s3://bucket/{a", "", "malformed"},
		{"tfe://host/acme", "", "tfe://HOST/"},
		{"tfe://host/acme/..", "", "tfe://HOST/"},
		{"tfe://" + secret + "@host/acme/prod", "", "tfe://HOST/"},
		{"https://me:" + secret + "%@host/", "", "percent-encode"},
		{"https://me:12/" + secret + "@host/", "", "percent-encode"},
		{"https://me:a@b/" + secret + "@host/", "", "percent-encode"},
	} {
		_, err := Find(t.Context(), c.location, Options{Workspace: c.workspace})
		wantError(t, err, c.cause)
	}
}

func TestIsPattern(t *testing.T) {
	for input, want := range map[[2]string]bool{
		{"a/*.tfstate", ""}: true, {"s3://b/{a,b}", ""}: true, {"s3://b/k", "*"}: true,
		{"s3://b/k", "prod"}: false, {"https://host/state?id=1", ""}: false, {"-", ""}: false,
	} {
		if IsPattern(input[0], input[1]) != want {
			t.Errorf("IsPattern(%q) is not %v", input, want)
		}
	}
}

func TestReadFile(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), vars{"empty": "", "huge": "", "s": stateOf("a")})
	if err := os.Truncate(filepath.Join(dir, "huge"), terraform.MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	for name, cause := range map[string]string{"empty": "it is empty", "huge": "larger than the limit", ".": "is a directory"} {
		wantReadError(t, findOne(t, filepath.Join(dir, name), Options{}), cause)
	}
	if _, err := findOne(t, filepath.Join(dir, "absent"), Options{}).Read(t.Context(), nil); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("an absent file gave %v", err)
	}

	source := findOne(t, filepath.Join(dir, "s"), Options{})
	for record, cause := range map[string]string{applyLock: "lock.info, since 2026-01-02T03:04:05Z", "": ".s.lock.info"} {
		writeFiles(t, dir, vars{".s.lock.info": record})
		wantReadError(t, source, cause)
	}
	writeFiles(t, dir, vars{".s.lock.info": planLock})
	wantState(t, source, nil, "a")
}

func TestStdinCanBeReadAgain(t *testing.T) {
	source := findOne(t, "-", Options{Stdin: strings.NewReader(stateOf("a"))})
	wantState(t, source, nil, "a")
	wantState(t, source, NewCache(), "a")
}

func TestCacheGoesByContent(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), vars{"s": stateOf("a")})
	path := filepath.Join(dir, "s")
	source, cache := findOne(t, path, Options{}), NewCache()
	first := wantState(t, source, cache, "a")
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			if again, err := source.Read(t.Context(), cache); again != first {
				t.Errorf("an unchanged state was parsed again; error %v", err)
			}
		})
	}
	readers.Wait()

	before, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	writeFiles(t, dir, vars{"s": stateOf("b")})
	if err := os.Chtimes(path, before.ModTime(), before.ModTime()); err != nil {
		t.Fatal(err)
	}
	second := wantState(t, source, cache, "b")

	cache.Sweep()
	if wantState(t, source, cache, "b") != second {
		t.Error("Sweep forgot a state that had been read")
	}
	cache.Sweep()
	cache.Sweep()
	if wantState(t, source, cache, "b") == second {
		t.Error("Sweep kept a state that had not been read")
	}

	writeFiles(t, dir, vars{"s": ""})
	_, err = source.Read(t.Context(), cache)
	wantError(t, err, "it is empty")
}
