// Package config reads the YAML file that says which stacks to audit, with
// which credentials, and how the daemon runs.
//
// It is strict: every problem is reported with its line. No message shows the
// value of a variable, an external id or a URL.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileSize = 1 << 20

// File is a configuration file with its defaults filled in. Its relative paths
// are joined to the file's own directory.
type File struct {
	// Interval is the time between the daemon's passes.
	Interval time.Duration
	// DataDir holds the daemon's findings and their history.
	DataDir string
	// Listen is the address of the daemon's metrics and health checks, or "" for none.
	Listen string
	// Retention is how long the daemon keeps history.
	Retention time.Duration
	// Format is that of the daemon's events: "json", "ecs" or "ocsf".
	Format string
	// TimerFormat is that of the timer's audit, or "" for "json". It does not
	// follow Format, so that no upgrade changes what a timer writes.
	TimerFormat string
	// Restate is how often the daemon repeats its open findings, or 0 for never.
	Restate time.Duration
	// Notify lists the webhooks that the daemon posts to.
	Notify []Webhook
	// Output is the file for the daemon's events, or "" for standard output.
	Output string
	// QuotaShare is the part of each AWS request quota to use. Zero turns pacing off.
	QuotaShare float64
	// Baseline is the file of accepted findings, or "" for none.
	Baseline string
	// Unmanaged turns on the search for attachments that no state owns.
	Unmanaged bool
	// UnmanagedPasses is the number of passes that the daemon spreads that search over.
	UnmanagedPasses int
	// NoAttribution turns off the reading of CloudTrail's history.
	NoAttribution bool
	// AttributionLookups bounds a pass's calls to CloudTrail in each account and region. Zero is the default.
	AttributionLookups int
	Feed               Feed
	// AssumeProviderRoles lets an account that Accounts lacks be read through the
	// role that a provider block names. Nil leaves it to the command.
	AssumeProviderRoles *bool

	Stacks   []Stack
	Accounts []Account
	Ignores  []Ignore
	// OtherAccounts is how to log in to an account that Accounts lacks, if it has a Name.
	OtherAccounts SharedRole
}

// Stack is one state, a pattern of states or a repository of them, and the other witnesses.
type Stack struct {
	Name string
	// State is a path, a glob or a URL, or "" for the backend of Dir, or those in Repo.
	State     string
	Dir, Plan string
	Workspace string
	// Variables are in order of strength, the weakest first.
	Variables []Variable
	// StateRegion and StateLogin are those of the state's S3 bucket.
	StateRegion string
	StateLogin  Login
	// BackendConfig completes a partial backend block, as -backend-config does.
	BackendConfig []Variable
	// Applied says that the configuration is the one last applied.
	Applied bool
	// FetchModules fetches the modules that are not installed, as a Repo does in any case.
	FetchModules bool

	// Repo is a directory or a git URL whose root modules are found. Ref is a branch, a tag or a commit of it.
	Repo, Ref string
	// Exclude holds globs of the directories in Repo to leave out.
	Exclude   []string
	Overrides []Override
	// FileDir is the configuration file's directory. With a Repo, the files of
	// Variables and BackendConfig stay as written: they are looked for in each
	// root module, then in the repository, and then here.
	FileDir string
}

// Variable is either a name with its value, spelled as for `terraform -var`,
// or a file of variables.
type Variable struct {
	Name, Value string
	// Structured is set when Value spells a list or a mapping, and is no string.
	Structured bool
	File       string
}

// Account says how to log in to one AWS account.
type Account struct {
	ID string
	Login
}

// SharedRole is a role that has one name in every account.
type SharedRole struct {
	Name, Profile, ExternalID string
}

// Login is a profile, a role, or a role assumed from a profile. The zero value
// is the SDK's standard chain.
type Login struct {
	Profile, RoleARN, ExternalID string
}

// Load reads and checks a file. An error about its content joins one error for
// each problem, in the order of their lines.
func Load(path string) (*File, error) { return (&reader{path: path}).load() }

// LoadSettings is Load for a caller that can supply the stacks. It also takes a
// file that has ignores, a baseline or accounts, and no stacks.
func LoadSettings(path string) (*File, error) {
	return (&reader{path: path, stacksElsewhere: true}).load()
}

func (r *reader) load() (*File, error) {
	source, err := os.Open(r.path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return nil, err
	}
	return r.parse(text)
}

func (r *reader) parse(text []byte) (*File, error) {
	path := r.path
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s: it is larger than 1 MiB, the limit for a configuration file", path)
	}
	var file *File
	if root := r.document(text); root != nil {
		file = r.file(root)
	}
	if len(r.problems) == 0 {
		return file, nil
	}
	slices.SortStableFunc(r.problems, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	var errs []error
	for _, p := range slices.Compact(r.problems) {
		errs = append(errs, fmt.Errorf("%s:%d: %s", path, p.line, p.text))
	}
	return nil, errors.Join(errs...)
}

// document gives the file's one document, or nil once it has said why not.
func (r *reader) document(text []byte) *yaml.Node {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			r.problems = append(r.problems, problem{1, "it is empty; list at least one stack under stacks"})
			return nil
		case errors.Is(err, io.EOF):
			if budget := maxExpandedSize; !r.fits(root, 0, &budget) {
				return nil
			}
			return root
		case err != nil:
			r.problems = append(r.problems, syntaxProblem(err))
			return nil
		case isNull(document.Content[0]):
		case root != nil:
			r.fail(&document, "a second document starts here; the file holds one")
			return nil
		default:
			root = document.Content[0]
		}
	}
}

func syntaxProblem(err error) problem {
	p := problem{1, strings.TrimPrefix(err.Error(), "yaml: ")}
	if _, err := fmt.Sscanf(p.text, "line %d:", &p.line); err == nil {
		_, p.text, _ = strings.Cut(p.text, ": ")
	}
	if strings.HasPrefix(p.text, "unknown anchor") {
		p.text = "an alias has no anchor" // The library quotes it, and it may be a password.
	}
	p.text = "not valid YAML: " + p.text + "; indent with spaces, and quote a value that starts with * or holds \": \""
	return p
}

func (r *reader) file(root *yaml.Node) *File {
	stateDirectory, _, _ := strings.Cut(os.Getenv("STATE_DIRECTORY"), ":")
	f := &File{
		Interval: 5 * time.Minute, DataDir: cmp.Or(stateDirectory, "/var/lib/tfwitness"), Retention: 90 * day,
		Format: "json", QuotaShare: 0.5, UnmanagedPasses: 1,
	}
	seen := r.mapping(root, "the file", fields{
		"interval":         r.duration(&f.Interval),
		"data_dir":         r.filePath(&f.DataDir),
		"listen":           optional(r.matching(&f.Listen, isAddress, "must be HOST:PORT, such as 127.0.0.1:9464")),
		"retention":        r.duration(&f.Retention),
		"format":           r.oneOf(&f.Format, "json", "ecs", "ocsf"),
		"timer_format":     r.oneOf(&f.TimerFormat, "json", "ecs", "ocsf"),
		"restate":          optional(r.duration(&f.Restate)),
		"notify":           r.webhooks(&f.Notify),
		"output":           optional(r.filePath(&f.Output)),
		"quota_share":      r.share(&f.QuotaShare),
		"baseline":         optional(r.filePath(&f.Baseline)),
		"unmanaged":        r.boolean(&f.Unmanaged),
		"unmanaged_passes": r.count(&f.UnmanagedPasses),
		"attribution": func(key string, n *yaml.Node) {
			on := true
			r.boolean(&on)(key, n)
			f.NoAttribution = !on
		},
		"attribution_lookups": r.count(&f.AttributionLookups),
		"feed":                optional(r.feed(&f.Feed)),
		"assume_provider_roles": func(key string, n *yaml.Node) {
			f.AssumeProviderRoles = new(bool)
			r.boolean(f.AssumeProviderRoles)(key, n)
		},
		// These refer to each other, so they are read below, in a fixed order.
		"accounts": nil, "stacks": nil, "ignores": nil,
	})
	if seen == nil {
		return nil
	}
	for _, n := range r.list("accounts", seen["accounts"]) {
		r.account(f, n)
	}
	before := len(r.problems)
	for _, n := range r.list("stacks", seen["stacks"]) {
		r.stack(f, n)
	}
	alone := r.stacksElsewhere && seen["stacks"] == nil && cmp.Or(seen["ignores"], seen["baseline"], seen["accounts"]) != nil
	if len(f.Stacks) == 0 && len(r.problems) == before && !alone {
		r.fail(cmp.Or(seen["stacks"], root), "stacks must list at least one stack")
	}
	for _, n := range r.list("ignores", seen["ignores"]) {
		r.ignore(f, n)
	}
	return f
}

func (r *reader) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(r.path), path)
}
