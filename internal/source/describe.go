package source

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tfwitness/tfwitness/internal/source/modules"
	"github.com/tfwitness/tfwitness/internal/terraform/backend"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// Description is what was found in one repository, for a person to check.
type Description struct {
	// Commit is "" for a working tree.
	Commit string
	Roots  []Root
	// Skipped are the root modules with nothing of the three services.
	Skipped  []string
	Warnings []string
}

// Root is one root module. One with no Dir holds the states that none was found for.
type Root struct {
	Dir    string
	Stacks []Stack
	// Environments lists the variable files that go together, for each choice that a script has.
	Environments [][]string
}

// Stack is what was found for one state.
type Stack struct {
	Name, State string
	// Unapplied is set if the backend has no such state yet.
	Unapplied bool
	// VarFiles were chosen because they are Basis.
	VarFiles []string
	Basis    string
	// Unplaced is set if there is no telling where the state is.
	Unplaced bool
	// Gaps say what could not be found, and the remedy.
	Gaps []string
}

// Describe searches the repository of the file's first entry. Offline, it asks no backend.
func (f *Finder) Describe(ctx context.Context) (*Description, error) {
	if err := checkPaths(f.file.Stacks[0]); err != nil {
		return nil, err
	}
	f.modules.Store(modules.New(f.git))
	r, err := f.open(ctx, f.file.Stacks[0])
	if err != nil {
		return nil, err
	}
	s, err := f.survey(ctx, r)
	if err != nil {
		return nil, err
	}
	d, reach := &Description{Skipped: s.skipped, Warnings: s.warnings}, f.reach(ctx)
	if r.commit != nil {
		d.Commit = r.commit.Hash
	}
	if r.stale != nil {
		d.Warnings = append(d.Warnings, r.stale.Error())
	}
	var found []*located
	if f.options.Offline {
		for _, u := range s.units {
			found = append(found, u.written(ctx, reach(r.entry))...)
		}
	} else {
		found = distinct(f.discover(ctx, s, f.given(ctx, r, f.file.Stacks, reach), reach))
	}
	for _, u := range append(s.units, nil) {
		var root Root
		if u != nil {
			root.Dir = u.dir
			for _, group := range u.groups() {
				root.Environments = append(root.Environments, group.names())
			}
		}
		for _, l := range found {
			if l.unit == u {
				root.Stacks = append(root.Stacks, l.described(ctx))
			}
		}
		if len(root.Stacks) > 0 {
			d.Roots = append(d.Roots, root)
		}
	}
	return d, ctx.Err()
}

// written gives a unit's stacks as far as its files tell them.
func (u *unit) written(ctx context.Context, o backend.Options) (found []*located) {
	if u.err != nil {
		return []*located{u.located(u.dir, backend.Source{}, fmt.Errorf("configuration: %w", u.err))}
	}
	for _, v := range u.variants(ctx, u.settings(u.dir), o) {
		l := u.located(v.name(u.dir, ""), backend.Source{}, v.err)
		if l.variant = v; l.err == nil {
			l.source.Name, l.err = v.Place(o)
		}
		if l.unapplied = v.Type == "" && !u.hasState; l.unapplied && u.called {
			continue
		}
		if v.file.name != "" && l.err == nil {
			l.choice = u.configure(ctx, l, "")
			l.gap = "" // The state may yet settle it.
		}
		found = append(found, l)
	}
	return found
}

func (l *located) described(ctx context.Context) Stack {
	found := Stack{Name: cmp.Or(l.local, l.stack.State), State: l.source.Name, Unapplied: l.unapplied, VarFiles: l.files, Basis: l.basis}
	if found.Unplaced = l.source.Name == "" || l.unapplied && l.variant.Type == ""; found.Unplaced {
		found.State = ""
	}
	if err := cmp.Or(l.err, l.readErr); err != nil {
		found.Gaps = append(found.Gaps, err.Error())
	}
	if l.unit != nil && l.unit.err == nil && l.options.FS != nil {
		found.Gaps = append(found.Gaps, l.configurationGaps(ctx)...)
	}
	if l.unit != nil && l.unit.wrapped != nil && len(l.unit.wrapped.Environment) > 0 {
		found.Gaps = append(found.Gaps, "its state or module rests on "+list(l.unit.wrapped.Environment)+", which get_env() takes from here or from its default")
	}
	if l.gap != "" {
		found.Gaps = append(found.Gaps, l.gap)
	}
	found.Gaps = append(found.Gaps, l.variant.warnings...)
	return found
}

// configurationGaps lists the variables without a value, and the modules that are missing or may have moved.
func (l *located) configurationGaps(ctx context.Context) (gaps []string) {
	options, err := l.completed(ctx)
	if err != nil {
		return []string{err.Error()}
	}
	loaded, err := eval.Load(options)
	if err != nil {
		return nil
	}
	if unset := loaded.Unset(); len(unset) > 0 {
		gaps = append(gaps, "no file sets "+list(unset)+"; what rests on that is not compared, unless TF_VAR_* or variables gives it")
	}
	missing, floating := loaded.Modules()
	if len(floating) > 0 {
		missing = append(missing, "the floating "+list(floating)+" may not be what was applied; pin the version")
	}
	return append(gaps, missing...)
}
