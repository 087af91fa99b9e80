package modules

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfwitness/tfwitness/internal/archive/archivetest"
	"github.com/tfwitness/tfwitness/internal/source/git"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

const token, signature = "the-token", "the-signature"

// packed is a module whose one file holds its version.
func packed(version string) []byte {
	return archivetest.Make("zip", map[string]string{"m-" + version + "/main.tf": version})
}

// host is a registry that keeps its archives on another server, as a cache on this machine sees it.
type host struct {
	name, archives, cache string
	requests              atomic.Int32
	down                  atomic.Bool
	// versions holds the JSON that lists them.
	versions atomic.Value
}

func newHost(t *testing.T) *host {
	h := &host{cache: t.TempDir()}
	serve := func(handle http.HandlerFunc) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if h.requests.Add(1); h.down.Load() {
				http.NotFound(w, r)
			} else {
				handle(w, r)
			}
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	h.archives = serve(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the registry's token went to another server")
		}
		_, _ = w.Write(packed(strings.TrimSuffix(path.Base(r.URL.Path), ".zip")))
	})
	h.name = strings.TrimPrefix(serve(func(w http.ResponseWriter, r *http.Request) {
		switch name, version := path.Base(r.URL.Path), path.Base(path.Dir(r.URL.Path)); {
		case name == "terraform.json":
			fmt.Fprint(w, `{"modules.v1":"/v1"}`)
		case r.Header.Get("Authorization") != "Bearer "+token:
			w.WriteHeader(http.StatusUnauthorized)
		case name == "versions":
			fmt.Fprint(w, h.versions.Load())
		case version == "6.6.6":
			w.Header().Set("X-Terraform-Get", "file://"+h.cache)
		default:
			w.Header().Set("X-Terraform-Get", h.archives+"/"+version+".zip//*?signature="+signature)
		}
	}), "http://")
	h.publish("1.0.0", "1.10.0", "1.9.0", "2.0.0-beta")
	return h
}

func (h *host) publish(versions ...string) {
	h.versions.Store(`{"modules":[{"versions":[{"version":"` + strings.Join(versions, `"},{"version":"`) + `"}]}]}`)
}

func (h *host) pass(offline bool) *Fetcher {
	return New(&git.Client{CacheDir: h.cache, Offline: offline, Getenv: func(name string) string {
		return map[string]string{"TF_TOKEN_127_0_0_1": token}[name]
	}})
}

// got gives the module's version, with "@" and what it floats at, or the error.
func got(t *testing.T, f *Fetcher, source, version string) string {
	t.Helper()
	p, err := f.For(t.Context(), false)(eval.ModuleRequest{Source: source, Version: version})
	if err != nil {
		return err.Error()
	}
	text, err := fs.ReadFile(p.FS, path.Join(p.Dir, "main.tf"))
	if err != nil || !p.Untrusted {
		t.Errorf("%s: untrusted is %t; %v", source, p.Untrusted, err)
	}
	return strings.TrimSuffix(string(text)+"@"+p.Floating, "@")
}

func TestARegistryGivesTheNewestVersionThatFits(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	for constraint, want := range map[string]string{
		"1.0.0": "1.0.0", "= 1.9.0": "1.9.0", "2.0.0-beta": "2.0.0-beta", "": "1.10.0@1.10.0", "~> 1.9.0": "1.9.0@1.9.0", ">= 1.0, < 1.9": "1.0.0@1.0.0",
		"3.0.0": `no version that fits "3.0.0"`, "latest": "not a valid constraint",
	} {
		if text := got(t, h.pass(false), h.name+"/acme/m/aws", constraint); text != want && !strings.HasSuffix(text, " "+want) {
			t.Errorf("%q gives %s, want %s", constraint, text, want)
		}
	}
	anonymous := New(&git.Client{Getenv: func(name string) string { return map[string]string{"TFE_TOKEN": token}[name] }})
	if text := got(t, anonymous, h.name+"/acme/m/aws", ""); !strings.Contains(text, "terraform login "+h.name) {
		t.Errorf("with a token that names no host: %s", text)
	}
}

func TestOnlyWhatCannotMoveIsTakenFromTheCache(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		source, version, want string
	}{
		"a version":         {"{registry}/acme/m/aws", "1.0.0", "1.0.0"},
		"a range":           {"{registry}/acme/m/aws", "~> 1.0", "1.10.0@1.10.0"},
		"a release":         {"{archives}/1.2.3.zip//*", "", "1.2.3"},
		"an archive":        {"{archives}/main.zip//*?signature=" + signature, "", "main@latest"},
		"a checked archive": {fmt.Sprintf("{archives}/main.zip//*?checksum=sha256:%x", sha256.Sum256(packed("main"))), "", "main"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			source := strings.NewReplacer("{registry}", h.name, "{archives}", h.archives).Replace(c.source)
			if text := got(t, h.pass(true), source, c.version); !strings.Contains(text, "--offline") || h.requests.Load() > 0 {
				t.Errorf("offline, without a copy: %s", text)
			}
			first := h.pass(false)
			fresh, asked := got(t, first, source, c.version), h.requests.Load()
			h.down.Store(true)
			if again, offline := got(t, first, source, c.version), got(t, h.pass(true), source, c.version); fresh != c.want || again != c.want || offline != c.want || h.requests.Load() != asked {
				t.Errorf("%s, in the same pass %s, and offline %s", fresh, again, offline)
			}
			later := got(t, h.pass(false), source, c.version)
			if floats := strings.Contains(c.want, "@"); floats != strings.Contains(later, "404") || !floats && later != c.want || strings.Contains(later, signature) {
				t.Errorf("while the host is down: %s", later)
			}
		})
	}
}

func TestARangeFollowsANewRelease(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	got(t, h.pass(false), h.name+"/acme/m/aws", "~> 1.0")
	if h.publish("1.10.0", "1.11.0"); got(t, h.pass(false), h.name+"/acme/m/aws", "~> 1.0") != "1.11.0@1.11.0" {
		t.Error("the earlier copy was used")
	}
}

func TestTheCacheHoldsNoLinkAndMayBeDamaged(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	got(t, h.pass(false), h.name+"/acme/m/aws", "1.0.0")
	copies, _ := filepath.Glob(filepath.Join(h.cache, "*", "*"))
	if len(copies) != 1 {
		t.Fatal(copies)
	}
	text, err := os.ReadFile(copies[0])
	if err != nil || strings.Contains(string(text), signature) {
		t.Errorf("%q, %v", text, err)
	}
	if err := os.WriteFile(copies[0], text[:len(text)-10], 0o600); err != nil {
		t.Fatal(err)
	}
	if text := got(t, h.pass(false), h.name+"/acme/m/aws", "1.0.0"); text != "1.0.0" {
		t.Error(text)
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.publish("6.6.6")
	for source, want := range map[string]string{
		h.name + "/acme/m/aws":                   errLocal.Error(),
		h.archives + "/a.zip//absent":            errNoFolder.Error(),
		h.archives + "/a.zip//../a":              errNoFolder.Error(),
		h.archives + "/a.zip?checksum=sha256:00": "does not match its checksum",
		h.archives + "/a?archive=tgz":            "not a whole tgz",
		h.archives + "/page":                     errNoLocation.Error(),
	} {
		if text := got(t, h.pass(false), source, ""); !strings.Contains(text, want) {
			t.Errorf("%s gives %s", source, text)
		}
	}
	for _, c := range []struct{ root, caller bool }{{false, false}, {true, false}, {false, true}} {
		p, err := h.pass(false).For(t.Context(), c.root)(eval.ModuleRequest{Source: h.cache, Untrusted: c.caller})
		if (err != nil) != (c.root || c.caller) || p.Untrusted {
			t.Errorf("a directory of this machine, for the untrusted %+v: %v", c, err)
		}
	}
	fetch := h.pass(true).For(t.Context(), false)
	for i := range maxPackages + 1 {
		if _, err := fetch(eval.ModuleRequest{Source: fmt.Sprintf("%s/%d.zip", h.archives, i)}); strings.Contains(err.Error(), "limit") != (i == maxPackages) {
			t.Errorf("package %d: %v", i, err)
		}
	}
}
