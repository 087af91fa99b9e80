package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// usage is what one run cost.
type usage struct {
	Wall, CPU time.Duration
	// Megabytes is the peak resident size of the largest process.
	Megabytes        float64
	Status           int
	calls, throttled int
}

func (u usage) String() string {
	return fmt.Sprintf("%.1f s wall, %.2f s CPU, %.0f MB, %d calls, %d throttled",
		u.Wall.Seconds(), u.CPU.Seconds(), u.Megabytes, u.calls, u.throttled)
}

// launchCommand makes this program a small parent for the measured one. Linux
// counts a parent's memory into its child's peak, and this one holds all of AWS.
const launchCommand = "launch"

func launch(usageFile string, argv []string) int {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	started := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	state := cmd.ProcessState
	u := usage{Wall: time.Since(started), CPU: state.UserTime() + state.SystemTime(), Status: state.ExitCode()}
	if rusage, ok := state.SysUsage().(*syscall.Rusage); ok {
		if u.Megabytes = float64(rusage.Maxrss) / 1e6; runtime.GOOS != "darwin" {
			u.Megabytes *= 1024
		}
	}
	data, err := json.Marshal(u)
	if errors.Join(err, os.WriteFile(usageFile, data, 0o600)) != nil {
		return 1
	}
	return 0
}

// measure runs a command that must exit with the given status.
func (s *site) measure(status int, argv ...string) (usage, []byte, error) {
	self, err := os.Executable()
	if err != nil {
		return usage{}, nil, err
	}
	usageFile, before := filepath.Join(s.dir, "usage.json"), s.aws.Stats()
	cmd := s.command(append([]string{self, launchCommand, usageFile}, argv...)...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	runErr := cmd.Run()
	var u usage
	data, err := os.ReadFile(usageFile)
	if err := errors.Join(runErr, err, json.Unmarshal(data, &u)); err != nil || u.Status != status {
		return u, nil, errors.Join(err, fmt.Errorf("%s: exit status %d, want %d\n%s", argv[0], u.Status, status, &stderr))
	}
	after := s.aws.Stats()
	u.calls, u.throttled = after.Total-before.Total, after.Throttled-before.Throttled
	return u, stdout.Bytes(), nil
}
