package notify

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/report"
	"github.com/tfwitness/tfwitness/internal/store"
)

const secretPath = "/services/s3cret"

// hooks holds every hook by its host. They answer in memory, so that no test waits on a real clock.
var hooks sync.Map

type hookTransport struct{}

func (hookTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	h, _ := hooks.Load(r.URL.Host)
	reply := httptest.NewRecorder()
	h.(*hook).ServeHTTP(reply, r)
	return reply.Result(), nil
}

func TestMain(m *testing.M) {
	http.DefaultTransport.(*http.Transport).RegisterProtocol("hook", hookTransport{})
	m.Run()
}

// hook is a webhook. It gives its answers in turn, and repeats the last. It always refuses the word "poison".
type hook struct {
	url     string
	mu      sync.Mutex
	answers []int
	times   []time.Time
	taken   []string
}

func newHook(answers ...int) *hook {
	host := rand.Text()
	h := &hook{url: "hook://" + host + secretPath, answers: answers}
	hooks.Store(host, h)
	return h
}

func (h *hook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	h.mu.Lock()
	defer h.mu.Unlock()
	status := h.answers[0]
	if h.times = append(h.times, time.Now()); len(h.answers) > 1 {
		h.answers = h.answers[1:]
	}
	if bytes.Contains(body, []byte("poison")) {
		status = http.StatusBadRequest
	}
	if status == http.StatusOK {
		h.taken = append(h.taken, string(body))
	}
	if status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "2")
	}
	w.Header().Set("Location", secretPath)
	w.WriteHeader(status)
	fmt.Fprint(w, r.URL)
}

func (h *hook) target(name, format, severity string) Target {
	return Target{config.Webhook{URLEnv: name, Format: format, Severity: severity}, h.url}
}

func (h *hook) seen() (bodies []string, times []time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.taken), slices.Clone(h.times)
}

// want checks the native events that were taken, as "id status".
func (h *hook) want(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	bodies, _ := h.seen()
	for _, body := range bodies {
		var e finding.Event
		must(t, json.Unmarshal([]byte(body), &e))
		got = append(got, e.ID+" "+string(e.Status))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the webhook took %q, want %q", got, want)
	}
}

type rig struct {
	*testing.T
	dir      string
	store    *store.Store
	notifier *Notifier
	logs     *observer.ObservedLogs
}

func newRig(t *testing.T, targets ...Target) *rig {
	r := &rig{T: t, dir: t.TempDir()}
	r.start(targets...)
	t.Cleanup(r.stop)
	return r
}

func (r *rig) start(targets ...Target) {
	var err error
	r.store, _, err = store.Open(r.dir)
	must(r.T, err)
	core, logs := observer.New(zap.InfoLevel)
	r.notifier, r.logs = New(r.store, zap.New(core), report.Options{}), logs
	must(r.T, r.notifier.Configure(targets))
}

func (r *rig) stop() {
	r.notifier.Stop()
	must(r.T, r.store.Close())
}

// pass saves events given as "id status severity". The main output takes them at once, and they have expired.
func (r *rig) pass(steps ...string) {
	var events []finding.Event
	for _, step := range steps {
		words := strings.Fields(step)
		events = append(events, finding.Event{Status: finding.Status(words[1]), Finding: finding.Finding{
			ID: words[0], Address: "aws_lambda_function." + words[0], Severity: finding.Severity(words[2]),
		}})
	}
	newest, err := r.store.Commit(store.Memory{}, events, time.Now())
	must(r.T, err)
	must(r.T, r.store.Delivered(newest))
	r.notifier.Wake()
}

func (r *rig) await(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Hour); !holds(); time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			r.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (r *rig) drain(name string) {
	r.Helper()
	r.await(name, func() bool { return r.store.Behind()[name] == 0 })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnOutageLosesNothingAcrossExpiryAndARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		down, up := newHook(http.StatusServiceUnavailable), newHook(http.StatusOK)
		r := newRig(t, down.target("A", "json", "low"), up.target("B", "json", "low"))
		r.pass("a opened high", "b opened low")
		r.pass("a resolved high")
		r.pass()
		r.drain("B")

		r.stop()
		back, added := newHook(http.StatusOK), newHook(http.StatusOK)
		r.start(back.target("A", "json", "low"), up.target("B", "json", "low"), added.target("C", "json", "low"))
		r.pass("c opened low")
		for _, name := range []string{"A", "B", "C"} {
			r.drain(name)
		}
		back.want(t, "a opened", "b opened", "a resolved", "c opened")
		up.want(t, "a opened", "b opened", "a resolved", "c opened")
		added.want(t, "c opened")
	})
}

func TestARemovedTargetHoldsNoHistoryBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, newHook(http.StatusNotFound).target("A", "json", "low"))
		r.pass("a opened high")
		must(t, r.notifier.Configure(nil))
		r.pass()
		if history, err := store.History(r.dir, "a"); err != nil || len(history) > 0 {
			t.Errorf("the expired history is %v, %v", history, err)
		}
	})
}

func TestRetryAfterIsObeyed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHook(http.StatusTooManyRequests, http.StatusOK)
		r := newRig(t, h.target("A", "json", "low"))
		r.pass("a opened high")
		r.drain("A")
		h.want(t, "a opened")
		if _, times := h.seen(); times[1].Sub(times[0]) < 2*time.Second {
			t.Errorf("it tried again after %v", times[1].Sub(times[0]))
		}
	})
}

func TestARedirectIsNoDelivery(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHook(http.StatusFound, http.StatusOK)
		r := newRig(t, h.target("A", "json", "low"))
		r.pass("a opened high")
		r.drain("A")
		h.want(t, "a opened")
	})
}

func (r *rig) wantDropped(want int) {
	r.Helper()
	registry := prometheus.NewRegistry()
	registry.MustRegister(r.notifier.dropped)
	families, err := registry.Gather()
	must(r.T, err)
	counted, logged := families[0].GetMetric()[0].GetCounter().GetValue(), r.logs.FilterLevelExact(zap.ErrorLevel).Len()
	if int(counted) != want || logged != want {
		r.Errorf("%v drops are counted and %d logged, want %d", counted, logged, want)
	}
}

func TestRefusedContentMakesWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHook(http.StatusOK)
		r := newRig(t, h.target("A", "json", "low"))
		r.pass("poison opened high", "poison2 opened high", "a opened high", "a resolved high", "b opened high")
		r.drain("A")
		h.want(t, "a opened", "a resolved", "b opened")
		r.wantDropped(2)
	})
}

func TestRefusedContentMakesWayForAnEventFarBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHook(http.StatusOK)
		r := newRig(t, h.target("A", "json", "high"))
		r.pass("poison opened high")
		time.Sleep(time.Minute)
		r.pass(append(slices.Repeat([]string{"minor changed low"}, eventsAtOnce), "a opened high")...)
		r.drain("A")
		h.want(t, "a opened")
		r.wantDropped(1)
	})
}

func TestSlackLosesOnlyTheFindingThatItRefuses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHook(http.StatusOK)
		r := newRig(t, h.target("A", "slack", "low"))
		r.pass("a opened high", "poison opened high", "b opened high", "c opened high")
		r.drain("A")
		bodies, _ := h.seen()
		for _, id := range []string{"(a)", "(b)", "(c)"} {
			if strings.Count(strings.Join(bodies, ""), id) != 1 {
				t.Errorf("%s is not once in %q", id, bodies)
			}
		}
		r.wantDropped(1)
	})
}

func TestAWebhookThatRefusesEverythingLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for refusals := range 10 {
			h := newHook(append(slices.Repeat([]int{http.StatusBadRequest}, refusals), http.StatusOK)...)
			r := newRig(t, h.target("A", "json", "low"))
			r.pass("a opened high", "a resolved high", "b opened high")
			r.drain("A")
			if refusals%(refusalsBorne+1) == refusalsBorne {
				h.want(t, "b opened", "a opened", "a resolved")
			} else {
				h.want(t, "a opened", "a resolved", "b opened")
			}
			r.wantDropped(0)
		}
	})
}

func TestAFindingIsFollowedAcrossTheThreshold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		machine, slack := newHook(http.StatusOK), newHook(http.StatusOK)
		targets := []Target{machine.target("A", "json", "high"), slack.target("B", "slack", "high")}
		r := newRig(t, targets...)
		r.pass("falls opened high", "rises opened low", "minor opened low", "falls changed low")
		r.drain("A")
		r.drain("B")
		r.stop()
		r.start(targets...)
		r.pass("rises changed critical", "rises changed high", "falls resolved low", "minor resolved low")
		r.drain("A")
		r.drain("B")

		machine.want(t, "falls opened", "falls changed", "rises changed", "rises changed", "falls resolved")
		bodies, _ := slack.seen()
		if len(bodies) != 2 || !strings.Contains(bodies[1], "1 finding opened, the worst critical; 1 finding resolved") || strings.Contains(bodies[1], "minor") {
			t.Errorf("Slack took %q", bodies)
		}
	})
}

func TestSlackGetsOneMessageASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHook(http.StatusOK)
		r := newRig(t, h.target("A", "slack", "low"))
		r.pass("a opened high", "a resolved high")
		r.drain("A")
		if _, times := h.seen(); len(times) != 2 || times[1].Sub(times[0]) < slackPace {
			t.Errorf("posts at %v", times)
		}
	})
}

func TestNoMessageShowsTheURL(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, newHook(http.StatusBadRequest).target("A", "json", "low"), newHook(http.StatusForbidden).target("B", "slack", "low"))
		r.pass("a opened high")
		r.await("two warnings", func() bool { return r.logs.Len() == 2 })
		var said []string
		for _, entry := range r.logs.All() {
			said = append(said, fmt.Sprint(entry.ContextMap()))
		}
		for _, value := range []string{"", "s3cret", "ftp://127.0.0.1/s3cret", "http://127.0.0.1:x/s3cret", `"http://127.0.0.1/s3cret"`} {
			_, err := Resolve([]config.Webhook{{URLEnv: "HOOK"}}, func(string) string { return value })
			if err == nil || !strings.Contains(err.Error(), "HOOK") {
				t.Fatalf("%q gives %v", value, err)
			}
			said = append(said, err.Error())
		}
		if text := strings.Join(said, "\n"); strings.Contains(text, "s3cret") || strings.Contains(text, "127.0.0.1") {
			t.Errorf("the URL shows in\n%s", text)
		}
	})
}
