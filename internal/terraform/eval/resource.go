package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Presence says whether the configuration has an instance that the state has.
type Presence int

// The answers of Config.Resource.
const (
	// Configured means that the configuration asks for the instance.
	Configured Presence = iota
	// NotConfigured means that it was deleted from the configuration, or removed.
	NotConfigured
	// Undecided means that there is no telling; Resource.Reason says why.
	Undecided
)

// Resource is one instance of a resource as the configuration has it.
type Resource struct {
	// Address is the one in the configuration, after moves.
	Address, Type string
	// Source is the block. Its Assumes covers its count or for_each, and its modules'.
	Source Source
	// Values holds what is written, without meta-arguments, as JSON trees that are
	// not converted to the provider's types. Blocks and sets are lists, except that
	// a block in a JSON file stays an object if it is written as one.
	Values map[string]any
	// Sources has an entry for each of Values.
	Sources map[string]Source
	// IgnoreChanges holds the steps of each path in ignore_changes.
	IgnoreChanges [][]string
	// IgnoreAll is ignore_changes = all. Imported says that an import block targets the instance.
	IgnoreAll, Imported bool
	// Triggered says that it has replace_triggered_by.
	Triggered bool
	// Provider is the provider configuration that the resource uses.
	Provider Provider
	// Untrusted says that the root module came over the network.
	Untrusted bool
	// Reason explains Undecided.
	Reason string
}

// Source is where something is written.
type Source struct {
	File string
	Line int
	// CallerFile and CallerLine are set for a block in a downloaded module. They are
	// those of the module block, among the user's own files, that leads to it.
	CallerFile string
	CallerLine int
	// Assumes lists the root variables whose defaults the value rests on, sorted, as "var.name",
	// and "terraform.workspace" if the workspace is a guess.
	Assumes []string
	// Recorded says that the value rests on what the state holds of another resource
	// or a data source, for which the next plan may have another.
	Recorded bool
}

func sourceAt(at hcl.Range, o origin) Source {
	return Source{File: at.Filename, Line: at.Start.Line, Assumes: slices.Clone(o.assumes), Recorded: o.recorded}
}

// Resource evaluates the instance that has the given address in the state.
func (c *Config) Resource(stateAddress string) (Resource, Presence) { return c.Arguments(stateAddress) }

// Arguments is Resource, but leaves out of Values what is not named, if anything is.
func (c *Config) Arguments(stateAddress string, only ...string) (Resource, Presence) {
	c.root.budget.NextInstance()
	stored, ok := parseAddress(stateAddress)
	if !ok {
		return Resource{Address: stateAddress, Reason: "the address in the state cannot be read"}, Undecided
	}
	if c.blocked[stateAddress] {
		return Resource{Address: stateAddress, Type: typeOf(stored)}, NotConfigured
	}
	a := c.moves.follow(stored)
	result := Resource{Address: stateAddress, Type: typeOf(a)}
	if !slices.Equal(a, stored) {
		result.Address = a.String()
	}
	m := c.root
	for _, s := range a[:len(a)-1] {
		call := m.node.calls[s.name]
		if call == nil {
			return result, NotConfigured
		}
		if presence := m.presence(&call.declaration, s.key, &result); presence != Configured {
			return result, presence
		}
		if m, result.Reason = m.child(call, s.key); m == nil {
			return result, Undecided
		}
	}
	r, k := m.node.resources[a.last().name], a.last().key
	if r == nil {
		return Resource{Address: result.Address, Type: result.Type}, NotConfigured
	}
	presence := m.presence(&r.declaration, k, &result)
	if presence == NotConfigured {
		return result, presence
	}
	c.describe(m, r, a, &result)
	if presence == Configured && result.Type != typeOf(stored) {
		result.Reason, presence = "a resource moves to another type: apply first", Undecided
	}
	if presence == Configured {
		m.fill(r, k, only, &result)
	}
	return result, presence
}

func typeOf(a address) string {
	resourceType, _, _ := strings.Cut(strings.TrimPrefix(a.last().name, "data."), ".")
	return resourceType
}

// presence says whether a block has an instance, and notes in result what that rests on.
func (m *moduleInstance) presence(d *declaration, k key, result *Resource) Presence {
	x := m.expand(d)
	result.Source = sourceAt(d.at, m.assumes.and(x.origin))
	for inner := m; inner.parent != nil; inner = inner.parent {
		if inner.node.downloaded {
			result.Source.CallerFile, result.Source.CallerLine = inner.call.at.Filename, inner.call.at.Start.Line
		}
	}
	switch {
	case x.undecided:
		result.Reason = x.reason
		return Undecided
	case !x.has(k):
		return NotConfigured
	}
	return Configured
}

// describe adds what is known about an instance without evaluating its arguments.
func (c *Config) describe(m *moduleInstance, r *resource, a address, result *Resource) {
	for _, steps := range r.ignoreChanges {
		result.IgnoreChanges = append(result.IgnoreChanges, slices.Clone(steps))
	}
	result.IgnoreAll, result.Imported, result.Triggered = r.ignoreAll, c.imports.target(a), r.triggered
	result.Provider, result.Untrusted = m.provider(r.provider), c.untrusted
}

func (m *moduleInstance) fill(r *resource, k key, only []string, result *Resource) {
	body := r.body
	if len(only) > 0 {
		body = &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
		for _, name := range only {
			if attribute, ok := r.body.Attributes[name]; ok {
				body.Attributes[name] = attribute
			}
		}
	}
	written := m.expand(&r.declaration).scope(m, k).body(body).parts
	result.Values = make(map[string]any, written.size)
	result.Sources = make(map[string]Source, written.size)
	for i, name := range written.names {
		var seen origin
		var tree any
		m.budget.Apart(r.place(name), func() { tree = m.tree(written.at(i), &seen) })
		result.Values[name] = doubtLineEnds(name, tree, func() any {
			if instance := m.state.find(m.address, r.name, k); instance != nil {
				return m.attributes(instance)[name]
			}
			return nil
		})
		result.Sources[name] = sourceAt(r.place(name), seen)
	}
}

// place is where an argument, or the first block of a type, is written.
func (r *resource) place(name string) hcl.Range {
	if attribute, ok := r.body.Attributes[name]; ok {
		return attribute.SrcRange
	}
	for _, block := range r.body.Blocks {
		if blockType(block) == name {
			return block.TypeRange
		}
	}
	return r.at
}
