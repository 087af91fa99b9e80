package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// answerTimeout is below systemd's own for a reload.
const answerTimeout = time.Minute

// answerPath is where the daemon says how its last reload went: the file is empty,
// or has the refusal. It is "" unless systemd has given the service a runtime directory.
func answerPath() string {
	dir, _, _ := strings.Cut(os.Getenv("RUNTIME_DIRECTORY"), ":")
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, "reloaded")
}

func answerReload(refusal error) error {
	path, text := answerPath(), ""
	if path == "" {
		return nil
	}
	if refusal != nil {
		text = refusal.Error()
	}
	if err := os.WriteFile(path+".new", []byte(text), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// RequestReload signals a daemon, and returns its refusal. The signal goes even for
// a bad file, so that the output is opened again and the metrics show the refusal.
// Where the daemon cannot answer, the file's own check stands in.
func RequestReload(ctx context.Context, pid int, configPath string) error {
	path := answerPath()
	if path != "" {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := syscall.Kill(pid, syscall.SIGHUP); err != nil {
		return fmt.Errorf("signal process %d: %w", pid, err)
	}
	if path == "" {
		_, err := loadConfig(configPath)
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, answerTimeout, fmt.Errorf("process %d does not say how the reload went", pid))
	defer cancel()
	for {
		answer, err := os.ReadFile(path)
		if !errors.Is(err, fs.ErrNotExist) {
			for line := range strings.Lines(string(answer)) {
				err = errors.Join(err, errors.New(strings.TrimSpace(line)))
			}
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(50 * time.Millisecond):
		}
	}
}
