package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfwitness/tfwitness/internal/source/git"
	"github.com/tfwitness/tfwitness/internal/source/terragrunt"
	"github.com/tfwitness/tfwitness/internal/terraform/backend"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

const maxEntries = 2_000_000

// unit is a directory in which Terraform is run. It has a state for each backend and workspace.
type unit struct {
	*repository
	dir string
	// config locates its configuration, with no workspace or variable file chosen.
	config  eval.Options
	outline *eval.Outline
	backend backend.Declaration
	// backendFiles and variableFiles are those near it, of which a script may pick some.
	backendFiles, variableFiles []settingsFile
	// doubtfulFiles resemble backend files, but have a mistake or a setting that is newer than our list.
	doubtfulFiles []settingsFile
	// certain is set if it declares a resource of the three services. Otherwise a module that is not at hand may.
	certain bool
	// hasState is set if a local state lies in it.
	hasState bool
	// called is set if it is another's module too, and so no root module unless it has a state.
	called bool
	// err says why it cannot be read, and leaves all but dir unset.
	err error
	// unparsed says why a dir has no outline.
	unparsed error

	// wrapped is set for a Terragrunt unit, whose config is enough only to find its state. unplaced says why it is not.
	wrapped  *wrapped
	unplaced error
	// inUnit is the Terragrunt unit that a dir is, and lazy gives the config of such a dir, or of one in its cache.
	inUnit *unit
	lazy   func() (eval.Options, error)
}

// survey is what a repository's files say, before any backend is asked.
type survey struct {
	*repository
	units []*unit
	// skipped are the root modules with nothing of the three services.
	skipped  []string
	warnings []string

	// hasTerragrunt is set if the repository has Terragrunt units.
	hasTerragrunt bool
	// folders lists the files, and the local workspaces' directory, in each directory.
	folders map[string][]string
	entries int
	// called holds the directories that are the modules of others.
	called map[string]bool
	// outlines holds a func() (*eval.Outline, error) for each directory.
	outlines sync.Map
}

var (
	// generated directories hold copies and downloads, and samples are never applied.
	generatedDirs = []string{".git", ".terraform", terragrunt.CacheDir, terragrunt.StackDir, ".external_modules", "node_modules", ".venv", localWorkspaces}
	sampleDirs    = []string{"examples", "example", "_examples", "_example", "testdata", "fixtures", "test-fixtures", "test_fixtures"}

	errNoModules  = errors.New("it has no Terraform root module; check the directory, the ref and what is excluded")
	errManyToList = fmt.Errorf("it has more than the limit of %d files; name a directory in it, or exclude some", maxEntries)
)

const (
	localState      = "terraform.tfstate"
	localWorkspaces = "terraform.tfstate.d"
)

// survey finds the units of a repository.
func (f *Finder) survey(ctx context.Context, r *repository) (*survey, error) {
	s := &survey{repository: r, folders: map[string][]string{}, called: map[string]bool{}}
	err := s.walk(ctx, r.start)
	if err == nil {
		s.units = f.terragruntUnits(ctx, r).find(s)
		s.units = append(s.units, s.rootModules(ctx)...)
		err = ctx.Err()
	}
	if err == nil && len(s.units)+len(s.skipped) == 0 {
		err = errNoModules
	}
	if err != nil {
		return nil, fmt.Errorf("repository %s: %w", git.Redact(cmp.Or(r.entry.Repo, r.entry.Dir)), err)
	}
	slices.SortFunc(s.units, func(a, b *unit) int { return strings.Compare(a.dir, b.dir) })
	return s, nil
}

// walk follows no link to a directory.
func (s *survey) walk(ctx context.Context, dir string) error {
	entries, err := fs.ReadDir(s.files, path.Join(s.top, dir))
	if failed, ok := errors.AsType[*fs.PathError](err); ok && dir != s.start {
		s.warnings = append(s.warnings, fmt.Sprintf("%s cannot be searched for root modules: %v", dir, failed.Err))
		s.unsearched = append(s.unsearched, dir)
		return nil
	} else if err != nil {
		return err
	}
	if dir != s.start && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }) && s.isLinkedTree(dir) {
		return nil
	}
	if s.entries += len(entries); s.entries > maxEntries {
		return errManyToList
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case s.excluded(path.Join(dir, name)):
		case name == localWorkspaces, entry.Type().IsRegular(), entry.Type()&fs.ModeSymlink != 0:
			s.folders[dir] = append(s.folders[dir], name)
		case entry.IsDir() && path.Join(dir, name) != s.start && !slices.Contains(generatedDirs, name) && !slices.Contains(sampleDirs, strings.ToLower(name)):
			if err := s.walk(ctx, path.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// isLinkedTree reports whether `git worktree` made a directory, which then holds the same root modules again.
func (s *survey) isLinkedTree(dir string) bool {
	link, _ := eval.ReadText(s.options(dir), ".git") // In a checkout of its own it is a directory.
	return path.Base(path.Dir(strings.TrimSpace(string(link)))) == "worktrees"
}

// excluded takes a glob to start at the top, as names do, or at the directory that the user named.
func (s *survey) excluded(name string) bool {
	return slices.ContainsFunc(s.entry.Exclude, func(glob string) bool {
		glob = strings.TrimPrefix(path.Clean(glob), "/")
		return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob, relative(s.start, name))
	})
}

func (s *survey) outline(dir string) (*eval.Outline, error) {
	read, _ := s.outlines.LoadOrStore(dir, sync.OnceValues(func() (*eval.Outline, error) { return eval.ReadOutline(s.options(dir)) }))
	return read.(func() (*eval.Outline, error))()
}

func (r *repository) declaration(dir string, block eval.Backend) backend.Declaration {
	d := backend.Declaration{Type: block.Type, Settings: block.Settings, Dir: filepath.Join(r.local, dir)}
	if r.local == "" {
		d.Dir, d.Fetched = dir, &backend.Fetched{Files: r.files, URL: git.Redact(r.entry.Repo)}
	}
	return d
}
