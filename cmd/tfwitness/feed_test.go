package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
	"github.com/tfwitness/tfwitness/internal/finding"
)

const withFeed = "feed: {queue_url: " + fakeaws.QueueURL + "}\nlisten: 127.0.0.1:0\n"

// startFed starts a daemon with a feed, and waits for its first pass.
func (w *workspace) startFed(interval string) *runningDaemon {
	w.t.Helper()
	w.write("tfwitness.yaml", strings.Replace(oneStack, "1s", interval, 1)+withFeed)
	d := w.startDaemon()
	if e, isFinding := d.event(d.next()); isFinding {
		w.t.Fatalf("it begins with %+v", e)
	}
	return d
}

func (w *workspace) announce(calls ...fakeaws.Call) {
	for _, call := range calls {
		w.aws.Send(fakeaws.Envelope(call.Record()))
	}
}

func (w *workspace) awaitEmptyQueue() {
	w.t.Helper()
	eventually(w.t, "the messages to be deleted", func() bool { return w.aws.Queued() == 0 })
}

// wantNext checks the next event as "status name path: who via event match".
func (d *runningDaemon) wantNext(want string) finding.Event {
	d.t.Helper()
	for deadline := time.Now().Add(hung); time.Now().Before(deadline); {
		if e, isFinding := d.event(d.next()); isFinding {
			if got := string(e.Status) + " " + signature(e.Finding); got != want {
				d.t.Fatalf("the next event is\n  %s\nwant\n  %s", got, want)
			}
			return e
		}
	}
	d.t.Fatalf("no event, want %s", want)
	return finding.Event{}
}

func (d *runningDaemon) wantNoMoreEvents() {
	d.t.Helper()
	_, rest := d.stop(syscall.SIGTERM)
	for _, line := range rest {
		if _, isFinding := d.event(line); isFinding {
			d.t.Errorf("one more event: %s", line)
		}
	}
}

func TestTheFeedOpensAndResolvesBetweenPasses(t *testing.T) {
	t.Parallel()
	const author = " refunds timeout: operator console UpdateFunctionConfiguration value"
	w := cleanFunction(t)
	d := w.startFed("1h")
	w.edit("live.json", `"Timeout": 3`, `"Timeout": 60`)
	message := fakeaws.Envelope(configured(operator, `"timeout":60`).Record())
	w.aws.Send("rubbish", "{}", `{"source":"aws.lambda","detail":[1]}`, message, message)
	w.announce(did(oncall, "lambda:DeleteFunction20150331", `{"functionName":"not-ours"}`, ""), ago(time.Hour, configured(oncall, `"timeout":9`)))
	d.wantNext("opened" + author)
	w.awaitEmptyQueue()

	before := w.aws.Stats().Calls["lambda:GetFunction"]
	for range 100 {
		w.announce(configured(oncall, `"timeout":60`))
	}
	w.awaitEmptyQueue()
	if reads := w.aws.Stats().Calls["lambda:GetFunction"] - before; reads == 0 || reads > 15 {
		t.Errorf("a burst of 100 messages takes %d reads", reads)
	}

	w.edit("live.json", `"Timeout": 60`, `"Timeout": 3`)
	w.announce(configured(oncall, `"timeout":3`))
	if e := d.wantNext("resolved" + author); e.Resolution != finding.Mended {
		t.Errorf("it ends as %s", e.Resolution)
	}
	d.wantNoMoreEvents()
}

func TestAnApplyPagesNobodyWhileAnEditBesideItDoes(t *testing.T) {
	t.Parallel()
	w := cleanFunction(t)
	d := w.startFed("1h")
	w.edit("live.json", `"Timeout": 3`, `"Timeout": 60`)
	w.edit("live.json", `"MemorySize": 128`, `"MemorySize": 256`)
	w.announce(configured(applier, `"timeout":60`), configured(oncall, `"memorySize":256`))
	d.wantNext("opened refunds memory_size: oncall cli UpdateFunctionConfiguration value")
	w.awaitEmptyQueue()
	d.wantNoMoreEvents()
}

func TestWhatTerraformLeavesDifferentOpensAfterItsWait(t *testing.T) {
	t.Parallel()
	w := cleanFunction(t)
	d := w.startFed("2s")
	sent := time.Now()
	w.edit("live.json", `"Timeout": 3`, `"Timeout": 60`)
	w.announce(configured(applier, `"timeout":60`))
	if e := d.wantNext("opened refunds timeout: apply terraform UpdateFunctionConfiguration value"); e.Time.Sub(sent) < time.Second {
		t.Errorf("it opens after %s", e.Time.Sub(sent))
	}
}

func TestAMessageStaysUntilItsObjectIsRead(t *testing.T) {
	t.Parallel()
	w := cleanFunction(t)
	d := w.startFed("1h")
	w.aws.SetOptions(fakeaws.Options{Deny: []string{"lambda:GetFunction"}})
	before := w.aws.Stats().Calls["lambda:GetFunction"]
	w.edit("live.json", `"Timeout": 3`, `"Timeout": 60`)
	w.announce(configured(oncall, `"timeout":60`))
	eventually(t, "a second look", func() bool { return w.aws.Stats().Calls["lambda:GetFunction"] >= before+2 })
	if w.aws.Queued() != 1 {
		t.Error("the message is deleted with nothing saved")
	}
	w.aws.SetOptions(fakeaws.Options{})
	d.wantNext("opened refunds timeout: oncall cli UpdateFunctionConfiguration value")
	w.awaitEmptyQueue()
}

func TestADeadQueueShowsAndPassesGoOn(t *testing.T) {
	t.Parallel()
	w := cleanFunction(t)
	w.aws.SetOptions(fakeaws.Options{Deny: []string{"sqs"}})
	d := w.startFed("1s")
	shows := func(line string) func() bool {
		return func() bool {
			reply, err := http.Get("http://" + regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(d.stderr()) + "/metrics")
			must(t, err)
			defer reply.Body.Close()
			metrics, err := io.ReadAll(reply.Body)
			must(t, err)
			return strings.Contains(string(metrics), "\n"+line+"\n")
		}
	}
	eventually(t, "the metric of a dead queue", shows("tfwitness_feed_up 0"))
	if doctor := w.run("doctor", "--config", "tfwitness.yaml"); doctor.status == 0 || !strings.Contains(doctor.stdout, "sqs:ReceiveMessage") {
		t.Errorf("doctor exits %d:\n%s", doctor.status, doctor.stdout)
	}
	w.edit("live.json", `"Timeout": 3`, `"Timeout": 60`)
	d.wantNext("opened refunds timeout: nobody")
	w.aws.SetOptions(fakeaws.Options{})
	w.aws.Send("rubbish")
	eventually(t, "the metric of a live queue", shows("tfwitness_feed_up 1"))
}

func TestALateRecordGivesOneChanged(t *testing.T) {
	t.Parallel()
	w := cleanFunction(t)
	w.write("tfwitness.yaml", oneStack)
	d := w.startDaemon()
	w.edit("live.json", `"Timeout": 3`, `"Timeout": 60`)
	d.wantNext("opened refunds timeout: nobody")
	w.record(ago(5*time.Minute, configured(operator, `"timeout":60`)), configured(oncall, `"timeout":60`))
	d.wantNext("changed refunds timeout: operator console UpdateFunctionConfiguration value")
	d.want()
}

func TestThePipelinesDeployWaitsForItsRecordAndStaysIgnored(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "lambda-code-replaced")
	w.write("tfwitness.yaml", oneStack+"ignores: [{path: code_sha256, by: '"+deployRole+"', reason: it deploys}]\n")
	d := w.startDaemon()
	d.want()
	w.record(uploaded(pipeline, uploadedCode))
	eventually(t, "the ignore", func() bool { return strings.Contains(d.next(), `"ignored":1`) })
	d.wantNoMoreEvents()

	w.aws.SetOptions(fakeaws.Options{Deny: []string{"cloudtrail"}})
	d = w.startDaemon()
	d.want()
	w.edit("live.json", uploadedCode, "somebody-elses")
	d.wantNext("opened refunds code_sha256: nobody")
}

func TestErasedDriftOutlastsADeniedSweepAndEndsWithAnApply(t *testing.T) {
	t.Parallel()
	const author = " refunds code_sha256: operator console UpdateFunctionCode value"
	w := caseWorkspace(t, "lambda-code-replaced-refreshed")
	w.write("tfwitness.yaml", strings.Replace(oneStack, "    dir: .\n", "", 1))
	w.record(ago(time.Hour, uploaded(operator, uploadedCode)))
	d := w.startDaemon()
	d.wantNext("opened" + author)
	d.want() // A stop before the event is marked as delivered would repeat it.
	d.wantNoMoreEvents()

	w.aws.SetOptions(fakeaws.Options{Deny: []string{"cloudtrail"}})
	d = w.startDaemon()
	d.want()
	d.wantNoMoreEvents()

	w.aws.SetOptions(fakeaws.Options{})
	w.record(uploaded(applier, "released"))
	w.edit("live.json", uploadedCode, "released")
	w.edit("terraform.tfstate", uploadedCode, "released")
	if e := w.startDaemon().wantNext("resolved" + author); e.Resolution != finding.Mended {
		t.Errorf("it ends as %s", e.Resolution)
	}
}

func TestTheReaderModuleHasThePrintedPolicy(t *testing.T) {
	t.Parallel()
	const file = "../../terraform/reader/policy.json"
	flags := []string{"iam-policy", "--state-bucket", "states", "--feed-queue", fakeaws.QueueURL}
	printed := cleanFunction(t).run(flags...).stdout
	kept, err := os.ReadFile(file)
	must(t, err)
	if !json.Valid(kept) || printed != string(kept) {
		t.Errorf("%s is out of date; write `tfwitness %s` to it", file, strings.Join(flags, " "))
	}
}

func TestTheDaemonAsksForALateRecordWhateverItsInterval(t *testing.T) {
	t.Parallel()
	w := cleanFunction(t)
	d := w.startFed("1h")
	w.edit("live.json", `"Timeout": 3`, `"Timeout": 60`)
	w.announce(configured(oncall, `"memorySize":128`))
	d.wantNext("opened refunds timeout: nobody")
	w.record(ago(time.Minute, configured(operator, `"timeout":60`)))
	d.wantNext("changed refunds timeout: operator console UpdateFunctionConfiguration value")
}

func TestALookOvertakesAFullPassWhichThenUndoesNothing(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "lambda-code-replaced")
	w.edit("terraform.tfstate", `"publish": false`, `"publish": true`)
	// Only a full pass lists versions.
	released := make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if strings.HasSuffix(request.URL.Path, "/versions") {
			<-released
		}
		w.aws.ServeHTTP(reply, request)
	}))
	t.Cleanup(server.Close)
	t.Cleanup(release)
	w.url = server.URL
	w.write("tfwitness.yaml", strings.Replace(oneStack, "1s", "1h", 1)+withFeed)
	d := w.startDaemon()
	eventually(t, "the full pass to read the function", func() bool { return w.aws.Stats().Calls["lambda:GetFunction"] > 0 })

	w.edit("live.json", `"Timeout": 3`, `"Timeout": 60`)
	w.edit("live.json", uploadedCode, appliedCode)
	w.announce(configured(oncall, `"timeout":60`))
	d.wantNext("opened refunds timeout: oncall cli UpdateFunctionConfiguration value")
	release()
	if line := d.next(); !strings.Contains(line, `"tracking":{"open":1,"unconfirmed":0,`) {
		t.Errorf("the older pass gives %s", line)
	}
}

func TestAnImageActionHasItsFunctionsLookedAt(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "code-clean-healthy")
	d := w.startFed("1h")
	w.edit("live.json", "shop/web@sha256:7f", "shop/web@sha256:00")
	w.aws.Send(`{"source":"aws.ecr","detail-type":"ECR Image Action","account":"123456789012","region":"us-east-1",` +
		`"detail":{"repository-name":"shop/web","action-type":"DELETE","result":"SUCCESS"}}`)
	if e, _ := d.event(d.next()); e.Status != finding.Opened || e.Kind != finding.Endangered {
		t.Errorf("it gives %+v", e)
	}
}
