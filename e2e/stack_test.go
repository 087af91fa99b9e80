//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	tfjson "github.com/hashicorp/terraform-json"
)

// stack is an initialised copy of a root module in testdata.
type stack struct {
	moto
	dir, tfwitness string
}

func build(t *testing.T) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "tfwitness")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-w", "-o", binary, "../cmd/tfwitness").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	return binary
}

func newStack(t *testing.T, m *moto, tfwitness, name, providerVariable string) *stack {
	t.Helper()
	s, provider := &stack{*m, t.TempDir(), tfwitness}, providerIn(t, providerVariable)
	check(t, os.CopyFS(s.dir, os.DirFS(filepath.Join("testdata", name))))
	s.tofu(t, "init", "-plugin-dir="+mirror(t, provider))
	s.attach(t, provider)
	return s
}

func (s *stack) run(t *testing.T, wantStatus int, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, s.env, &stderr
	stdout, err := cmd.Output()
	if status := cmd.ProcessState.ExitCode(); status != wantStatus {
		t.Fatalf("%s %v: status %d (%v), want %d\n%s%s", filepath.Base(program), args, status, err, wantStatus, stdout, &stderr)
	}
	return stdout
}

func (s *stack) tofu(t *testing.T, command string, args ...string) []byte {
	t.Helper()
	return s.run(t, 0, filepath.Join(installed(t, "E2E_TOOLS"), "tofu"), append([]string{command, "-no-color"}, args...)...)
}

func (s *stack) write(t *testing.T, name string, content []byte) {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(s.dir, name), content, 0o644))
}

// plan writes tfplan and plan.json, and checks which resources OpenTofu would change.
func (s *stack) plan(t *testing.T, wantChanged ...string) {
	t.Helper()
	text := s.tofu(t, "plan", "-out=tfplan")
	shown := s.tofu(t, "show", "-json", "tfplan")
	s.write(t, "plan.json", shown)
	var plan tfjson.Plan
	check(t, json.Unmarshal(shown, &plan))
	var changed []string
	for _, resource := range plan.ResourceChanges {
		if !resource.Change.Actions.NoOp() {
			changed = append(changed, resource.Address)
		}
	}
	if diff := difference(wantChanged, changed); diff != "" {
		t.Fatalf("planned changes (-want +got):\n%s\n%s", diff, text)
	}
}

// line is what the tests read of a line of the audit's JSON. It is declared
// anew, so that a renamed field fails here as it would for a user.
type line struct {
	Event                        string
	Address, Path, Kind, Verdict string
	Defect                       struct{ ID string }
	Resources                    struct{ Checked int }
}

func (f line) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s %s: %s, %s %s", f.Address, f.Path, f.Kind, f.Verdict, f.Defect.ID))
}

// The audit's exit statuses.
const (
	clean      = 0
	findings   = 2
	incomplete = 3
)

// audit checks an audit's exit status and all its findings, and returns its summary.
func (s *stack) audit(t *testing.T, flags string, wantStatus int, want ...string) (summary line) {
	t.Helper()
	output := s.run(t, wantStatus, s.tfwitness, strings.Fields("audit --format json "+flags)...)
	var got []string
	for text := range bytes.Lines(output) {
		var l line
		check(t, json.Unmarshal(text, &l))
		if l.Event == "summary" {
			summary = l
		} else {
			got = append(got, l.String())
		}
	}
	if diff := difference(want, got); diff != "" {
		t.Errorf("audit %s (-want +got):\n%s\n%s", flags, diff, output)
	}
	return summary
}

func difference(want, got []string) string {
	return cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare))
}
