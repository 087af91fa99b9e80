// Package audit runs one pass: it reads the witnesses and hands them to the judge.
package audit

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/attribution"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/judge"
	"github.com/tfwitness/tfwitness/internal/observation"
	"github.com/tfwitness/tfwitness/internal/trail"
)

// Options say how to run a pass.
type Options struct {
	// Scope, if set, picks the resources to judge. It needs a Series with an Index.
	Scope *Scope
	// Trail, if set, has authors named, with up to Lookups calls to CloudTrail in each account and region.
	Trail   *trail.Trail
	Lookups int
	// Sweeps, if set, picks the resources to look for unmanaged attachments on.
	Sweeps func(stack, address string) bool
	// Unpicked, if set, gives the stacks that are left out. They are read only if an attachment seems to have no owner.
	Unpicked func() []Stack
	// Only, if set, is the address or the ARN of the only resources to judge and explain.
	Only string
	// Finding, if set, is the id of a finding whose resource to explain.
	Finding string
	// Ignores, if set, reports whether a finding will be set aside.
	Ignores func(finding.Finding) bool
	// Progress, if set, is called a few times a second.
	Progress func(collectors.Progress)
	// Judged, if set, is called after each resource, from any goroutine.
	Judged func()
	// Series, if set, makes the pass one of a series.
	Series *Series
	// Tap, if set, records the pass or replays one.
	Tap Tap
}

// whole reports whether every resource is in scope.
func (o *Options) whole() bool { return o.Scope == nil && o.Only == "" }

// Series is what a pass takes over from the ones before. With it, the pass
// reports what only time shows, and says what it saw where a finding is tracked.
type Series struct {
	// Started is when this pass was due.
	Started time.Time
	// Key keys the digests of values.
	Key     []byte
	Tracked observation.Tracked
	// History is brought up to date by a pass over everything.
	History observation.History
	// Guard, if set, is held while History is used, since a scoped pass may run beside another.
	Guard   sync.Locker
	Authors observation.Authors
	// Index, if set, is brought up to date with each state that is read.
	Index *Index
	// Stragglers, if set, lets a stack that gets nowhere finish in a later pass.
	Stragglers *Stragglers
}

// Result is what one pass found.
type Result struct {
	Findings []finding.Finding
	Summary  finding.Summary
	// Stacks says what was seen of each, by name.
	Stacks map[string]*observation.Stack
	// Broken holds the error of each stack that could not be read, unless that will pass by itself.
	Broken []error
	// Unread holds the families that a scoped pass could not read in full.
	Unread []attribution.Family
	// Explanations holds one for each resource that Options.Only or Options.Finding stands for.
	Explanations []finding.Explanation
	// Snapshots is set for a pass with a Tap.
	Snapshots []*Snapshot
}

// Run audits the stacks together, so that it sees what lies between them. It
// fails only if ctx ends first.
func Run(ctx context.Context, collector *collectors.Collector, stacks []Stack, options Options) (*Result, error) {
	r := begin(ctx, collector, len(stacks), options)
	defer r.end()
	defer reportProgress(r.aws.Pass, options.Progress)()

	tasks := r.prepare(stacks)
	r.examine(tasks)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	passes := r.gather(tasks)
	result := &Result{Findings: r.settle(passes), Stacks: map[string]*observation.Stack{}}
	for _, s := range passes {
		result.Stacks[s.judged.Name] = s.observe()
		if s.err != nil && s.cause() == finding.CauseState {
			result.Broken = append(result.Broken, s.err)
		}
	}
	result.summarize(passes, time.Since(r.started))
	result.Summary.Swept, result.Summary.Warnings = options.Sweeps != nil, r.warnings
	if r.view != nil {
		r.view.Summarize(&result.Summary)
	}
	if options.Scope != nil {
		result.narrow(passes, options.Scope, r.series.Index)
	} else {
		r.series.Index.keep(result.Stacks)
	}
	if result.explain(passes, options); options.Tap != nil {
		result.Snapshots = snapshots(passes)
	}
	return result, nil
}

// settle gives the findings of every stack, and those that lie between stacks or between passes.
func (r *run) settle(passes []*stackPass) []finding.Finding {
	findings, results := r.compare(passes)
	judge.AttributeAttachments(results, findings)
	return findings
}

func (r *run) compare(passes []*stackPass) (findings []finding.Finding, results []*judge.Result) {
	if guard := r.series.Guard; guard != nil {
		guard.Lock()
		defer guard.Unlock()
	}
	rememberCode(passes, r.series.History)
	dropCopies(passes, r.series.History)
	for _, s := range passes {
		findings, results = append(findings, s.stackFindings()...), append(results, s.results()...)
	}
	if r.options.Series != nil && r.options.whole() {
		findings = append(findings, judge.OverTime(results, r.series.History)...)
		remember(passes, r.series)
	}
	findings = append(findings, judge.Settle(results, r.otherOwners(passes))...)
	finding.Sort(findings)
	return findings, results
}

// identify rests ids on the name that the user gave a stack. Failing that, it
// takes the state's lineage, which is the same however the state is reached,
// and adds the source where nothing else differs.
func identify(passes []*stackPass) {
	if !slices.ContainsFunc(passes, func(s *stackPass) bool { return !s.stack.Named }) {
		return
	}
	uses, copies := map[string]int{"": 1}, findCopies(passes, observation.History{})
	for _, s := range passes {
		if s.err == nil && !copies[s].isWhole(s) {
			uses[s.state.Lineage]++
		}
	}
	for _, s := range passes {
		if s.err != nil || s.stack.Named {
			continue
		}
		if s.judged.Identity = s.state.Lineage; uses[s.state.Lineage] > 1 || copies[s].isWhole(s) {
			s.judged.Identity += " " + s.stack.Name
		}
	}
}

func (r *Result) summarize(passes []*stackPass, took time.Duration) {
	summary := &r.Summary
	summary.DurationMS = took.Milliseconds()
	summary.Count(r.Findings)
	noteRefusals(summary, passes)
	total, configured := newTally(), false
	for _, s := range passes {
		if s.err == nil {
			total.add(s.counted())
			configured = configured || s.config != nil
		}
		for _, aws := range s.readers {
			calls, throttled := aws.spent()
			summary.Calls, summary.Throttled = summary.Calls+calls, summary.Throttled+throttled
		}
		summary.Complete = summary.Complete && s.err == nil
		summary.Stacks = append(summary.Stacks, s.summary())
	}
	total.summarize(summary, configured)
}

func (s *stackPass) summary() finding.StackSummary {
	stack := finding.StackSummary{Name: s.judged.Name, Witnesses: []string{}, CopyOf: s.copyOf, Warnings: slices.Concat(s.stack.Warnings, s.notes, s.code.Warnings)}
	if err := cmp.Or(s.err, s.configErr); err != nil {
		stack.Error = err.Error()
	}
	if s.err == nil {
		stack.Witnesses, stack.Resources, stack.Warnings = s.names(), len(s.targets), slices.Concat(s.warnings, stack.Warnings)
		if s.config != nil {
			stack.Warnings = append(stack.Warnings, slices.Concat(s.config.Warnings(), s.prover.Warnings())...)
		}
	}
	return stack
}
