package git

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/tfwitness/tfwitness/internal/source/git/gittest"
)

type files = map[string]string

func serve(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func TestFetchFollowsRefs(t *testing.T) {
	t.Parallel()
	for _, scheme := range []string{"http", "file"} {
		repository := gittest.New(t)
		first := repository.Commit(files{"a.tf": "1"})
		repository.Git("tag", "--annotate", "--message=v1", "v1")
		second := repository.Commit(files{"a.tf": "2"})
		repository.Git("tag", "light")
		third := repository.Commit(files{"a.tf": "3"})
		url := "file://" + repository.Dir
		if scheme == "http" {
			url = serve(t, repository.Handler()).URL + "/infra"
		}
		client := &Client{CacheDir: t.TempDir()}
		expect := func(ref string, history bool, hash, text string, floating bool) *Copy {
			t.Helper()
			got, err := client.Fetch(t.Context(), Request{URL: url, Ref: ref, History: history, AllowFiles: true})
			if err != nil {
				t.Fatalf("%s %q: %v", scheme, ref, err)
			}
			if content, err := fs.ReadFile(got.FS(), "a.tf"); got.Hash != hash || string(content) != text || got.Floating != floating {
				t.Errorf("%s %q: got %s, %q, floating %t, %v", scheme, ref, got.Hash, content, got.Floating, err)
			}
			return got
		}
		for range 2 {
			expect("", false, third, "3", true)
			expect("main", true, third, "3", true)
			expect("v1", false, first, "1", false)
			expect("light", false, second, "2", false)
			expect(second, false, second, "2", false)
			expect(first[:9], false, first, "1", false)
		}
		fourth := repository.Commit(files{"a.tf": "4"})
		repository.Git("gc", "--quiet")
		expect("", false, fourth, "4", true)
		var history []string
		for next := []*Commit{expect("main", true, fourth, "4", true).Commit}; len(next) > 0; {
			var err error
			history = append(history, next[0].Hash)
			if next, err = next[0].Parents(); err != nil {
				t.Fatal(err)
			}
		}
		if fmt.Sprint(history) != fmt.Sprint([]string{fourth, third, second, first}) {
			t.Errorf("%s: history %v", scheme, history)
		}
		repository.Git("reset", "--hard", second)
		expect("main", true, second, "2", true)
		for _, ref := range []string{"nope", "abcdef012"} {
			if _, err := client.Fetch(t.Context(), Request{URL: url, Ref: ref, AllowFiles: true}); err == nil || !strings.Contains(err.Error(), "no branch, tag or commit") {
				t.Errorf("%s %s: %v", scheme, ref, err)
			}
		}
	}
}

func TestFailedFetchGivesTheEarlierCopy(t *testing.T) {
	t.Parallel()
	repository := gittest.New(t)
	repository.Commit(files{"a.tf": "1"})
	hash := repository.Commit(files{"a.tf": "2"})
	var down atomic.Bool
	server := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			http.Error(w, "hunter2", http.StatusBadGateway)
			return
		}
		repository.Handler().ServeHTTP(w, r)
	}))
	request := Request{URL: strings.Replace(server.URL, "//", "//me:hunter2@", 1) + "/infra"}
	cache := t.TempDir()
	if _, err := (&Client{CacheDir: cache, Offline: true}).Fetch(t.Context(), request); !errors.Is(err, ErrOffline) {
		t.Errorf("offline with no copy: %v", err)
	}
	fresh, err := (&Client{CacheDir: cache}).Fetch(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := fresh.Parents(); !errors.Is(err, ErrShallow) {
		t.Errorf("parents without history: %v", err)
	}
	down.Store(true)
	stale, err := (&Client{CacheDir: cache}).Fetch(t.Context(), request)
	if err == nil || !strings.Contains(err.Error(), "502") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("error: %v", err)
	}
	if stale == nil || stale.Hash != hash || !stale.Fetched.Equal(fresh.Fetched) {
		t.Errorf("copy: %+v", stale)
	}
	if got, err := (&Client{CacheDir: cache, Offline: true}).Fetch(t.Context(), request); err != nil || got.Hash != hash {
		t.Errorf("offline: %v, %v", got, err)
	}
}

func TestTokenStaysWithItsHost(t *testing.T) {
	t.Parallel()
	repository := gittest.New(t)
	repository.Commit(files{"a.tf": "1"})
	var leaked atomic.Bool
	other := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		leaked.CompareAndSwap(false, r.Header.Get("Authorization") != "")
		repository.Handler().ServeHTTP(w, r)
	}))
	own := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "s3cret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.Redirect(w, r, other.URL+r.URL.RequestURI(), http.StatusFound)
	}))
	host := strings.TrimPrefix(own.URL, "http://")
	for name, text := range (files{
		".netrc":           "machine " + host + " login me password s3cret\ndefault login any password s3cret\n",
		".git-credentials": "http://me:s3cret@" + strings.Replace(host, ":", "%3a", 1) + "\n",
		".gitconfig":       "[url \"http://me:s3cret@" + host + "\"]\n\tinsteadOf = " + own.URL + "\n",
	}) {
		home := t.TempDir()
		if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		client := &Client{CacheDir: t.TempDir(), Getenv: func(name string) string { return files{"HOME": home, "GITHUB_TOKEN": "other"}[name] }}
		for _, url := range []string{own.URL, other.URL} {
			if _, err := client.Fetch(t.Context(), Request{URL: url + "/infra"}); err != nil || leaked.Load() {
				t.Errorf("%s: leaked %t, %v", name, leaked.Load(), err)
			}
		}
	}
}

func TestFetchedURLCannotNameThisMachine(t *testing.T) {
	t.Parallel()
	repository := gittest.New(t)
	repository.Commit(files{"a.tf": "1"})
	for _, url := range []string{repository.Dir, "file://" + repository.Dir, "FILE://" + repository.Dir, "://" + strings.Repeat("../", 64) + repository.Dir[1:]} {
		if _, err := (&Client{CacheDir: t.TempDir()}).Fetch(t.Context(), Request{URL: url}); !errors.Is(err, errLocalURL) {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestSparseAndLinkedCheckoutsAreRead(t *testing.T) {
	t.Parallel()
	repository, tree := gittest.New(t), filepath.Join(t.TempDir(), "tree")
	first := repository.Commit(files{"a/main.tf": "1"})
	repository.Git("worktree", "add", "--detach", tree)
	second := repository.Commit(files{"a/main.tf": "2"})
	repository.Git("sparse-checkout", "set", "a")
	for dir, want := range map[string]string{repository.Dir: second, filepath.Join(repository.Dir, ".git"): second, tree: first} {
		if commit, err := Open(dir, ""); err != nil || commit.Hash != want {
			t.Errorf("%s is at %v: %v", dir, commit, err)
		}
	}
}

func TestFilesAreConfined(t *testing.T) {
	t.Parallel()
	repository := gittest.New(t)
	repository.Commit(files{"a/main.tf": "text", "a/b/up.tf": "-> ../main.tf", "c/d": "x"})
	sound, err := Open(repository.Dir, "")
	if err != nil {
		t.Fatal(err)
	}
	if err := fstest.TestFS(sound.FS(), "a/main.tf", "a/b/up.tf"); err != nil {
		t.Error(err)
	}
	secret := filepath.Join(filepath.Dir(repository.Dir), "secret")
	if err := os.WriteFile(secret, []byte("secret"), 0o600); err != nil {
		t.Fatal(err)
	}
	repository.Commit(files{
		"dir": "-> a/b", "out": "-> ../secret", "absolute": "-> " + secret, "loop": "-> loop",
		"code.zip": "version https://git-lfs.github.com/spec/v1\noid sha256:00\n",
	})
	commit, err := Open(repository.Dir, "main")
	if err != nil {
		t.Fatal(err)
	}
	if text, err := fs.ReadFile(commit.FS(), "dir/up.tf"); string(text) != "text" {
		t.Errorf("a link within: %q, %v", text, err)
	}
	for _, name := range []string{"out", "absolute", "loop", "../secret", "code.zip"} {
		if text, err := fs.ReadFile(commit.FS(), name); err == nil {
			t.Errorf("%s reads %q", name, text)
		}
	}
	if commit.ContentID("a") != sound.ContentID("a") || commit.ContentID(".") == sound.ContentID(".") || commit.ContentID("none") != "" {
		t.Error("ContentID does not follow the content")
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	// A pack of one blob whose header claims 512 MiB.
	pack := append([]byte("PACK\x00\x00\x00\x02\x00\x00\x00\x01"), 0xb0, 0x80, 0x80, 0x80, 0x10)
	if err := checkPack(t.Context(), bytes.NewReader(pack)); !errors.Is(err, errLargeObject) {
		t.Errorf("a large object: %v", err)
	}

	// Seven small trees that make ten million files.
	repository := gittest.New(t)
	repository.Commit(files{"a": "1"})
	tree := repository.Git("rev-parse", "HEAD^{tree}")
	for range 7 {
		var listing strings.Builder
		for i := range 10 {
			fmt.Fprintf(&listing, "040000 tree %s\td%d\n", tree, i)
		}
		cmd := exec.Command("git", "mktree")
		cmd.Dir, cmd.Stdin = repository.Dir, strings.NewReader(listing.String())
		output, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		tree = strings.TrimSpace(string(output))
	}
	repository.Git("branch", "many", repository.Git("commit-tree", "-m", "many", tree))
	request := Request{URL: "file://" + repository.Dir, Ref: "many", AllowFiles: true}
	if _, err := (&Client{CacheDir: t.TempDir()}).Fetch(t.Context(), request); !errors.Is(err, errManyFiles) {
		t.Errorf("many files: %v", err)
	}
}

func TestOneURLCannotReplaceTheCopyOfAnother(t *testing.T) {
	t.Parallel()
	own, other := gittest.New(t), gittest.New(t)
	hash := own.Commit(files{"a.tf": "1"})
	other.Commit(files{"a.tf": "2"})
	ownHost := strings.TrimPrefix(serve(t, own.Handler()).URL, "http://")
	otherURL := serve(t, http.StripPrefix("/x@"+ownHost, other.Handler())).URL + "/x@" + ownHost + "/infra"
	cache, request := t.TempDir(), Request{URL: "http://" + ownHost + "/infra"}
	for _, r := range []Request{request, {URL: otherURL}} {
		if _, err := (&Client{CacheDir: cache}).Fetch(t.Context(), r); err != nil {
			t.Fatal(err)
		}
	}
	if kept, err := (&Client{CacheDir: cache, Offline: true}).Fetch(t.Context(), request); err != nil || kept.Hash != hash {
		t.Errorf("got %+v, %v; want commit %s", kept, err, hash)
	}
}
