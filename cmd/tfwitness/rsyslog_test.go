package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// siem is the far end of a real rsyslogd.
type siem struct {
	t       *testing.T
	records *bufio.Scanner
	// complaints gives what rsyslogd has said.
	complaints func() []byte
}

// ship runs rsyslogd on the example configuration, with another file and port.
// The returned function waits for it to connect, which it does on its first line.
func ship(w *workspace, events string) (accept func() *siem) {
	t := w.t
	t.Helper()
	rsyslogd, err := exec.LookPath("rsyslogd")
	if err != nil {
		if rsyslogd, err = exec.LookPath("/usr/sbin/rsyslogd"); err != nil {
			t.Skip("rsyslogd is not installed; Debian's package is rsyslog")
		}
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	t.Cleanup(func() { listener.Close() })

	example, err := os.ReadFile("../../systemd/rsyslog.conf")
	must(t, err)
	w.write("shipper.conf", string(example))
	w.edit("shipper.conf", "/var/log/tfwitness/events.jsonl", filepath.Join(w.dir, events))
	w.edit("shipper.conf", `target="127.0.0.1" port="5514"`, fmt.Sprintf(`target="127.0.0.1" port="%d"`, listener.Addr().(*net.TCPAddr).Port))
	// This stands for Debian's /etc/rsyslog.conf, which names a spool and includes the rest.
	w.write("rsyslog.conf", fmt.Sprintf("$WorkDirectory %s\n$IncludeConfig %s\n", t.TempDir(), filepath.Join(w.dir, "shipper.conf")))

	log, err := os.Create(filepath.Join(w.dir, "rsyslog.log"))
	must(t, err)
	defer log.Close()
	cmd := exec.Command(rsyslogd, "-n", "-iNONE", "-f", filepath.Join(w.dir, "rsyslog.conf"))
	cmd.Stdout, cmd.Stderr = log, log
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // It may have ended by itself.
		_ = cmd.Wait()
	})

	return func() *siem {
		t.Helper()
		deadline := time.Now().Add(2 * hung)
		must(t, listener.SetDeadline(deadline))
		conn, err := listener.Accept()
		if err != nil {
			t.Fatalf("rsyslogd forwards nothing: %v\n%s", err, w.read("rsyslog.log"))
		}
		t.Cleanup(func() { conn.Close() })
		must(t, conn.SetDeadline(deadline))
		return &siem{t: t, records: bufio.NewScanner(conn), complaints: func() []byte { return w.read("rsyslog.log") }}
	}
}

// await gives the next record of a step, which rsyslogd knows only by parsing
// the line. Nothing but summaries may come before it.
func (s *siem) await(step string, priority int) (line string) {
	s.t.Helper()
	for s.records.Scan() {
		// Priority and version, time, host, program, process, step, structured data, message.
		record := strings.SplitN(s.records.Text(), " ", 8)
		switch {
		case len(record) < 8 || !json.Valid([]byte(record[7])):
			s.t.Fatalf("a record without a whole JSON line: %.500q", record)
		case record[5] == step && record[0] == "<"+strconv.Itoa(priority)+">1":
			return record[7]
		case record[5] != "summary":
			s.t.Fatalf("want %s with the priority %d, got %q", step, priority, record)
		}
	}
	s.t.Fatalf("no %s arrived: %v\n%s", step, s.records.Err(), s.complaints())
	return ""
}

func TestRsyslogShipsAFindingsLife(t *testing.T) {
	t.Parallel()
	const local0Warning, local0Info = 132, 134
	for format := range lineSchemas {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			w := caseWorkspace(t, "ecr-clean-minimal")
			// An ignore that matches nothing puts its reason in every summary, and makes it long.
			ignores := "ignores:\n"
			for i := range 100 {
				ignores += fmt.Sprintf("  - {stack: other%d, reason: %s}\n", i, strings.Repeat("x", 200))
			}
			w.write("tfwitness.yaml", oneStack+ignores+"output: events.jsonl\nformat: "+format+"\n")
			w.write("events.jsonl", `{"event":"finding","status":"opened","half a li`)
			accept := ship(w, "events.jsonl")
			w.startDaemon()
			far := accept()
			summary := far.await("summary", local0Info)
			if len(summary) < 20_000 {
				t.Errorf("a summary of %d bytes does not try rsyslog's limit", len(summary))
			}

			w.edit("live.json", `"MUTABLE"`, `"IMMUTABLE"`)
			opened := far.await("opened", local0Warning)
			w.edit("live.json", `"IMMUTABLE"`, `"MUTABLE"`)
			resolved := far.await("resolved", local0Info)

			checker, written := newLineChecker(t, format), string(w.read("events.jsonl"))
			for _, line := range []string{summary, opened, resolved} {
				if checker.check(line); !strings.Contains(written, "\n"+line+"\n") {
					t.Errorf("the daemon did not write %.500s", line)
				}
			}
			if !strings.Contains(opened, "image_tag_mutability") || !strings.Contains(resolved, `"resolution":"mended"`) {
				t.Errorf("want the edit and its mending, got\n%s\n%s", opened, resolved)
			}
			if said := far.complaints(); len(said) > 0 {
				t.Errorf("rsyslogd complains: %s", said)
			}
		})
	}
}
