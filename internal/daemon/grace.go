package daemon

import (
	"context"
	"time"
)

// stopGrace bounds the wait for work that cannot be interrupted, such as a
// blocked write. The store is safe to leave at any moment.
const stopGrace = 2 * time.Second

// withGrace gives what work returns, unless that takes longer than grace once ctx has ended.
func withGrace(ctx context.Context, grace time.Duration, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(grace):
		return nil
	}
}
