package source

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/tfwitness/tfwitness/internal/applied"
	"github.com/tfwitness/tfwitness/internal/overlay"
	"github.com/tfwitness/tfwitness/internal/source/git"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// evidence gives the audit.Stack.Evidence of a located state.
func (f *Finder) evidence(l *located) func(context.Context, *terraform.State, *eval.Options) (applied.Evidence, []string) {
	return func(ctx context.Context, state *terraform.State, options *eval.Options) (applied.Evidence, []string) {
		// A word for a whole repository does not cover the units that its pipeline passes over.
		excluded := l.unit != nil && l.unit.wrapped != nil && l.unit.wrapped.Excluded
		evidence := applied.Evidence{Declared: l.stack.Applied && !excluded}
		var warnings []string
		evidence.Run, warnings = f.runOf(ctx, l, state, options)
		if l.unit != nil && options.FS != nil {
			evidence.History = f.history(l, *options)
		}
		return evidence, warnings
	}
}

// history is nil for a configuration that is in no git repository.
func (f *Finder) history(l *located, current eval.Options) *applied.History {
	u := cmp.Or(l.unit.inUnit, l.unit)
	p := past{unit: u, current: current, dir: u.dir}
	head := func() *git.Commit { return u.commit }
	if u.commit == nil {
		top, checkout := git.Root(u.local)
		if !checkout {
			return nil
		}
		p.top, p.dir = top, relative(filepath.ToSlash(top), filepath.ToSlash(filepath.Join(u.local, u.dir)))
		head = sync.OnceValue(func() *git.Commit {
			commit, _ := git.Open(top, "") // A checkout without a commit has no history.
			return commit
		})
	}
	p.head = head
	return &applied.History{Head: head, Config: p.at, Memo: f.answers, Stack: l.name}
}

// past finds a stack's configuration in earlier commits.
type past struct {
	unit    *unit
	current eval.Options
	head    func() *git.Commit
	// top is a working tree's on this machine, and dir the unit's name below it.
	top, dir string
}

func (p past) at(ctx context.Context, files fs.FS) (options eval.Options, err error) {
	options = p.current
	options.FS, options.Dir, options.Private = files, p.dir, nil
	if p.unit.wrapped != nil {
		options, err = p.unit.wrapped.at(ctx, files, p.dir, options)
	} else if _, err = fs.Stat(files, p.dir); err == nil && p.top != "" {
		options.FS = p.withUntracked(files)
	}
	if err != nil {
		return options, err
	}
	outline, err := eval.ReadOutline(options)
	if outline == nil {
		return options, cmp.Or(err, fs.ErrNotExist)
	}
	options.Variables = nil
	for _, a := range p.current.Variables {
		if _, declared := outline.Variables[a.Name]; a.File == "" && !declared {
			continue
		}
		if name, committed := p.committed(a); committed {
			// Before its variable file, the stack was not there.
			if _, err := fs.Stat(files, name); err != nil {
				return options, err
			}
			a.File, a.InFS = relative(options.Dir, name), true
		} else if a.InFS {
			a.File, a.InFS = "/"+path.Join(p.current.Dir, a.File), false
		}
		options.Variables = append(options.Variables, a)
	}
	return options, nil
}

// committed gives a variable file's name in the repository, if git has it.
func (p past) committed(a eval.Assignment) (name string, ok bool) {
	switch {
	case a.File == "":
		return "", false
	case a.InFS && p.top == "":
		return path.Join(p.current.Dir, a.File), true
	case a.InFS:
		name = "/" + path.Join(p.current.Dir, a.File)
	default:
		name, _ = realPath(a.File) // A file that is not there is in no commit.
	}
	name = relative(filepath.ToSlash(cmp.Or(p.top, p.unit.local)), filepath.ToSlash(name))
	return name, name != "" && p.head().ContentID(name) != ""
}

// withUntracked adds to a commit what the working tree has beside it: variable files, and installed modules.
func (p past) withUntracked(files fs.FS) fs.FS {
	all, untracked := overlay.New(files), fstest.MapFS{}
	entries, _ := fs.ReadDir(p.current.FS, p.current.Dir) // The configuration was loaded from it.
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return p.head().ContentID(path.Join(p.dir, entry.Name())) != "" })
	for _, entry := range entries {
		if name := entry.Name(); name == ".terraform" {
			all.Replace(path.Join(p.dir, name), p.current.FS, path.Join(p.current.Dir, name))
		} else if strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars") {
			text, _ := eval.ReadText(p.current, name)
			untracked[name] = &fstest.MapFile{Data: text}
		}
	}
	all.Merge(p.dir, untracked, ".")
	return all
}
