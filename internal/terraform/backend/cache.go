package backend

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"sync"

	"github.com/tfwitness/tfwitness/internal/terraform"
)

// Cache spares parsing a state whose content has not changed. The source is
// still asked on every read. It is safe for concurrent use.
type Cache struct {
	mu      sync.Mutex
	entries map[string]parsed
	used    map[string]bool
}

type parsed struct {
	state *terraform.State
	// version is the store's name for the content, if it has one.
	version string
	digest  [sha256.Size]byte
}

// NewCache returns an empty cache.
func NewCache() *Cache {
	return &Cache{entries: map[string]parsed{}, used: map[string]bool{}}
}

// Sweep forgets the states that were not read since the last Sweep.
func (c *Cache) Sweep() {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.entries, func(key string, _ parsed) bool { return !c.used[key] })
	clear(c.used)
}

func (c *Cache) get(key string) parsed {
	if c == nil {
		return parsed{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.used[key] = true
	return c.entries[key]
}

func (c *Cache) put(key string, entry parsed) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries[key], c.used[key] = entry, true
}

// content is a state's bytes on their way in.
type content struct {
	io.ReadCloser
	// size is not positive where it is unknown.
	size int64
	// version changes whenever the bytes do, and is "" if the store cannot
	// promise that.
	version string
}

// opener starts a read. If the known version is still current, it may return
// that version with no bytes.
type opener func(knownVersion string) (content, error)

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB; check that it is the right state, or split the stack", terraform.MaxBytes>>20)

// load returns the state that open yields. Content without a version is
// hashed first and, if it changed, opened again, so it is never held whole.
func (c *Cache) load(key string, open opener) (*terraform.State, error) {
	known := c.get(key)
	body, err := open(known.version)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	switch {
	case body.size > terraform.MaxBytes:
		return nil, errTooLarge
	case body.version != "" && body.version == known.version:
		return known.state, nil
	case body.version != "" || known.state == nil:
		return c.parse(key, body)
	}

	hash := sha256.New()
	if _, err := io.Copy(hash, io.LimitReader(body, terraform.MaxBytes+1)); err != nil {
		return nil, err
	}
	if [sha256.Size]byte(hash.Sum(nil)) == known.digest {
		return known.state, nil
	}
	again, err := open("")
	if err != nil {
		return nil, err
	}
	defer again.Close()
	return c.parse(key, again)
}

func (c *Cache) parse(key string, body content) (*terraform.State, error) {
	if c == nil {
		return terraform.ReadState(body)
	}
	hash := sha256.New()
	state, err := terraform.ReadState(io.TeeReader(body, hash))
	if err != nil {
		return nil, err
	}
	c.put(key, parsed{state, body.version, [sha256.Size]byte(hash.Sum(nil))})
	return state, nil
}
