package git

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// openLocal opens a checkout or a bare repository. go-git's PlainOpen would refuse
// one that has ever been sparse, over an extension that changes no ref and no object.
func openLocal(dir string) (*gogit.Repository, error) {
	own := dir
	if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
		own = linked(dir, ".git", filepath.Join(dir, ".git"))
	}
	files := dotgit.NewRepositoryFilesystem(osfs.New(own), osfs.New(linked(own, "commondir", own)))
	return gogit.Open(localStorage{filesystem.NewStorage(files, cache.NewObjectLRUDefault())}, nil)
}

// linked gives the directory that one of git's files names, as in a linked working tree or a submodule.
func linked(dir, name, otherwise string) string {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return otherwise
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:"))
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(dir, target)
}

type localStorage struct{ *filesystem.Storage }

func (s localStorage) Config() (*config.Config, error) {
	settings, err := s.Storage.Config()
	if err == nil {
		settings.Raw.Section("extensions").RemoveOption("worktreeConfig")
	}
	return settings, err
}
