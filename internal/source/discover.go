package source

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/source/git"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/backend"
)

// statesAtOnce bounds the backends that are asked together.
const statesAtOnce = 16

func inParallel[Item any](items []Item, work func(int, Item)) {
	var group errgroup.Group
	group.SetLimit(statesAtOnce)
	for i, item := range items {
		group.Go(func() error {
			work(i, item)
			return nil
		})
	}
	_ = group.Wait() // Each item keeps its own error.
}

func (r *repository) located(name string, source backend.Source, err error) *located {
	return &located{stack: r.settings(name), name: r.qualified(name), local: name, repository: r, source: source, matched: true, err: err}
}

func (u *unit) located(name string, source backend.Source, err error) *located {
	l := u.repository.located(name, source, err)
	l.unit = u
	return l
}

// isUnapplied reports whether a read shows that nothing has been applied, or that all was destroyed.
func isUnapplied(state *terraform.State, err error) bool {
	return backend.IsAbsent(err) || err == nil && len(managed(state)) == 0
}

func concernsUs(state *terraform.State) bool {
	return slices.ContainsFunc(state.Instances, func(i *terraform.Instance) bool { return !i.Data && inScope(i.Type) })
}

// inRepository gives the stacks of one repo. The entries differ in their states alone.
func (f *Finder) inRepository(ctx context.Context, entries []config.Stack, reach reach) (found []*located, warnings []string) {
	entry := entries[0]
	r, err := f.fetches.do(ctx, f.options, entry.Name, func() (*repository, error) {
		r, err := f.open(ctx, entry)
		if err != nil {
			return nil, err
		}
		return r, r.stale
	})
	var s *survey
	if r != nil {
		s, err = f.survey(ctx, r)
	}
	if err != nil {
		return []*located{{stack: entry, name: entry.Name, err: err}}, nil
	}
	found = f.discover(ctx, s, f.given(ctx, r, entries, reach), reach)
	if r.stale != nil && !slices.ContainsFunc(found, (*located).placed) {
		whole := r.located("", backend.Source{}, r.stale)
		whole.name = r.title()
		found = append(found, whole)
	}
	for _, l := range found {
		if l.unapplied { // It has no stack to carry them, and they may say why it has no state.
			s.warnings = append(s.warnings, l.variant.warnings...)
		}
	}
	if len(f.options.Pick) > 0 {
		return found, s.warnings
	}
	return found, append(s.warnings, r.unmatched(found)...)
}

// title names a repository as a whole.
func (r *repository) title() string { return cmp.Or(r.entry.Name, git.Redact(r.entry.Repo)) }

// unmatched warns of the entry's settings that fit none of all its stacks.
func (r *repository) unmatched(all []*located) (warnings []string) {
	// A mistyped workspace looks like one that awaits its first apply, which is no failure.
	if r.entry.Workspace != "" && len(all) > 0 && !slices.ContainsFunc(all, func(l *located) bool { return !l.unapplied }) {
		warnings = append(warnings, fmt.Sprintf("no workspace of %s that matches %q has a state; check the name", r.title(), r.entry.Workspace))
	}
	for _, o := range r.entry.Overrides {
		if !slices.ContainsFunc(all, func(l *located) bool { return r.overridden(o, l.local) || l.unit != nil && r.overridden(o, l.unit.dir) }) {
			warnings = append(warnings, fmt.Sprintf("the override for %s matches no stack of %s", o.Match, r.entry.Name))
		}
	}
	return warnings
}

// discover finds a repository's stacks. Each of the given states is paired with
// the unit that wrote it, and the other units' backends are asked for theirs.
func (f *Finder) discover(ctx context.Context, s *survey, given []*located, reach reach) []*located {
	pairs := newPairing()
	f.readAll(ctx, given)
	units := slices.Clone(s.units)
	declared := sync.OnceValue(func() map[string][]*located { return s.declaredStates(ctx, reach(s.entry)) })
	for _, l := range given {
		if l.state == nil || !concernsUs(l.state) {
			continue
		}
		if owners := declared()[cmp.Or(l.source.Family, l.identity())]; len(owners) == 1 {
			l.unit, l.variant = owners[0].unit, owners[0].variant
			l.choice = l.unit.configure(ctx, l, cmp.Or(l.source.Workspace, defaultWorkspace))
		} else {
			l.pair(ctx, pairs, s.units)
		}
		units = slices.DeleteFunc(units, func(u *unit) bool { return u == l.unit })
	}

	listed := make([][]*located, len(units))
	inParallel(units, func(i int, u *unit) {
		defer f.options.Fetched()
		listed[i] = f.statesOf(ctx, u, reach)
	})
	found := slices.Concat(listed...)
	for _, l := range found {
		if len(given) > 0 && l.err != nil && l.variant.err != nil && (len(l.variant.Missing(reach(l.stack))) > 0 || l.unit.unplaced != nil) {
			l.err = nil // Its state would be among those given.
		}
		if err := pairs.broken[l.unit]; err != nil && l.err == nil && l.variant.Type == "" || err != nil && l.source.Name == "" {
			l.err = fmt.Errorf("configuration: %w", err) // It may be why a state found no root module.
		}
	}
	found = f.settle(ctx, found, pairs, len(given) > 0)
	inParallel(found, func(_ int, l *located) {
		if l.state != nil && l.options.FS == nil && l.unit != nil {
			l.choice = l.unit.configure(ctx, l, l.source.Workspace)
		}
	})
	return slices.Concat(given, found)
}

// declaredStates gives, by their identity, the default workspaces' states that the backend blocks name.
func (s *survey) declaredStates(ctx context.Context, o backend.Options) map[string][]*located {
	all := map[string][]*located{}
	for _, u := range s.units {
		if u.err != nil || u.backend.Type == "" {
			continue
		}
		for _, l := range u.written(ctx, o) {
			if l.err == nil {
				all[l.identity()] = append(all[l.identity()], l)
			}
		}
	}
	return all
}

// given names the states of an entry's state key after themselves, so that one
// which cannot be read, and so not paired, keeps its name.
func (f *Finder) given(ctx context.Context, r *repository, entries []config.Stack, reach reach) (all []*located) {
	for _, entry := range entries {
		if entry.State == "" {
			continue
		}
		for _, l := range f.find(ctx, entry, reach(entry)) {
			if l.err == nil {
				name := l.source.Name
				if l.matched {
					name = wildPart(entry.State, l.source)
				} else if entry.Name != "" {
					name = path.Base(name)
				}
				l = r.located(name, l.source, nil)
				l.stack.State = entry.State
			}
			all = append(all, l)
		}
	}
	return all
}

func (l *located) pair(ctx context.Context, pairs *pairing, units []*unit) {
	candidates, declaring := pairs.candidates(ctx, l, units)
	winner, tied := best(ctx, l, candidates)
	// Names that differ may merely await a rename.
	l.unpaired = winner == nil && (declaring > 0 || slices.ContainsFunc(units, func(u *unit) bool { return pairs.broken[u] != nil }))
	switch {
	case winner != nil:
		l.unit, l.choice = winner.unit, winner.choice
	case len(tied) > 0:
		l.unit, l.gap = nil, fmt.Sprintf("%s declare its resources alike, so it is audited without a configuration; give one of them this state under overrides", list(tied))
	default:
		l.unit, l.gap = nil, "no root module declares its resources under their names, so it is audited without a configuration"
	}
}

func (f *Finder) readAll(ctx context.Context, all []*located) {
	inParallel(all, func(_ int, l *located) {
		if l.err != nil {
			return
		}
		if l.source.Name == "" {
			l.unapplied = true
			return
		}
		state, err := f.reads.do(ctx, f.options, l.name, func() (*terraform.State, error) { return f.read(ctx, l) })
		// A state that the user named must be there.
		if l.unapplied = isUnapplied(state, err) && l.stack.State == ""; l.unapplied {
			l.absence = err
		} else {
			l.state, l.readErr = state, err
		}
	})
}

// settle reads the states that backends name, and keeps one stack for each.
func (f *Finder) settle(ctx context.Context, found []*located, pairs *pairing, someGiven bool) (kept []*located) {
	rivals := map[string][]*located{}
	var firsts []*located
	for _, l := range found {
		key := l.name
		if l.source.Name != "" {
			key = l.identity()
		}
		if rivals[key] = append(rivals[key], l); len(rivals[key]) == 1 {
			firsts = append(firsts, l)
		}
		rivals[key][0].rivals = rivals[key]
	}
	firsts = slices.DeleteFunc(firsts, func(l *located) bool { return !slices.ContainsFunc(l.rivals, f.picked) })
	if f.readAll(ctx, firsts); !someGiven && len(f.options.Pick) == 0 {
		doubtAbsences(firsts)
	}

	for _, l := range firsts {
		switch {
		case l.state != nil && !concernsUs(l.state) && !l.unit.certain:
		case l.unapplied && (l.unit.called || len(l.siblings) > 1 && l.source.Workspace == defaultWorkspace):
		case l.err != nil && len(l.siblings) > 1 && l.siblings[0].readErr != nil:
			// The default workspace already says that the backend cannot be read.
		case l.state == nil || len(l.rivals) == 1:
			for _, rival := range l.rivals {
				rival.state, rival.readErr, rival.unapplied, rival.absence = l.state, l.readErr, l.unapplied, l.absence
				kept = append(kept, rival)
			}
		default:
			kept = append(kept, l.owner(ctx, pairs))
		}
	}
	return kept
}

// doubtAbsences keeps a mistake from passing for a repository in which nothing has been applied. If no
// backend has any state, their word is not taken for a place that the files do not give, nor for a 404,
// which a wrong address or a token without access also gets.
func doubtAbsences(all []*located) {
	if slices.ContainsFunc(all, func(l *located) bool { return l.source.Name != "" && l.absence == nil }) {
		return
	}
	for _, l := range all {
		w := l.unit.terragrunt()
		supplied := l.variant.MovedBy(l.variant.Given) || w != nil && len(w.Environment) > 0
		if l.absence != nil && (supplied || l.variant.Type == "http") {
			l.unapplied, l.absence, l.readErr = false, nil, fmt.Errorf("%w; no other state was found either, so check the backend's settings and credentials", l.absence)
		}
	}
}

// owner picks among the stacks of units whose backends name one state.
func (l *located) owner(ctx context.Context, pairs *pairing) *located {
	var units []*unit
	for _, rival := range l.rivals {
		if !slices.Contains(units, rival.unit) {
			units = append(units, rival.unit)
		}
	}
	if len(units) == 1 {
		return l
	}
	// The first one's name would speak for the first unit.
	paired := *l
	paired.local = l.source.Name
	paired.pair(ctx, pairs, units)
	if i := slices.IndexFunc(l.rivals, func(rival *located) bool { return rival.unit == paired.unit }); i >= 0 {
		l.rivals[i].state = l.state
		return l.rivals[i]
	}
	l.unit, l.gap, l.unpaired = nil, paired.gap, paired.unpaired
	return l
}
