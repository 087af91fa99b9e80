package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tfwitness/tfwitness/internal/finding"
)

// manyTags gives a function tags by hand, each of which is one finding.
func manyTags(count int) string {
	var tags []string
	for i := range count {
		tags = append(tags, fmt.Sprintf(`"tag%d": "x"`, i))
	}
	return `"Tags": {` + strings.Join(tags, ",") + `}, "Configuration"`
}

func TestKillingTheDaemonLosesNothing(t *testing.T) {
	const findings, kills = 400, 30
	// Once the daemon has waited so long for its reader, it writes ahead, and a kill may repeat all that is in the pipe.
	const readerPatience = 2 * time.Second
	w := ordersWorkspace(t, oneStack)
	random := rand.New(rand.NewPCG(1, 2))
	byEventID, byStep := map[string]string{}, map[string]string{}

	// A repeat is the doing of the kill that ended the last run to write that event.
	type run struct {
		lasted  time.Duration
		repeats int
	}
	lastWriter := map[string]*run{}

	// live runs the daemon until it has said enough.
	live := func(enough func(read int) bool) {
		this, began := &run{}, time.Now()
		d := w.startDaemon()
		note := func(line string) {
			var e finding.Event
			if json.Unmarshal([]byte(line), &e) != nil || e.Status == "" {
				return
			}
			if earlier, seen := byEventID[e.EventID]; seen {
				if earlier != line {
					t.Errorf("a repeat differs:\n%s\n%s", earlier, line)
				}
				killed := lastWriter[e.EventID]
				if killed.repeats++; killed.repeats > 1 && killed.lasted < readerPatience {
					t.Errorf("a kill after %s repeated %d events", killed.lasted, killed.repeats)
				}
			} else if step := e.ID + string(e.Status); byStep[step] != "" {
				t.Errorf("%s is %s under two event ids", e.Path, e.Status)
			}
			byEventID[e.EventID], byStep[e.ID+string(e.Status)], lastWriter[e.EventID] = line, e.EventID, this
		}
		for read := 0; !enough(read); read++ {
			line := d.next()
			d.event(line)
			note(line)
		}
		_, rest := d.stop(syscall.SIGKILL)
		for _, line := range rest {
			note(line)
		}
		this.lasted = time.Since(began)
	}
	killRepeatedly := func(until int) {
		for kill := range kills / 2 {
			// Some kills land in the start or the pass, and some in the middle of the burst.
			delay, lines := time.Duration(random.IntN(150))*time.Millisecond, random.IntN(20)*(kill%2)
			live(func(read int) bool {
				if read == 0 && lines == 0 {
					time.Sleep(delay)
				}
				return read >= lines || len(byStep) == until
			})
		}
		live(func(int) bool { return len(byStep) >= until })
	}

	w.edit("live.json", `"Configuration"`, manyTags(findings))
	killRepeatedly(findings)
	w.edit("live.json", manyTags(findings), `"Configuration"`)
	killRepeatedly(2 * findings)
	if open := w.run("findings", "--data-dir", "data", "--format", "json"); len(byStep) != 2*findings || open.stdout != "" {
		t.Errorf("%d events arrived, want %d; still open:\n%s%s", len(byStep), 2*findings, open.stdout, open.stderr)
	}
}

// A limit on file size refuses writes as a full disk does, and needs no privilege.
func TestAFullDiskStopsTheDaemonAndKeepsItsData(t *testing.T) {
	w := ordersWorkspace(t, oneStack)
	w.edit("live.json", `"MemorySize": 1024`, `"MemorySize": 2048`)
	d := w.startDaemon()
	opened := d.want("opened " + memoryDrift)[0]
	d.stop(syscall.SIGTERM)

	w.edit("live.json", `"Configuration"`, manyTags(2000))
	cmd := w.command("daemon", "--config", "tfwitness.yaml")
	shell, err := exec.LookPath("sh")
	must(t, err)
	cmd.Path, cmd.Args = shell, append([]string{"sh", "-c", `ulimit -f 256 && exec "$@"`, "sh"}, cmd.Args...)
	d = w.start(cmd)
	for d.next() != "" {
		t.Error("the daemon reported a pass that it could not save")
	}
	if status, _ := d.stop(syscall.Signal(0)); status != 1 || !strings.Contains(d.stderr(), "findings.db") {
		t.Errorf("exit status %d:\n%s", status, d.stderr())
	}
	if open := w.run("findings", "--data-dir", "data", "--format", "json").stdout; strings.Count(open, "\n") != 1 || !strings.Contains(open, opened.ID) {
		t.Errorf("open findings:\n%s", open)
	}
}
