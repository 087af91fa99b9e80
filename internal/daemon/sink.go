package daemon

import (
	"bytes"
	"io"
	"os"
	"sync/atomic"
)

// sink is standard output, or a file that can be opened again after rotation.
// Only reopen may be called from another goroutine than the writer's.
type sink struct {
	stdout io.Writer
	file   *os.File
	path   string
	// next holds the path to switch to before the next write.
	next atomic.Pointer[string]
	// torn is set while the output ends in the middle of a line.
	torn bool
}

func (s *sink) reopen(path string) { s.next.Store(&path) }

// ready opens the file if it is not open.
func (s *sink) ready() error {
	if path := s.next.Swap(nil); path != nil {
		s.close()
		s.path = *path
	}
	if s.path == "" || s.file != nil {
		return nil
	}
	file, err := openOutput(s.path)
	if err != nil {
		return err
	}
	s.file, s.torn = file, endsMidLine(s.path)
	return nil
}

// openOutput lets the group read, since a shipper runs as another user.
func openOutput(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o640)
}

func endsMidLine(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	last := []byte{'\n'}
	_, _ = file.ReadAt(last, info.Size()-1)
	return last[0] != '\n'
}

// Write ends a torn line first, so that half an event cannot spoil its repeat.
func (s *sink) Write(line []byte) (int, error) {
	if err := s.ready(); err != nil {
		return 0, err
	}
	out, data := s.stdout, line
	if s.file != nil {
		out = s.file
	}
	if s.torn {
		data = append([]byte{'\n'}, line...)
	}
	n, err := out.Write(data)
	if n > 0 {
		s.torn = !bytes.HasSuffix(data[:n], []byte{'\n'})
	}
	if err != nil {
		s.close()
		return 0, err
	}
	return len(line), nil
}

func (s *sink) close() {
	if s.file != nil {
		s.file.Close()
		s.file, s.torn = nil, false
	}
}
