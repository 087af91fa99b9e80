package notify

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/report"
	"github.com/tfwitness/tfwitness/internal/store"
)

const (
	eventsAtOnce = 1000
	// slackPace is the time between messages that Slack allows a webhook.
	slackPace = time.Second
	// The wait after a failure doubles from firstRetry to longestRetry.
	firstRetry   = time.Second
	longestRetry = 30 * time.Second
	// refusalsBorne is how often in a row an event is refused before another is tried in its place.
	refusalsBorne = 3
)

// sender posts to one target, in the order of the events.
type sender struct {
	Target
	store             *store.Store
	options           report.Options
	log               *zap.Logger
	failures, dropped prometheus.Counter
	wake              chan struct{}
	stop              func()
	// notBefore is when the next post may start, and pause the last wait after a failure.
	notBefore time.Time
	pause     time.Duration
	// failure is the last one that was logged, and "" while the target works.
	failure string
	refusal refusal
	// early holds the places of the events that were posted ahead of the cursor.
	early map[uint64]bool
}

func (s *sender) slack() bool { return s.Format == "slack" }

func (s *sender) run(ctx context.Context) {
	for ctx.Err() == nil {
		if err := s.catchUp(ctx); err != nil && ctx.Err() == nil {
			s.log.Error("a webhook's events wait for the next pass", zap.Error(err))
		}
		select {
		case <-ctx.Done():
		case <-s.wake:
		}
	}
}

func (s *sender) catchUp(ctx context.Context) error {
	for {
		queued, told, err := s.store.Unposted(s.URLEnv, eventsAtOnce+s.refusal.further)
		if err != nil || len(queued) == 0 {
			return err
		}
		var pending []store.Queued
		for _, q := range queued {
			if s.wants(q.Event, told[q.Event.ID]) {
				pending, told[q.Event.ID] = append(pending, q), q.Event.Status != finding.Resolved
			}
		}
		if err = s.sendAll(ctx, pending); err == nil {
			err = s.store.Posted(s.URLEnv, queued[len(queued)-1].Place, nil)
		}
		// A refusal is tried again, with the events that have come meanwhile.
		if err != nil && !errors.Is(err, errContent) {
			return err
		}
	}
}

func (s *sender) sendAll(ctx context.Context, pending []store.Queued) error {
	for len(pending) > 0 {
		done, err := s.sendFirst(ctx, pending)
		if err == nil {
			err = s.store.Posted(s.URLEnv, pending[done-1].Place, eventsOf(pending[:done]))
		}
		if err != nil {
			return err
		}
		delete(s.early, pending[0].Place)
		pending, s.refusal = pending[done:], refusal{}
	}
	return nil
}

// sendFirst is done with one or more of the first events, unless it fails.
func (s *sender) sendFirst(ctx context.Context, pending []store.Queued) (done int, err error) {
	together := pending
	if i := slices.IndexFunc(pending, func(q store.Queued) bool { return s.early[q.Place] }); i == 0 {
		return 1, nil
	} else if i > 0 {
		together = pending[:i]
	}
	for range refusalsBorne {
		if done, err = s.send(ctx, together); !errors.Is(err, errContent) {
			return done, err
		}
		// One event that is refused must not take a whole message along.
		together = together[:1]
	}
	return 1, s.getPast(ctx, pending)
}

func eventsOf(queued []store.Queued) (events []finding.Event) {
	for _, q := range queued {
		events = append(events, q.Event)
	}
	return events
}

// wants follows a finding to its end once the target has been told of it, whatever
// becomes of its severity. Slack hears of a change only if that is the first it hears.
func (s *sender) wants(event finding.Event, told bool) bool {
	if s.slack() && told && event.Status == finding.Changed {
		return false
	}
	return told || event.Severity.Rank() >= finding.Severity(s.Severity).Rank()
}

// send makes one post of the first events, and gives their number.
func (s *sender) send(ctx context.Context, queued []store.Queued) (taken int, err error) {
	if s.slack() {
		body, taken := report.Slack(s.options, eventsOf(queued))
		return taken, s.insist(ctx, body)
	}
	var line bytes.Buffer
	if err := report.WriteEvent(&line, s.options, queued[0].Event); err != nil {
		return 0, err
	}
	return 1, s.insist(ctx, line.Bytes())
}

// insist posts until the target takes the body, refuses its content, or ctx ends.
func (s *sender) insist(ctx context.Context, body []byte) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Until(s.notBefore)):
		}
		retryAfter, err := post(ctx, s.url, body)
		if err == nil {
			s.succeeded()
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if s.failed(err, retryAfter); errors.Is(err, errContent) {
			return err
		}
	}
}

func (s *sender) succeeded() {
	if s.slack() {
		s.notBefore = time.Now().Add(slackPace)
	}
	if s.failure != "" {
		s.log.Info("a webhook works again")
	}
	s.failure, s.pause = "", 0
}

func (s *sender) failed(err error, retryAfter time.Duration) {
	s.failures.Inc()
	if s.failure != err.Error() {
		s.failure = err.Error()
		s.log.Warn("a webhook fails; its events wait in the store", zap.Error(err))
	}
	if s.pause = min(max(2*s.pause, firstRetry), longestRetry); retryAfter > 0 {
		s.pause = firstRetry
	}
	s.notBefore = time.Now().Add(max(s.pause, retryAfter))
}
