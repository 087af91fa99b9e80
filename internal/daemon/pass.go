package daemon

import (
	"context"
	"maps"
	"time"

	"go.uber.org/zap"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/estate"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/track"
)

// pass audits once, saves what that changed, and hands the events over for
// delivery. It says when the next is due.
func (d *daemon) pass(ctx context.Context, started time.Time) (next time.Time, err error) {
	current := d.setup.Load()
	d.pulse.beat()
	defer d.pulse.rest()
	var last collectors.Progress
	d.mu.Lock()
	options := d.auditing(current, started)
	options.Series.Stragglers, options.Sweeps, options.Judged = current.stragglers, d.sweeps(current), d.pulse.renew
	d.mu.Unlock()
	options.Progress = func(p collectors.Progress) {
		if p != last {
			last = p
			d.pulse.renew()
		}
	}
	result, err := current.estate.Audit(ctx, options)
	if err != nil {
		return time.Time{}, err
	}
	d.passes++

	d.mu.Lock()
	defer d.mu.Unlock()
	pass := d.tracking(current, result, started)
	events, now := d.advance(current, result, pass), pass.Time
	d.lastPass = started
	d.forgetLooks(result.Result)
	d.forgetRemoved(pass.Standing)
	result.Summary.Tracking = d.memory.Count(events)
	d.memory.NoteSummary(now, result.Summary)
	restatement := d.restatement(now, current.Restate)
	newest, err := d.commit(current, events, now)
	if err != nil {
		return time.Time{}, err
	}
	d.warnOfStates(result, started)
	d.logUnread(result.Findings)
	d.metrics.observe(current, result, d.memory.Records, now)
	d.passed.Store(true)
	d.announce(func(s *status) { s.pass = describePass(result.Summary, now) })
	d.delivery.dispatch(batch{upTo: newest, restatement: restatement, summary: &result.Summary})
	return d.memory.Due(started, current.Interval), nil
}

// advance moves the memory on by a pass, under the baseline that the pass had.
func (d *daemon) advance(current *setup, result *estate.Result, pass track.Pass) []finding.Event {
	if warning := current.estate.BaselineWarning(); warning != d.baselineWarning {
		if d.baselineWarning = warning; warning != "" {
			d.log.Warn("the baseline is not used as it stands", zap.String("warning", warning))
		}
	}
	return d.memory.AdvanceWith(pass, track.Baseline{
		Records: d.memory.Accepted, Quiet: result.Accepted,
		Accepts: func(f finding.Finding) bool { return current.estate.Accepts(result, f, pass.Time) },
	})
}

// auditing gives what every pass takes from the memory. The caller holds d.mu.
func (d *daemon) auditing(current *setup, started time.Time) audit.Options {
	options := audit.Options{Series: &audit.Series{
		Started: started, Key: d.store.Key(), Tracked: d.memory.Tracked(), History: d.memory.History,
		Guard: &d.mu, Authors: maps.Clone(d.memory.Authors), Index: current.index,
	}}
	if !current.NoAttribution || current.Feed.QueueURL != "" {
		options.Trail = d.trail
	}
	return options
}

// tracking gives what the memory takes from a pass that has just ended.
func (d *daemon) tracking(current *setup, result *estate.Result, started time.Time) track.Pass {
	now := clock()
	return track.Pass{
		Started: started, Time: now, Interval: current.Interval,
		Findings: result.Findings, Ignored: result.Ignored, Stacks: result.Stacks, Looked: d.lookedAt,
		Standing:  func(stack string) track.Standing { return current.standing(result, stack) },
		Ignores:   func(f finding.Finding) bool { return current.estate.Ignores(f, now) },
		MayIgnore: func(f finding.Finding) bool { return current.estate.MayIgnore(f, now) },
	}
}

// commit saves the memory with a pass's events, and gives the place of the newest.
func (d *daemon) commit(current *setup, events []finding.Event, now time.Time) (uint64, error) {
	d.memory.Cursors = d.trail.Cursors()
	newest, err := d.store.Commit(d.memory, events, now.Add(-current.Retention))
	d.notifier.Wake()
	d.announce(func(s *status) { s.open = describeOpen(d.memory.Count(nil)) })
	return newest, err
}

// forgetRemoved drops what is known of a removed stack, once its last finding has ended.
func (d *daemon) forgetRemoved(standing func(string) track.Standing) {
	tracked := map[string]bool{}
	for _, record := range d.memory.Records {
		tracked[record.Event.Stack] = true
	}
	removed := map[string]bool{}
	for name := range d.memory.States {
		removed[name] = !tracked[name] && standing(name) != track.Configured
	}
	d.memory.Forget(func(name string) bool { return removed[name] })
	maps.DeleteFunc(d.memory.States, func(name string, _ track.State) bool { return removed[name] })
}

// warnOfStates names each doubted state in every summary, and once in the diagnostics.
func (d *daemon) warnOfStates(result *estate.Result, started time.Time) {
	for i := range result.Summary.Stacks {
		stack := &result.Summary.Stacks[i]
		if state := d.memory.States[stack.Name]; state.Warning() != "" {
			if stack.Warnings = append(stack.Warnings, state.Warning()); state.Since.Equal(started) {
				d.log.Warn("a state was replaced or rolled back", zap.String("stack", stack.Name), zap.String("warning", state.Warning()))
			}
		}
	}
}
