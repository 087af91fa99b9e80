package daemon

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/attribution"
	"github.com/tfwitness/tfwitness/internal/finding"
)

const (
	// mostHeld bounds the messages that await their look. The rest stay in the queue.
	mostHeld     = 2000
	idlePause    = 250 * time.Millisecond
	longestRetry = 8 * time.Second
)

// feed turns the queue's messages into hints, and deletes those that are done with.
type feed struct {
	*daemon
	feedMetrics

	mu       sync.Mutex
	receipts []string
	finished chan struct{}
}

// link is a login to the configured queue, kept until it fails or the configuration is reloaded.
type link struct {
	setup *setup
	pass  *collectors.Pass
	queue *collectors.Queue
}

func (l *link) use(ctx context.Context, current *setup, work func(*collectors.Queue) error) (err error) {
	if l.setup != current {
		l.close()
		l.setup, l.pass = current, current.estate.Collector().Begin(ctx)
		l.queue, err = l.pass.Queue(current.Feed.QueueURL)
	}
	if err == nil {
		err = work(l.queue)
	}
	if err != nil {
		l.close()
	}
	return err
}

func (l *link) close() {
	if l.pass != nil {
		l.pass.Close()
	}
	*l = link{}
}

// receive never gives up on a queue. While that fails, the full passes are all there is.
func (f *feed) receive(ctx context.Context) {
	var l link
	defer l.close()
	var retry time.Duration
	for ctx.Err() == nil {
		current := f.setup.Load()
		if current.Feed.QueueURL == "" {
			f.up.Reset()
		} else if l.setup != current && retry == 0 {
			// The first answer may take as long as a poll.
			f.up.WithLabelValues().Set(1)
		}
		if current.Feed.QueueURL == "" || f.hints.messages() >= mostHeld {
			sleep(ctx, 4*idlePause)
			continue
		}
		var messages []collectors.Message
		began := time.Now()
		err := l.use(ctx, current, func(q *collectors.Queue) (err error) {
			messages, err = q.Receive()
			return err
		})
		if ctx.Err() != nil {
			return
		}
		f.answered(err == nil)
		if err != nil {
			if retry == 0 {
				f.log.Warn("the feed cannot be read, so changes are seen by full passes only", zap.Error(err))
			}
			retry = min(max(2*retry, time.Second), longestRetry)
			sleep(ctx, retry)
			continue
		}
		if retry > 0 {
			f.log.Info("the feed can be read again")
		}
		retry = 0
		for _, message := range messages {
			f.take(message)
		}
		if len(messages) == 0 {
			sleep(ctx, idlePause-time.Since(began))
		}
	}
}

func (f *feed) take(message collectors.Message) {
	change := attribution.ParseMessage([]byte(message.Body))
	if len(change.Families) == 0 {
		f.messages.WithLabelValues("dropped").Inc()
		f.done(message.ReceiptHandle)
		return
	}
	f.messages.WithLabelValues("followed").Inc()
	h := hint{families: change.Families, made: change.Time, manner: manner{prompt: true}, due: time.Now().Add(gathering), receipt: message.ReceiptHandle}
	if call := change.Call; call != nil {
		f.trail.Add(call)
		h.applying = call.Author.Via == finding.ViaTerraform || call.Author.Via == finding.ViaCloudFormation
	}
	f.hints.add(h)
}

// done has a message deleted. It never waits.
func (f *feed) done(receipt string) {
	if receipt == "" {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.receipts = append(f.receipts, receipt)
	select {
	case f.finished <- struct{}{}:
	default:
	}
}

// deleteDone does not try twice: a message that stays is received again, which does no harm.
func (f *feed) deleteDone(ctx context.Context) {
	var l link
	defer l.close()
	failing := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.finished:
		}
		sleep(ctx, gathering)
		f.mu.Lock()
		receipts := f.receipts
		f.receipts = nil
		f.mu.Unlock()
		current := f.setup.Load()
		if len(receipts) == 0 || current.Feed.QueueURL == "" {
			continue
		}
		err := l.use(ctx, current, func(q *collectors.Queue) error { return q.Delete(receipts) })
		if err != nil && ctx.Err() == nil {
			if f.failures.WithLabelValues("delete").Inc(); !failing {
				f.log.Warn("the feed's messages cannot be deleted, and will come again", zap.Error(err))
			}
		}
		failing = err != nil
	}
}
