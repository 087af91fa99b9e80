package terragrunt

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfwitness/tfwitness/internal/terraform/eval"
	"github.com/tfwitness/tfwitness/internal/terraform/eval/budget"
)

// maxFiles bounds how many files one unit may have parsed.
const maxFiles = 500

// run is one evaluation of one unit or stack file.
type run struct {
	repository *Repository
	paths      paths
	budget     *budget.Budget
	// unitDir is an absolute path.
	unitDir string
	// locating lets get_env answer for every variable, and not only the settled ones.
	locating bool
	settled  []string
	outputs  Outputs

	read          map[string]*lazy
	depth, parsed int
	// keys are those of the indexes in the expression that is being evaluated.
	keys []cty.Value
}

func (r *Repository) newRun(ctx context.Context, dir string) *run {
	if r.generated[dir].untrusted {
		r = r.confined()
	}
	p := r.paths()
	return &run{repository: r, paths: p, budget: budget.New(ctx), unitDir: p.absolute(dir), read: map[string]*lazy{}}
}

// config is a file together with those that it includes.
type config struct {
	*scope
	// layers are the merged files, the weakest first and the file itself last.
	layers []layer
	// assumes is what the choice of those files rests on.
	assumes []string
}

type layer struct {
	*scope
	// deep says how the layers after it are merged with it.
	deep     bool
	sections map[string]*lazy
	inputs   func() []cty.Value
}

func (r *run) parse(file string) (*hclsyntax.Body, error) {
	name := r.paths.name(file)
	if r.parsed++; r.parsed > maxFiles {
		return nil, fmt.Errorf("%s: the unit reads more than the limit of %d files", r.paths.shown(name), maxFiles)
	}
	body, err := eval.ParseFile(r.paths.fs, name, r.paths.shown(name))
	if err == nil {
		r.watchKeys(body)
	}
	return body, err
}

func (r *run) newScope(file, dir string, dependencies *lazy) (*scope, error) {
	body, err := r.parse(file)
	if err != nil {
		return nil, err
	}
	s := &scope{run: r, file: file, dir: dir, shown: r.paths.shown(r.paths.name(file)), body: body, includes: map[string]string{}}
	locals := &lazy{members: map[string]*lazy{}}
	for _, block := range s.blocks("locals") {
		for name, local := range block.Body.Attributes {
			locals.members[name] = r.lazily(func() cty.Value { return s.evaluate(local.Expr) })
		}
	}
	s.names = map[string]*lazy{"local": locals, "dependency": dependencies, "values": r.lazily(s.values)}
	return s, nil
}

// values are those that a stack file gives the directory.
func (s *scope) values() cty.Value {
	if generated, ok := s.repository.generated[s.paths.name(s.dir)]; ok {
		return generated.values
	}
	values, err := s.variableFile(path.Join(s.dir, valuesFile))
	if err != nil {
		return unknown(err.Error())
	}
	return values
}

func (r *run) variableFile(file string) (cty.Value, error) {
	body, err := r.parse(file)
	if err != nil {
		return cty.NilVal, err
	}
	constants := &scope{run: r, file: file, dir: path.Dir(file), shown: r.paths.shown(r.paths.name(file)), names: map[string]*lazy{}}
	return cty.ObjectVal(constants.object(body)), nil
}

func (r *run) load(file string) (*config, error) {
	dependencies := &lazy{members: map[string]*lazy{}}
	own, err := r.newScope(file, path.Dir(file), dependencies)
	if err != nil {
		return nil, err
	}
	c, exposed := &config{scope: own}, &lazy{members: map[string]*lazy{}}
	for _, block := range own.blocks("include") {
		written := own.argument(block.Body, "path")
		included, ok := stringOf(written)
		if !ok {
			return nil, fmt.Errorf("%s:%d: the included file is not known, since %s", own.shown, block.TypeRange.Start.Line, reasonOf(written))
		}
		c.assumes = append(c.assumes, notesOf(written).assumes...)
		parent, err := r.newScope(resolve(own.dir, included), own.dir, dependencies)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: include: %w", own.shown, block.TypeRange.Start.Line, err)
		}
		if len(parent.blocks("include")) > 0 {
			return nil, fmt.Errorf("%s: an included file cannot include another", parent.shown)
		}
		own.includes[label(block)], parent.includes[label(block)] = path.Dir(parent.file), path.Dir(parent.file)
		strategy, _ := stringOf(own.argument(block.Body, "merge_strategy"))
		l := newLayer(parent, strategy == "deep")
		if strategy != "no_merge" {
			c.layers = append(c.layers, l)
		}
		if exposed.members[label(block)] = (&config{scope: parent, layers: []layer{l}}).asValue(); label(block) == "" {
			maps.Copy(exposed.members, exposed.members[""].members)
		}
	}
	own.names["include"] = exposed
	c.layers = append(c.layers, newLayer(own, false))
	features := c.features()
	for _, l := range c.layers {
		l.names["feature"] = features
		for _, block := range l.blocks("dependency") {
			name := label(block)
			dependencies.members[name] = r.lazily(func() cty.Value { return c.dependency(name) })
		}
	}
	return c, nil
}

// sectionLevels says to how many levels each section is merged, whatever the merge_strategy.
var sectionLevels = map[string]int{"terraform": 1, "remote_state": 0, "generate": 1}

func newLayer(s *scope, deep bool) layer {
	l := layer{scope: s, deep: deep, sections: map[string]*lazy{
		"terraform": s.lazily(func() cty.Value {
			if blocks := s.blocks("terraform"); len(blocks) > 0 {
				return cty.ObjectVal(s.object(blocks[0].Body, "source"))
			}
			return null
		}),
		"remote_state": s.lazily(s.remoteState),
		"generate":     s.lazily(s.generateBlocks),
	}}
	l.inputs = sync.OnceValue(func() []cty.Value {
		if written, ok := s.body.Attributes["inputs"]; ok {
			return s.pieces(written.Expr)
		}
		return nil
	})
	return l
}

func (s *scope) remoteState() cty.Value {
	blocks := s.blocks("remote_state")
	if len(blocks) == 0 {
		return s.argument(s.body, "remote_state")
	}
	state := s.object(blocks[0].Body, "backend", "generate")
	if written, ok := blocks[0].Body.Attributes["config"]; ok {
		state["config"] = mergedPieces(s.pieces(written.Expr))
	}
	return cty.ObjectVal(state)
}

func mergedPieces(pieces []cty.Value) cty.Value {
	all := cty.EmptyObjectVal
	for _, next := range pieces {
		if !next.IsNull() {
			all = merged(all, next, 1)
		}
	}
	return all
}

// section merges what the layers have under a name.
func (c *config) section(name string) cty.Value {
	all := null
	for _, l := range slices.Backward(c.layers) {
		if all.IsNull() {
			all = l.sections[name].force()
		} else if sectionLevels[name] > 0 {
			all = merged(l.sections[name].force(), all, sectionLevels[name])
		}
	}
	return all
}

// setting gives an attribute of the strongest layer that has it.
func (c *config) setting(name string) cty.Value {
	for _, l := range slices.Backward(c.layers) {
		if _, written := l.body.Attributes[name]; written {
			return l.argument(l.body, name)
		}
	}
	return null
}

// excluded reads the exclude block, and skip, which it replaced. A condition that rests on the environment may have held.
func (c *config) excluded() bool {
	mayHold := func(condition cty.Value) bool {
		return !condition.IsKnown() || isTrue(condition) ||
			slices.ContainsFunc(notesOf(condition).assumes, func(assumed string) bool { return strings.HasPrefix(assumed, fromEnvironment) })
	}
	for _, l := range slices.Backward(c.layers) {
		if blocks := l.blocks("exclude"); len(blocks) > 0 {
			return mayHold(l.argument(blocks[0].Body, "if")) && mayList(l.argument(blocks[0].Body, "actions"), "apply", "all", "all_except_output")
		}
	}
	return mayHold(c.setting("skip"))
}

// features gives the flags' defaults, which a command line can replace.
func (c *config) features() *lazy {
	all := &lazy{members: map[string]*lazy{}}
	for _, l := range c.layers {
		for _, block := range l.blocks("feature") {
			all.members[label(block)] = c.lazily(func() cty.Value {
				value := l.argument(block.Body, "default").Mark(assumption("feature." + label(block)))
				return cty.ObjectVal(map[string]cty.Value{"value": value})
			})
		}
	}
	return all
}

// asValue is what read_terragrunt_config and an exposed include give.
func (c *config) asValue() *lazy {
	all := map[string]*lazy{"locals": c.names["local"], "dependency": c.names["dependency"]}
	for name := range c.body.Attributes {
		all[name] = c.lazily(func() cty.Value { return c.argument(c.body, name) })
	}
	for name := range sectionLevels {
		all[name] = c.lazily(func() cty.Value { return c.section(name) })
	}
	all["inputs"] = c.lazily(func() cty.Value {
		values, others := c.mergedInputs()
		if others != "" {
			return unknown(others)
		}
		return cty.ObjectVal(values)
	})
	return &lazy{members: all}
}
