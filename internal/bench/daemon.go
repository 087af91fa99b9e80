package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
)

const (
	// The retention is short, so that the history reaches its steady size.
	daemonSettings = "interval: 1s\nretention: 20s\ndata_dir: data\nlisten: 127.0.0.1:0\nquota_share: 0\n"
	passes         = 200
	// The first window is the warm-up. The second is compared with the last.
	window = 50
	// flipEvery is how often the drift comes or goes, so that there are events.
	flipEvery = 4
)

// footprint holds the highest readings of one window of passes.
type footprint struct{ megabytes, goroutines, storeKB float64 }

func (b *bench) daemon() error {
	s, err := b.newSite(1, services, fakeaws.Options{})
	if err != nil {
		return err
	}
	defer s.close()
	cmd := s.command(s.binary, "daemon", "--config", configFile)
	stdout, outErr := cmd.StdoutPipe()
	stderr, errErr := cmd.StderrPipe()
	if err := errors.Join(outErr, errErr, cmd.Start()); err != nil {
		return err
	}
	windows, events, err := s.follow(stdout, stderr)
	if err := errors.Join(err, cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()); err != nil {
		return err
	}
	early, late := windows[1], windows[len(windows)-1]
	flat := late.megabytes <= 1.1*early.megabytes && late.goroutines <= 1.1*early.goroutines && late.storeKB <= early.storeKB
	b.check("the daemon, 1,000 resources: highest of passes 51-100, then of 151-200", "flat", flat,
		fmt.Sprintf("%.0f then %.0f MB, %.0f then %.0f goroutines, store %.0f then %.0f KB; %d events",
			early.megabytes, late.megabytes, early.goroutines, late.goroutines, early.storeKB, late.storeKB, events))
	return nil
}

func (s *site) follow(stdout, stderr io.Reader) (windows [passes / window]footprint, events int, err error) {
	var listening struct{ Address string }
	if err := json.NewDecoder(stderr).Decode(&listening); err != nil {
		return windows, 0, fmt.Errorf("the daemon did not start: %w", err)
	}
	worlds := [][]byte{s.live, bytes.ReplaceAll(s.live, []byte(`"Timeout":900`), []byte(`"Timeout":30`))}
	lines := bufio.NewScanner(stdout)
	for pass := 0; pass < passes; {
		if !lines.Scan() {
			return windows, events, errors.New("the daemon ended early")
		}
		if !bytes.Contains(lines.Bytes(), []byte(`"event":"summary"`)) {
			events++
			continue
		}
		if err := windows[pass/window].sample(listening.Address, filepath.Join(s.dir, "data", "findings.db")); err != nil {
			return windows, events, err
		}
		if pass++; pass%flipEvery == 0 {
			if err := s.aws.SetWorld(worlds[pass/flipEvery%2]); err != nil {
				return windows, events, err
			}
		}
	}
	return windows, events, nil
}

func (f *footprint) sample(address, database string) error {
	reply, err := http.Get("http://" + address + "/metrics")
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	metrics, readErr := io.ReadAll(reply.Body)
	resident, residentErr := metric(metrics, "process_resident_memory_bytes")
	goroutines, goroutinesErr := metric(metrics, "go_goroutines")
	info, statErr := os.Stat(database)
	if err := errors.Join(readErr, residentErr, goroutinesErr, statErr); err != nil {
		return err
	}
	f.megabytes, f.goroutines, f.storeKB = max(f.megabytes, resident/1e6), max(f.goroutines, goroutines), max(f.storeKB, float64(info.Size())/1e3)
	return nil
}

func metric(metrics []byte, name string) (float64, error) {
	match := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(metrics)
	if match == nil {
		return 0, fmt.Errorf("no metric %s", name)
	}
	return strconv.ParseFloat(string(match[1]), 64)
}
