package daemon

import (
	"context"
	"time"
)

// schedule runs pass at once and then every interval, counted from start to
// start, until ctx ends or a pass fails. Passes never overlap, and one that
// overruns is followed by one more, not by all that it held up. A signal on wake
// starts the next pass early.
func schedule(ctx context.Context, interval func() time.Duration, wake <-chan struct{}, pass func(context.Context) error) error {
	for ctx.Err() == nil {
		started := time.Now()
		if err := pass(ctx); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
		case <-wake:
		case <-time.After(time.Until(started.Add(interval()))):
		}
	}
	return ctx.Err()
}
