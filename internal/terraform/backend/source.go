// Package backend finds and reads Terraform states where teams keep them: in
// files, S3, an HTTP backend or HCP Terraform. It never takes a lock and never
// writes. Its errors hold no credential, query string or body of a reply.
package backend

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfwitness/tfwitness/internal/terraform"
)

const defaultWorkspace = "default"

// Options says how to reach a location.
type Options struct {
	// Workspace is "" for the default one. For S3 and local states, a glob such
	// as "*" takes every workspace that matches.
	Workspace string
	// Region is the bucket's. Without it the SDK's default is tried; either way
	// S3 corrects it.
	Region string
	// AWS gives the credentials for the bucket; nil is the standard chain. A
	// profile or keys in the settings that Selected reads come first.
	AWS func(context.Context) (aws.Config, error)
	// Stdin is what "-" reads; nil is os.Stdin.
	Stdin io.Reader
	// Getenv reads Terraform's variables; nil is os.Getenv.
	Getenv func(string) string
	// Backend is that of the location's root module, if known. It says where S3 keeps the workspaces.
	Backend Declaration
	// Progress, if set, is called from any goroutine whenever a download or a listing gets further.
	Progress func()
	// SkipRoles leaves out the roles that a Declaration's own settings name.
	SkipRoles bool

	// readOnlyRoles limits a role's session to reading states.
	readOnlyRoles bool
}

func (o Options) env(name string) string {
	if o.Getenv == nil {
		return os.Getenv(name)
	}
	return o.Getenv(name)
}

func (o Options) progress() {
	if o.Progress != nil {
		o.Progress()
	}
}

// Source is one state.
type Source struct {
	// Name is safe to show: it has no password and no query string.
	Name string
	// Workspace is the Terraform workspace where the source tells it, else "".
	Workspace string
	// Family, if set, is the same for the workspaces of one backend.
	Family string

	store store
}

// store is the place where one state is kept.
type store interface {
	read(ctx context.Context, cache *Cache) (*terraform.State, error)
}

func newSource(name, workspace string, s store) Source {
	return Source{Name: printable(name), Workspace: workspace, store: s}
}

// Read fetches the state afresh. The cache may be nil. A state that comes
// through a cache is shared, so callers do not change it.
func (s Source) Read(ctx context.Context, cache *Cache) (*terraform.State, error) {
	if s.store == nil {
		return nil, errNoLocation
	}
	// A read from a terminal or a pipe cannot be interrupted, only left behind.
	var state *terraform.State
	done := make(chan error, 1)
	go func() {
		var err error
		state, err = s.store.read(ctx, cache)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, stateError(s.Name, context.Cause(ctx))
	case err := <-done:
		if err != nil {
			return nil, stateError(s.Name, err)
		}
		return state, nil
	}
}

func stateError(name string, cause error) error {
	return fmt.Errorf("state %s: %w", printable(name), cause)
}

// IsAbsent reports whether a read failed because the backend is there, and says that it has no such state.
func IsAbsent(err error) bool {
	return errors.As(err, new(absent)) || errors.Is(err, fs.ErrNotExist) && !errors.As(err, new(*fs.PathError))
}

// absent marks an error for IsAbsent.
type absent struct{ error }

func (a absent) Unwrap() error { return a.error }

// ErrUnlisted is wrapped when a sound glob cannot be expanded, so that it may
// have matches for all that can be told.
var ErrUnlisted = errors.New("its matches cannot be listed")

// ErrNoMatch is wrapped when a sound glob has none.
var ErrNoMatch = errors.New("nothing matches it")

var (
	errNoLocation = errors.New("the state's location is empty")
	errBadGlob    = errors.New("the glob is malformed; close each [ and {, or put a backslash before it")

	schemePrefix = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]+)://`)
)

// splitScheme gives no scheme for a local path.
func splitScheme(location string) (scheme, rest string) {
	match := schemePrefix.FindStringSubmatch(location)
	if match == nil {
		return "", location
	}
	return strings.ToLower(match[1]), location[len(match[0]):]
}

// Find returns the states at a location, sorted by name. A glob that matches
// nothing is an error. A plain location is not touched until it is read.
func Find(ctx context.Context, location string, o Options) ([]Source, error) {
	scheme, rest := splitScheme(location)
	switch {
	case location == "":
		return nil, errNoLocation
	case !doublestar.ValidatePattern(o.Workspace):
		return nil, fmt.Errorf("workspace %q: %w", o.Workspace, errBadGlob)
	case scheme == "s3":
		return findInBucket(ctx, rest, o)
	case scheme == "" && location != "-":
		return findFiles(location, o.Workspace)
	case isGlob(o.Workspace):
		return nil, fmt.Errorf("workspace %q: only local and S3 states take a glob of workspaces", o.Workspace)
	}
	source, err := loneSource(scheme, rest, o)
	if err != nil {
		return nil, err
	}
	return []Source{source}, nil
}

func loneSource(scheme, rest string, o Options) (Source, error) {
	switch scheme {
	case "":
		return stdinSource(o.Stdin), nil
	case "http", "https":
		return httpSettings{Address: scheme + "://" + rest}.source(o)
	case "tfe":
		return parseTFE(rest, o)
	default:
		return Source{}, fmt.Errorf("a state cannot be read from %s://; give a path, s3://, https:// or tfe://, or %s", scheme, pullInstead)
	}
}

const pullInstead = "use `terraform state pull | tfwitness audit --state -`"

// IsPattern reports whether a location and workspace may name several states.
func IsPattern(location, workspace string) bool {
	scheme, rest := splitScheme(location)
	return (scheme == "" || scheme == "s3") && location != "-" && (isGlob(rest) || isGlob(workspace))
}

// BucketActions lists the IAM actions that reading states needs on their bucket.
func BucketActions() []string { return []string{"s3:GetObject", "s3:ListBucket"} }

const globCharacters = "*?[{"

func isGlob(text string) bool { return strings.ContainsAny(text, globCharacters) }

func matches(glob, name string) bool { return doublestar.MatchUnvalidated(glob, name) }

func isDefault(workspace string) bool { return workspace == "" || workspace == defaultWorkspace }

// isCompanion reports whether a glob caught one of the files that Terraform
// keeps beside a state. A backup would contest every object of its original.
func isCompanion(glob, path string) bool {
	inDataDir := func(p string) bool { return strings.Contains("/"+p, "/.terraform/") }
	isBackup := func(p string) bool { return strings.HasSuffix(p, ".backup") }
	return strings.HasSuffix(path, s3LockSuffix) || strings.HasSuffix(path, fileLockSuffix) ||
		(isBackup(path) && !isBackup(glob)) || (inDataDir(path) && !inDataDir(glob))
}

// finishSearch puts what a glob found in order, and refuses to have found nothing.
func finishSearch(found []Source, location, workspace string) ([]Source, error) {
	if len(found) == 0 {
		if workspace != "" {
			return nil, stateError(location, fmt.Errorf("%w in workspace %q", ErrNoMatch, workspace))
		}
		return nil, stateError(location, fmt.Errorf("%w; * stays within one directory, and ** crosses them", ErrNoMatch))
	}
	slices.SortFunc(found, func(a, b Source) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(found, func(a, b Source) bool { return a.Name == b.Name }), nil
}

// printable keeps a name that a listing gave from steering a terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(name)
	}
	return name
}
