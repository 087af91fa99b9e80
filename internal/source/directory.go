package source

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/source/git"
	"github.com/tfwitness/tfwitness/internal/terraform/backend"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// directory is the unit that an entry's dir names. Links are followed first, so
// that ".." in the configuration means what it does to Terraform.
func (f *Finder) directory(ctx context.Context, entry config.Stack) *unit {
	r := &repository{entry: entry, start: ".", fetcher: f.fetcher(ctx, entry, false)}
	u := &unit{repository: r, dir: "."}
	if r.local, u.err = realPath(entry.Dir); u.err != nil {
		u.err = fmt.Errorf("configuration in %s: %w", entry.Dir, u.err)
		return u
	}
	r.files, r.top = machineFiles(r.local)
	u.config = eval.Options{FS: r.files, Dir: r.top, Label: entry.Dir, Environ: f.options.Environ, Parsed: f.parsed, Fetch: r.fetcher.forModule()}
	// The pass reports a broken file, once it knows whether OpenTofu's would be read instead.
	if u.outline, u.unparsed = eval.ReadOutline(u.config); u.outline != nil {
		u.backend = r.declaration(".", u.outline.Backend)
		u.backend.Dir = entry.Dir
	}
	if top, ok := git.Root(r.local); ok {
		u.config.Private = outside(top)
	} else {
		u.config.Private = outside(u.moduleDirs()...)
	}
	f.underTerragrunt(ctx, u)
	return u
}

// moduleDirs are all that is known of the repository of a directory that is in no checkout.
func (u *unit) moduleDirs() (dirs []string) {
	places := []string{u.top}
	for i := 0; i < len(places); i++ {
		between := relative(u.top, places[i])
		if dir, err := realPath(filepath.Join(u.local, between)); err == nil && !slices.Contains(dirs, dir) {
			options := u.config
			options.Dir, options.Label = places[i], filepath.Join(options.Label, between)
			if outline, _ := eval.ReadOutline(options); outline != nil || i == 0 {
				dirs, places = append(dirs, dir), append(places, cmp.Or(outline, &eval.Outline{}).LocalCalls...)
			}
		}
	}
	return append(dirs, u.local)
}

var backendWord = regexp.MustCompile(`\b(backend|cloud)\b`)

// mayHaveBackend is for a directory that cannot be parsed.
func (u *unit) mayHaveBackend() bool {
	entries, err := fs.ReadDir(u.config.FS, u.config.Dir)
	return err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if !moduleFile.MatchString(entry.Name()) {
			return false
		}
		text, err := eval.ReadText(u.config, entry.Name())
		return err != nil || backendWord.Match(text)
	})
}

// inDirectory finds the state of an entry that has only a dir: where `terraform
// init` put it, or else where the backend block says.
func (f *Finder) inDirectory(ctx context.Context, entry config.Stack, reach reach) []*located {
	u, o := f.directory(ctx, entry), reach(entry)
	d := backend.Initialised(entry.Dir, o)
	switch initialised := u.backend.Type == "" && u.unplaced == nil || d.Type != "" && u.backend.Type == d.Type && len(entry.BackendConfig) == 0; {
	case u.unparsed != nil && d.Type == "" && u.mayHaveBackend():
		// A local state must not stand in for it.
		return named(entry, nil, fmt.Errorf("configuration: %w", u.unparsed))
	case initialised && !isPattern(entry):
		source, err := backend.Selected(ctx, entry.Dir, o)
		return named(entry, []backend.Source{source}, err)
	case !initialised:
		v := u.variants(ctx, entry, o)[0]
		if d = v.Declaration; v.err != nil {
			return named(entry, nil, v.err)
		}
	}
	if len(d.Missing(o)) > 0 && entry.Plan == "" {
		if found := f.byBackendFiles(ctx, entry, reach); found != nil {
			return found
		}
	}
	if u.terragrunt() != nil {
		o = f.reachState(u, variant{Declaration: d}, entry, reach)
	}
	sources, err := f.list(ctx, entry.Name, func() ([]backend.Source, error) { return f.workspacesOf(ctx, d, entry, o) })
	return named(entry, sources, err)
}

func (f *Finder) workspacesOf(ctx context.Context, d backend.Declaration, entry config.Stack, o backend.Options) ([]backend.Source, error) {
	if !isPattern(entry) {
		workspace, err := backend.SelectedWorkspace(entry.Dir, o)
		if err != nil {
			return nil, err
		}
		return workspaces(ctx, d, workspace, o)
	}
	sources, err := workspaces(ctx, d, entry.Workspace, o)
	if err == nil && len(sources) > 1 && sources[0].Workspace == defaultWorkspace && isUnapplied(sources[0].Read(ctx, f.states)) {
		sources = sources[1:]
	}
	if err == nil && len(sources) == 0 {
		err = fmt.Errorf("no workspace of the backend matches %q", entry.Workspace)
	}
	return sources, err
}

// byBackendFiles gives a stack for each backend file near a dir, as its repository would. It gives nil if there is none.
func (f *Finder) byBackendFiles(ctx context.Context, entry config.Stack, reach reach) []*located {
	asked := f.fetcher(ctx, entry, false)
	entry.Repo, entry.FileDir = entry.Dir, "."
	r, err := f.open(ctx, entry)
	if err != nil {
		return nil
	}
	dir := r.start
	r.start, r.fetcher = ".", asked
	s, err := f.survey(ctx, r)
	if err != nil {
		return nil
	}
	s.units = slices.DeleteFunc(s.units, func(u *unit) bool { return u.dir != path.Clean(dir) || len(u.backendFiles) == 0 })
	if len(s.units) == 0 {
		return nil
	}
	return f.discover(ctx, s, nil, reach)
}
