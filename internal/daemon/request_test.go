package daemon

import (
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAReloadWithNoAnswerFailsOnABrokenBaseline(t *testing.T) {
	r := newRig(t, "ecr-clean-minimal", shopStack+"baseline: baseline.yaml\n")
	r.write("baseline.yaml", "<<<<<<< HEAD\n")
	t.Setenv("RUNTIME_DIRECTORY", "")
	received := make(chan os.Signal, 1)
	signal.Notify(received, syscall.SIGHUP)
	defer signal.Stop(received)
	err := RequestReload(t.Context(), os.Getpid(), filepath.Join(r.dir, "tfwitness.yaml"))
	if <-received; err == nil || !strings.Contains(err.Error(), "baseline") {
		t.Errorf("got %v", err)
	}
}
