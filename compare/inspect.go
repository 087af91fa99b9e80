package compare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
)

// Children yields the members of an object, or the elements of a list or set.
func (n Node) Children() iter.Seq2[Segment, Node] {
	return func(yield func(Segment, Node) bool) {
		for _, c := range n.children {
			if !yield(c.segment, c.node) {
				return
			}
		}
	}
}

// Unknown gives the reason, if this node is unknown.
func (n Node) Unknown() (reason string, ok bool) { return n.reason(unknown) }

// Unreadable gives the reason, if this node is unreadable.
func (n Node) Unreadable() (reason string, ok bool) { return n.reason(unreadable) }

// First gives the first answer that ask has for a node of the tree, parents
// before children. It suits [Node.Unknown] and [Node.Unreadable].
func (n Node) First(ask func(Node) (string, bool)) (answer string, ok bool) {
	if answer, ok = ask(n); ok {
		return answer, true
	}
	for _, c := range n.children {
		if answer, ok = c.node.First(ask); ok {
			return answer, true
		}
	}
	return "", false
}

func (n Node) reason(s shape) (string, bool) {
	if n.shape != s {
		return "", false
	}
	return n.scalar, true
}

// Known reports whether nothing in the tree is unknown or unreadable.
func (n Node) Known() bool {
	return !n.opaque() && !slices.ContainsFunc(n.children, func(c child) bool { return !c.node.Known() })
}

// IsList reports whether the node holds elements whose order counts.
func (n Node) IsList() bool { return n.shape == list }

// IsSet reports whether the node holds elements in no order.
func (n Node) IsSet() bool { return n.shape == set || n.shape == slots }

// Sensitive reports whether anything in the tree is.
func (n Node) Sensitive() bool {
	return n.sensitive || slices.ContainsFunc(n.children, func(c child) bool { return c.node.Sensitive() })
}

// Written reports whether the source had a value here, as opposed to one that
// a rule filled in.
func (n Node) Written() bool {
	for n.origin != nil {
		n = n.origin.node
	}
	return n.shape != absent
}

// Rules names the rules that rewrote this node, in order.
func (n Node) Rules() []string {
	if n.origin == nil {
		return nil
	}
	return append(n.origin.node.Rules(), n.origin.rule)
}

// Spelling gives the JSON tree as its source wrote it, secrets included.
// Whatever was absent, unknown or unreadable is nil.
func (n Node) Spelling() any {
	for n.origin != nil {
		n = n.origin.node
	}
	return n.tree(Node.Spelling, Node.Written)
}

// Value gives the JSON tree as the rules left it, secrets included.
// Whatever is absent, unknown or unreadable is nil.
func (n Node) Value() any {
	return n.tree(Node.Value, func(member Node) bool { return member.shape != absent })
}

func (n Node) tree(of func(Node) any, present func(Node) bool) any {
	switch n.shape {
	case text:
		return n.scalar
	case number:
		return json.Number(n.scalar)
	case boolean:
		return n.scalar == "true"
	case object:
		members := make(map[string]any, len(n.children))
		for _, c := range n.children {
			if present(c.node) {
				members[c.segment.Key] = of(c.node)
			}
		}
		return members
	case list, set, slots:
		elements := make([]any, len(n.children))
		for i, c := range n.children {
			elements[i] = of(c.node)
		}
		if n.shape == set && n.flat() {
			slices.SortFunc(elements, func(a, b any) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		}
		return elements
	default:
		return nil
	}
}
