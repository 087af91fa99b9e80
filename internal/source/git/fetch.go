package git

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// Client fetches repositories into a cache. It is safe for concurrent use.
type Client struct {
	// CacheDir is made when it is first needed. Its content can be deleted at any time.
	CacheDir string
	// Offline uses the copies at hand, and repositories on this machine.
	Offline bool
	// Getenv reads the user's tokens, and where their files are.
	Getenv func(string) string

	locks sync.Map
}

// Request names one commit of a repository.
type Request struct {
	// URL starts with https://, http://, ssh://, git:// or file://, or reads USER@HOST:PATH.
	URL string
	// Ref is a branch, a tag or a commit's hash. Empty, it is the default branch.
	Ref string
	// History fetches the earlier commits too.
	History bool
	// AllowFiles lets the URL be a file:// one. Leave it unset for a URL that a fetched file gave.
	AllowFiles bool
}

// Copy is a commit in the cache.
type Copy struct {
	*Commit
	// Fetched is when the ref was last seen to name this commit.
	Fetched time.Time
	// Floating is set when the ref is a branch, which may have named another commit before.
	Floating bool
}

// record says which commit a directory of the cache holds in full.
type record struct {
	Commit   string    `json:"commit"`
	Fetched  time.Time `json:"fetched"`
	Floating bool      `json:"floating"`
}

// ErrOffline says that there is no copy, and none may be fetched.
var ErrOffline = errors.New("it has not been fetched before, and --offline fetches nothing")

var (
	errLocalURL = errors.New("a fetched file may not name a repository on this machine")
	scpLike     = regexp.MustCompile(`^[\w.-]+@[\w.-]+:`)
	hashPrefix  = regexp.MustCompile(`^[0-9a-f]{7,40}$`)
)

// IsURL tells a repository's address from a directory's name.
func IsURL(location string) bool {
	return strings.Contains(location, "://") || scpLike.MatchString(location)
}

// Redact leaves out of a URL what may be secret: its user, password and query.
func Redact(url string) string {
	scheme, rest, ok := strings.Cut(url, "://")
	if !ok {
		return url
	}
	if scheme != "file" {
		rest = rest[strings.LastIndex(rest, "@")+1:]
	}
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + "://" + rest
}

// Fetch brings the commit that a ref names now. If that fails and an earlier
// fetch left a copy, it returns that copy AND the error. No error holds a credential.
func (c *Client) Fetch(ctx context.Context, r Request) (*Copy, error) {
	copied, err := c.fetch(ctx, r)
	if err != nil {
		err = fmt.Errorf("repository %s: %w", Redact(r.URL), err)
	}
	return copied, err
}

func (c *Client) fetch(ctx context.Context, r Request) (*Copy, error) {
	named, namedErr := transport.NewEndpoint(r.URL)
	endpoint, err := transport.NewEndpoint(c.rewrite(r.URL))
	if namedErr != nil || err != nil {
		return nil, errors.New("it is not a valid URL; percent-encode special characters in its password")
	}
	// go-git takes for a path whatever it cannot read as a URL.
	if !IsURL(r.URL) || !r.AllowFiles && named.Protocol == "file" {
		return nil, errLocalURL
	}
	if c.CacheDir == "" {
		return nil, errors.New("there is no directory to keep a copy in; set HOME or XDG_CACHE_HOME")
	}
	// Redact alone would give HOST/x@OTHER/y the copy of OTHER/y.
	place, _, _ := strings.Cut(named.Path, "?")
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %t", Redact(r.URL), named.Host, place, r.Ref, r.History))
	dir := clone(filepath.Join(c.CacheDir, "git-v1", fmt.Sprintf("%x", key[:16])))
	lock, _ := c.locks.LoadOrStore(dir, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()

	earlier := dir.last()
	switch local := endpoint.Protocol == "file"; {
	case local:
	case earlier != nil && (c.Offline || earlier.Hash == r.Ref):
		return earlier, nil
	case c.Offline:
		return nil, ErrOffline
	}
	if err := os.MkdirAll(dir.packs(), 0o700); err != nil {
		return earlier, err
	}
	ctx, stop := context.WithTimeoutCause(ctx, fetchTimeout, errSilent)
	defer stop()
	var tip target
	if endpoint.Protocol == "file" {
		tip, err = dir.mirror(ctx, endpoint.Path, r.Ref)
	} else {
		tip, err = c.update(ctx, dir, endpoint, r, earlier)
	}
	if err != nil {
		return earlier, err
	}
	latest, err := dir.adopt(tip, earlier)
	if err != nil {
		return dir.last(), err
	}
	return latest, nil
}

// target is what a ref names.
type target struct {
	hash     plumbing.Hash
	floating bool
}

// clone is the directory that holds the objects of one URL and ref.
type clone string

func (d clone) packs() string { return filepath.Join(string(d), "objects", "pack") }

func (d clone) recordFile() string { return filepath.Join(string(d), "fetched.json") }

func (d clone) storage() *filesystem.Storage {
	return filesystem.NewStorage(osfs.New(string(d)), cache.NewObjectLRU(16*cache.MiByte))
}

// last gives nil for a copy that is absent or damaged, so that it is fetched again.
func (d clone) last() *Copy {
	var r record
	if text, err := os.ReadFile(d.recordFile()); err != nil || json.Unmarshal(text, &r) != nil {
		return nil
	}
	commit, err := newObjects(d.storage()).commit(plumbing.NewHash(r.Commit))
	if err != nil {
		return nil
	}
	return &Copy{commit, r.Fetched, r.Floating}
}

// adopt makes a commit the copy's own, once it is whole and within the limits.
func (d clone) adopt(tip target, earlier *Copy) (*Copy, error) {
	commit, err := newObjects(d.storage()).commit(tip.hash)
	if err == nil && (earlier == nil || earlier.Hash != commit.Hash) {
		err = commit.checkTree()
	}
	if err != nil {
		return nil, err
	}
	latest := &Copy{commit, time.Now(), tip.floating}
	text, err := json.Marshal(record{commit.Hash, latest.Fetched, latest.Floating})
	if err != nil {
		return nil, err
	}
	return latest, ReplaceFile(d.recordFile(), strings.NewReader(string(text)))
}

// ReplaceFile writes a file of the cache so that no reader sees half of it.
func ReplaceFile(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "draft-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = io.Copy(draft, content)
	if err = errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// mirror copies the objects of a repository on this machine, as `git clone`
// does. go-git's own transport for file:// would run git-upload-pack.
func (d clone) mirror(ctx context.Context, source, ref string) (target, error) {
	repository, err := openLocal(source)
	if err != nil {
		return target{}, err
	}
	hash, err := resolveLocal(repository, ref)
	if err != nil {
		return target{}, err
	}
	_, tagErr := repository.Tag(strings.TrimPrefix(ref, "refs/tags/"))
	tip := target{hash, tagErr != nil && (ref == "" || !strings.HasPrefix(hash.String(), ref))}

	stored, err := repository.Storer.(localStorage).Filesystem().Chroot("objects")
	if err != nil {
		return target{}, err
	}
	from, to := os.DirFS(stored.Root()), filepath.Dir(d.packs())
	var total int64
	for _, pattern := range []string{"[0-9a-f][0-9a-f]/[0-9a-f]*", "pack/pack-*.idx", "pack/pack-*.pack"} {
		names, _ := fs.Glob(from, pattern) // The patterns are sound.
		for _, name := range names {
			if info, err := fs.Stat(from, name); err != nil || !info.Mode().IsRegular() {
				continue
			} else if total += info.Size(); total > maxPackBytes {
				return target{}, errLargePack
			}
			if err := errors.Join(ctx.Err(), copyIfAbsent(from, name, filepath.Join(to, name))); err != nil {
				return target{}, err
			}
		}
	}
	// What a repack replaced would pile up.
	kept, _ := fs.Glob(os.DirFS(to), "*/*")
	for _, name := range kept {
		if _, err := fs.Stat(from, name); errors.Is(err, fs.ErrNotExist) {
			_ = os.Remove(filepath.Join(to, name))
		}
	}
	return tip, nil
}

func copyIfAbsent(from fs.FS, name, to string) error {
	if _, err := os.Stat(to); err == nil {
		return nil
	}
	content, err := from.Open(name)
	if err != nil {
		return err
	}
	defer content.Close()
	return ReplaceFile(to, content)
}
