package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfwitness/tfwitness/internal/source/git"
	"github.com/tfwitness/tfwitness/internal/source/terragrunt"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/backend"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// terragruntUnits makes units of a repository's Terragrunt units, during one pass.
type terragruntUnits struct {
	*repository
	ctx    context.Context
	finder *Finder
	reach  reach
	all    *terragrunt.Repository
	// stackOf gives the directory of the stack file that generates a unit.
	stackOf map[string]string
	// units holds a func() *unit for each directory, and outputs a func() (*terraform.State, error).
	units, outputs sync.Map
	logins         bucketLogins
}

// wrapped is the Terragrunt side of a unit.
type wrapped struct {
	*terragrunt.Unit
	units *terragruntUnits
	// complete fetches the module and reads the dependencies' states, which finding the unit's own state does not need.
	complete func() (*unit, error)
}

func (f *Finder) terragruntUnits(ctx context.Context, r *repository) *terragruntUnits {
	t := &terragruntUnits{repository: r, ctx: ctx, finder: f, reach: f.reach(ctx), stackOf: map[string]string{}}
	t.all = t.over(r.files, r.top)
	t.all.Private = r.base.Private
	return t
}

// over is the repository as a working tree or a commit has it.
func (t *terragruntUnits) over(files fs.FS, top string) *terragrunt.Repository {
	name := strings.TrimSuffix(path.Base(filepath.ToSlash(cmp.Or(t.local, git.Redact(t.entry.Repo)))), ".git")
	all := &terragrunt.Repository{FS: files, Root: top, Name: name}
	if t.local != "" {
		all.Getenv = t.finder.options.getenv
	}
	if t.fetcher != nil { // Each unit has one source, so the limits of one root module do not fit.
		all.Fetch = func(request eval.ModuleRequest) (eval.Package, error) { return t.fetcher()(request) }
	}
	return all
}

// find gives the units that a survey has met, and notes the directories that are their modules.
func (t *terragruntUnits) find(s *survey) (units []*unit) {
	var dirs []string
	templates := map[string]bool{}
	for _, dir := range slices.Sorted(maps.Keys(s.folders)) {
		if slices.Contains(s.folders[dir], terragrunt.UnitFile) && !t.all.IsTemplate(path.Join(t.top, dir), terragrunt.UnitFile) {
			dirs = append(dirs, dir)
		} else if slices.Contains(s.folders[dir], terragrunt.JSONUnitFile) {
			units = append(units, &unit{repository: t.repository, dir: dir, err: errJSONUnit})
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(s.folders)) {
		if !slices.Contains(s.folders[dir], terragrunt.StackFile) || t.stackOf[dir] != "" || t.all.IsTemplate(path.Join(t.top, dir), terragrunt.StackFile) {
			continue
		}
		for _, made := range t.all.Generate(t.ctx, path.Join(t.top, dir)) {
			name := relative(t.top, made.Dir)
			if t.stackOf[name] = dir; made.Template != "" {
				templates[relative(t.top, made.Template)] = true
			}
			if made.Err != nil && !s.excluded(name) {
				units, t.unsearched = append(units, &unit{repository: t.repository, dir: name, err: made.Err}), append(t.unsearched, name)
			} else if !made.Nested && !s.excluded(name) && !slices.Contains(dirs, name) {
				dirs = append(dirs, name)
			}
		}
	}
	s.hasTerragrunt = len(dirs) > 0
	inParallel(dirs, func(_ int, dir string) { t.unit(dir) })
	for _, dir := range dirs {
		if u := t.unit(dir); u.wrapped != nil {
			for _, file := range u.wrapped.Includes {
				templates[relative(t.top, file)] = true
			}
			s.called[relative(t.top, u.config.Dir)] = true
		}
	}
	for _, dir := range dirs {
		u := t.unit(dir)
		// The root configuration of older repositories is a terragrunt.hcl too.
		isRoot := templates[path.Join(dir, terragrunt.UnitFile)] || templates[dir] || templates[t.stackOf[dir]]
		switch possible := u.err != nil || u.wrapped.Remote(); {
		case isRoot:
		case possible || s.concernsUnit(u):
			units = append(units, u)
		default:
			s.skipped = append(s.skipped, dir)
		}
	}
	return slices.DeleteFunc(units, func(u *unit) bool { return templates[t.stackOf[u.dir]] })
}

func (s *survey) concernsUnit(u *unit) (possible bool) {
	u.certain, possible = s.concernsOutline(u.outline, map[string]bool{})
	return possible
}

func (t *terragruntUnits) unit(dir string) *unit {
	load, _ := t.units.LoadOrStore(dir, sync.OnceValue(func() *unit {
		u := &unit{repository: t.repository, dir: dir}
		u.err = t.load(u)
		return u
	}))
	return load.(func() *unit)()
}

func (t *terragruntUnits) load(u *unit) error {
	loaded, err := t.all.Load(t.ctx, path.Join(t.top, u.dir))
	if err != nil {
		return err
	}
	w := &wrapped{Unit: loaded, units: t}
	w.complete = sync.OnceValues(func() (*unit, error) {
		workdir, err := loaded.Workdir(t.ctx, t.outputsOf)
		if err != nil {
			return nil, err
		}
		// It has no Terragrunt side, so that it is configured like any root module.
		whole := &unit{repository: t.repository, dir: u.dir}
		return whole, t.outline(whole, workdir)
	})
	u.wrapped = w
	declarations, err := loaded.Declarations()
	if err == nil {
		err = t.outline(u, declarations)
	}
	if err != nil {
		return err
	}
	block := u.outline.Backend
	if i := slices.IndexFunc(block.Unknown, backend.Locates); i >= 0 && loaded.Backend == nil {
		u.unplaced = terragrunt.Unplaced("the state's "+block.Unknown[i], cmp.Or(loaded.BackendDoubt, "only a run of Terragrunt tells it"))
	}
	u.unplaced = cmp.Or(loaded.Unplaced, u.unplaced)
	u.backend, u.outline.Backend.Unknown = t.declaration(u.dir, block), nil
	if state := loaded.Backend; state != nil {
		if u.backend.Type != state.Type {
			u.backend.Type, u.backend.Settings = state.Type, nil
		}
		u.backend = u.backend.With(state.Settings)
	}
	_, err = fs.Stat(t.all.FS, path.Join(loaded.Dir, localState))
	u.hasState = err == nil
	return nil
}

func (t *terragruntUnits) outline(u *unit, w terragrunt.Workdir) (err error) {
	u.config = configIn(t.options(relative(t.top, w.Dir)), w)
	if u.outline, err = eval.ReadOutline(u.config); u.outline == nil {
		u.outline = &eval.Outline{}
	}
	return err
}

func configIn(options eval.Options, w terragrunt.Workdir) eval.Options {
	options.FS, options.Dir, options.Inputs, options.Assumes, options.UntrustedPackage = w.FS, w.Dir, w.Inputs, w.Assumes, w.UntrustedPackage
	return options
}

// completed gives a unit whose configuration is whole.
func (u *unit) completed() (*unit, error) {
	if u.wrapped == nil || u.err != nil {
		return u, u.err
	}
	return u.wrapped.complete()
}

// completed gives the whole configuration of a state in a repository.
func (l *located) completed(ctx context.Context) (eval.Options, error) {
	if l.unit.wrapped == nil {
		return l.options, nil
	}
	whole, err := l.unit.completed()
	if err != nil {
		return eval.Options{}, fmt.Errorf("configuration: %w", err)
	}
	return whole.configure(ctx, l, l.options.Workspace).options, nil
}

// terragrunt gives the Terragrunt side of a unit or of an entry's dir, if it has one.
func (u *unit) terragrunt() *wrapped { return cmp.Or(u.inUnit, u).wrapped }

var (
	errNoUnit   = errors.New("its config_path names no Terragrunt unit in the repository")
	errJSONUnit = errors.New(terragrunt.JSONUnitFile + " is not read; exclude the directory, and give its state as a stack of its own")
)

// outputsOf reads the default workspace's state of the unit at a name in the files.
func (t *terragruntUnits) outputsOf(name string) (map[string]terraform.Output, error) {
	if _, err := fs.Stat(t.all.FS, path.Join(name, terragrunt.UnitFile)); err != nil {
		return nil, errNoUnit
	}
	read, _ := t.outputs.LoadOrStore(name, sync.OnceValues(func() (*terraform.State, error) {
		defer t.finder.options.Fetched()
		source, err := t.stateOf(relative(t.top, name))
		if err != nil {
			return nil, err
		}
		return source.Read(t.ctx, t.finder.states)
	}))
	state, err := read.(func() (*terraform.State, error))()
	if backend.IsAbsent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return state.Outputs, nil
}

func (t *terragruntUnits) stateOf(dir string) (backend.Source, error) {
	settings := t.settings(dir)
	o := t.reach(settings)
	if settings.State != "" {
		sources, err := backend.Find(t.ctx, settings.State, o)
		if err != nil || len(sources) != 1 {
			return backend.Source{}, cmp.Or(err, errors.New("its override names several states"))
		}
		return sources[0], nil
	}
	u := t.unit(dir)
	if u.err != nil {
		return backend.Source{}, u.err
	}
	v := u.variants(t.ctx, settings, o)[0]
	if v.err != nil {
		return backend.Source{}, v.err
	}
	return v.Source(defaultWorkspace, t.finder.reachState(u, v, settings, t.reach))
}

// at gives the unit's configuration among the files of a commit, with the dependencies' outputs as they are now.
func (w *wrapped) at(ctx context.Context, files fs.FS, dir string, options eval.Options) (eval.Options, error) {
	t := w.units
	all := t.over(files, ".")
	if stack := t.stackOf[dir]; stack != "" {
		for _, made := range all.Generate(ctx, stack) {
			if made.Err != nil && holds(made.Dir, dir) {
				return options, made.Err
			}
		}
	}
	if _, err := fs.Stat(all.FS, path.Join(dir, terragrunt.UnitFile)); err != nil {
		return options, err
	}
	loaded, err := all.Load(ctx, dir)
	var workdir terragrunt.Workdir
	if err == nil {
		workdir, err = loaded.Workdir(ctx, func(name string) (map[string]terraform.Output, error) { return t.outputsOf(path.Join(t.top, name)) })
	}
	if err != nil {
		return options, errors.New(err.Error()) // The unit is there, whichever of its files is not.
	}
	return configIn(options, workdir), nil
}
