package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tfwitness/tfwitness/internal/finding"
)

// hung is how long a test waits for something that should take a second or two.
const hung = time.Minute

const oneStack = `interval: 1s
data_dir: data
quota_share: 0
stacks:
  - name: shop
    state: terraform.tfstate
    dir: .
`

// runningDaemon is the real process.
type runningDaemon struct {
	t     *testing.T
	cmd   *exec.Cmd
	lines chan string
	// diagnostics is the file that has its standard error.
	diagnostics string
}

func (w *workspace) startDaemon() *runningDaemon {
	w.t.Helper()
	return w.start(w.command("daemon", "--config", "tfwitness.yaml"))
}

func (w *workspace) start(cmd *exec.Cmd) *runningDaemon {
	w.t.Helper()
	d := &runningDaemon{t: w.t, cmd: cmd, lines: make(chan string), diagnostics: filepath.Join(w.t.TempDir(), "stderr")}
	stderr, err := os.Create(d.diagnostics)
	must(w.t, err)
	defer stderr.Close()
	output, stdout, err := os.Pipe()
	must(w.t, err)
	defer stdout.Close()
	cmd.Stdout, cmd.Stderr = stdout, stderr
	must(w.t, cmd.Start())
	go d.read(output)
	w.t.Cleanup(func() { d.stop(syscall.SIGKILL) })
	return d
}

func (d *runningDaemon) read(output io.ReadCloser) {
	defer close(d.lines)
	defer output.Close()
	scanner := bufio.NewScanner(output)
	for scanner.Scan() {
		d.lines <- scanner.Text()
	}
}

func (d *runningDaemon) stderr() string {
	text, _ := os.ReadFile(d.diagnostics)
	return string(text)
}

// next gives the next line, and "" once the process has closed its output.
func (d *runningDaemon) next() string {
	d.t.Helper()
	select {
	case line := <-d.lines:
		return line
	case <-time.After(hung):
		d.t.Fatalf("the daemon writes nothing:\n%s", d.stderr())
		return ""
	}
}

// stop gives the exit status, and the lines that were not yet read.
func (d *runningDaemon) stop(signal os.Signal) (status int, rest []string) {
	d.t.Helper()
	_ = d.cmd.Process.Signal(signal) // It may have ended by itself.
	for line := d.next(); line != ""; line = d.next() {
		rest = append(rest, line)
	}
	_ = d.cmd.Wait() // The status says how it went.
	return d.cmd.ProcessState.ExitCode(), rest
}

func (d *runningDaemon) event(line string) (e finding.Event, isFinding bool) {
	d.t.Helper()
	if line == "" {
		d.t.Fatalf("the daemon has ended:\n%s", d.stderr())
	}
	must(d.t, json.Unmarshal([]byte(line), &e))
	return e, e.Status != ""
}

// settle waits for a number of events, however slow the machine, and then for
// enough passes to show that nothing else happens: the one under way, which may
// have missed a change, one that sees it, and one that confirms it.
func (d *runningDaemon) settle(atLeast int) (events []finding.Event) {
	d.t.Helper()
	began := time.Now()
	// A pass ends with its summary, so its events are never split between two calls.
	for passes, midPass := 0, false; midPass || passes < 3 || len(events) < atLeast && time.Since(began) < hung; {
		var e finding.Event
		if e, midPass = d.event(d.next()); midPass {
			events = append(events, e)
		} else if e.Time.After(began) {
			passes++
		}
	}
	return events
}

// want checks the events of the coming passes as "status kind address path resolution".
func (d *runningDaemon) want(events ...string) []finding.Event {
	d.t.Helper()
	seen := d.settle(len(events))
	var got []string
	for _, e := range seen {
		got = append(got, strings.Join(strings.Fields(fmt.Sprintln(e.Status, e.Kind, e.Address, e.Path, e.Resolution)), " "))
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(events))) {
		d.t.Fatalf("events\n  %s\nwant\n  %s\n%s", strings.Join(got, "\n  "), strings.Join(events, "\n  "), d.stderr())
	}
	return seen
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(hung); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
