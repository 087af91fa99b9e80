package compare

import (
	"encoding/json"
	"slices"
	"strings"
)

// Rule rewrites a tree, so that two spellings of one meaning become equal. A
// rule leaves alone what it does not fit, and that is then compared as it is.
type Rule func(Node) Node

// Apply rewrites n by each rule in turn.
func (n Node) Apply(rules ...Rule) Node {
	for _, rule := range rules {
		n = rule(n)
	}
	return n
}

// Rewrite makes a named rule. The result of change, if it reports one, keeps
// the spelling and the sensitivity of what it replaces.
func Rewrite(name string, change func(Node) (Node, bool)) Rule {
	return func(n Node) Node {
		if n.opaque() {
			return n
		}
		changed, ok := change(n)
		if !ok {
			return n
		}
		if n.sensitive {
			changed = changed.Conceal()
		}
		changed.origin = &origin{name, n}
		return changed
	}
}

// Respell makes a named rule that rewrites strings.
func Respell(name string, canonical func(string) string) Rule {
	return Rewrite(name, func(n Node) (Node, bool) {
		if n.shape != text {
			return n, false
		}
		respelled := canonical(n.scalar)
		return Node{shape: text, scalar: respelled}, respelled != n.scalar
	})
}

// Default makes an absent value equal to the given JSON tree.
func Default(tree any) Rule {
	value := Parse(tree)
	return Rewrite("default value", func(n Node) (Node, bool) { return value, n.shape == absent })
}

// Set makes order and repetition in a list meaningless.
func Set() Rule { return unordered("set, not list", "") }

// KeyedBy is Set for objects that one of their members names.
func KeyedBy(key string) Rule { return unordered("matched by "+key, key) }

func unordered(name, key string) Rule {
	return Rewrite(name, func(n Node) (Node, bool) {
		if n.shape != list {
			return n, false
		}
		var distinct []child
		for _, c := range n.children {
			repeated := c.node.composite() && c.node.Known() && slices.ContainsFunc(distinct, func(d child) bool {
				return d.node.Known() && Equal(c.node, d.node)
			})
			if !repeated {
				distinct = append(distinct, c)
			}
		}
		return Node{shape: set, scalar: key}.with(distinct), true
	})
}

// OneOrMany makes a lone value equal to a list of that one value.
func OneOrMany() Rule {
	return Rewrite("one value or a list of one", func(n Node) (Node, bool) {
		return List(n), n.shape >= text && n.shape <= object
	})
}

// Document opens a string that holds JSON, and applies rules to its content.
func Document(rules ...Rule) Rule {
	return Rewrite("JSON inside a string", func(n Node) (Node, bool) {
		if n.shape != text || !json.Valid([]byte(n.scalar)) {
			return n, false
		}
		decoder := json.NewDecoder(strings.NewReader(n.scalar))
		decoder.UseNumber()
		var tree any
		if decoder.Decode(&tree) != nil {
			return n, false
		}
		return Parse(tree).Apply(rules...), true
	})
}

// Under applies rules to one member of an object, even if it is absent.
func Under(key string, rules ...Rule) Rule {
	segment := Segment{Key: key}
	return func(n Node) Node {
		if n.shape != object {
			return n
		}
		member := n.child(segment).Apply(rules...)
		i, found := n.search(key)
		if !found && member.shape == absent {
			return n
		}
		children := slices.Clone(n.children)
		if found {
			children[i].node = member
			return n.with(children)
		}
		return n.with(slices.Insert(children, i, child{segment, member}))
	}
}

// Each applies rules to every member or element.
func Each(rules ...Rule) Rule {
	return func(n Node) Node {
		return n.mapChildren(func(c child) Node { return c.node.Apply(rules...) })
	}
}
