package eval

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfwitness/tfwitness/internal/textfile"
)

// inputs gathers the values of the root module's variables. A later one replaces an earlier one.
type inputs struct {
	*evaluator
	declared map[string]*variable
	given    map[string]input
	// incomplete says that a variable file which is not here may replace a default or a TF_VAR_*.
	incomplete bool
	warnings   []string
}

type input struct {
	value value
	where string
	// strict says that the user gave the value for this run, so a bad one is an error.
	strict bool
	// passed says that the value is an Input, which may well be unknown.
	passed bool
}

func (in *inputs) gather(f files, options Options) error {
	in.addPassed(options.Inputs, false)
	for name, raw := range options.prefixed("TF_VAR_") {
		switch v := in.declared[name]; {
		case v == nil || in.incomplete:
		case options.Untrusted && options.ForBackend:
			in.given[name] = input{value: unknown("a fetched repository may not put TF_VAR_" + name + " in its backend"), passed: true}
		default:
			in.given[name] = input{value: in.parseRaw(v, raw, false), where: "TF_VAR_" + name}
		}
	}
	if err := in.readAutomatic(f, options.Parsed); err != nil {
		return err
	}
	in.addPassed(options.Inputs, true)
	for name, tree := range options.PlanVariables {
		in.given[name] = input{value: fromTree(tree), where: "the plan"}
	}
	for _, assignment := range options.Variables {
		if err := in.assign(f, options.Parsed, assignment); err != nil {
			return err
		}
	}
	return nil
}

func (in *inputs) readAutomatic(f files, parsed *Parsed) error {
	names, err := f.list(".")
	if err != nil {
		return err
	}
	var usual, automatic []string
	for _, name := range names {
		if base := strings.TrimSuffix(name, ".json"); base == "terraform.tfvars" {
			usual = append(usual, name)
		} else if strings.HasSuffix(base, ".auto.tfvars") {
			automatic = append(automatic, name)
		}
	}
	for _, name := range append(usual, automatic...) {
		body, err := parsed.settings(f, name)
		if err == nil {
			err = in.addFile(body, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *inputs) assign(f files, parsed *Parsed, a Assignment) error {
	if a.Unknown != "" {
		in.given[a.Name] = input{value: unknown(a.Unknown), passed: true}
		return nil
	}
	if a.InFS {
		body, err := parsed.settings(f, a.File)
		if err != nil {
			return err
		}
		own := &hclsyntax.Body{Attributes: maps.Clone(body.Attributes), Blocks: body.Blocks}
		maps.DeleteFunc(own.Attributes, func(name string, _ *hclsyntax.Attribute) bool { return in.declared[name] == nil })
		return in.addFile(own, false)
	}
	if a.File == "" {
		v, where := in.declared[a.Name], cmp.Or(a.Origin, "--var")
		if v == nil {
			return fmt.Errorf("%s %q: the root module declares no such variable", where, a.Name)
		}
		in.given[a.Name] = input{value: in.parseRaw(v, a.Value, a.Structured), where: where, strict: true}
		return nil
	}
	source, err := readText(a.File, func() (fs.File, error) { return textfile.Open(a.File) })
	if err != nil {
		return err
	}
	body, err := parseFile(source, a.File, variablesShape)
	if err != nil {
		return err
	}
	return in.addFile(body, true)
}

func (in *inputs) addFile(body *hclsyntax.Body, strict bool) error {
	if len(body.Blocks) > 0 {
		return errorAt(body.Blocks[0].TypeRange, "a variables file holds only NAME = VALUE, no blocks")
	}
	var undeclared []string
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		at := body.Attributes[name].SrcRange
		where := fmt.Sprintf("%s:%d", at.Filename, at.Start.Line)
		if in.declared[name] == nil {
			undeclared = append(undeclared, fmt.Sprintf("%s: the root module declares no variable %q", where, name))
			continue
		}
		in.given[name] = input{value: in.constant(body.Attributes[name].Expr), where: where, strict: strict}
	}
	// A file that several root modules share sets many that are not this one's.
	if more := len(undeclared) - 1; more > 0 {
		in.warnings = append(in.warnings, fmt.Sprintf("%s, nor %d more that this file sets", undeclared[0], more))
	} else {
		in.warnings = append(in.warnings, undeclared...)
	}
	return nil
}

func (in *inputs) parseRaw(v *variable, raw string, structured bool) value {
	if v.verbatim && !structured {
		return text(raw)
	}
	expr, err := parseExpression(raw, hcl.Range{Filename: "var." + v.name, Start: hcl.InitialPos})
	if err != nil {
		return unknown(reasonWrongType(v.name))
	}
	return in.constant(expr)
}

// resolve gives every declared variable its value.
func (in *inputs) resolve() (map[string]value, error) {
	values := make(map[string]value, len(in.declared))
	for _, name := range slices.Sorted(maps.Keys(in.declared)) {
		v := in.declared[name]
		var assumed origin
		if v.fallback != nil {
			assumed.assumes = []string{"var." + name}
		}
		given, ok := in.given[name]
		if !ok && in.incomplete {
			values[name], _ = in.convertVariable(v, unknown(reasonNotInSavedPlan(name)))
			continue
		}
		if !ok {
			values[name] = in.apart(v.at, func() value { return in.fallback(v) }).from(assumed)
			continue
		}
		var fits bool
		in.budget.Apart(v.at, func() { values[name], fits = in.accept(v, given.value, assumed) })
		if fits && (given.value.known() || given.passed || given.value.reason == reasonTooLarge) {
			continue
		}
		problem := fmt.Errorf("%s: %s", given.where, reasonWrongType(name))
		if given.strict {
			return nil, problem
		}
		in.warnings = append(in.warnings, problem.Error())
	}
	return values, nil
}
