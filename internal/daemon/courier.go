package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"go.uber.org/zap"

	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/report"
	"github.com/tfwitness/tfwitness/internal/store"
)

const (
	eventsAtOnce = 1000
	parcelsHeld  = 16
	retryDelay   = time.Second
)

// parcel asks for the stored events up to a place, and then a summary.
type parcel struct {
	upTo    uint64
	summary *finding.Summary
}

// courier writes events from the store to the sink, on a goroutine of its own,
// so that a sink that fails or blocks holds up no pass and loses no event.
type courier struct {
	store   *store.Store
	sink    io.Writer
	options func() report.Options
	log     *zap.Logger
	failed  func()
	parcels chan parcel
	// pulse beats when a line is first tried, and rests once it is written.
	pulse pulse
}

// dispatch never waits. The oldest summary gives way; its events are in the next parcel too.
func (c *courier) dispatch(p parcel) {
	for {
		select {
		case c.parcels <- p:
			return
		default:
			select {
			case <-c.parcels:
			default:
			}
		}
	}
}

func (c *courier) run(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case p := <-c.parcels:
			if err := c.deliver(ctx, p); err != nil {
				return err
			}
		}
	}
}

func (c *courier) deliver(ctx context.Context, p parcel) error {
	for {
		batch, err := c.store.Undelivered(p.upTo, eventsAtOnce)
		if err != nil {
			return err
		}
		if len(batch) == 0 {
			break
		}
		for _, queued := range batch {
			if err := c.insist(ctx, func() error { return report.WriteEvent(c.sink, c.options(), queued.Event) }); err != nil {
				return err
			}
			if err := c.store.Delivered(queued.Place); err != nil {
				return err
			}
		}
	}
	if p.summary == nil {
		return nil
	}
	return c.insist(ctx, func() error { return report.WriteSummary(c.sink, c.options(), *p.summary) })
}

func (c *courier) insist(ctx context.Context, write func() error) error {
	c.pulse.beat()
	defer c.pulse.rest()
	for attempt := 0; ctx.Err() == nil; attempt++ {
		err := write()
		switch {
		case err == nil && attempt > 0:
			c.log.Info("output works again")
			return nil
		case err == nil:
			return nil
		case errors.Is(err, errStdoutClosed):
			// Only a restart gets a new pipe.
			return fmt.Errorf("%w; undelivered events stay in the store", err)
		case attempt == 0:
			c.log.Error("output fails; events wait in the store", zap.Error(err))
		}
		c.failed()
		select {
		case <-ctx.Done():
		case <-time.After(retryDelay):
		}
	}
	return ctx.Err()
}
