//go:build trial

package trials

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
)

const (
	casesDir   = "../testdata/cases"
	realState  = "terraform.tfstate"
	everything = `{"match_all":{}}`
	// malformed finds a document with a field that the index set aside.
	malformed = `{"exists":{"field":"_ignored"}}`
)

// fields says where each format keeps the native fields, and its time.
var fields = map[string]struct{ native, time string }{
	"json": {"", "time"}, "ecs": {"tfwitness.", "@timestamp"}, "ocsf": {"unmapped.", "time"},
}

func TestOpenSearch(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "tfwitness")
	if said, err := exec.Command("go", "build", "-o", binary, "../cmd/tfwitness").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, said)
	}
	cases, err := filepath.Glob(filepath.Join(casesDir, "*"))
	must(t, err)
	for _, format := range []string{"json", "ecs", "ocsf"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			installTemplate(t, format)
			lines := audit(t, binary, cases[0], "absent.tfstate", format)
			for _, dir := range cases {
				lines = append(lines, audit(t, binary, dir, realState, format)...)
			}
			lines = append(lines, shipALife(t, binary, format)...)

			index := "tfwitness-" + format + "-cases"
			if rejected := load(t, index, lines); len(rejected) > 0 {
				t.Errorf("with the template, %d lines are rejected, the first with %s", len(rejected), rejected[0])
			}
			recent := fmt.Sprintf(`{"range":{%q:{"gte":"now-1d"}}}`, fields[format].time)
			if dated, spoilt := count(t, index, recent), count(t, index, malformed); dated != len(lines) || spoilt > 0 {
				t.Errorf("of %d lines, %d are found by their time, and %d have a field that was set aside", len(lines), dated, spoilt)
			}
			// Native values take any type, so that load also shows that this test can see a rejection.
			rejected := load(t, "bare-"+format, lines)
			if (len(rejected) > 0) != (format == "json") {
				t.Errorf("with no template, the rejections are %q", rejected)
			}
			if format == "ecs" {
				wantRulesToNeedNoTemplate(t, index, "bare-"+format)
			}
			t.Logf("%d cases and a daemon give %d lines, %d of them critical. With no template, %d are rejected",
				len(cases), len(lines), count(t, index, term(format, "severity", "critical")), len(rejected))
		})
	}
}

func term(format, field, value string) string {
	return fmt.Sprintf(`{"term":{%q:%q}}`, fields[format].native+field, value)
}

// serve gives a case's AWS, and the whole environment of a command that is to read it.
func serve(t *testing.T, dir string) (*fakeaws.AWS, []string) {
	t.Helper()
	aws, err := fakeaws.New(read(t, filepath.Join(dir, "live.json")), fakeaws.Options{})
	must(t, err)
	server := httptest.NewServer(aws)
	t.Cleanup(server.Close)
	return aws, append(fakeaws.Env(server.URL), "HOME="+t.TempDir())
}

// audit gives a case's lines, with every witness that it has.
func audit(t *testing.T, binary, dir, state, format string) [][]byte {
	t.Helper()
	var expect struct{ Flags []string }
	must(t, json.Unmarshal(read(t, filepath.Join(dir, "expect.json")), &expect))
	args := append([]string{"audit", "--quota-share", "0", "--format", format, "--state", state, "--dir", "."}, expect.Flags...)
	if _, err := os.Stat(filepath.Join(dir, "plan.json")); err == nil {
		args = append(args, "--plan", "plan.json")
	}
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Dir = dir
	_, cmd.Env = serve(t, dir)
	output, err := cmd.Output()
	if !bytes.Contains(output, []byte(`"stack_count":`)) || state == realState && cmd.ProcessState.ExitCode() == 1 {
		t.Errorf("%s is not audited: %v\n%s", dir, err, output)
	}
	return slices.Collect(bytes.Lines(output))
}

// shipALife has rsyslog deliver a daemon's output while a finding opens, changes, is restated and resolves.
func shipALife(t *testing.T, binary, format string) [][]byte {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join(casesDir, "ecr-clean-minimal"))))
	aws, env := serve(t, dir)
	events, rejections := filepath.Join(dir, "events.jsonl"), filepath.Join(dir, "rejected.json")
	_, port, err := net.SplitHostPort(cluster(t))
	must(t, err)
	shipper := strings.NewReplacer("/var/log/tfwitness/events.jsonl", events, "/var/log/tfwitness-rejected.json", rejections, "9200", port)
	for name, text := range map[string]string{
		"rsyslog.conf": "$WorkDirectory " + dir + "\n" + shipper.Replace(string(read(t, "../siem/rsyslog-opensearch.conf"))),
		"tfwitness.yaml": "{interval: 1s, restate: 3s, data_dir: data, output: events.jsonl, format: " + format +
			", stacks: [{name: shop, state: terraform.tfstate, dir: .}]}",
		"events.jsonl": "",
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	start := func(program string, args ...string) (stop func()) {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env, cmd.Stderr = dir, env, t.Output()
		must(t, cmd.Start())
		stop = func() { _, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait() } // It may have ended.
		t.Cleanup(stop)
		return stop
	}
	start("/usr/sbin/rsyslogd", "-n", "-iNONE", "-f", filepath.Join(dir, "rsyslog.conf"))
	stopDaemon := start(binary, "daemon", "--config", "tfwitness.yaml")

	await := func(what string, holds func() bool) {
		for deadline := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(500 * time.Millisecond) {
			if said, _ := os.ReadFile(rejections); len(said) > 0 || time.Now().After(deadline) {
				t.Fatalf("%s does not arrive; rejected: %.2000s", what, said)
			}
		}
	}
	world := read(t, filepath.Join(dir, "live.json"))
	for _, step := range []struct{ mutability, status string }{
		{"IMMUTABLE", "opened"}, {"IMMUTABLE", "restated"}, {"IMMUTABLE_WITH_EXCLUSION", "changed"}, {"MUTABLE", "resolved"},
	} {
		must(t, aws.SetWorld(bytes.ReplaceAll(world, []byte(`"MUTABLE"`), []byte(`"`+step.mutability+`"`))))
		await(step.status, func() bool { return bytes.Contains(read(t, events), []byte(`"status":"`+step.status+`"`)) })
	}
	stopDaemon()
	lines, shipped := slices.Collect(bytes.Lines(read(t, events))), "tfwitness-"+format+"-2*"
	await("every line", func() bool { return count(t, shipped, everything) == len(lines) })
	if count(t, shipped, term(format, "status", "resolved")) != 1 {
		t.Error("the resolution is not found by its status")
	}
	return lines
}
