package terragrunt

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// anyInput says that every variable may have been set.
func anyInput(why string, argument bool) eval.Input {
	return eval.Input{Value: compare.Unknown{Reason: why}, Argument: argument}
}

// mergedInputs gives the inputs by name. others, if set, is why there may be more.
func (c *config) mergedInputs() (values map[string]cty.Value, others string) {
	values = map[string]cty.Value{}
	for _, l := range slices.Backward(c.layers) {
		own, ownOthers := map[string]cty.Value{}, ""
		for _, next := range l.inputs() {
			if !next.IsKnown() {
				clear(own)
				ownOthers = reasonOf(next)
			}
			maps.Insert(own, members(next))
		}
		for name, value := range values {
			if beneath, ok := own[name]; ok && l.deep {
				values[name] = merged(beneath, value, -1)
			} else if l.deep && ownOthers != "" {
				values[name] = merged(unknown(ownOthers), value, -1)
			}
		}
		for name, value := range own {
			if _, replaced := values[name]; !replaced && others == "" {
				values[name] = value
			}
		}
		others = cmp.Or(others, ownOthers)
	}
	return values, others
}

func (c *config) input(name string, v cty.Value) eval.Input {
	return eval.Input{Name: name, Value: c.paths.tree(v), Assumes: notesOf(v).assumes}
}

// inputs lists all that gives a variable its value, the weakest first.
func (c *config) inputs(w Workdir) (all []eval.Input) {
	values, others := c.mergedInputs()
	if others != "" {
		all = append(all, anyInput(others, false))
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		next := c.input(name, values[name])
		// The environment cannot hold a null, so Terragrunt writes a file for those.
		next.Text = !values[name].IsNull()
		all = append(all, next)
	}
	for _, extra := range c.extraArguments() {
		all = append(all, c.passedBy(extra, w)...)
	}
	return all
}

// extraArguments gives the blocks that apply to `apply`. One replaces a weaker layer's of the same name.
func (c *config) extraArguments() (all []cty.Value) {
	place := map[string]int{}
	for _, l := range c.layers {
		var blocks hclsyntax.Blocks
		for _, block := range l.blocks("terraform") {
			blocks = append(blocks, blocksOf(block.Body, "extra_arguments")...)
		}
		for _, block := range blocks {
			if _, ok := place[label(block)]; !ok {
				place[label(block)], all = len(all), append(all, null)
			}
			all[place[label(block)]] = cty.ObjectVal(l.object(block.Body))
		}
	}
	return slices.DeleteFunc(all, func(block cty.Value) bool {
		return !mayList(attribute(block, "commands"), "apply", "plan") // A saved plan is applied with no arguments.
	})
}

// mayList reports whether a list has one of some commands, or something unknown.
func mayList(list cty.Value, commands ...string) bool {
	return slices.ContainsFunc(elements(list), func(v cty.Value) bool {
		command, known := stringOf(v)
		return !known || slices.Contains(commands, command)
	})
}

func (c *config) passedBy(extra cty.Value, w Workdir) (all []eval.Input) {
	environment := attribute(extra, "env_vars")
	if !environment.IsKnown() {
		all = append(all, anyInput(reasonOf(environment), false))
	}
	for key, value := range members(environment) {
		if name, ok := strings.CutPrefix(key, "TF_VAR_"); ok && name != "" {
			next := c.input(name, value)
			next.Text = true
			all = append(all, next)
		}
	}
	flag := ""
	for _, argument := range elements(attribute(extra, "arguments")) {
		text, known := stringOf(argument)
		if flag == "" {
			var joined bool
			if flag, text, joined = strings.Cut(text, "="); known && !joined && strings.HasPrefix(strings.TrimLeft(flag, "-"), "var") {
				continue
			}
		}
		switch name, value, _ := strings.Cut(text, "="); {
		case !known:
			all = append(all, anyInput(reasonOf(argument), true))
		case strings.TrimLeft(flag, "-") == "var-file":
			all = append(all, c.variablesIn(cty.StringVal(text).WithSameMarks(argument), w, true)...)
		case strings.TrimLeft(flag, "-") == "var" && name != "":
			next := c.input(name, cty.StringVal(value).WithSameMarks(argument))
			next.Text, next.Argument = true, true
			all = append(all, next)
		}
		flag = ""
	}
	for _, list := range []string{"required_var_files", "optional_var_files"} {
		for _, file := range elements(attribute(extra, list)) {
			all = append(all, c.variablesIn(file, w, list == "required_var_files")...)
		}
	}
	return all
}

// variablesIn reads a -var-file, which if relative is in the directory where Terraform runs.
func (c *config) variablesIn(file cty.Value, w Workdir, required bool) (all []eval.Input) {
	written, known := stringOf(file)
	if !known {
		return []eval.Input{anyInput(reasonOf(file), true)}
	}
	inWorkdir := *c.run
	inWorkdir.paths.fs = w.FS
	written = resolve(c.paths.absolute(w.Dir), written)
	if _, err := fs.Stat(w.FS, c.paths.name(written)); err != nil && !required {
		return nil
	}
	values, err := inWorkdir.variableFile(written)
	if c.parsed++; err != nil {
		return []eval.Input{anyInput("the variable file "+path.Base(written)+" cannot be read", true)}
	}
	for name, value := range members(values) {
		next := c.input(name, c.maskOutside(written, value).WithSameMarks(file))
		next.Argument = true
		all = append(all, next)
	}
	return all
}
