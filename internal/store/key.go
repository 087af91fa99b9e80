package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const keySize = 32

// loadKey makes a new key where there is none, or a power cut has left an empty one.
func loadKey(dir string) ([]byte, error) {
	path := filepath.Join(dir, keyFile)
	key, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("store: %w", err)
	}
	if len(key) == keySize {
		return key, nil
	}
	key = make([]byte, keySize)
	rand.Read(key)
	return key, replaceFile(path, func(draft string) error { return os.WriteFile(draft, key, 0o600) })
}

func keyID(key []byte) string {
	sum := sha256.Sum256(key)
	return hex.EncodeToString(sum[:8])
}
