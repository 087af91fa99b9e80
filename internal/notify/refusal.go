package notify

import (
	"context"
	"errors"

	"go.uber.org/zap"

	"github.com/tfwitness/tfwitness/internal/store"
)

// refusal is how far the search has come for an event that the target takes, while it refuses the first.
type refusal struct {
	tried int
	// further is how many more events than usual are read from the store.
	further int
}

// getPast drops the first event only if the target takes another and still refuses that one.
// A target that refuses everything is down or set up wrongly, and its events must wait.
func (s *sender) getPast(ctx context.Context, pending []store.Queued) error {
	// The steps of one finding keep their order.
	var others []store.Queued
	seen := map[string]bool{}
	for _, q := range pending {
		if !seen[q.Event.ID] && !s.early[q.Place] {
			others, seen[q.Event.ID] = append(others, q), true
		}
	}
	others = others[1:]
	if s.refusal.tried >= len(others) {
		s.refusal.further += eventsAtOnce
	}
	if len(others) == 0 {
		return errContent
	}
	other := others[s.refusal.tried%len(others)]
	s.refusal.tried++
	if _, err := s.send(ctx, []store.Queued{other}); err != nil {
		return err
	}
	s.early[other.Place] = true

	_, err := s.send(ctx, pending[:1])
	if !errors.Is(err, errContent) {
		return err
	}
	s.dropped.Inc()
	s.log.Error("a webhook refuses one event and takes others, so that one is dropped",
		zap.String("id", pending[0].Event.ID), zap.String("event_id", pending[0].Event.EventID), zap.Error(err))
	return nil
}
