package backend

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"
)

// ErrLocked is wrapped when the backend shows that an apply holds the lock.
var ErrLocked = errors.New("it is locked, so an apply may be under way")

const (
	s3LockSuffix   = ".tflock"
	fileLockSuffix = ".lock.info"
	maxLockBytes   = 64 << 10
)

// heldLock judges the record of a lock that exists at place. A plan changes
// nothing, so its lock does not count; a record that cannot be read does.
func heldLock(record io.Reader, place string) error {
	var lock struct {
		Operation string
		Created   time.Time
	}
	err := json.NewDecoder(io.LimitReader(record, maxLockBytes)).Decode(&lock)
	if err == nil && lock.Operation == "OperationTypePlan" {
		return nil
	}
	if lock.Created.IsZero() {
		return fmt.Errorf("%w (%s)", ErrLocked, printable(place))
	}
	return fmt.Errorf("%w (%s, since %s)", ErrLocked, printable(place), lock.Created.UTC().Format(time.RFC3339))
}
