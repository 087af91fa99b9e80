package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/source/git"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
	"github.com/tfwitness/tfwitness/internal/terraform/eval/budget"
)

// repository is the files of one entry's repo, as they are during one pass.
// Directories and files in it are named from its top, which makes a stack's name the same in every clone.
type repository struct {
	entry config.Stack
	files fs.FS
	// top is the repository's place in files.
	top string
	// start is the directory in which root modules are looked for.
	start string
	// local is the top on this machine, and "" for a fetched repository, which is not trusted.
	local string
	// commit is nil for a working tree.
	commit *git.Commit
	// stale is set if the fetch failed, and the files are an earlier copy's.
	stale error
	// unsearched are the directories whose root modules could not be listed.
	unsearched []string
	// base has what all configurations in it share.
	base    eval.Options
	fetcher fetcher
	// trees holds a func() (*eval.Tree, error) for each treeOf.
	trees sync.Map
}

func (f *Finder) open(ctx context.Context, entry config.Stack) (*repository, error) {
	r := &repository{entry: entry, top: ".", start: ".", fetcher: f.fetcher(ctx, entry, git.IsURL(entry.Repo))}
	var err error
	if git.IsURL(entry.Repo) {
		err = r.fetch(ctx, f.git)
	} else if err = r.openLocal(); err != nil {
		err = fmt.Errorf("repository %s: %w", entry.Repo, err)
	}
	if err != nil {
		return nil, err
	}
	r.base.FS, r.base.Parsed, r.base.Environ, r.base.Untrusted = r.files, f.parsed, f.options.Environ, r.local == ""
	return r, nil
}

func (r *repository) fetch(ctx context.Context, client *git.Client) error {
	copied, err := client.Fetch(ctx, git.Request{URL: r.entry.Repo, Ref: r.entry.Ref, History: true, AllowFiles: true})
	if copied == nil {
		return err
	}
	if err != nil {
		r.stale = fmt.Errorf("%w; its copy of commit %.12s is %s old (fetched %s), so no finding is resolved",
			err, copied.Hash, time.Since(copied.Fetched).Round(time.Second), copied.Fetched.UTC().Format(time.RFC3339))
	}
	r.commit, r.files = copied.Commit, copied.FS()
	return nil
}

func (r *repository) openLocal() error {
	dir, err := realPath(r.entry.Repo)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	} else if err != nil {
		return err
	}
	top, checkout := git.Root(dir)
	r.local = cmp.Or(top, dir)
	r.start = relative(filepath.ToSlash(r.local), filepath.ToSlash(dir))
	bare := !checkout && exists(filepath.Join(dir, "HEAD")) && exists(filepath.Join(dir, "objects"))
	if r.entry.Ref == "" && !bare {
		r.files, r.top = machineFiles(r.local)
		r.base.Private = outside(r.local)
		return nil
	}
	if r.commit, err = git.Open(r.local, r.entry.Ref); err == nil {
		r.files = r.commit.FS()
	}
	return err
}

// options locate the module in one of the repository's directories.
func (r *repository) options(dir string) eval.Options {
	options := r.base
	options.Dir, options.Label, options.Fetch = path.Join(r.top, dir), dir, r.fetcher.forModule()
	return options
}

type treeOf struct {
	unit *unit
	tofu bool
}

// load evaluates the unit's config with other variables, or another workspace or state. Its modules are read once a pass.
func (u *unit) load(ctx context.Context, options eval.Options) (*eval.Config, error) {
	read, _ := u.trees.LoadOrStore(treeOf{u, options.Tofu}, sync.OnceValues(func() (*eval.Tree, error) { return eval.ReadTree(options) }))
	tree, err := read.(func() (*eval.Tree, error))()
	if err != nil {
		return nil, err
	}
	options.Budget = budget.New(ctx)
	return tree.Load(options)
}

// mayHide reports whether a stack would be in a directory that could not be searched.
func (r *repository) mayHide(stack string) bool {
	name, own := strings.CutPrefix(stack, r.qualified(""))
	return own && slices.ContainsFunc(r.unsearched, func(dir string) bool { return holds(dir, name) || Covers(dir, name) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// machineFiles gives the whole file system, as Terraform would see it, and a directory's place in it.
func machineFiles(dir string) (files fs.FS, place string) {
	root := filepath.VolumeName(dir) + string(filepath.Separator)
	return os.DirFS(root), cmp.Or(filepath.ToSlash(strings.TrimPrefix(dir, root)), ".")
}

// outside tells which of machineFiles lie in none of some directories, once links are followed.
func outside(dirs ...string) func(name string) bool {
	root := filepath.VolumeName(dirs[0]) + string(filepath.Separator)
	return func(name string) bool {
		path := filepath.Join(root, name)
		if resolved, err := filepath.EvalSymlinks(path); err == nil { // A fetched module's files are not on disk.
			path = resolved
		}
		return !slices.ContainsFunc(dirs, func(dir string) bool { return holds(filepath.ToSlash(dir), filepath.ToSlash(path)) })
	}
}

// holds reports whether name is dir, or lies below it.
func holds(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}

// relative names one path from another. Both start from the same place.
func relative(dir, name string) string {
	between, _ := filepath.Rel(dir, name) // It fails only for a relative path beside an absolute one.
	return filepath.ToSlash(between)
}
