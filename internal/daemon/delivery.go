package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/report"
	"github.com/tfwitness/tfwitness/internal/store"
)

const (
	eventsAtOnce = 1000
	batchesHeld  = 16
	retryDelay   = time.Second
	// readerPatience is how long, in one batch, events wait for the one before
	// to be read. While they do, a kill repeats no more than one.
	readerPatience = 2 * time.Second
	longestPoll    = 100 * time.Millisecond
)

// batch asks for the stored events up to a place, and then a restatement and a summary.
type batch struct {
	upTo        uint64
	restatement *restatement
	summary     *finding.Summary
}

// delivery writes events from the store to the sink, on a goroutine of its own,
// so that a sink that fails or blocks holds up no pass and loses no event.
type delivery struct {
	store   *store.Store
	sink    *sink
	options func() report.Options
	log     *zap.Logger
	failed  func()
	// down is told when the output starts and stops failing.
	down     func(bool)
	batches  chan batch
	restated restatedAt
	// newest is the place up to which events have been dispatched, in a batch or without one.
	newest atomic.Uint64
	// unread holds the events that are written but may still be in a pipe. The
	// store's cursor stays before them, since a reader that dies takes them along.
	unread []writtenEvent
	// pulse beats when a line is first tried, and rests once it is written and read.
	pulse pulse
}

// writtenEvent is an event's place in the store, and the sink's count of bytes after it.
type writtenEvent struct {
	place uint64
	end   int64
}

// dispatch never waits, and its callers take turns. The oldest summary gives way, but
// only to a newer one; its events are in the next batch too.
func (d *delivery) dispatch(b batch) {
	if d.newest.Store(b.upTo); b.summary == nil && len(d.batches) > 0 {
		// Its events follow the last batch.
		return
	}
	for {
		select {
		case d.batches <- b:
			return
		default:
			select {
			case <-d.batches:
			default:
			}
		}
	}
}

func (d *delivery) run(ctx context.Context) error {
	for {
		if err := cmp.Or(d.confirm(), ctx.Err()); err != nil {
			return err
		}
		var poll <-chan time.Time
		if len(d.unread) > 0 {
			poll = time.After(longestPoll)
		}
		select {
		case <-ctx.Done():
		case <-poll:
		case b := <-d.batches:
			err := d.deliver(ctx, b)
			if newest := d.newest.Load(); err == nil && newest > b.upTo && len(d.batches) == 0 {
				err = d.deliver(ctx, batch{upTo: newest})
			}
			if err != nil {
				return err
			}
		}
	}
}

func (d *delivery) deliver(ctx context.Context, b batch) error {
	patience := readerPatience
	for {
		if err := d.confirm(); err != nil {
			return err
		}
		if len(d.unread) > 0 {
			patience = 0
		}
		waiting, err := d.store.Undelivered(b.upTo, len(d.unread)+eventsAtOnce)
		if err != nil {
			return err
		}
		if len(waiting) <= len(d.unread) {
			break
		}
		if err := d.send(ctx, waiting[len(d.unread):], &patience); err != nil {
			return err
		}
	}
	if err := d.restate(ctx, b.restatement); err != nil || b.summary == nil {
		return err
	}
	return d.insist(ctx, func() error { return report.WriteSummary(d.sink, d.options(), *b.summary) })
}

// send stops early if the sink has left a pipe with events in it, which are then due again.
func (d *delivery) send(ctx context.Context, events []store.Queued, patience *time.Duration) error {
	for _, queued := range events {
		if err := d.insist(ctx, func() error { return report.WriteEvent(d.sink, d.options(), queued.Event) }); err != nil {
			return err
		}
		if d.stranded() {
			return nil
		}
		d.unread = append(d.unread, writtenEvent{queued.Place, d.sink.written})
		for pause := 10 * time.Microsecond; ; pause = min(2*pause, longestPoll) {
			if err := d.confirm(); err != nil {
				return err
			}
			if len(d.unread) == 0 || *patience <= 0 || ctx.Err() != nil {
				break
			}
			began := time.Now()
			time.Sleep(pause)
			*patience -= time.Since(began)
		}
	}
	return nil
}

func (d *delivery) stranded() bool { return len(d.unread) > 0 && d.unread[0].end <= d.sink.current }

// confirm moves the store's cursor past the events that have been read.
func (d *delivery) confirm() error {
	if d.stranded() {
		d.unread = nil
	}
	for len(d.unread) > 0 && d.unread[0].end <= d.sink.taken() {
		if err := d.store.Delivered(d.unread[0].place); err != nil {
			return err
		}
		d.unread = d.unread[1:]
		d.pulse.beat()
	}
	if len(d.unread) == 0 {
		d.pulse.rest()
	}
	return nil
}

func (d *delivery) insist(ctx context.Context, write func() error) error {
	if len(d.unread) == 0 {
		d.pulse.beat()
	}
	for attempt := 0; ctx.Err() == nil; attempt++ {
		err := write()
		switch {
		case err == nil && attempt > 0:
			d.log.Info("output works again")
			d.down(false)
			return nil
		case err == nil:
			return nil
		case errors.Is(err, errStdoutClosed):
			// Only a restart gets a new pipe.
			return fmt.Errorf("%w; undelivered events stay in the store", err)
		case attempt == 0:
			d.log.Error("output fails; events wait in the store", zap.Error(err))
			d.down(true)
		}
		d.failed()
		select {
		case <-ctx.Done():
		case <-time.After(retryDelay):
		}
	}
	return ctx.Err()
}
