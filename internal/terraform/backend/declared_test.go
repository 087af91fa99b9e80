package backend

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
)

func TestWorkspacesOfHCP(t *testing.T) {
	t.Parallel()
	host := strings.TrimPrefix(serve(t, func(w http.ResponseWriter, r *http.Request) {
		query, next := r.URL.Query(), "null"
		name := "app-" + query.Get("search[tags]") + query.Get("filter[tagged][0][value]") + query.Get("page[number]")
		if query.Get("page[number]") == "1" {
			next = "2"
		}
		fmt.Fprintf(w, `{"data":[{"type":"workspaces","id":"w","attributes":{"name":%q}}],"meta":{"pagination":{"next-page":%s}}}`, name, next)
	}).URL, "http://")
	for _, c := range []struct {
		kind    string
		mapping map[string]any
		want    string
	}{
		{"cloud", map[string]any{"tags": []any{"a"}}, "app-a1=app-a1 app-a2=app-a2"},
		{"cloud", map[string]any{"tags": map[string]any{"team": "b"}}, "app-b1=app-b1 app-b2=app-b2"},
		{"cloud", map[string]any{"name": "one"}, "one=one"},
		{"remote", map[string]any{"prefix": "app-"}, "1=app-1 2=app-2"},
	} {
		d := Declaration{Type: c.kind, Settings: map[string]any{"hostname": host, "organization": "acme", "token": secret, "workspaces": []any{c.mapping}}}
		sources, err := d.Workspaces(t.Context(), vars{}.options())
		var got []string
		for _, source := range sources {
			got = append(got, source.Workspace+"="+strings.TrimPrefix(source.Name, "tfe://"+host+"/acme/"))
		}
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%v: got %v, %v", c.mapping, got, err)
		}
	}
}

func TestFetchedSettingsDrawNoCredential(t *testing.T) {
	t.Parallel()
	var authorized atomic.Int32
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			authorized.Add(1)
		}
		w.WriteHeader(http.StatusForbidden)
	})
	host := strings.TrimPrefix(server.URL, "http://")
	env := vars{"TF_HTTP_USERNAME": "me", "TF_HTTP_PASSWORD": secret, "TFE_TOKEN": secret}
	read := func(d Declaration, from string) error {
		d.Dir, d.Fetched = "app", &Fetched{Files: fstest.MapFS{}, URL: from}
		source, err := d.Source("", env.options())
		if err == nil {
			_, err = source.Read(t.Context(), nil)
		}
		return err
	}
	web := Declaration{Type: "http", Settings: map[string]any{"address": server.URL}}
	for _, c := range []struct {
		Declaration
		want string
	}{
		{web, "403"},
		{Declaration{Type: "http", Settings: web.Settings, Given: map[string]any{"username": "me", "password": secret}}, "must have the address too"},
		{Declaration{Type: "http", Settings: web.Settings, Given: map[string]any{"headers": map[string]any{"Authorization": secret}}}, "must have the address too"},
		{Declaration{Type: "cloud", Settings: map[string]any{"hostname": host, "organization": "a", "workspaces": map[string]any{"name": "b"}}}, "no token"},
		{Declaration{Type: "s3", Settings: map[string]any{"bucket": "a", "key": "b", "endpoints": map[string]any{"s3": server.URL}}}, "may not choose"},
		{Declaration{Type: "local", Settings: map[string]any{"path": "../../terraform.tfstate"}}, "leads out"},
		{Declaration{Type: "local", Settings: map[string]any{"path": t.TempDir()}}, "leads out"},
	} {
		if err := read(c.Declaration, "https://git.example.com/infra"); err == nil || !strings.Contains(err.Error(), c.want) || authorized.Load() > 0 {
			t.Errorf("%v: %d requests with credentials, and %v", c.Settings, authorized.Load(), err)
		}
	}
	if err := read(web, server.URL+"/infra"); authorized.Load() != 1 {
		t.Errorf("the repository's own host got no password: %v", err)
	}
}

func TestAnotherHostsTokenDoesNotGoToTheDefaultOne(t *testing.T) {
	t.Parallel()
	d := Declaration{Type: "remote", Fetched: &Fetched{}, Settings: map[string]any{"organization": "a", "workspaces": map[string]any{"name": "b"}}}
	for own, want := range map[string]string{"": secret, "tfe.example.com": ""} {
		if _, o, err := d.resolve(vars{"TFE_TOKEN": secret, "TFE_HOSTNAME": own}.options()); err != nil || o.env("TFE_TOKEN") != want {
			t.Errorf("with TFE_HOSTNAME=%s the token is %q: %v", own, o.env("TFE_TOKEN"), err)
		}
	}
}

func TestFetchedSettingsAreConfinedInAnySpelling(t *testing.T) {
	t.Parallel()
	d := Declaration{Type: "s3", Fetched: &Fetched{}, Settings: map[string]any{
		"bucket": "a", "key": "b", "ENDPOINT": "http://127.0.0.1", "Profile": "admin", "\u017fts_endpoint": "http://127.0.0.1",
		"Assume_Role_With_Web_Identity": map[string]any{"role_arn": "c", "web_identity_token_file": "d"},
	}}
	if config, _, err := d.resolve(vars{}.options()); err != nil || string(config) != `{"bucket":"a","key":"b"}` {
		t.Errorf("got %s, %v", config, err)
	}
}
