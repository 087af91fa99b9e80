package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
)

func TestAConfigurationOfAnotherStackIsUnverified(t *testing.T) {
	w := driftedWorkspace(t)
	w.write("other/main.tf", `resource "aws_ecr_repository" "other" { name = "other" }`)
	out := w.audit("--state", "terraform.tfstate", "--dir", "other")
	out.want(t, 3, stackUnread, stateOnlyDrift)
	if wantText(t, out.stdout, "other declares none of the state's resources", "Point --dir"); out.summary.Complete {
		t.Error("it is complete")
	}
	w.write("tfwitness.yaml", "stacks: [{name: shop, state: terraform.tfstate, dir: other}]")
	wantText(t, w.run("doctor", "--config", "tfwitness.yaml").stdout, "declares none")
}

func TestABrokenConfigurationAmongSeveralCostsOnlyThatWitness(t *testing.T) {
	w := driftedWorkspace(t)
	w.write("empty.tfstate", w.stateOf("empty"))
	w.write("broken.tf", "resource {")
	w.audit(w.configure("stacks: [{name: shop, state: terraform.tfstate, dir: .}, {name: other, state: empty.tfstate}]")...).
		want(t, 3, stackUnread, stateOnlyDrift)
	w.run("audit", "--state", "terraform.tfstate", "--dir", ".").wantRefusal(t, "broken.tf")
}

func TestACopyOfAStateIsAuditedOnce(t *testing.T) {
	w := driftedWorkspace(t)
	w.write("backup.tfstate", strings.ReplaceAll(string(w.read("terraform.tfstate")), `"MUTABLE"`, `"IMMUTABLE"`))
	w.rewriteState()
	alone := w.audit("--state", "terraform.tfstate")
	out := w.audit("--state", "*.tfstate")
	out.want(t, 2, stateOnlyDrift)
	if copied := out.summary.Stacks[0]; copied.CopyOf != "terraform.tfstate" || out.summary.Resources.Checked != 2 || out.findings[0].ID != alone.findings[0].ID {
		t.Errorf("the summary is %+v", out.summary)
	}

	w.write("tfwitness.yaml", "stacks:\n  - {name: a, state: terraform.tfstate}\n  - {name: b, state: backup.tfstate, dir: gone}\n")
	if out := w.audit("--config", "tfwitness.yaml"); out.status != 3 || out.summary.Complete {
		t.Errorf("the copy's configuration cannot be read, and the exit status is %d", out.status)
	}

	// A workspace that was cloned, and has since made a repository of its own.
	w.write("backup.tfstate", strings.Replace(string(w.read("backup.tfstate")), `"name": "shop/app"`, `"name": "shop/clone"`, 1))
	w.audit("--state", "*.tfstate").want(t, 2, stateOnlyDrift, "missing unknown high aws_ecr_repository.app")
}

func TestAnIgnoredUnreadStateHoldsNothingBack(t *testing.T) {
	w := driftedWorkspace(t)
	w.write("repo.tfstate", w.stateOf("repo", repositoryType))
	const stacks = "unmanaged: true\nstacks: [{name: repo, state: repo.tfstate}, {name: gone, state: gone.tfstate}]\n"
	out := w.audit(w.configure(stacks)...)
	if out.want(t, 3, stackUnread); strings.Count(out.stdout, "nothing is called unmanaged") != 1 {
		t.Errorf("it is not said once: %s", out.stdout)
	}
	w.audit(w.configure(stacks+"ignores: [{stack: gone, kind: unverified, reason: retired}]")...).want(t, 2, "unmanaged unknown medium aws_ecr_repository.app lifecycle_policy")
}

// intercept runs a function before each call to AWS.
func (w *workspace) intercept(before func(*http.Request)) {
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		before(request)
		w.aws.ServeHTTP(reply, request)
	}))
	w.t.Cleanup(server.Close)
	w.url = server.URL
}

func TestAnApplyDuringThePassIsNoDrift(t *testing.T) {
	once := func(w *workspace, read int32) {
		if read == 1 {
			w.rewriteState(`"memory_size": 1024`, `"memory_size": 2048`)
		}
	}
	for name, c := range map[string]struct {
		apply  func(w *workspace, read int32)
		flags  []string
		status int
		want   []string
	}{
		"has ended":                 {apply: once},
		"has ended in a repository": {apply: once, flags: []string{"--repo", "."}},
		"holds the lock": {status: 3, want: []string{stackUnread}, apply: func(w *workspace, _ int32) {
			w.write(".terraform.tfstate.lock.info", `{"Operation": "OperationTypeApply"}`)
		}},
		"is followed by another": {status: 3, want: []string{stackUnread}, apply: func(w *workspace, _ int32) { w.rewriteState() }},
	} {
		t.Run(name, func(t *testing.T) {
			w := ordersWorkspace(t, "")
			w.edit("live.json", `"MemorySize": 1024`, `"MemorySize": 2048`)
			w.edit("main.tf", "1024", "2048")
			var reads atomic.Int32
			w.intercept(func(request *http.Request) {
				if strings.HasSuffix(request.URL.Path, "/functions/orders") {
					c.apply(w, reads.Add(1))
				}
			})
			if c.flags == nil {
				c.flags = stateOnly
			}
			w.audit(c.flags...).want(t, c.status, c.want...)
		})
	}
}

func TestADeadRegionOrStateServerHoldsUpNoOtherStack(t *testing.T) {
	w := ordersWorkspace(t, "")
	w.edit("live.json", `"MemorySize": 1024`, `"MemorySize": 2048`)
	w.write("far.tfstate", strings.NewReplacer("us-east-1", "eu-west-1", `"lineage": "`, `"lineage": "far-`).Replace(string(w.read("terraform.tfstate"))))
	back := make(chan struct{})
	hang := func(request *http.Request) {
		select {
		case <-back:
		case <-request.Context().Done():
		}
	}
	w.intercept(func(request *http.Request) {
		if strings.Contains(request.Header.Get("Authorization"), "/eu-west-1/lambda/") {
			hang(request)
		}
	})
	empty := w.stateOf("empty")
	states := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		hang(request)
		_, _ = reply.Write([]byte(empty)) // The daemon may have given up.
	}))
	t.Cleanup(states.Close)
	w.write("tfwitness.yaml", stateOnlyStack+"  - {name: far, state: far.tfstate}\n  - {name: served, state: '"+states.URL+"'}\n")

	d := w.startDaemon()
	first := d.next()
	wantText(t, first, `"complete":false`, "still being read")
	if events := d.settle(1); events[0].Path != "memory_size" {
		t.Fatalf("the first event is %+v", events[0])
	}
	close(back)
	eventually(t, "the stacks that were left behind", func() bool { return strings.Contains(d.next(), `"kind":"missing"`) })
}

func TestAnIgnoredDenialLeavesThePassIncomplete(t *testing.T) {
	w := ordersWorkspace(t, stateOnlyStack+"listen: 127.0.0.1:0\nignores: [{kind: unverified, reason: denied}]\n")
	w.aws.SetOptions(fakeaws.Options{Deny: []string{"lambda"}})
	d := w.startDaemon()
	d.want()
	if lines := strings.Split(d.get("/metrics"), "\n"); !slices.Contains(lines, `tfwitness_last_complete_pass_timestamp_seconds{stack="shop"} 0`) {
		t.Errorf("the metrics are %q", lines)
	}
}

// get reads one of the daemon's endpoints.
func (d *runningDaemon) get(path string) string {
	d.t.Helper()
	reply, err := http.Get("http://" + regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(d.stderr()) + path)
	must(d.t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	must(d.t, err)
	return string(body)
}
