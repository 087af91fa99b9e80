package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
	"github.com/tfwitness/tfwitness/internal/finding"
)

const (
	casesDir  = "../../testdata/cases"
	inputsDir = "../../testdata/inputs"
	asCommand = "TFWITNESS_TEST_AS_COMMAND"
)

// TestMain lets the test binary stand in for the command, so that tests run a
// real process without building a second one.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		panicOnSignal()
		main()
		return
	}
	// A daemon's test mostly waits for its passes, so more can run than there are cores.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// workspace is a directory, and an AWS on loopback, to run the command in.
type workspace struct {
	t   *testing.T
	dir string
	aws *fakeaws.AWS
	url string
	// env comes last in the command's environment, and stdin feeds it.
	env   []string
	stdin io.Reader
}

// newWorkspace copies a directory that has a live.json, and serves that.
func newWorkspace(t *testing.T, source string) *workspace {
	t.Helper()
	w := &workspace{t: t, dir: t.TempDir()}
	must(t, os.CopyFS(w.dir, os.DirFS(source)))
	var err error
	w.aws, err = fakeaws.New(w.read("live.json"), fakeaws.Options{})
	must(t, err)
	server := httptest.NewServer(w.aws)
	t.Cleanup(func() {
		server.Close()
		if refused := w.aws.Stats().Unknown; len(refused) > 0 {
			t.Errorf("calls that are no known read: %q", refused)
		}
	})
	w.url = server.URL
	return w
}

func caseWorkspace(t *testing.T, name string) *workspace {
	t.Helper()
	return newWorkspace(t, filepath.Join(casesDir, name))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w *workspace) read(name string) []byte {
	w.t.Helper()
	data, err := os.ReadFile(filepath.Join(w.dir, name))
	must(w.t, err)
	return data
}

func (w *workspace) write(name, content string) {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	must(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(w.t, os.WriteFile(path, []byte(content), 0o600))
}

// edit replaces text in a file. An edit to live.json changes AWS.
func (w *workspace) edit(name, old, replacement string) {
	w.t.Helper()
	content := string(w.read(name))
	if !strings.Contains(content, old) {
		w.t.Fatalf("%s does not hold %q", name, old)
	}
	w.write(name, strings.ReplaceAll(content, old, replacement))
	if name == "live.json" {
		must(w.t, w.aws.SetWorld(w.read(name)))
	}
}

// command inherits nothing from the machine's environment.
func (w *workspace) command(args ...string) *exec.Cmd {
	w.t.Helper()
	self, err := os.Executable()
	must(w.t, err)
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.Stdin = w.dir, w.stdin
	// The tests start it over a thousand times, and collecting garbage is much of a start.
	cmd.Env = slices.Concat([]string{asCommand + "=1", "HOME=" + w.dir, "GORACE=atexit_sleep_ms=0", "GOGC=400"}, fakeaws.Env(w.url), w.env)
	return cmd
}

// outcomeOfRun is what one run of the command left.
type outcomeOfRun struct {
	status         int
	stdout, stderr string
	findings       []finding.Finding
	summary        finding.Summary
}

func (w *workspace) run(args ...string) outcomeOfRun {
	w.t.Helper()
	return w.finish(w.command(args...))
}

func (w *workspace) finish(cmd *exec.Cmd) outcomeOfRun {
	w.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(w.t, err)
	}
	return outcomeOfRun{status: cmd.ProcessState.ExitCode(), stdout: stdout.String(), stderr: stderr.String()}
}

// audit runs an audit that must reach its summary, and decodes its lines.
func (w *workspace) audit(args ...string) outcomeOfRun {
	w.t.Helper()
	return w.decoded(w.run(append([]string{"audit", "--format", "json", "--quota-share", "0"}, args...)...))
}

func (w *workspace) decoded(out outcomeOfRun) outcomeOfRun {
	w.t.Helper()
	lines := strings.Split(strings.TrimSpace(out.stdout), "\n")
	last := lines[len(lines)-1]
	if !strings.Contains(last, `"event":"summary"`) {
		w.t.Fatalf("exit status %d and no summary:\n%s%s", out.status, out.stdout, out.stderr)
	}
	must(w.t, json.Unmarshal([]byte(last), &out.summary))
	out.findings = make([]finding.Finding, len(lines)-1)
	for i := range out.findings {
		must(w.t, json.Unmarshal([]byte(lines[i]), &out.findings[i]))
	}
	return out
}

// want checks the exit status, and the findings as "kind verdict severity address path".
func (o outcomeOfRun) want(t *testing.T, status int, findings ...string) {
	t.Helper()
	var got []string
	for _, f := range o.findings {
		got = append(got, strings.TrimSpace(strings.Join([]string{string(f.Kind), string(f.Verdict), string(f.Severity), f.Address, f.Path}, " ")))
	}
	slices.Sort(got)
	if o.status != status || !slices.Equal(got, slices.Sorted(slices.Values(findings))) {
		t.Errorf("exit status %d with\n  %s\nwant %d with\n  %s\n%s",
			o.status, strings.Join(got, "\n  "), status, strings.Join(findings, "\n  "), o.stderr)
	}
}

// wantRefusal checks that the command could not run, and said why.
func (o outcomeOfRun) wantRefusal(t *testing.T, phrases ...string) {
	t.Helper()
	if o.status != 1 || o.stdout != "" {
		t.Errorf("exit status %d with output %q, want 1 with none", o.status, o.stdout)
	}
	for _, phrase := range phrases {
		if !strings.Contains(o.stderr, phrase) {
			t.Errorf("the message lacks %q: %s", phrase, o.stderr)
		}
	}
}
