// Package notify posts the daemon's events to webhooks. Each webhook follows the
// store with a cursor of its own, so one that is down loses nothing and holds nothing up.
package notify

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/report"
	"github.com/tfwitness/tfwitness/internal/store"
)

// Target is a webhook with its URL, which no message may show.
type Target struct {
	config.Webhook
	url string
}

// Resolve takes each webhook's URL from the environment.
func Resolve(webhooks []config.Webhook, getenv func(string) string) ([]Target, error) {
	var targets []Target
	for _, webhook := range webhooks {
		address := strings.TrimSpace(getenv(webhook.URLEnv))
		if address == "" {
			return nil, fmt.Errorf("notify: the environment variable %s is not set; "+
				"for the service, set it in /etc/tfwitness/environment and restart, since a reload does not read that file", webhook.URLEnv)
		}
		if parsed, err := url.Parse(address); err != nil || parsed.Hostname() == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
			return nil, fmt.Errorf("notify: the environment variable %s must hold an https:// or http:// URL, without quotes", webhook.URLEnv)
		}
		targets = append(targets, Target{webhook, address})
	}
	return targets, nil
}

// Notifier runs a sender for each target. It is safe for concurrent use.
type Notifier struct {
	store   *store.Store
	log     *zap.Logger
	options report.Options

	mu      sync.Mutex
	senders []*sender

	behind            *prometheus.Desc
	failures, dropped *prometheus.CounterVec
}

// New returns a Notifier with no targets. It is a [prometheus.Collector].
func New(s *store.Store, log *zap.Logger, options report.Options) *Notifier {
	counter := func(name, help string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{"target"})
	}
	options.Format = report.JSON
	return &Notifier{
		store: s, log: log, options: options,
		behind:   prometheus.NewDesc("tfwitness_notify_undelivered_events", "Events that wait in the store for a webhook.", []string{"target"}, nil),
		failures: counter("tfwitness_notify_failures_total", "Posts that a webhook did not take."),
		dropped:  counter("tfwitness_notify_dropped_events_total", "Events given up because a webhook refused them while it took others."),
	}
}

// Configure starts and stops senders. One whose target is the same goes on undisturbed.
func (n *Notifier) Configure(targets []Target) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	var names []string
	for _, target := range targets {
		names = append(names, target.URLEnv)
	}
	if err := n.store.KeepCursors(names); err != nil {
		return err
	}
	n.keep(targets)
	for _, target := range targets {
		if !slices.ContainsFunc(n.senders, func(s *sender) bool { return s.Target == target }) {
			n.senders = append(n.senders, n.start(target))
		}
	}
	return nil
}

// Stop ends every sender. The cursors stay.
func (n *Notifier) Stop() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.keep(nil)
}

func (n *Notifier) keep(targets []Target) {
	n.senders = slices.DeleteFunc(n.senders, func(s *sender) bool {
		if slices.Contains(targets, s.Target) {
			return false
		}
		s.stop()
		return true
	})
}

func (n *Notifier) start(target Target) *sender {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	s := &sender{
		Target: target, store: n.store, options: n.options, wake: make(chan struct{}, 1), log: n.log.With(zap.String("target", target.URLEnv)),
		failures: n.failures.WithLabelValues(target.URLEnv), dropped: n.dropped.WithLabelValues(target.URLEnv),
		stop: func() { cancel(); <-done }, early: map[uint64]bool{},
	}
	go func() {
		defer close(done)
		s.run(ctx)
	}()
	return s
}

// Wake says that the store has new events. It waits for no webhook.
func (n *Notifier) Wake() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, s := range n.senders {
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
}

// Describe implements [prometheus.Collector].
func (n *Notifier) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- n.behind
	n.failures.Describe(descriptions)
	n.dropped.Describe(descriptions)
}

// Collect implements [prometheus.Collector].
func (n *Notifier) Collect(metrics chan<- prometheus.Metric) {
	for name, behind := range n.store.Behind() {
		metrics <- prometheus.MustNewConstMetric(n.behind, prometheus.GaugeValue, float64(behind), name)
	}
	n.failures.Collect(metrics)
	n.dropped.Collect(metrics)
}
