// Package terragrunt works out what Terragrunt would hand to Terraform for a
// unit: the module, the backend, the generated files and the variables. It runs
// nothing, and what only a run could tell is unknown.
package terragrunt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfwitness/tfwitness/internal/overlay"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/backend"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// The names that Terragrunt gives a meaning.
const (
	UnitFile = "terragrunt.hcl"
	// JSONUnitFile is not read.
	JSONUnitFile = UnitFile + ".json"
	StackFile    = "terragrunt.stack.hcl"
	CacheDir     = ".terragrunt-cache"
	// StackDir holds the units that a stack file generates.
	StackDir   = ".terragrunt-stack"
	valuesFile = "terragrunt.values.hcl"
)

// Repository holds units. It is safe for concurrent use once Generate has run.
type Repository struct {
	// FS has the repository at Root. If that is not ".", FS is this machine's, from its top.
	FS   fs.FS
	Root string
	// Name is what a checkout of the repository is called, if Root does not say.
	Name string
	// Getenv is nil for an untrusted repository, which may not read the environment.
	Getenv func(string) string
	// Fetch gives a source that is not a path. It may be nil.
	Fetch func(eval.ModuleRequest) (eval.Package, error)
	// Private, if set, tells the files of FS whose text is compared but never shown.
	Private func(name string) bool

	// generated holds the directories that stack files make.
	generated map[string]generatedDir
}

// Unit is a directory with a terragrunt.hcl.
type Unit struct {
	// Dir is its name in the repository's FS.
	Dir string
	// Backend is nil without remote_state. A generated file or the module may then have one.
	Backend *Backend
	// Unplaced, if set, says why there is no telling where the state is.
	Unplaced error
	// BackendDoubt says why a part of the generated file with the backend is not known, if one is not.
	BackendDoubt string
	// Environment has the variables of get_env that pick the state or the module, as "env.NAME".
	Environment []string
	// Includes are the names in the FS of the files that it includes.
	Includes []string
	// Role is its iam_role, if that is known.
	Role string
	// Excluded is set if `terragrunt run --all apply` may pass it over.
	Excluded bool

	repository *Repository
	source     string
	// sourceErr is set if source is not known. The state may still be.
	sourceErr error
	files     map[string]generatedFile
}

// Backend is a remote_state block.
type Backend struct {
	Type string
	// Settings are JSON trees. A relative path starts at the unit.
	Settings map[string]any
}

// Outputs reads the outputs in the state of the unit in a directory of the repository's FS.
type Outputs func(dir string) (map[string]terraform.Output, error)

// Load finds a unit's state and module. To that end get_env reads this
// process's environment, or else gives its default.
func (r *Repository) Load(ctx context.Context, dir string) (*Unit, error) {
	run := r.newRun(ctx, dir)
	run.locating = true
	c, err := run.load(path.Join(run.unitDir, UnitFile))
	if err != nil {
		return nil, err
	}
	u := &Unit{Dir: dir, repository: r}
	for _, l := range c.layers[:len(c.layers)-1] {
		u.Includes = append(u.Includes, c.paths.name(l.file))
	}
	source := attribute(c.section("terraform"), "source")
	text, known := stringOf(source)
	if !known && !source.IsNull() {
		u.sourceErr = errors.New("terraform.source is not known, since " + reasonOf(source))
	}
	u.source, u.Environment = text, slices.Concat(c.assumes, notesOf(source).assumes)
	u.Role, _ = stringOf(c.setting("iam_role"))
	u.Excluded = c.excluded()
	if u.files, err = c.generatedFiles(); err != nil {
		return nil, err
	}
	u.readBackend(c)
	u.Environment = slices.Compact(slices.Sorted(slices.Values(u.Environment)))
	return u, nil
}

// Unplaced is the error for a unit whose state cannot be found. It names no unit, so that a report tells one cause once.
func Unplaced(what, why string) error {
	return fmt.Errorf("%s is not known, since %s; the state's location, or backend_config, can be given instead", what, why)
}

func (u *Unit) readBackend(c *config) {
	unplaced := func(what, why string) { u.Unplaced = Unplaced(what, why) }
	state := c.section("remote_state")
	if state.IsNull() {
		for _, name := range slices.Sorted(maps.Keys(u.files)) {
			if file := u.files[name]; file.holdsBackend() {
				u.Unplaced, u.BackendDoubt, u.Environment = nil, file.doubt, append(u.Environment, file.assumes...)
				return
			} else if file.unknown != "" && slices.Contains([]string{".tf", ".tofu"}, path.Ext(strings.TrimSuffix(name, ".json"))) {
				unplaced("whether the generated "+name+" has a backend", file.unknown)
			}
		}
		return
	}
	kind, known := stringOf(attribute(state, "backend"))
	written := attribute(state, "config")
	if u.Backend = (&Backend{Type: kind, Settings: map[string]any{}}); !known || !written.IsKnown() {
		unplaced("remote_state", reasonOf(state))
	}
	for name, setting := range members(written) {
		bare, _ := setting.UnmarkDeep()
		if backend.Locates(name) {
			if u.Environment = append(u.Environment, notesOf(setting).assumes...); !bare.IsWhollyKnown() {
				unplaced("the state's "+name, reasonOf(setting))
			}
		}
		if text, ok := stringOf(bare); ok && bare.Type() == cty.String {
			u.Backend.Settings[name] = c.fromUnit(text)
		} else if bare.IsWhollyKnown() {
			u.Backend.Settings[name] = c.paths.tree(bare)
		}
	}
}

// Workdir is what Terraform runs in: the module, with the unit's own files and the generated ones.
type Workdir struct {
	FS  fs.FS
	Dir string
	// Inputs and Assumes are for eval.Options.
	Inputs  []eval.Input
	Assumes []string
	// UntrustedPackage is too.
	UntrustedPackage string

	fetched *eval.Package
}

// Declarations gives the unit's own and generated files over the module. They are
// for finding the state, so the module is fetched only if nothing else has a backend.
func (u *Unit) Declarations() (w Workdir, err error) {
	files := overlay.New(u.repository.FS)
	if u.Remote() && (u.Backend != nil || slices.ContainsFunc(slices.Collect(maps.Values(u.files)), generatedFile.holdsBackend)) {
		w.Dir = u.Dir
	} else if w, err = u.placeModule(files); err != nil {
		return w, err
	}
	w.FS = u.assemble(files, w.Dir, u.files)
	return w, nil
}

func (u *Unit) placeModule(files *overlay.FS) (Workdir, error) {
	if u.sourceErr != nil {
		return Workdir{}, u.sourceErr
	}
	w, err := u.repository.place(files, u.Dir, u.source, path.Join(u.Dir, CacheDir, "source"))
	if err != nil {
		err = fmt.Errorf("%s: terraform.source: %w", u.repository.paths().shown(path.Join(u.Dir, UnitFile)), err)
	}
	return w, err
}

// Remote reports whether the module is not in the repository, as far as can be told.
func (u *Unit) Remote() bool {
	p := u.repository.paths()
	dir, local := p.localSource(u.Dir, u.source)
	return !local || u.sourceErr != nil || !p.exists(p.absolute(dir))
}

// Workdir evaluates the rest of the unit, and fetches its module. outputs may be nil.
func (u *Unit) Workdir(ctx context.Context, outputs Outputs) (Workdir, error) {
	files := overlay.New(u.repository.FS)
	w, err := u.placeModule(files)
	if err != nil {
		return Workdir{}, err
	}
	c, err := u.evaluate(ctx, outputs)
	if err != nil {
		return Workdir{}, err
	}
	generated, err := c.generatedFiles()
	if err != nil {
		return Workdir{}, err
	}
	w.FS = u.assemble(files, w.Dir, generated)
	w.Inputs = c.inputs(w)
	w.Assumes = slices.Concat(w.Assumes, c.assumes, notesOf(attribute(c.section("terraform"), "source")).assumes, u.repository.generated[u.Dir].assumes)
	for _, name := range slices.Sorted(maps.Keys(generated)) {
		file := generated[name]
		w.Assumes = append(w.Assumes, file.assumes...)
		switch base := strings.TrimSuffix(name, ".json"); {
		case file.unknown == "":
		case strings.HasSuffix(base, "override.tf"), strings.HasSuffix(base, "override.tofu"):
			return Workdir{}, fmt.Errorf("%s: the generated %s may replace any argument, and is not known, since %s", c.shown, name, file.unknown)
		case strings.HasSuffix(base, ".tfvars"):
			w.Inputs = slices.Insert(w.Inputs, 0, anyInput(file.unknown, true))
		}
	}
	w.Assumes = slices.Compact(slices.Sorted(slices.Values(w.Assumes)))
	return w, nil
}

// Inputs gives the variables for a directory that Terragrunt has made for the unit.
func (u *Unit) Inputs(ctx context.Context, outputs Outputs, dir string) ([]eval.Input, error) {
	c, err := u.evaluate(ctx, outputs)
	if err != nil {
		return nil, err
	}
	return c.inputs(Workdir{FS: u.repository.FS, Dir: dir}), nil
}

// evaluate reads the unit afresh, for values that are compared. Only those
// variables of the environment count that picked this state.
func (u *Unit) evaluate(ctx context.Context, outputs Outputs) (*config, error) {
	run := u.repository.newRun(ctx, u.Dir)
	run.outputs, run.settled = outputs, u.Environment
	return run.load(path.Join(run.unitDir, UnitFile))
}

var errNotFetched = errors.New("it is not fetched without --repo or --fetch-modules")

// place finds a source as the directory from sees it. One that it has to fetch, it adds to files at mount.
func (r *Repository) place(files *overlay.FS, from, source, mount string) (Workdir, error) {
	if dir, local := r.paths().localSource(from, source); local {
		if info, err := fs.Stat(files, dir); err != nil || !info.IsDir() {
			return Workdir{}, errors.New("it names no directory in the repository")
		}
		return Workdir{Dir: dir}, nil
	}
	if r.Fetch == nil {
		return Workdir{}, errNotFetched
	}
	fetched, err := r.Fetch(eval.ModuleRequest{Source: source, Untrusted: r.generated[from].untrusted})
	if err != nil {
		return Workdir{}, err
	}
	files.Replace(mount, fetched.FS, ".")
	w := Workdir{Dir: path.Join(mount, fetched.Dir), fetched: &fetched}
	if fetched.Untrusted {
		w.UntrustedPackage = mount
	}
	if fetched.Floating != "" {
		w.Assumes = []string{"terraform.source@" + fetched.Floating}
	}
	return w, nil
}

// assemble copies the unit's files over the module's, and then writes the generated ones.
func (u *Unit) assemble(files *overlay.FS, dir string, generated map[string]generatedFile) fs.FS {
	if dir != u.Dir {
		files.Merge(dir, u.repository.FS, u.Dir)
	}
	written := fstest.MapFS{}
	for name, file := range generated {
		if _, err := fs.Stat(files, path.Join(dir, name)); err != nil || !file.keepsExisting {
			written[name] = &fstest.MapFile{Data: []byte(file.text)}
		}
	}
	files.Merge(dir, written, ".")
	return files
}

// IsTemplate reports whether the unit or stack file in dir reads values that
// nothing gives it, and so is there for stack files to copy.
func (r *Repository) IsTemplate(dir, file string) bool {
	if _, generated := r.generated[dir]; generated || r.paths().exists(r.paths().absolute(path.Join(dir, valuesFile))) {
		return false
	}
	body, err := eval.ParseFile(r.FS, path.Join(dir, file), file)
	return err == nil && readsValues(body)
}

func readsValues(body *hclsyntax.Body) bool {
	for _, written := range body.Attributes {
		if slices.ContainsFunc(written.Expr.Variables(), func(t hcl.Traversal) bool { return t.RootName() == "values" }) {
			return true
		}
	}
	return slices.ContainsFunc(body.Blocks, func(block *hclsyntax.Block) bool { return readsValues(block.Body) })
}
