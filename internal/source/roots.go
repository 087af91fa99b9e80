package source

import (
	"context"
	"maps"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tfwitness/tfwitness/internal/resource/types"
	"github.com/tfwitness/tfwitness/internal/source/terragrunt"
	"github.com/tfwitness/tfwitness/internal/terraform/backend"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

const testsDir = "tests"

var (
	// libraryDirs hold modules and tests, unless a backend or a state says otherwise.
	libraryDirs = []string{"modules", "_modules", testsDir}

	moduleFile = regexp.MustCompile(`^[^.].*\.(tf|tofu)(\.json)?$`)
	mayConcern = regexp.MustCompile(`_(lambda|ecr|imagebuilder)_|\bmodule\b`)
)

func (s *survey) hasLocalState(dir string) bool {
	return slices.Contains(s.folders[dir], localState) || slices.Contains(s.folders[dir], localWorkspaces)
}

func inLibrary(dir string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool { return slices.Contains(libraryDirs, name) })
}

// rootModules gives the directories of .tf files that are applied by themselves.
func (s *survey) rootModules(ctx context.Context) (units []*unit) {
	var dirs []string
	var parsing errgroup.Group
	parsing.SetLimit(runtime.GOMAXPROCS(0))
	for _, dir := range slices.Sorted(maps.Keys(s.folders)) {
		if slices.ContainsFunc(s.folders[dir], moduleFile.MatchString) && ctx.Err() == nil {
			dirs = append(dirs, dir)
			parsing.Go(func() error { _, err := s.outline(dir); return err })
		}
	}
	_ = parsing.Wait() // Each directory keeps its own error.

	for _, dir := range dirs {
		if outline, _ := s.outline(dir); outline != nil && !slices.Contains(strings.Split(relative(s.start, dir), "/"), testsDir) {
			for _, callee := range outline.LocalCalls {
				s.called[relative(s.top, callee)] = true
			}
		}
	}
	var roots []string
	for _, dir := range dirs {
		u := s.unitIn(dir)
		if !s.isRoot(u) {
			continue
		}
		roots = append(roots, dir)
		var possible bool
		if u.certain, possible = s.concerns(dir, map[string]bool{}); possible {
			units = append(units, u)
		} else if !u.called {
			s.skipped = append(s.skipped, dir)
		}
	}
	s.shareFiles(ctx, units, roots)
	return units
}

func (s *survey) unitIn(dir string) *unit {
	u := &unit{repository: s.repository, dir: dir, config: s.options(dir), called: s.called[dir], hasState: s.hasLocalState(dir)}
	if u.outline, u.err = s.outline(dir); u.outline != nil {
		u.backend = s.declaration(dir, u.outline.Backend)
	}
	return u
}

// isRoot tells a root module from one that others call, link or copy.
func (s *survey) isRoot(u *unit) bool {
	library := inLibrary(relative(s.start, u.dir))
	switch {
	case slices.Contains(s.folders[u.dir], terragrunt.UnitFile), slices.Contains(s.folders[u.dir], terragrunt.JSONUnitFile):
		return false
	case u.err != nil:
		return u.hasState || !u.called && (!library || u.mayHaveBackend())
	case u.outline == nil:
		return false
	case u.backend.Type == "":
		return (u.hasState || !u.called && !library) && len(u.outline.ResourceTypes)+len(u.outline.LocalCalls)+u.outline.RemoteCalls > 0
	case u.hasState || len(u.backend.Missing(backend.Options{})) == 0:
		return true
	case u.called:
		return s.hasSettingsFile(u.dir, "backend")
	case library && s.hasTerragrunt:
		// Modules for Terragrunt often have an empty backend block, which nothing else could complete.
		return s.hasSettingsFile(u.dir, "") || s.entry.State != "" || len(s.entry.BackendConfig)+len(s.entry.Overrides) > 0
	}
	return true
}

// hasSettingsFile looks for one with a word in its path. It goes by names alone, since files are read only for root modules.
func (s *survey) hasSettingsFile(dir, word string) bool {
	for folder, names := range s.folders {
		if holds(dir, folder) && slices.ContainsFunc(names, func(name string) bool {
			return settingsExtension.MatchString(name) && name != ".terraform.lock.hcl" && strings.Contains(relative(dir, path.Join(folder, name)), word)
		}) {
			return true
		}
	}
	return false
}

func inScope(resourceType string) bool {
	_, standing := types.Lookup(resourceType)
	return standing != types.OutOfScope
}

// concerns says whether a module, with those that it calls, has resources of the three services.
func (s *survey) concerns(dir string, seen map[string]bool) (certain, possible bool) {
	if seen[dir] {
		return false, false
	}
	seen[dir] = true
	outline, _ := s.outline(dir)
	if outline == nil {
		// It is broken, or not checked out.
		names := slices.DeleteFunc(slices.Clone(s.folders[dir]), func(name string) bool { return !moduleFile.MatchString(name) })
		return false, len(names) == 0 || slices.ContainsFunc(names, func(name string) bool {
			text, err := eval.ReadText(s.options(dir), name)
			return err != nil || mayConcern.Match(text)
		})
	}
	return s.concernsOutline(outline, seen)
}

func (s *survey) concernsOutline(outline *eval.Outline, seen map[string]bool) (certain, possible bool) {
	certain, possible = slices.ContainsFunc(outline.ResourceTypes, inScope), outline.RemoteCalls > 0
	for _, callee := range outline.LocalCalls {
		is, may := s.concerns(relative(s.top, callee), seen)
		certain, possible = certain || is, possible || may
	}
	return certain, certain || possible
}
