package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
)

// cursor is the place of the last event that was delivered. It moves after every
// event, so it has a file of its own: one write survives a kill, where a
// transaction would cost two syncs. A lock on that file keeps a second daemon out.
type cursor struct {
	file    *os.File
	storeID string
	place   atomic.Uint64
}

func holdCursor(dir string) (*cursor, error) {
	file, err := os.OpenFile(filepath.Join(dir, cursorFile), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("data directory: %w", err)
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, fmt.Errorf("data directory %s is locked: another tfwitness daemon is using it", dir)
		}
		return nil, fmt.Errorf("lock data directory %s: %w", dir, err)
	}
	return &cursor{file: file}, nil
}

// resume trusts the file only if it is about this database.
func (c *cursor) resume(storeID string, checkpoint, newest uint64) error {
	var id string
	var place uint64
	if _, err := fmt.Fscanf(c.file, "%s %d", &id, &place); err != nil || id != storeID {
		place = 0
	}
	c.storeID = storeID
	return c.advance(min(max(place, checkpoint), newest))
}

// advance overwrites the file at a fixed width, which needs no new space.
func (c *cursor) advance(place uint64) error {
	if _, err := c.file.WriteAt(fmt.Appendf(nil, "%s %020d\n", c.storeID, place), 0); err != nil {
		return fmt.Errorf("store: %w", err)
	}
	c.place.Store(place)
	return nil
}

func (c *cursor) position() uint64 { return c.place.Load() }

func (c *cursor) close() error { return c.file.Close() }
