package collectors

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
)

func TestMidUpdateIsReadAgain(t *testing.T) {
	for kind, change := range map[Kind][2]string{
		Function:               {`"State": "Active"`, `"State": "Active", "LastUpdateStatus": "InProgress"`},
		Mapping:                {`"Enabled"`, `"Updating"`},
		ProvisionedConcurrency: {`"READY"`, `"IN_PROGRESS"`},
		CapacityProvider:       {`"Active"`, `"Pending"`},
		Image:                  {`"name": "web"`, `"state": {"status": "BUILDING"}`},
	} {
		t.Run(string(kind), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a := standIn(t, bytes.ReplaceAll(oneOfEach(t), []byte(change[0]), []byte(change[1])), fakeaws.Options{})
				c, r := collector(a.Config(), 0), ref(kind, samples[kind].name, samples[kind].qualifier)
				if reply := begin(t, c).Get(r); reply.Status != Failed || Cause(reply.Err) != "mid-update" || a.Stats().Calls[readers[kind].op.action] != 3 {
					t.Errorf("status %d, %v, after %v", reply.Status, reply.Err, a.Stats().Calls)
				}

				p := begin(t, c)
				p.Want(r)
				time.Sleep(2 * time.Second)
				if err := a.SetWorld(oneOfEach(t)); err != nil {
					t.Fatal(err)
				}
				readAll(t, p, []Ref{r}, Found)
			})
		})
	}
}

func TestMidUpdateHoldsUpNothingElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		world := bytes.ReplaceAll(estate(50), []byte(`"UUID"`), []byte(`"State":"Updating","UUID"`))
		p := begin(t, collector(standIn(t, world, fakeaws.Options{}).Config(), 0))
		p.Want(refsOf(50, Mapping)...)
		if took := timed(t, p, refsOf(50, Alias), Found); took > 0 {
			t.Errorf("aliases waited %v", took)
		}
		readAll(t, p, refsOf(50, Mapping), Failed)
	})
}

func TestAStatesNameElsewhereIsNotMidUpdate(t *testing.T) {
	world := bytes.ReplaceAll(oneOfEach(t), []byte(`"State": "Active"`), []byte(`"State": "Failed", "Description": "Pending"`))
	readAll(t, begin(t, collector(standIn(t, world, fakeaws.Options{}).Config(), 0)), []Ref{ref(Function, "api", "")}, Found)
}

// synctest fails this test if a goroutine is left waiting.
func TestCloseCancelsTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := standIn(t, estate(200), fakeaws.Options{Latency: 300 * time.Millisecond})
		p, refs := begin(t, collector(a.Config(), 0.5)), refsOf(200, FunctionPolicy)
		readAll(t, p, refs[:1], Found)
		p.Want(refs...)
		time.Sleep(time.Second)
		p.Close()
		calls := a.Stats().Total
		for _, r := range []Ref{refs[199], ref(Function, "never-wanted", "")} {
			if reply := p.Get(r); reply.Status != Failed || !errors.Is(reply.Err, context.Canceled) {
				t.Errorf("%s: status %d, %v", r.Name, reply.Status, reply.Err)
			}
		}
		time.Sleep(time.Minute)
		if p.Get(refs[0]).Status != Found || a.Stats().Total != calls {
			t.Errorf("Close lost a reply, or %d calls came after it", a.Stats().Total-calls)
		}
	})
}

func TestStandardChainReusesConnections(t *testing.T) {
	a := standIn(t, estate(200), fakeaws.Options{})
	var opened atomic.Int64
	server := httptest.NewUnstartedServer(a)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	for _, pair := range fakeaws.Env(server.URL) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	readAll(t, begin(t, New(Options{})), refsOf(200, serviceKinds...), Found)
	if calls := a.Stats().Total; int(opened.Load()) > calls/4 {
		t.Errorf("%d connections for %d calls", opened.Load(), calls)
	}
}
