package main

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// hearAsSystemd gives every message in turn.
func hearAsSystemd(w *workspace) (next func() string) {
	w.t.Helper()
	// A test's own directory can have too long a name for a socket.
	dir, err := os.MkdirTemp("", "notify")
	must(w.t, err)
	path := filepath.Join(dir, "socket")
	socket, err := net.ListenPacket("unixgram", path)
	must(w.t, err)
	w.t.Cleanup(func() { socket.Close(); os.RemoveAll(dir) })
	w.env = append(w.env, "NOTIFY_SOCKET="+path)
	// Like systemd, keep reading: a full socket would block the daemon.
	heard := make(chan string, 1000)
	go func() {
		message := make([]byte, 256)
		for n, _, err := socket.ReadFrom(message); err == nil; n, _, err = socket.ReadFrom(message) {
			heard <- string(message[:n])
		}
	}()
	return func() string {
		select {
		case message := <-heard:
			return message
		case <-time.After(hung):
			w.t.Fatal("systemd hears nothing")
			return ""
		}
	}
}

// listenForSystemd gives the first line of each message that is no status.
func listenForSystemd(w *workspace) (next func() string) {
	w.t.Helper()
	hear := hearAsSystemd(w)
	return func() string {
		for deadline := time.Now().Add(hung); time.Now().Before(deadline); {
			if first, _, _ := strings.Cut(hear(), "\n"); !strings.HasPrefix(first, "STATUS=") {
				return first
			}
		}
		return "nothing but its status"
	}
}
