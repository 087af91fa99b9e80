package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
)

const (
	secretValue = "sample-token-5521"
	stateStack  = "interval: 1s\ndata_dir: data\nquota_share: 0\nstacks:\n  - name: shop\n    state: opentofu.tfstate\n"
	memoryDrift = "drift aws_lambda_function.orders memory_size"
)

func ordersWorkspace(t *testing.T, config string) *workspace {
	t.Helper()
	t.Parallel()
	w := caseWorkspace(t, "plan-already-applied")
	w.write("tfwitness.yaml", config)
	return w
}

func TestDaemonSaysEachThingOnce(t *testing.T) {
	w := ordersWorkspace(t, oneStack)
	notified := listenForSystemd(w)
	d := w.startDaemon()
	if got := notified(); got != "READY=1" {
		t.Fatalf("systemd first hears %q", got)
	}
	d.want()

	w.edit("live.json", `"MemorySize": 1024`, `"MemorySize": 2048`)
	opened := d.want("opened " + memoryDrift)[0]
	if out := w.run("findings", "--config", "tfwitness.yaml"); !strings.Contains(out.stdout, opened.ID) {
		t.Errorf("findings does not list it:\n%s%s", out.stdout, out.stderr)
	}
	w.run("daemon", "--config", "tfwitness.yaml").wantRefusal(t, "another tfwitness daemon")

	d.stop(syscall.SIGKILL)
	d = w.startDaemon()
	d.want()

	// STS is asked first, so this outage cannot begin in the middle of a pass.
	w.aws.SetOptions(fakeaws.Options{Deny: []string{"sts"}})
	d.want("opened unverified aws_lambda_function.orders")
	w.aws.SetOptions(fakeaws.Options{Deny: []string{"lambda", "ecr", "sts"}})
	w.edit("live.json", `"MemorySize": 2048`, `"MemorySize": 1024`)
	d.want()
	w.aws.SetOptions(fakeaws.Options{})
	for _, e := range d.want("resolved "+memoryDrift+" mended", "resolved unverified aws_lambda_function.orders mended") {
		if e.Path != "" && (e.ID != opened.ID || !e.FirstSeen.Equal(opened.FirstSeen)) {
			t.Errorf("it opened as %s at %v, and resolved as %s from %v", opened.ID, opened.FirstSeen, e.ID, e.FirstSeen)
		}
	}
	if history := w.run("findings", "--data-dir", "data", "--format", "json", opened.ID).stdout; strings.Count(history, "\n") != 2 {
		t.Errorf("the history is\n%s", history)
	}
	if status, _ := d.stop(syscall.SIGTERM); status != 0 {
		t.Errorf("exit status %d after SIGTERM:\n%s", status, d.stderr())
	}
}

func TestDaemonResolvesNothingThatItCannotSee(t *testing.T) {
	w := ordersWorkspace(t, oneStack)
	const unapplied = "unapplied aws_lambda_function.orders memory_size"
	w.edit("main.tf", "= 1024", "= 512")
	d := w.startDaemon()
	d.want("opened " + unapplied)

	w.write("broken.tf", "resource {")
	d.want("opened unverified")
	w.edit("main.tf", "= 512", "= var.memory")
	w.write("broken.tf", `variable "memory" {}`)
	d.want("resolved unverified mended")

	w.write("terraform.tfvars", "memory = 1024")
	d.want("resolved " + unapplied + " mended")
}

func TestDaemonReloads(t *testing.T) {
	w := ordersWorkspace(t, oneStack)
	w.edit("live.json", `"MemorySize": 1024`, `"MemorySize": 2048`)
	w.edit("live.json", `"Timeout": 3`, `"Timeout": 4`)
	notified := listenForSystemd(w)
	d := w.startDaemon()
	notified()
	d.want("opened "+memoryDrift, "opened drift aws_lambda_function.orders timeout")
	reload := func(config string) {
		t.Helper()
		w.write("tfwitness.yaml", config)
		must(t, d.cmd.Process.Signal(syscall.SIGHUP))
		if first, second := notified(), notified(); first != "RELOADING=1" || second != "READY=1" {
			t.Fatalf("systemd hears %q and %q", first, second)
		}
	}

	reload(oneStack + "intervall: 5m\n")
	if !strings.Contains(d.stderr(), "intervall") {
		t.Errorf("the refusal does not name the key:\n%s", d.stderr())
	}
	reload(oneStack + "ignores:\n  - path: timeout\n    reason: raised for a migration\n")
	d.want("resolved drift aws_lambda_function.orders timeout ignored")

	w.write("empty.tfstate", `{"version": 4, "serial": 1, "lineage": "empty", "resources": []}`)
	reload("interval: 1s\ndata_dir: data\nstacks:\n  - name: other\n    state: empty.tfstate\n")
	d.want("resolved " + memoryDrift + " stack_removed")
}

func TestAnEmptyListingResolvesNothing(t *testing.T) {
	w := ordersWorkspace(t, "interval: 1s\ndata_dir: data\nquota_share: 0\nstacks:\n  - name: all\n    state: '*.tfstate'\n")
	w.edit("live.json", `"MemorySize": 1024`, `"MemorySize": 2048`)
	d := w.startDaemon()
	d.want("opened " + memoryDrift)
	state, away := filepath.Join(w.dir, "terraform.tfstate"), filepath.Join(w.dir, "away")
	must(t, os.Rename(state, away))
	d.want("opened unverified")
	must(t, os.Rename(away, state))
	d.want("resolved unverified mended")
}

// publishAgain copies the newest version of every function in AWS.
func publishAgain(w *workspace) {
	w.t.Helper()
	var world map[string]map[string]map[string]map[string]any
	must(w.t, json.Unmarshal(w.read("live.json"), &world))
	for _, function := range world["123456789012/us-east-1"]["functions"] {
		versions, _ := function["Versions"].(map[string]any)
		newest, _ := versions[fmt.Sprint(len(versions))].(map[string]any)
		next := maps.Clone(newest)
		next["Version"], next["RevisionId"] = fmt.Sprint(len(versions)+1), fmt.Sprint(len(versions))
		next["FunctionArn"] = regexp.MustCompile(`\d+$`).ReplaceAllString(fmt.Sprint(next["FunctionArn"]), fmt.Sprint(next["Version"]))
		versions[fmt.Sprint(next["Version"])] = next
	}
	live, err := json.Marshal(world)
	must(w.t, err)
	w.write("live.json", string(live))
	must(w.t, w.aws.SetWorld(live))
}

func TestDaemonReportsWhatOnlyTimeShowsAndStoresNoSecret(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, inputsDir)
	w.write("tfwitness.yaml", stateStack)
	w.edit("live.json", `"PackageType"`, `"Hibernation": {"Token": "first-secret"}, "PackageType"`)
	w.edit("live.json", secretValue, "second-secret")
	publishAgain(w)
	publishAgain(w)
	d := w.startDaemon()
	function := d.settle(1)[0].Address

	publishAgain(w)
	publishAgain(w)
	w.edit("live.json", "first-secret", "third-secret")
	w.edit("live.json", "second-secret", "fourth-secret")
	events := d.want("opened phantom "+function+" version", "opened undeclared "+function+" hibernation",
		"changed drift "+function+" environment.variables.API_TOKEN")
	d.stop(syscall.SIGTERM)

	written, err := json.Marshal(events)
	must(t, err)
	kept := string(written) + string(w.read("data/findings.db")) + d.stderr()
	for _, secret := range []string{secretValue, "first-secret", "second-secret", "third-secret", "fourth-secret"} {
		if strings.Contains(kept, secret) || strings.Contains(kept, fmt.Sprintf("%x", sha256.Sum256([]byte(secret)))[:16]) {
			t.Errorf("%q or its hash is kept", secret)
		}
	}
}

func TestDaemonServesItsEndpointsAndRotatesItsFile(t *testing.T) {
	w := ordersWorkspace(t, oneStack+"listen: 127.0.0.1:0\noutput: events.log\n")
	w.edit("live.json", `"MemorySize": 1024`, `"MemorySize": 2048`)
	w.env = append(w.env, "WATCHDOG_USEC=3000000")
	notified := listenForSystemd(w)
	d := w.startDaemon()
	if first, second := notified(), notified(); first != "READY=1" || second != "WATCHDOG=1" {
		t.Fatalf("systemd hears %q and %q", first, second)
	}
	logged := func(text string) func() bool {
		return func() bool {
			log, _ := os.ReadFile(filepath.Join(w.dir, "events.log"))
			return strings.Contains(string(log), text)
		}
	}
	eventually(t, "the finding", logged(`"status":"opened"`))
	address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(d.stderr())
	for path, want := range map[string]string{
		"/healthz": `^ok`, "/readyz": `^ok`,
		"/metrics": `(?s)last_complete_pass_timestamp_seconds\{stack="shop"\} 1.*open_findings\{kind="drift",severity="medium",verdict="unknown"\} 1`,
	} {
		reply, err := http.Get("http://" + address + path)
		must(t, err)
		body, err := io.ReadAll(reply.Body)
		reply.Body.Close()
		if err != nil || reply.StatusCode != http.StatusOK || !regexp.MustCompile(want).Match(body) {
			t.Errorf("%s gives %d (%v):\n%s", path, reply.StatusCode, err, body)
		}
	}

	must(t, os.Rename(filepath.Join(w.dir, "events.log"), filepath.Join(w.dir, "events.log.1")))
	must(t, d.cmd.Process.Signal(syscall.SIGHUP))
	eventually(t, "a summary in the new file", logged(`"summary"`))
}

func TestDaemonStopsInMidPass(t *testing.T) {
	w := ordersWorkspace(t, oneStack)
	w.aws.SetOptions(fakeaws.Options{Latency: 10 * time.Second})
	notified := listenForSystemd(w)
	d := w.startDaemon()
	notified()
	if status, lines := d.stop(syscall.SIGTERM); status != 0 || len(lines) > 0 || notified() != "STOPPING=1" {
		t.Errorf("exit status %d, after writing %q", status, lines)
	}
}
