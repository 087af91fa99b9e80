package eval

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfwitness/tfwitness/internal/terraform/eval/budget"
)

// module is what the files of one directory declare.
type module struct {
	variables   map[string]*variable
	locals      hclsyntax.Attributes
	outputs     map[string]*hclsyntax.Block
	outputNames []string
	outputTypes map[*hclsyntax.Block]*variable // of the outputs that declare one
	resources   map[string]*resource           // by "type.name" or "data.type.name"
	calls       map[string]*moduleCall         // by "module.name"
	providers   map[string]*hclsyntax.Block
	sources     map[string]string // of providers, by local name
	moved       []*hclsyntax.Block
	imports     []*hclsyntax.Block
	removed     []*hclsyntax.Block
	// requirements is required_providers, and backend a backend or cloud block.
	requirements hclsyntax.Attributes
	backend      *hclsyntax.Block
}

// declaration is a block that has instances.
type declaration struct {
	name                    string
	at                      hcl.Range
	body                    *hclsyntax.Body // without meta-arguments
	count, forEach, enabled hclsyntax.Expression
}

// Range makes a declaration a memoKey.
func (d *declaration) Range() hcl.Range { return d.at }

type resource struct {
	declaration
	resourceType  string
	data          bool
	provider      string // "aws" or "aws.alias"
	ignoreChanges [][]string
	ignoreAll     bool
	triggered     bool
}

type moduleCall struct {
	declaration
	source, version hclsyntax.Expression
	providers       map[string]string // the name in the caller for each name in the module
}

func declare(set blockSet) *module {
	m := &module{
		variables: map[string]*variable{}, locals: set.locals, outputs: map[string]*hclsyntax.Block{},
		outputTypes: map[*hclsyntax.Block]*variable{}, resources: map[string]*resource{}, calls: map[string]*moduleCall{},
		providers: map[string]*hclsyntax.Block{}, sources: providerSources(set.requirements),
		requirements: set.requirements, backend: set.backend,
	}
	for _, block := range set.ordered {
		switch block.Type {
		case "variable":
			m.variables[block.Labels[0]] = declareVariable(block)
		case "output":
			m.outputs[block.Labels[0]] = block
			if _, typed := block.Body.Attributes["type"]; typed {
				m.outputTypes[block] = declareVariable(block)
			}
		case "resource", "data":
			r := declareResource(block)
			m.resources[r.name] = r
		case "module":
			call := declareCall(block)
			m.calls[call.name] = call
		case "provider":
			m.providers[providerName(block)] = block
		case "moved":
			m.moved = append(m.moved, block)
		case "removed":
			m.removed = append(m.removed, block)
		case "import":
			m.imports = append(m.imports, block)
		}
	}
	m.outputNames = slices.Sorted(maps.Keys(m.outputs))
	return m
}

// take removes an argument from a body, and returns its expression or nil.
func take(body *hclsyntax.Body, name string) hclsyntax.Expression {
	attribute, ok := body.Attributes[name]
	if !ok {
		return nil
	}
	delete(body.Attributes, name)
	return attribute.Expr
}

func newDeclaration(name string, block *hclsyntax.Block) declaration {
	body := block.Body
	d := declaration{name: name, at: block.TypeRange, body: body, count: take(body, "count"), forEach: take(body, "for_each")}
	if lifecycle := firstBlock(body, "lifecycle"); lifecycle != nil {
		d.enabled = take(lifecycle.Body, "enabled")
	}
	meta := []string{"depends_on", "lifecycle", "provisioner", "connection"}
	for _, name := range meta {
		take(body, name)
	}
	body.Blocks = slices.DeleteFunc(body.Blocks, func(b *hclsyntax.Block) bool { return slices.Contains(meta, b.Type) })
	return d
}

func declareResource(block *hclsyntax.Block) *resource {
	r := &resource{resourceType: block.Labels[0], data: block.Type == "data"}
	r.provider, _, _ = strings.Cut(r.resourceType, "_")
	if chosen := take(block.Body, "provider"); chosen != nil {
		r.provider = strings.Join(referenceSteps(chosen), ".")
	}
	if lifecycle := firstBlock(block.Body, "lifecycle"); lifecycle != nil {
		if ignored := take(lifecycle.Body, "ignore_changes"); ignored != nil {
			r.ignore(ignored)
		}
		r.triggered = take(lifecycle.Body, "replace_triggered_by") != nil
	}
	name := strings.Join(block.Labels, ".")
	if r.data {
		name = "data." + name
	}
	r.declaration = newDeclaration(name, block)
	return r
}

// ignore reads ignore_changes. What it cannot read ignores everything, which raises no false alarm.
func (r *resource) ignore(expr hclsyntax.Expression) {
	list, ok := expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		r.ignoreAll = true
		return
	}
	for _, item := range list.Exprs {
		if steps := referenceSteps(item); steps != nil {
			r.ignoreChanges = append(r.ignoreChanges, steps)
		} else {
			r.ignoreAll = true
		}
	}
}

// referenceSteps spells out a plain reference, bare or in quotes as older configurations have it.
func referenceSteps(expr hclsyntax.Expression) []string {
	if key, ok := expr.(*hclsyntax.ObjectConsKeyExpr); ok {
		expr = key.Wrapped
	}
	if quoted, ok := expr.(*hclsyntax.TemplateExpr); ok {
		source, _ := literal(quoted).asString()
		var err error
		if expr, err = parseExpression(source, quoted.SrcRange); err != nil {
			return nil
		}
	}
	traversal, _ := hcl.AbsTraversalForExpr(expr)
	var steps []string
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			steps = append(steps, step.Name)
		case hcl.TraverseAttr:
			steps = append(steps, step.Name)
		case hcl.TraverseIndex:
			name, _ := fromCty(step.Key).asString()
			steps = append(steps, name)
		}
	}
	return steps
}

func declareCall(block *hclsyntax.Block) *moduleCall {
	call := &moduleCall{source: take(block.Body, "source"), version: take(block.Body, "version"), providers: map[string]string{}}
	if passed, ok := take(block.Body, "providers").(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range passed.Items {
			call.providers[strings.Join(referenceSteps(item.KeyExpr), ".")] = strings.Join(referenceSteps(item.ValueExpr), ".")
		}
	}
	call.declaration = newDeclaration("module."+block.Labels[0], block)
	return call
}

// literal evaluates a setting that must be a constant. An absent one is null.
func literal(expr hclsyntax.Expression) value {
	if expr == nil {
		return fromCty(cty.NullVal(cty.DynamicPseudoType))
	}
	return (&evaluator{budget: budget.Small()}).constant(expr)
}

func flag(body *hclsyntax.Body, name string, otherwise bool) bool {
	if attribute, ok := body.Attributes[name]; ok {
		if is, ok := literal(attribute.Expr).asBool(); ok {
			return is
		}
	}
	return otherwise
}
