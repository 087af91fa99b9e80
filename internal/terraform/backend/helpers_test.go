package backend

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/internal/terraform"
)

// secret stands for anything that no name or error may show.
const secret = "hunter2"

const (
	applyLock = `{"ID":"1","Operation":"OperationTypeApply","Who":"` + secret + `","Created":"2026-01-02T03:04:05Z"}`
	planLock  = `{"ID":"1","Operation":"OperationTypePlan"}`
)

// stateOf is a state that its lineage tells apart.
func stateOf(lineage string) string {
	return fmt.Sprintf(`{"version":4,"serial":1,"lineage":%q,"resources":[]}`, lineage)
}

func stubOf(kind, config string) string {
	return fmt.Sprintf(`{"version":3,"backend":{"type":%q,"config":%s,"hash":1}}`, kind, config)
}

type vars map[string]string

func (v vars) get(name string) string { return v[name] }

func (v vars) options() Options { return Options{Getenv: v.get} }

func writeFiles(t *testing.T, dir string, files vars) string {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func findOne(t *testing.T, location string, o Options) Source {
	t.Helper()
	found, err := Find(t.Context(), location, o)
	if err != nil || len(found) != 1 {
		t.Fatalf("Find gave %d sources and error %v", len(found), err)
	}
	return found[0]
}

func selectedBy(t *testing.T, stub string, o Options) Source {
	t.Helper()
	source, err := Selected(t.Context(), writeFiles(t, t.TempDir(), vars{".terraform/terraform.tfstate": stub}), o)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

// wantFound compares with "name workspace" lines.
func wantFound(t *testing.T, location string, o Options, want ...string) {
	t.Helper()
	found, err := Find(t.Context(), location, o)
	var got []string
	for _, source := range found {
		got = append(got, strings.TrimSpace(filepath.ToSlash(source.Name)+" "+source.Workspace))
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%s in workspace %q: got %q, %v; want %q", location, o.Workspace, got, err, want)
	}
}

func wantState(t *testing.T, source Source, cache *Cache, lineage string) *terraform.State {
	t.Helper()
	state, err := source.Read(t.Context(), cache)
	if err != nil {
		t.Fatal(err)
	}
	if state.Lineage != lineage || strings.Contains(source.Name, secret) {
		t.Fatalf("%s has lineage %q, want %q", source.Name, state.Lineage, lineage)
	}
	return state
}

func wantError(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), secret) {
		t.Errorf("got error %v, want one with %q and no secret", err, cause)
	}
}

// wantReadError expects ErrLocked exactly when the cause speaks of a lock.
func wantReadError(t *testing.T, source Source, cause string) {
	t.Helper()
	_, err := source.Read(t.Context(), nil)
	wantError(t, err, cause)
	wantError(t, err, source.Name)
	if errors.Is(err, ErrLocked) != strings.Contains(cause, "lock") {
		t.Errorf("wrong about ErrLocked: %v", err)
	}
}
