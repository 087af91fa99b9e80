package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tfwitness/tfwitness/internal/finding"
)

func TestOnlyTheJournalGetsPriorities(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "ecr-clean-minimal")
	w.write("tfwitness.yaml", strings.Replace(oneStack, "dir: .", "dir: absent", 1))
	stderr, err := os.Create(filepath.Join(w.dir, "stderr"))
	must(t, err)
	defer stderr.Close()
	var stream syscall.Stat_t
	must(t, syscall.Fstat(int(stderr.Fd()), &stream))
	w.env = []string{fmt.Sprintf("JOURNAL_STREAM=%d:%d", stream.Dev, stream.Ino)}

	if out := w.run("config", "check", "absent.yaml"); !strings.HasPrefix(out.stderr, "tfwitness: ") {
		t.Errorf("another stream gets %q", out.stderr)
	}
	refused, running := w.command("config", "check", "absent.yaml"), w.command("daemon", "--config", "tfwitness.yaml")
	refused.Stderr, running.Stderr = stderr, stderr
	_ = refused.Run() // It fails, as it should.
	must(t, running.Start())
	defer func() { _, _ = running.Process.Kill(), running.Wait() }()
	for _, want := range []string{"<3>tfwitness: open absent.yaml", "\n<6>{\"level\":\"info\"", "\n<3>{\"level\":\"error\"", "doctor --as-service"} {
		eventually(t, want, func() bool { return strings.Contains(string(w.read("stderr")), want) })
	}
}

func TestAReloadIsAnsweredAndShowsInTheStatus(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "ecr-count-number-console")
	w.env = []string{"RUNTIME_DIRECTORY=" + t.TempDir()}
	hear := hearAsSystemd(w)
	awaitStatus := func(phrase string) {
		t.Helper()
		eventually(t, phrase, func() bool { return strings.Contains(hear(), phrase) })
	}
	w.write("tfwitness.yaml", oneStack+"output: events.jsonl\n")
	d := w.startDaemon()
	awaitStatus("STATUS=Findings: 1 open")
	reload := func(file string) outcomeOfRun {
		w.write("tfwitness.yaml", strings.Replace(file, "1s", "1h", 1))
		return w.run("reload", "--config", "tfwitness.yaml", strconv.Itoa(d.cmd.Process.Pid))
	}

	// Only the daemon knows that its own environment lacks the variable.
	w.env = append(w.env, "HOOK="+w.url)
	reload(oneStack+"notify: [{url_env: HOOK}]\n").wantRefusal(t, "HOOK is not set", "restart")
	awaitStatus("The last reload was refused.")
	reload(oneStack).want(t, 0)
	awaitStatus("READY=1")
	w.env = nil
	reload(oneStack+"intervall: 1s\n").wantRefusal(t, `"intervall"`)
	w.run("reload", "0").wantRefusal(t, "no process id")
}

func TestAWebhookThatHangsHoldsNothingUp(t *testing.T) {
	t.Parallel()
	// An event whose reply the first daemon did not wait for comes again, so each target has its own channel.
	w, posts, messages := caseWorkspace(t, "ecr-count-number-console"), make(chan []byte, 8), make(chan []byte, 8)
	hooks := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		switch body, _ := io.ReadAll(r.Body); r.URL.Path {
		case "/hangs":
			<-r.Context().Done()
		case "/chat":
			messages <- body
		default:
			posts <- body
		}
	}))
	t.Cleanup(hooks.Close)
	w.env = []string{"CHAT=" + hooks.URL + "/hangs", "PAGER_URL=" + hooks.URL}
	w.write("tfwitness.yaml", oneStack+"format: json\nnotify: [{url_env: CHAT}, {url_env: PAGER_URL, format: json}]\n")
	d := w.startDaemon()
	opened := d.settle(1)
	eventually(t, "a post", func() bool { return len(posts) > 0 })
	var posted struct {
		finding.Event
		Hostname string
	}
	if must(t, json.Unmarshal(<-posts, &posted)); posted.EventID != opened[0].EventID || posted.Hostname != hostname() {
		t.Errorf("posted %+v, and wrote %+v", posted, opened)
	}
	if status, _ := d.stop(syscall.SIGTERM); status != 0 {
		t.Errorf("exit status %d\n%s", status, d.stderr())
	}

	w.env[0] = "CHAT=" + hooks.URL + "/chat"
	w.startDaemon()
	eventually(t, "the message that waited", func() bool { return len(messages) > 0 })
	if message := string(<-messages); !strings.Contains(message, `"blocks"`) || !strings.Contains(message, opened[0].Address) {
		t.Errorf("after a restart, Slack gets %s", message)
	}
}

func TestDoctorAsServiceIsNotRoot(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "ecr-clean-minimal")
	w.write("secret.tfvars", "")
	w.write("tfwitness.yaml", oneStack+"    var_files: [secret.tfvars]\n")
	for _, path := range []string{filepath.Dir(w.dir), w.dir, filepath.Join(w.dir, "tfwitness.yaml")} {
		must(t, os.Chmod(path, 0o755))
	}
	if out := w.run("doctor", "--config", "tfwitness.yaml"); out.status != 0 {
		t.Fatalf("its owner gets\n%s%s", out.stdout, out.stderr)
	}
	out := w.run("doctor", "--config", "tfwitness.yaml", "--as-service")
	if os.Geteuid() != 0 {
		out.wantRefusal(t, "sudo")
		return
	}
	if said := out.stdout + out.stderr; out.status != 1 || strings.Contains(said, "no running systemd") &&
		!strings.Contains(said, "permission denied\n       Let the user") {
		t.Errorf("exit status %d with\n%s", out.status, said)
	}
}

func TestTheTimerHasAFormatOfItsOwnAndReportsThatItReadNothing(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "ecr-clean-minimal")
	packaged, err := os.ReadFile("../../systemd/tfwitness.yaml")
	must(t, err)
	absent := strings.Replace(string(packaged), "s3://acme-state/shop/terraform.tfstate", "absent.tfstate", 1)
	for format, file := range map[string]string{"ecs": absent, "json": strings.Replace(absent, "timer_format: ecs", "", 1)} {
		w.write("tfwitness.yaml", file)
		out := w.run("audit", "--config", "tfwitness.yaml", "--timer")
		if out.status != 1 || !strings.Contains(out.stdout, `"kind":"unverified"`) || !strings.Contains(out.stdout, `"complete":false`) ||
			!strings.Contains(out.stderr, "stack shop") {
			t.Errorf("exit status %d with\n%s%s", out.status, out.stdout, out.stderr)
		}
		newLineChecker(t, format).check(out.stdout)
		w.run("audit", "--config", "tfwitness.yaml").wantRefusal(t, "stack shop")
	}
}
