package source

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/terraform/backend"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// variant is one way in which a unit's backend block is completed.
type variant struct {
	backend.Declaration
	// file completes it, if one does. Its place tells the unit's stacks apart.
	file     settingsFile
	err      error
	warnings []string
}

// name is a stack's within its repository: DIR, DIR@BACKEND-FILE, and :WORKSPACE after either.
func (v variant) name(dir, workspace string) string {
	if v.file.name != "" {
		dir += "@" + v.file.place
	}
	if workspace != "" && workspace != defaultWorkspace {
		dir += ":" + workspace
	}
	return dir
}

// address tells apart the states of HTTP backends, whose names leave out the query.
func (v variant) address() string { return fmt.Sprint(v.Settings["address"], v.Given["address"]) }

const defaultWorkspace = "default"

// variants says where a unit's states are.
func (u *unit) variants(ctx context.Context, settings config.Stack, o backend.Options) []variant {
	d := u.backend
	partial := len(d.Missing(o)) > 0 || d.Type == "local" && len(d.Settings) == 0
	// What the entry gives for all root modules must not move a state whose place is written down.
	applies := partial || len(u.outline.Backend.Unknown) > 0 || u.unplaced != nil || u.entry.Repo == "" || len(settings.BackendConfig) > len(u.entry.BackendConfig)
	switch given, err := u.withGiven(d, settings.BackendConfig); {
	case applies && err != nil:
		return []variant{{err: err}}
	case applies:
		d = given
	case err == nil && d.Type != "" && (d.MovedBy(given.Settings) || d.MovedBy(given.Given)):
		return []variant{{Declaration: d, warnings: []string{"backend_config names another state than the backend block, which is complete and so counts; to audit that one, use an override or --dir"}}}
	}
	if u.unplaced != nil && (len(settings.BackendConfig) == 0 || d.Type == "") {
		return []variant{{Declaration: d, err: u.unplaced}}
	}
	if len(u.outline.Backend.Unknown) > 0 {
		return u.evaluatedVariants(ctx, d, settings)
	}
	if len(settings.BackendConfig) > 0 && len(d.Missing(o)) == 0 {
		return []variant{{Declaration: d}}
	}
	if !partial {
		v := variant{Declaration: d}
		for _, file := range u.backendFiles {
			if u.placesState(file) {
				v.warnings = append(v.warnings, file.name+" may name another state than the backend block does; to audit that one too, give it as backend_config in an entry of its own, with dir")
			}
		}
		return []variant{v}
	}
	return u.completedVariants(d, o)
}

// placesState reports whether a backend file is the unit's own, and may name another state than its block does.
func (u *unit) placesState(file settingsFile) bool {
	return holds(u.dir, file.name) && (file.err != nil || u.backend.MovedBy(file.settings))
}

// completedVariants completes a partial block from each backend file, or else as `terraform init` did.
func (u *unit) completedVariants(d backend.Declaration, o backend.Options) []variant {
	selected := backend.Initialised(d.Dir, o)
	initialised := d.Fetched == nil && selected.Type == d.Type
	// What init selected is surer than a file from beyond the directory that the user named.
	files := slices.DeleteFunc(slices.Clone(u.backendFiles), func(file settingsFile) bool { return initialised && !holds(u.start, file.name) })
	base := d
	for _, file := range files {
		if len(file.words) == 0 && len(d.With(file.settings).Missing(o)) > 0 {
			base = base.With(file.settings) // It holds what the others share.
		}
	}
	var found, incomplete, doubtful []variant
	for _, file := range files {
		v := variant{Declaration: base.With(file.settings), file: file, err: file.err}
		if file.err != nil || len(v.Missing(o)) == 0 && (len(file.words) > 0 || len(d.With(file.settings).Missing(o)) == 0) {
			found = append(found, v)
			continue
		}
		v.err = file.unquoted()
		switch {
		case len(file.words) > 0 && u.placesState(file):
			incomplete = append(incomplete, v)
		case v.err != nil:
			doubtful = append(doubtful, v)
		}
	}
	for _, file := range u.doubtfulFiles {
		doubtful = append(doubtful, variant{Declaration: base.With(file.settings), file: file, err: file.err})
	}
	doubtful = slices.DeleteFunc(doubtful, func(v variant) bool { return !v.standsForEnvironment(found, initialised, o) })
	switch {
	case len(found)+len(doubtful) > 0:
		return slices.Concat(found, incomplete, doubtful)
	case initialised:
		base = selected
	}
	return []variant{{Declaration: base}}
}

// standsForEnvironment is for a file that only resembles a backend file. A mistake must not
// hide an environment, nor a stray file take the place of the real state.
func (v variant) standsForEnvironment(sound []variant, initialised bool, o backend.Options) bool {
	f := v.file
	matchesSound := slices.ContainsFunc(sound, func(other variant) bool {
		return path.Dir(other.file.name) == path.Dir(f.name) || path.Base(other.file.name) == path.Base(f.name)
	})
	if len(f.words) == 0 {
		return matchesSound && f.err != nil // One that parses is a template.
	}
	// An application's folder may be named backend too.
	named := strings.Contains(path.Base(f.name), "backend") || strings.Contains(f.place, "backend") && (v.err != nil || len(v.Missing(o)) == 0)
	return matchesSound || named && (len(sound) > 0 || !initialised)
}

// evaluatedVariants is for OpenTofu's variables in a backend block: each environment's files may give another state.
func (u *unit) evaluatedVariants(ctx context.Context, d backend.Declaration, settings config.Stack) (found []variant) {
	groups := append([]fileGroup{nil}, u.groups()...)
	if hasFiles(settings.Variables) {
		groups = groups[:1]
	}
	var unknown, seen []string
	// These lack only a setting that does not move the state, such as a region. They serve if no files give it.
	var placed []variant
	for _, group := range groups {
		given, _ := u.givenVariables(settings, defaultWorkspace) // Configuring the stack reports what is missing.
		options := u.config
		options.Variables, options.ForBackend = append(u.assignments(group), given...), true
		loaded, err := u.load(ctx, options)
		if err != nil {
			return []variant{{err: err}}
		}
		block := loaded.Backend()
		unknown = slices.DeleteFunc(block.Unknown, func(name string) bool { return d.Given[name] != nil })
		v := variant{Declaration: d.With(block.Settings)}
		if len(group) > 0 {
			v.file = group[len(group)-1]
		}
		switch key := fmt.Sprint(v.Settings); {
		case slices.Contains(seen, key):
		case len(unknown) == 0:
			found, seen = append(found, v), append(seen, key)
		case !slices.ContainsFunc(unknown, backend.Locates) && !slices.ContainsFunc(placed, func(other variant) bool { return fmt.Sprint(other.Settings) == key }):
			placed = append(placed, v)
		}
	}
	if len(found) == 0 {
		found = placed
	}
	if len(found) == 0 {
		return []variant{{err: fmt.Errorf("the backend's %s cannot be evaluated; give its variables with --var or variables, or give backend_config", strings.Join(unknown, " and "))}}
	}
	return found
}

// withGiven adds backend_config. {dir} in it stands for the unit's directory.
func (u *unit) withGiven(d backend.Declaration, items []config.Variable) (backend.Declaration, error) {
	d.Given = map[string]any{}
	for _, item := range items {
		item.File, item.Value = strings.ReplaceAll(item.File, "{dir}", u.dir), strings.ReplaceAll(item.Value, "{dir}", u.dir)
		if item.File == "" {
			d.Given[item.Name] = eval.Setting(item.Value, item.Structured || strings.HasPrefix(item.Value, "{"))
			continue
		}
		file, inRepository, err := u.findFile(item.File)
		if err != nil {
			return d, err
		}
		options := u.config
		if !inRepository {
			options.FS, _ = machineFiles(file)
		}
		read, err := eval.ReadSettings(options, file)
		if err != nil {
			return d, err
		}
		if inRepository && u.local == "" {
			d = d.With(read) // The user named the file, but did not write it.
		} else {
			maps.Copy(d.Given, read)
		}
	}
	return d, nil
}

// statesOf lists the states of a unit, without reading them.
func (f *Finder) statesOf(ctx context.Context, u *unit, reach reach) (found []*located) {
	settings := u.settings(u.dir)
	add := func(name string, source backend.Source, err error) *located {
		l := u.located(name, source, err)
		found = append(found, l)
		return l
	}
	if u.err != nil {
		return []*located{u.located(u.dir, backend.Source{}, fmt.Errorf("configuration: %w", u.err))}
	}
	o := reach(settings)
	if settings.State != "" {
		o.Backend = u.backend
		sources, err := f.list(ctx, u.qualified(u.dir), func() ([]backend.Source, error) { return backend.Find(ctx, settings.State, o) })
		if err != nil {
			add(u.dir, backend.Source{}, err)
		}
		for _, source := range sources {
			name := u.dir
			if isPattern(settings) {
				name += "@" + wildPart(settings.State, source)
			}
			add(name, source, nil).matched = false
		}
		return found
	}
	for _, v := range u.variants(ctx, settings, o) {
		own := u.settings(v.name(u.dir, ""))
		var sources []backend.Source
		if v.err == nil {
			sources, v.err = f.list(ctx, u.qualified(v.name(u.dir, "")), func() ([]backend.Source, error) {
				return workspaces(ctx, v.Declaration, cmp.Or(own.Workspace, "*"), f.reachState(u, v, own, reach))
			})
		}
		var siblings []*located
		for _, source := range sources {
			siblings = append(siblings, add(v.name(u.dir, source.Workspace), source, nil))
		}
		if name := v.name(u.dir, ""); v.err != nil && len(sources) > 0 {
			siblings = append(siblings, add(name+":*", backend.Source{}, v.err))
		} else if v.err != nil || len(sources) == 0 {
			siblings = append(siblings, add(name, backend.Source{}, v.err))
		}
		for _, l := range siblings {
			l.variant, l.siblings, l.unlisted = v, siblings, v.err != nil
		}
	}
	return found
}

// reachState says how to get at a unit's states. An account's own entry stands in for a backend's role that may not be assumed.
func (f *Finder) reachState(u *unit, v variant, settings config.Stack, reach reach) backend.Options {
	if reach(settings).SkipRoles && settings.StateLogin == (config.Login{}) {
		settings.StateLogin, _ = f.file.Login(v.RoleAccount(), settings.StateRegion)
	}
	o := reach(settings)
	if w := u.terragrunt(); w != nil && w.Role != "" && f.options.AssumeRoles && settings.StateLogin == (config.Login{}) {
		o.AWS = w.units.logins.through(w.units.ctx, w.Role)
	}
	return o
}

// workspaces gives the states of those that a glob matches. With an error, it may still give some.
func workspaces(ctx context.Context, d backend.Declaration, glob string, o backend.Options) ([]backend.Source, error) {
	if !backend.IsPattern("", glob) {
		source, err := d.Source(glob, o)
		if err != nil {
			return nil, err
		}
		return []backend.Source{source}, nil
	}
	sources, err := d.Workspaces(ctx, o)
	return slices.DeleteFunc(sources, func(s backend.Source) bool { return !doublestar.MatchUnvalidated(glob, s.Workspace) }), err
}
