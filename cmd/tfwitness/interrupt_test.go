package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
)

// terminate gives the exit status after SIGTERM, and -1 if that did not end the process.
func terminate(t *testing.T, cmd *exec.Cmd) int {
	t.Helper()
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	defer time.AfterFunc(hung, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait() // The status says how it went.
	return cmd.ProcessState.ExitCode()
}

func TestDaemonWaitsForTheReadersOfAFIFO(t *testing.T) {
	w := ordersWorkspace(t, oneStack+"output: events\n")
	fifo := filepath.Join(w.dir, "events")
	must(t, syscall.Mkfifo(fifo, 0o600))
	d := w.startDaemon()
	for reader, size := range []string{"1024", "10240"} {
		w.edit("live.json", `"MemorySize": `+size, `"MemorySize": `+size+"0")
		eventually(t, "the output to fail", func() bool { return strings.Count(d.stderr(), "output fails") > reader })
		// With a writer of its own, the reader sees no end before the daemon's next try.
		pipe, err := os.OpenFile(fifo, os.O_RDWR, 0)
		must(t, err)
		must(t, pipe.SetReadDeadline(time.Now().Add(hung)))
		lines := bufio.NewScanner(pipe)
		for lines.Scan() && !strings.Contains(lines.Text(), `"live":`+size+"0") {
			continue
		}
		must(t, lines.Err())
		pipe.Close()
	}
	if status, _ := d.stop(syscall.SIGTERM); status != 0 {
		t.Errorf("exit status %d:\n%s", status, d.stderr())
	}
}

func TestDaemonStopsThoughNobodyReadsItsLinesOrItsDiagnostics(t *testing.T) {
	w := ordersWorkspace(t, oneStack)
	notified := listenForSystemd(w)
	unread, full, err := os.Pipe()
	must(t, err)
	defer unread.Close()
	defer full.Close()
	must(t, full.SetWriteDeadline(time.Now().Add(200*time.Millisecond)))
	_, _ = full.Write(make([]byte, 1<<20)) // It gives up once the pipe is full.
	cmd := w.command("daemon", "--config", "tfwitness.yaml")
	cmd.Stdout, cmd.Stderr = full, full
	must(t, cmd.Start())
	notified()
	if status := terminate(t, cmd); status != 0 {
		t.Errorf("exit status %d", status)
	}
}

func TestAuditStopsWhileItWaitsForAState(t *testing.T) {
	w := ordersWorkspace(t, "")
	stdin, feed, err := os.Pipe()
	must(t, err)
	defer feed.Close()
	w.stdin = stdin
	cmd := w.command("audit", "--state", "-")
	must(t, cmd.Start())
	stdin.Close()
	// This is more than a pipe holds, so the command is reading by the time it is written.
	_, err = feed.WriteString(`{"version": 4,` + strings.Repeat(" ", 1<<20))
	must(t, err)
	if status := terminate(t, cmd); status != 1 {
		t.Errorf("exit status %d", status)
	}
}

func TestADeniedListingLeavesTheOtherStatesAudited(t *testing.T) {
	w := ordersWorkspace(t, "")
	w.aws.SetOptions(fakeaws.Options{Deny: []string{"s3"}})
	const glob = "s3://states/*.tfstate"
	out := w.audit("--state", "terraform.tfstate", "--state", glob)
	if out.want(t, 3, stackUnread); out.summary.Resources.Checked == 0 || out.findings[0].Stack != glob {
		t.Errorf("the audit gives\n%s", out.stdout)
	}
	w.run("audit", "--state", glob).wantRefusal(t, "cannot be listed", "s3:ListBucket")
	w.run("audit", "--state", "terraform.tfstate", "--state", "*.gone").wantRefusal(t, "nothing matches")
	if out := w.run("audit", "--state", "*.gone", "--format", "json"); out.status != 1 || !strings.Contains(out.stdout, `"stack":"*.gone"`) {
		t.Errorf("with no state at all, the exit status is %d and the events are %q", out.status, out.stdout)
	}
}
