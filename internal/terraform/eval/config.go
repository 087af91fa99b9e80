// Package eval works out what a Terraform configuration asks for, without
// Terraform. It evaluates only what it is asked about, takes the attributes of
// other resources from the state, and answers "unknown" whenever it is not sure.
//
// It walks HCL's syntax tree itself and leaves types, operators and functions to
// cty. HCL's own evaluation needs every referenced object built in full
// beforehand, and cannot say why a value is unknown or which defaults it rests on.
package eval

import (
	"crypto/sha256"
	"encoding/base64"
	"io"
	"io/fs"
	"path"
	"slices"

	"github.com/tfwitness/tfwitness/internal/overlay"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval/budget"
)

// Options says where a configuration is and what its inputs are.
type Options struct {
	// FS holds the root module at Dir, and whatever it refers to.
	FS  fs.FS
	Dir string
	// Label is the directory as the user typed it; file names in messages start with it.
	Label string
	// Variables are --var and --var-file, in command order.
	Variables []Assignment
	// Inputs are weaker than Variables and PlanVariables. A later one replaces an earlier one.
	Inputs []Input
	// Assumes is what the whole configuration rests on.
	Assumes []string
	// Fetch, if set, gives the modules that are not installed.
	Fetch func(ModuleRequest) (Package, error)
	// UntrustedPackage, if set, is the directory of FS that came over the network and holds the root module.
	UntrustedPackage string
	// Environ is searched for TF_VAR_*, TF_DATA_DIR and the AWS provider's tag settings.
	Environ []string
	// Untrusted says that the root module came over the network.
	Untrusted bool
	// ForBackend says that the values will locate the state. In an untrusted module, a variable
	// that TF_VAR_* sets is then unknown: as part of an address, it could go to a host of the module's choice.
	ForBackend bool
	// PlanVariables are JSON trees. Only Variables are stronger.
	PlanVariables map[string]any
	// Workspace is assumed, if empty, to be the one selected in the directory, or "default".
	Workspace string
	// FromSavedPlan says that FS holds a saved plan's copy of the configuration.
	// That lacks the variable files, so only Variables give a variable its value.
	FromSavedPlan bool
	// Tofu loads .tofu files, which otherwise count only in a directory without .tf files.
	Tofu bool
	// State supplies the attributes of resources and data sources.
	State *terraform.State
	// Budget bounds all evaluation, and ends it with its context. Nil means a new one.
	Budget *budget.Budget
	// Parsed, if set, is shared with other configurations.
	Parsed *Parsed
	// Private, if set, tells the files of FS whose text is compared but never shown.
	Private func(name string) bool
}

// Assignment is one --var or --var-file.
type Assignment struct {
	Name, Value string
	// Structured makes Value an expression, whatever the variable's type.
	Structured bool
	// Origin names the assignment in errors, if it is no --var.
	Origin string
	// File is a path of the operating system, set instead of Name.
	File string
	// InFS makes File relative to the root module in Options.FS. It may set variables that only others declare.
	InFS bool
	// Unknown, if set, is why the variable has no Value, not even its default.
	Unknown string
}

// Config is a loaded configuration. It is not safe for concurrent use.
type Config struct {
	root     *moduleInstance
	files    files
	moves    *moves
	blocked  map[string]bool
	imports  imports
	digests  map[string]string
	warnings []string
	// untrusted is Options.Untrusted.
	untrusted bool
}

// Tree is the modules of a configuration, on which no variable, workspace or state bears. It is safe for concurrent use.
type Tree struct {
	files    files
	root     *moduleNode
	moves    *moves
	warnings []string
}

// ReadTree reads the root module and those that it calls.
func ReadTree(options Options) (*Tree, error) {
	options.Dir = path.Clean(options.Dir)
	packages := overlay.New(options.FS)
	options.FS = packages
	l := loader{files: files{options.FS, options.Dir, options.Label}, options: options, packages: packages, modules: map[string]*module{}}
	root, err := l.loadRoot()
	if err != nil {
		return nil, err
	}
	moves, err := newMoves(l.nodes)
	if err != nil {
		return nil, err
	}
	return &Tree{l.files, root, moves, l.warnings}, nil
}

// Load reads a configuration and its variables. No error shows a value.
func Load(options Options) (*Config, error) {
	tree, err := ReadTree(options)
	if err != nil {
		return nil, err
	}
	return tree.Load(options)
}

// Load gives the tree its variables, workspace and state. The options locate the same files as when it was read.
func (t *Tree) Load(options Options) (_ *Config, err error) {
	options.FS, options.Dir = t.files.fs, t.files.dir
	c := &Config{files: t.files, moves: t.moves, digests: map[string]string{}, untrusted: options.Untrusted}
	e := newEvaluator(options)
	in := inputs{evaluator: e, declared: t.root.variables, given: map[string]input{}, incomplete: options.FromSavedPlan}
	if err := in.gather(c.files, options); err != nil {
		return nil, err
	}
	if e.variables, err = in.resolve(); err != nil {
		return nil, err
	}
	e.workspace, e.ambient = options.workspace(c.files), options.ambientTags()
	e.state, c.blocked = indexState(options.State, c.moves)
	c.root = newInstance(e, t.root)
	c.root.assumes.assumes = slices.Sorted(slices.Values(options.Assumes))
	c.imports = readImports(c.root)
	c.warnings = slices.Concat(t.warnings, in.warnings)
	return c, nil
}

// Warnings lists what Load found amiss but could do without.
func (c *Config) Warnings() []string { return slices.Clone(c.warnings) }

// FileDigest returns the base64 SHA-256 of a file, named relative to the root module or absolutely.
func (c *Config) FileDigest(name string) (string, bool) {
	digest, ok := c.digests[name]
	if !ok {
		digest = c.files.digest(name)
		c.digests[name] = digest
	}
	return digest, digest != ""
}

func (f files) digest(name string) string {
	if !f.regular(name) {
		return ""
	}
	file, err := f.fs.Open(f.path(name))
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return base64.StdEncoding.EncodeToString(hash.Sum(nil))
}
