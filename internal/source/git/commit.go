// Package git fetches repositories and reads their commits. It runs no program,
// so no hook, filter or credential helper, and it checks nothing out.
package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
)

// objects is one repository's content. go-git's storage is not safe for concurrent use.
type objects struct {
	mu      sync.Mutex
	storage storer.EncodedObjectStorer
	trees   map[plumbing.Hash][]object.TreeEntry
	// blobs keeps small files, since a module is read for each root module that calls it.
	blobs     map[plumbing.Hash][]byte
	blobBytes int
}

func newObjects(storage storer.EncodedObjectStorer) *objects {
	return &objects{storage: storage, trees: map[plumbing.Hash][]object.TreeEntry{}, blobs: map[plumbing.Hash][]byte{}}
}

// Commit is one whole revision. It is safe for concurrent use.
type Commit struct {
	// Hash has all 40 digits.
	Hash string

	objects *objects
	tree    plumbing.Hash
	parents []plumbing.Hash
}

// commit follows annotated tags.
func (o *objects) commit(hash plumbing.Hash) (*Commit, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for range maxLinks {
		found, err := object.GetObject(o.storage, hash)
		if err != nil {
			return nil, fmt.Errorf("commit %.12s: %w", hash, err)
		}
		switch found := found.(type) {
		case *object.Commit:
			return &Commit{Hash: hash.String(), objects: o, tree: found.TreeHash, parents: found.ParentHashes}, nil
		case *object.Tag:
			hash = found.Target
		}
	}
	return nil, fmt.Errorf("%.12s is not a commit", hash)
}

// FS holds the commit's files. A symbolic link is followed while it stays
// among them. A submodule is an empty directory, and a file in Git LFS cannot be opened.
func (c *Commit) FS() fs.FS { return commitFS{c.objects, c.tree} }

// ContentID is the same in two commits exactly if a file or directory is. It is
// "" where there is none.
func (c *Commit) ContentID(name string) string {
	entry, err := commitFS{c.objects, c.tree}.find("stat", name, true)
	if err != nil {
		return ""
	}
	return entry.Hash.String()
}

// ErrShallow says that a commit's parent was not fetched.
var ErrShallow = errors.New("the clone is shallow, so it lacks the earlier commits")

// Parents gives the commits that this one follows, the first parent first.
func (c *Commit) Parents() ([]*Commit, error) {
	parents := make([]*Commit, len(c.parents))
	for i, hash := range c.parents {
		var err error
		if parents[i], err = c.objects.commit(hash); errors.Is(err, plumbing.ErrObjectNotFound) {
			return nil, ErrShallow
		} else if err != nil {
			return nil, err
		}
	}
	return parents, nil
}

// Root gives the top of the checkout that holds dir, which is absolute.
func Root(dir string) (string, bool) {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

// Open reads a commit of the checkout or bare repository at dir, in place. An empty ref is HEAD.
func Open(dir, ref string) (*Commit, error) {
	repository, err := openLocal(dir)
	if err != nil {
		return nil, err
	}
	hash, err := resolveLocal(repository, ref)
	if err != nil {
		return nil, err
	}
	return newObjects(repository.Storer).commit(hash)
}

func resolveLocal(repository *gogit.Repository, ref string) (plumbing.Hash, error) {
	// A fresh clone has its other branches only as the remote's.
	for _, name := range []string{orHead(ref), "origin/" + ref} {
		if hash, err := repository.ResolveRevision(plumbing.Revision(name)); err == nil {
			return *hash, nil
		}
	}
	return plumbing.ZeroHash, noSuchRef(ref)
}

func orHead(ref string) string {
	if ref == "" {
		return "HEAD"
	}
	return ref
}

func noSuchRef(ref string) error {
	return fmt.Errorf("it has no branch, tag or commit %.100q", orHead(ref))
}
