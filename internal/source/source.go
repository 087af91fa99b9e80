// Package source turns the entries of a configuration file into stacks: it finds
// their states and, in a repository, the root modules, backends and variables.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/applied"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/source/git"
	"github.com/tfwitness/tfwitness/internal/source/modules"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/backend"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// Options hold what is taken from the process.
type Options struct {
	// Stdin holds the state that "-" names.
	Stdin io.Reader
	// Environ has Terraform's variables and the backends' settings. The AWS SDK
	// reads the process's own environment.
	Environ []string
	// Fetched, if set, is called from any goroutine after each listing and each
	// read of a state, whatever came of it.
	Fetched func()
	// CacheDir keeps fetched repositories and modules.
	CacheDir string
	// Offline fetches neither. States are still read.
	Offline bool
	// Pick, if set, holds names or globs of the only stacks to give.
	Pick []string
	// AssumeRoles is what holds if the file does not set assume_provider_roles.
	AssumeRoles bool
	// Patience, if set, is how long a pass waits for one fetch, listing or read.
	// Finished is called when one that took longer succeeds.
	Patience time.Duration
	Finished func()
}

func (o Options) getenv(name string) (value string) {
	for _, entry := range o.Environ {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}

// Finder keeps parsed states and configurations from pass to pass.
type Finder struct {
	file    *config.File
	options Options
	git     *git.Client
	states  *backend.Cache
	parsed  *eval.Parsed

	fetches  slow[*repository]
	packages slow[eval.Package]
	listings slow[[]backend.Source]
	reads    slow[*terraform.State]
	// modules is that of the latest pass, and runs holds a *knownRun for each state's name.
	modules atomic.Pointer[modules.Fetcher]
	runs    sync.Map
	answers *applied.Memo
	// roles are those of the stacks that were found last.
	roles atomic.Pointer[providerRoles]
}

// New returns a Finder. It reads nothing. Entries without a name are those of
// the command line: their stacks are named after their sources.
func New(file *config.File, o Options) *Finder {
	if o.Fetched == nil {
		o.Fetched = func() {}
	}
	if file.AssumeProviderRoles != nil {
		o.AssumeRoles = *file.AssumeProviderRoles
	}
	return &Finder{
		file: file, options: o, states: backend.NewCache(), parsed: &eval.Parsed{}, answers: &applied.Memo{},
		git: &git.Client{CacheDir: o.CacheDir, Offline: o.Offline, Getenv: o.getenv},
	}
}

// Found is what the entries stand for now.
type Found struct {
	// Stacks has, for what cannot be listed or read, one whose State returns the error.
	Stacks []audit.Stack
	// Origins says, by name, where those in a repository come from.
	Origins map[string]Origin
	// WithoutState names the root modules and workspaces in which nothing has been applied.
	WithoutState []string
	// Warnings concern no one stack.
	Warnings []string
	// Refusal is the first mistake on the command line. A listing that fails is an outage, not a mistake.
	Refusal error

	all []*located
}

// MayHave reports whether a stack that was not found may yet be there, in what could not be read or listed.
func (f *Found) MayHave(stack string) bool {
	return slices.ContainsFunc(f.all, func(l *located) bool {
		entry := l.err != nil && l.local == "" || l.repository != nil && l.repository.stale != nil
		return entry && (stack == l.stack.Name || strings.HasPrefix(stack, l.stack.Name+"/")) ||
			l.local != "" && (l.err != nil || l.readErr != nil && l.unlisted) && Covers(l.name, stack) ||
			l.repository != nil && l.repository.mayHide(stack)
	})
}

// LacksState reports whether a root module still names a stack's state, and the backend does not have it.
func (f *Found) LacksState(stack string) bool {
	return slices.ContainsFunc(f.all, func(l *located) bool { return l.absence != nil && l.name == stack })
}

// StandsFor reports whether a name is that of something which could not be listed before, and now is.
func (f *Found) StandsFor(name string) bool {
	return slices.ContainsFunc(f.all, func(l *located) bool { return name == l.stack.Name || l.local != "" && Covers(name, l.name) })
}

// Origin is what was found for a stack in a repository.
type Origin struct {
	Dir, Commit, State string
	VarFiles           []string
}

// Find expands the patterns and searches the repositories afresh.
func (f *Finder) Find(ctx context.Context) *Found {
	f.renewModules(ctx)
	all, warnings := f.locate(ctx)
	found := &Found{Origins: map[string]Origin{}, Warnings: warnings, all: all}
	var picked []*located
	for _, l := range all {
		switch {
		case !f.picked(l):
			continue
		case l.unapplied:
			found.WithoutState = append(found.WithoutState, l.name)
			continue
		case l.err != nil && len(all) == 1 && l.repository == nil && l.name == "" && git.IsURL(l.stack.Repo):
			// A host that is down is an outage too, which the events must tell.
			l.name = git.Redact(l.stack.Repo)
		case errors.Is(l.err, backend.ErrNoMatch) && l.name == "" && !slices.ContainsFunc(all, (*located).placed):
			// So are states that have all vanished.
			l.name = cmp.Or(l.stack.State, l.stack.Dir)
		case l.err != nil && found.Refusal == nil && l.repository == nil && l.stack.Name == "" && !errors.Is(l.err, backend.ErrUnlisted):
			found.Refusal = l.err
		case l.repository != nil:
			found.Origins[l.name] = l.origin()
		}
		picked, found.Stacks = append(picked, l), append(found.Stacks, f.stack(ctx, l))
	}
	for _, pattern := range f.options.Pick {
		if found.Refusal == nil && !slices.ContainsFunc(all, func(l *located) bool { return l.pickedBy(pattern) }) {
			found.Refusal = fmt.Errorf("--stack %s matches no stack; 'tfwitness discover' lists those of a repository", pattern)
		}
	}
	f.roles.Store(newProviderRoles(ctx, picked, found.Stacks))
	return found
}

func (f *Finder) picked(l *located) bool {
	return len(f.options.Pick) == 0 || slices.ContainsFunc(f.options.Pick, l.pickedBy)
}

// pickedBy also takes what could not be listed, if the wanted stack may be in it.
func (l *located) pickedBy(pattern string) bool {
	return selects(pattern, l.name) || l.local != "" && selects(pattern, l.local) || pattern == l.stack.Name ||
		l.unit != nil && l.repository != nil && selects(pattern, l.unit.dir) ||
		l.err != nil && (Covers(l.name, pattern) || Covers(l.local, pattern) || l.local == "" && (l.stack.Name == "" || strings.HasPrefix(pattern, l.name+"/") || l.name == pattern))
}

// Sweep forgets the states and files that were not read since the last Sweep.
func (f *Finder) Sweep() {
	f.states.Sweep()
	f.parsed.Sweep()
	f.answers.Sweep()
}

// Owner gives the entry that a stack comes from, by its name alone.
func (f *Finder) Owner(stackName string) (entry string, ok bool) {
	for _, s := range f.file.Stacks {
		several := isPattern(s) || s.Repo != "" || s.State == ""
		if s.Name != "" && (stackName == s.Name || several && strings.HasPrefix(stackName, s.Name+"/")) {
			return s.Name, true
		}
	}
	return "", false
}
