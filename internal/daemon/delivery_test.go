package daemon

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/report"
	"github.com/tfwitness/tfwitness/internal/store"
)

// courierWith stores some events, and gives a delivery that writes to out.
func courierWith(t *testing.T, events int, out io.Writer) (c *delivery, ids []string) {
	t.Helper()
	s, memory, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	var burst []finding.Event
	for i := range events {
		ids = append(ids, fmt.Sprint(i))
		burst = append(burst, finding.Event{EventID: ids[i], Status: finding.Opened})
	}
	if _, err := s.Commit(memory, burst, time.Time{}); err != nil {
		t.Fatal(err)
	}
	return &delivery{
		store: s, sink: &sink{stdout: out}, log: zap.NewNop(), failed: func() {}, down: func(bool) {}, batches: make(chan batch, 2),
		options: func() report.Options { return report.Options{Format: report.JSON} },
	}, ids
}

// wholeEvents gives the ids in the lines that are JSON.
func wholeEvents(output []byte) (ids []string) {
	for line := range bytes.Lines(output) {
		var e finding.Event
		if json.Unmarshal(line, &e) == nil && e.EventID != "" {
			ids = append(ids, e.EventID)
		}
	}
	return ids
}

// fillingDisk takes only half of every third write.
type fillingDisk struct {
	bytes.Buffer
	writes int
}

func (d *fillingDisk) Write(p []byte) (int, error) {
	if d.writes++; d.writes%3 == 0 {
		n, _ := d.Buffer.Write(p[:len(p)/2])
		return n, syscall.ENOSPC
	}
	return d.Buffer.Write(p)
}

func TestABurstThroughAFailingOutputLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var disk fillingDisk
		c, want := courierWith(t, 10_000, &disk)
		if err := c.deliver(t.Context(), batch{upTo: 10_000}); err != nil {
			t.Fatal(err)
		}
		if got := wholeEvents(disk.Bytes()); !slices.Equal(got, want) {
			t.Errorf("%d whole events arrived, want %d in order", len(got), len(want))
		}
	})
}

type gate struct {
	bytes.Buffer
	open chan struct{}
}

func (g *gate) Write(p []byte) (int, error) {
	<-g.open
	return g.Buffer.Write(p)
}

func TestABlockedOutputHoldsUpNoPassAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := &gate{open: make(chan struct{})}
		c, want := courierWith(t, 9, out)
		go func() { _ = c.run(t.Context()) }()
		for pass := range uint64(9) {
			c.dispatch(batch{upTo: pass + 1, summary: &finding.Summary{}})
			time.Sleep(time.Minute)
		}
		if _, waiting := c.store.Backlog(); waiting != 9 || !c.pulse.stalledFor(outputStall) {
			t.Errorf("%d events wait, and the stall shows: %v", waiting, c.pulse.stalledFor(outputStall))
		}
		close(out.open)
		synctest.Wait()
		if got := wholeEvents(out.Bytes()); !slices.Equal(got, want) {
			t.Errorf("events %q arrived", got)
		}
	})
}

func TestLooksPushNoSummaryOutOfTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := &gate{open: make(chan struct{})}
		c, want := courierWith(t, 9, out)
		go func() { _ = c.run(t.Context()) }()
		c.dispatch(batch{upTo: 1})
		synctest.Wait()
		c.dispatch(batch{upTo: 2, summary: &finding.Summary{}})
		for look := range uint64(7) {
			c.dispatch(batch{upTo: look + 3})
		}
		close(out.open)
		synctest.Wait()
		before, _, found := bytes.Cut(out.Bytes(), []byte(`{"event":"summary"`))
		if got := wholeEvents(out.Bytes()); !found || len(wholeEvents(before)) != 2 || !slices.Equal(got, want) {
			t.Errorf("want two events, the summary and the rest, got\n%s", out.Bytes())
		}
	})
}

func TestTheStoredPassCountsWhatIsUnconfirmed(t *testing.T) {
	r := newRig(t, "ecr-count-number-console", shopStack)
	r.run(1)
	last, err := store.LastPass(r.daemon.setup.Load().DataDir)
	if r.must(err); last.Summary.Tracking == nil || last.Summary.Tracking.Unconfirmed != 1 {
		t.Errorf("the store has %+v", last.Summary.Tracking)
	}
}
