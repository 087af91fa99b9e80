package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/source/git"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/backend"
)

// located is one state of an entry, or the reason why it has none.
type located struct {
	// stack is the entry, with its overrides for this state.
	stack  config.Stack
	name   string
	source backend.Source
	// matched is set when a pattern or a search found the state.
	matched bool
	err     error
	// unit is its root module, if it has one.
	unit *unit

	// The rest is for a state in a repository, where local is its name.
	repository *repository
	local      string
	variant    variant
	// siblings are the workspaces of its backend, and rivals the units' stacks that name the same state.
	siblings, rivals []*located
	// state and readErr are from the read that its variables were chosen by.
	state   *terraform.State
	readErr error
	// unapplied is set if there is no state yet, or an empty one. absence is the backend's answer in the first case.
	unapplied bool
	absence   error
	// unpaired is set if its root module may be there, but cannot be told or read.
	unpaired bool
	// unlisted is set if its siblings could not be listed.
	unlisted bool
	choice
}

func (l *located) placed() bool { return l.err == nil && !l.unapplied }

func isPattern(s config.Stack) bool {
	return backend.IsPattern(s.State, s.Workspace) && (s.State != "" || s.Dir != "")
}

// reach says how to get at the states of an entry.
type reach func(config.Stack) backend.Options

func (f *Finder) reach(ctx context.Context) reach {
	logins := &bucketLogins{}
	return func(s config.Stack) backend.Options {
		return backend.Options{
			Workspace: s.Workspace, Region: s.StateRegion, AWS: logins.loader(ctx, s.StateLogin),
			Stdin: f.options.Stdin, Getenv: f.options.getenv, Progress: f.options.Fetched,
			SkipRoles: s.StateLogin.RoleARN != "" || !f.options.AssumeRoles && git.IsURL(s.Repo),
		}
	}
}

// locate finds every state once, in the order of the file.
func (f *Finder) locate(ctx context.Context) (all []*located, warnings []string) {
	entries := [][]config.Stack{f.file.Stacks} // Each --state beside --repo is an entry, of one repository.
	if len(f.file.Stacks) == 0 || f.file.Stacks[0].Name != "" || f.file.Stacks[0].Repo == "" {
		entries = slices.Collect(slices.Chunk(f.file.Stacks, 1))
	}
	found, notes, reach := make([][]*located, len(entries)), make([][]string, len(entries)), f.reach(ctx)
	inParallel(entries, func(i int, same []config.Stack) {
		defer f.options.Fetched()
		entry := same[0]
		var err error
		for _, s := range same {
			err = cmp.Or(err, checkPaths(s))
		}
		switch {
		case err != nil:
			found[i] = named(entry, nil, err)
		case entry.Repo != "":
			found[i], notes[i] = f.inRepository(ctx, same, reach)
		case entry.State == "":
			found[i] = f.inDirectory(ctx, entry, reach)
		default:
			found[i] = f.find(ctx, entry, reach(entry))
		}
	})
	all = distinct(slices.Concat(found...))
	refuseAmbiguous(all)
	for _, l := range all {
		if l.repository == nil && l.err == nil && l.stack.Dir != "" {
			l.unit = f.directory(ctx, l.stack)
		}
	}
	return all, slices.Concat(notes...)
}

func (f *Finder) list(ctx context.Context, name string, work func() ([]backend.Source, error)) ([]backend.Source, error) {
	return f.listings.do(ctx, f.options, name, work)
}

func (f *Finder) find(ctx context.Context, s config.Stack, options backend.Options) []*located {
	if s.Dir != "" && strings.HasPrefix(s.State, "s3://") {
		// The directory's backend says under which prefix the workspaces are.
		if options.Backend = backend.Initialised(s.Dir, options); options.Backend.Type == "" {
			options.Backend = f.directory(ctx, s).backend
		}
	}
	sources, err := f.list(ctx, s.Name, func() ([]backend.Source, error) { return backend.Find(ctx, s.State, options) })
	return named(s, sources, err)
}

func named(s config.Stack, sources []backend.Source, err error) (all []*located) {
	if errors.Is(err, backend.ErrUnlisted) {
		// Only a path or a key can be a pattern, so it holds no password.
		return []*located{{stack: s, name: cmp.Or(s.Name, s.State, s.Dir), err: err}}
	} else if err != nil {
		return []*located{{stack: s, name: s.Name, err: err}}
	}
	for _, source := range sources {
		l := &located{stack: s, name: cmp.Or(s.Name, source.Name), source: source}
		// A file's real name may look like a glob.
		l.matched = isPattern(s) && (source.Name != s.State || backend.IsPattern("", s.Workspace))
		if l.matched && s.Name != "" {
			l.name += "/" + wildPart(s.State, source)
		}
		all = append(all, l)
	}
	return all
}

// wildPart tells a pattern's states apart, wherever the configuration file is.
func wildPart(pattern string, source backend.Source) string {
	wildcard := strings.IndexAny(pattern, "*?[{")
	if wildcard < 0 {
		return cmp.Or(source.Workspace, defaultWorkspace)
	}
	folder, _ := filepath.Split(pattern[:wildcard])
	return filepath.ToSlash(strings.TrimPrefix(strings.TrimPrefix(source.Name, "./"), strings.TrimPrefix(folder, "./")))
}

// identity is the same for every way of spelling one state's place.
func (l *located) identity() string {
	name := l.source.Name
	switch scheme, _, remote := strings.Cut(name, "://"); {
	case l.stack.State == "-":
		return "-"
	case !remote:
		if path, err := realPath(name); err == nil {
			return path
		}
	case scheme == "http" || scheme == "https":
		// The name leaves out the query, which may be what picks the state.
		if address, err := url.Parse(l.stack.State); err == nil && l.stack.State != "" {
			return name + "?" + address.RawQuery
		}
		return name + " " + l.stack.Dir + l.variant.address()
	}
	return name
}

// distinct keeps one stack for each state, which would otherwise contest its
// own objects. A stack that names the state wins over a pattern.
func distinct(all []*located) []*located {
	identities, winners := make([]string, len(all)), map[string]int{}
	for i, l := range all {
		if !l.placed() {
			continue
		}
		identities[i] = l.identity()
		if first, taken := winners[identities[i]]; !taken || all[first].matched && !l.matched {
			winners[identities[i]] = i
		}
	}
	var kept []*located
	uses := map[string]int{}
	for i, l := range all {
		if winner := winners[identities[i]]; l.placed() && winner != i {
			if l.matched || l.stack.Name == "" {
				continue
			}
			l.err = fmt.Errorf("it has the same state as the stack %s; list it once", all[winner].name)
		}
		if uses[l.name]++; uses[l.name] > 1 {
			l.name = fmt.Sprintf("%s (%d)", l.name, uses[l.name])
		}
		kept = append(kept, l)
	}
	return kept
}

var (
	errSharedPlan = errors.New("one plan cannot speak for several states; give each its own stack in a --config file")
	errSharedDir  = errors.New("one directory cannot configure several states that are not its workspaces; " +
		"leave the directory out, or give each state its own stack in a --config file")
)

// refuseAmbiguous fails the states that share a directory or a plan which
// cannot be that of them all. The command line's stacks count as one.
func refuseAmbiguous(all []*located) {
	siblings := map[string][]*located{}
	for _, l := range all {
		if l.err == nil && l.repository == nil {
			siblings[l.stack.Name] = append(siblings[l.stack.Name], l)
		}
	}
	for _, states := range siblings {
		var err error
		switch first := states[0]; {
		case len(states) == 1:
		case first.stack.Plan != "":
			err = errSharedPlan
		case first.stack.Dir != "" && first.stack.State != "" && slices.ContainsFunc(states, func(l *located) bool { return l.family() != first.family() }):
			err = errSharedDir
		}
		for _, l := range states {
			l.err = err
		}
	}
}

var workspaceFolder = regexp.MustCompile(`(^|/)(terraform\.tfstate\.d|env:)/[^/]+/`)

// family is the same for the workspaces of one local or S3 backend.
func (l *located) family() string {
	return cmp.Or(l.source.Family, workspaceFolder.ReplaceAllString(filepath.ToSlash(filepath.Clean(l.source.Name)), "$1"))
}
