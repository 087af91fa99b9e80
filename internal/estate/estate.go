// Package estate turns a configuration file into audit passes. The audit
// command and the daemon both run theirs through it.
package estate

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/baseline"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/source"
	"github.com/tfwitness/tfwitness/internal/trail"
)

// Estate keeps credentials, learned rates and parsed states from pass to pass.
type Estate struct {
	file      *config.File
	finder    *source.Finder
	collector *collectors.Collector
	// everything finds every stack. It is nil unless finder picks some.
	everything *source.Finder
	// found holds the stacks of the last full pass.
	found    *atomic.Pointer[source.Found]
	accepted accepted
}

// Result is a pass with the ignores and the baseline applied.
type Result struct {
	*audit.Result
	// Ignored holds the findings that an ignore took out of Findings.
	Ignored []finding.Finding
	// Accepted holds those that the baseline took out.
	Accepted []finding.Finding
	Found    *source.Found

	// stacks and lapsed, which holds its stale and expired entries, are set with a baseline.
	stacks map[string]stackSeen
	lapsed []*baseline.Entry
}

// New returns an Estate. It reads nothing. Stacks without a name are those of
// the command line: they are named after their sources.
func New(file *config.File, o source.Options) *Estate {
	finder := source.New(file, o)
	collector := collectors.New(collectors.Options{AWS: finder.Logins(), QuotaShare: file.QuotaShare})
	e := &Estate{file: file, finder: finder, collector: collector, found: &atomic.Pointer[source.Found]{}}
	if len(o.Pick) > 0 {
		o.Pick = nil
		e.everything = source.New(file, o)
	}
	return e
}

// Succeed lets a new Estate look at the stacks that an earlier one of the same file finds, until it has run a pass itself.
func (e *Estate) Succeed(earlier *Estate) { e.found = earlier.found }

// Collector returns the one that every pass reads AWS with.
func (e *Estate) Collector() *collectors.Collector { return e.collector }

// Audit runs one pass over every stack. It fails if ctx ends first, or if the
// command line's stacks are ambiguous or have a pattern that matches nothing.
func (e *Estate) Audit(ctx context.Context, o audit.Options) (*Result, error) {
	found := e.finder.Find(ctx)
	if found.Refusal != nil {
		return nil, found.Refusal
	}
	e.found.Store(found)
	if o.Lookups = e.Lookups(); o.Trail == nil && o.Lookups > 0 {
		o.Trail = trail.New(nil)
	}
	// A replay has only the picked stacks, and must find the same.
	if e.everything != nil && o.Sweeps != nil && o.Tap == nil {
		o.Unpicked = func() []audit.Stack {
			return slices.DeleteFunc(e.everything.Find(ctx).Stacks, func(s audit.Stack) bool {
				return slices.ContainsFunc(found.Stacks, func(picked audit.Stack) bool { return picked.Name == s.Name })
			})
		}
	}
	result, err := e.run(ctx, found, o)
	if err != nil {
		return nil, err
	}
	e.finder.Sweep()
	return result, nil
}

// describeFound adds to a summary what was found before the pass.
func describeFound(summary *finding.Summary, found *source.Found) {
	summary.WithoutState, summary.Warnings = found.WithoutState, slices.Concat(found.Warnings, summary.Warnings)
	for i := range summary.Stacks {
		stack := &summary.Stacks[i]
		origin := found.Origins[stack.Name]
		stack.Dir, stack.State, stack.VarFiles, stack.Commit = origin.Dir, origin.State, origin.VarFiles, origin.Commit
	}
}

// Find gives the stacks as they are now, for a caller that runs no pass.
func (e *Estate) Find(ctx context.Context) *source.Found { return e.finder.Find(ctx) }

// Owner gives the configured stack that a pass's stack comes from, by its name alone.
func (e *Estate) Owner(stackName string) (configuredName string, ok bool) {
	return e.finder.Owner(stackName)
}
