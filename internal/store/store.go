// Package store keeps the daemon's findings and their history on disk.
//
// The database is open only for the length of a transaction, because bbolt
// locks it and `tfwitness findings` must read it while the daemon runs.
package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/tfwitness/tfwitness/internal/finding"
)

// maxHistory bounds the delivered events that are kept, whatever their age.
const maxHistory = 200_000

// Store is a data directory, held by one daemon. It is safe for concurrent use.
type Store struct {
	path   string
	key    []byte
	cursor *cursor

	mu sync.Mutex
	// saved is what the database holds, so that only changes are written.
	saved  map[string][]byte
	newest uint64
	// places holds each webhook's cursor.
	places map[string]uint64
}

// Open takes hold of a data directory, which it creates if need be, and checks
// all that is in it. It changes nothing in one that it refuses.
func Open(dir string) (*Store, Memory, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, Memory{}, fmt.Errorf("data directory: %w; set data_dir to one that this user may write", err)
	}
	held, err := holdCursor(dir)
	if err != nil {
		return nil, Memory{}, err
	}
	s := &Store{path: filepath.Join(dir, databaseFile), cursor: held}
	memory, err := s.load(dir)
	if err != nil {
		return nil, Memory{}, errors.Join(err, s.Close())
	}
	return s, memory, nil
}

func (s *Store) load(dir string) (Memory, error) {
	if _, err := os.Stat(s.path); errors.Is(err, fs.ErrNotExist) {
		if err := create(s.path); err != nil {
			return Memory{}, err
		}
	}
	var memory Memory
	var meta metadata
	var version int
	err := view(s.path, func(tx *bolt.Tx) (err error) {
		if meta, err = decode[metadata](tx.Bucket(metaBucket).Get(metaKey)); err != nil {
			return err
		}
		for _, t := range memory.tables() {
			if err := t.load(tx); err != nil {
				return err
			}
		}
		if s.places, err = readPlaces(tx); err != nil {
			return err
		}
		version, s.newest = versionOf(tx), tx.Bucket(eventsBucket).Sequence()
		return verify(tx)
	})
	if err != nil {
		return Memory{}, err
	}
	if s.key, err = loadKey(dir); err != nil {
		return Memory{}, err
	}
	s.saved = memory.entries()
	if version < formatVersion {
		if err := s.migrate(memory); err != nil {
			return Memory{}, err
		}
	}
	memory.restorePaths()
	if meta.KeyID != keyID(s.key) {
		memory.forgetDigests()
	}
	return memory, s.cursor.resume(meta.ID, meta.Delivered, s.newest)
}

// Key is the secret that keys the digests of values. It is in a file of its own, so that a
// copy of the database gives nothing to guess against.
func (s *Store) Key() []byte { return s.key }

// Close lets go of the directory.
func (s *Store) Close() error { return s.cursor.close() }

// Commit saves a pass, whole or not at all: what to remember, and the events to
// deliver. It drops the events from before expiry that nothing awaits, and gives
// the place of the newest event.
func (s *Store) Commit(memory Memory, events []finding.Event, expiry time.Time) (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	current, delivered, newest := memory.entries(), s.cursor.position(), s.newest
	err := update(s.path, func(tx *bolt.Tx) error {
		if err := saveChanges(tx, s.saved, current); err != nil {
			return err
		}
		history := tx.Bucket(eventsBucket)
		history.FillPercent = 1 // Events are only appended.
		for _, event := range events {
			newest++
			if err := history.Put(sequenceKey(newest), encode(event)); err != nil {
				return err
			}
		}
		meta := metadata{ID: s.cursor.storeID, KeyID: keyID(s.key), Delivered: delivered}
		return errors.Join(history.SetSequence(newest), prune(history, s.slowest(), expiry), tx.Bucket(metaBucket).Put(metaKey, encode(meta)))
	})
	if err == nil {
		s.saved, s.newest = current, newest
	}
	return s.newest, err
}

func prune(history *bolt.Bucket, delivered uint64, expiry time.Time) error {
	c := history.Cursor()
	var expired [][]byte
	for key, value := c.First(); key != nil && binary.BigEndian.Uint64(key) <= delivered; key, value = c.Next() {
		event, err := decode[finding.Event](value)
		if err != nil {
			return err
		}
		if !event.Time.Before(expiry) && delivered-binary.BigEndian.Uint64(key) < maxHistory {
			break
		}
		expired = append(expired, key)
	}
	for _, key := range expired {
		if err := history.Delete(key); err != nil {
			return err
		}
	}
	return nil
}

// Queued is an event that awaits delivery, and its place in the history.
type Queued struct {
	Place uint64
	Event finding.Event
}

// Undelivered gives the oldest events that await delivery, up to a place and a number.
func (s *Store) Undelivered(upTo uint64, most int) ([]Queued, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	from := s.cursor.position() + 1
	if from > upTo {
		return nil, nil
	}
	var queued []Queued
	err := view(s.path, func(tx *bolt.Tx) (err error) {
		queued, err = readEvents(tx, from, upTo, most)
		return err
	})
	return queued, err
}

func readEvents(tx *bolt.Tx, from, upTo uint64, most int) (queued []Queued, err error) {
	c := tx.Bucket(eventsBucket).Cursor()
	for key, value := c.Seek(sequenceKey(from)); key != nil && len(queued) < most; key, value = c.Next() {
		place := binary.BigEndian.Uint64(key)
		event, err := decode[finding.Event](value)
		if err != nil || place > upTo {
			return queued, err
		}
		queued = append(queued, Queued{place, event})
	}
	return queued, nil
}

// Delivered records that every event up to place has been written out.
func (s *Store) Delivered(place uint64) error { return s.cursor.advance(place) }

// Backlog gives the place of the newest event, and how many await delivery.
func (s *Store) Backlog() (newest, waiting uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.newest, s.newest - s.cursor.position()
}
