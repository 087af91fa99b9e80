package backend

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// fakeTFE serves the organization acme. A workspace's name says how it behaves.
type fakeTFE struct {
	host                     string
	calls, version, archived atomic.Int32
}

func newFakeTFE(t *testing.T) *fakeTFE {
	f := &fakeTFE{}
	archive := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/expired" || r.Header.Get("Authorization") != "" {
			http.Error(w, secret, http.StatusGone)
			return
		}
		f.archived.Add(1)
		fmt.Fprint(w, stateOf(fmt.Sprint(r.URL.Path[1:], f.version.Load())))
	})
	api := http.NewServeMux()
	api.HandleFunc("GET /api/v2/organizations/acme/workspaces/{name}", func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("name")
		if name == "garbled" {
			fmt.Fprint(w, secret)
			return
		}
		fmt.Fprintf(w, `{"data":{"type":"workspaces","id":%q,"attributes":{"locked":%t}}}`, name, name == "locked")
	})
	api.HandleFunc("GET /api/v2/workspaces/{id}/current-state-version", func(w http.ResponseWriter, r *http.Request) {
		link := "http://" + r.Host + "/download/" + r.PathValue("id")
		switch r.PathValue("id") {
		case "new":
			http.NotFound(w, r)
			return
		case "pending":
			link = ""
		case "ftp":
			link = "ftp://" + r.Host + "/" + secret
		}
		fmt.Fprintf(w, `{"data":{"type":"state-versions","id":"sv-%d","attributes":{"hosted-state-download-url":%q}}}`, f.version.Load(), link)
	})
	api.HandleFunc("GET /download/{id}", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, archive.URL+"/"+r.PathValue("id")+"?signature="+secret, http.StatusFound)
	})
	f.host = strings.TrimPrefix(serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case f.calls.Add(1)%3 == 0:
			w.Header().Set("X-RateLimit-Reset", "soon")
			w.WriteHeader(http.StatusTooManyRequests)
		case r.Header.Get("Authorization") != "Bearer "+secret:
			http.Error(w, secret, http.StatusUnauthorized)
		default:
			api.ServeHTTP(w, r)
		}
	}).URL, "http://")
	return f
}

func TestTFERead(t *testing.T) {
	t.Parallel()
	f := newFakeTFE(t)
	source, cache := findOne(t, "tfe://"+f.host+"/acme/prod", vars{"TF_TOKEN_127_0_0_1": secret}.options()), NewCache()
	if first := wantState(t, source, cache, "prod0"); wantState(t, source, cache, "prod0") != first || f.archived.Load() != 1 {
		t.Error("an unchanged version was fetched again")
	}
	f.version.Add(1)
	wantState(t, source, cache, "prod1")

	config := fmt.Sprintf(`{"hostname":%q,"organization":"acme","token":%q,"workspaces":{"prefix":"net-"}}`, f.host, secret)
	wantState(t, selectedBy(t, stubOf("remote", config), vars{"TF_WORKSPACE": "eu"}.options()), nil, "net-eu1")
}

func TestTFEFailures(t *testing.T) {
	t.Parallel()
	base := "tfe://" + newFakeTFE(t).host + "/"
	for workspace, cause := range map[string]string{
		"other/prod":   "no such workspace",
		"acme/new":     "no state yet",
		"acme/pending": "still being uploaded",
		"acme/expired": "downloading it: the server answered 410",
		"acme/garbled": "not that of HCP Terraform",
		"acme/ftp":     "not an https URL",
		"acme/locked":  "locked",
	} {
		wantReadError(t, findOne(t, base+workspace, vars{"TFE_TOKEN": secret}.options()), cause)
	}
	wantReadError(t, findOne(t, base+"acme/prod", vars{"TFE_TOKEN": "old" + secret}.options()), "401 Unauthorized; check the token")
	wantReadError(t, findOne(t, base+"acme/prod", vars{}.options()), "set TF_TOKEN_127_0_0_1")
}

const (
	tokenJSON = `{"credentials": {"other.example": {"token": "other"}, "my-tfe.example": {"token": "right"}}}`
	tokenHCL  = `provider_installation {
  dev_overrides {
    "hashicorp/aws" = "/src"
  }
  direct {}
}
credentials "other.example" { token = "other" }
credentials "My-TFE.example" {
  token = "right"
}`
)

func TestFindToken(t *testing.T) {
	const host, login = "my-tfe.example", ".terraform.d/credentials.tfrc.json"
	for name, c := range map[string]struct{ env, files vars }{
		"dashes doubled": {env: vars{"TF_TOKEN_my__tfe_example": "right", "TFE_TOKEN": "other"}},
		"dashes kept":    {env: vars{"TF_TOKEN_my-tfe_example": "right\n"}},
		"any host":       {env: vars{"TFE_TOKEN": "right"}},
		"login":          {files: vars{login: "\ufeff" + tokenJSON}},
		"after logout":   {files: vars{login: `{"credentials": {}}`, ".terraformrc": tokenHCL}},
		"CRLF":           {files: vars{".tofurc": strings.ReplaceAll(tokenHCL, "\n", "\r\n")}},
		"named file":     {env: vars{"TF_CLI_CONFIG_FILE": "cli.tfrc"}, files: vars{"cli.tfrc": tokenHCL}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(writeFiles(t, t.TempDir(), c.files))
			env := vars{"HOME": "."}
			for name, value := range c.env {
				env[name] = value
			}
			if token, err := findToken(host, env.options()); token != "right" {
				t.Errorf("got %q, %v", token, err)
			}
		})
	}
	home := vars{"HOME": writeFiles(t, t.TempDir(), vars{login: tokenJSON})}
	_, err := findToken("third.example", home.options())
	wantError(t, err, "no token for third.example")
	writeFiles(t, home["HOME"], vars{".terraformrc": `credentials "a" { token = ` + secret + ` }`})
	_, err = findToken("third.example", home.options())
	wantError(t, err, ".terraformrc: it is not a valid")
}
