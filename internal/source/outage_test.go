package source

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/config"
)

func TestARepositoryThatCannotBeFetchedIsAnUnreadStack(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer server.Close()
	repo := strings.Replace(server.URL, "://", "://ci:s3cret@", 1) + "/infra.git"
	found := New(&config.File{Stacks: []config.Stack{{Repo: repo}}}, Options{CacheDir: t.TempDir()}).Find(t.Context())
	if found.Refusal != nil || len(found.Stacks) != 1 || found.Stacks[0].Name != server.URL+"/infra.git" {
		t.Fatalf("the refusal is %v, and the stacks are %+v", found.Refusal, found.Stacks)
	}
	if _, err := found.Stacks[0].State(t.Context()); err == nil || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("its state gives %v", err)
	}
}
