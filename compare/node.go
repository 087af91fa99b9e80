// Package compare finds the differences between JSON trees without losing a
// key. Two trees are equal only if they are the same; every exception is a
// named [Rule], which rewrites a tree and remembers how it was spelled.
package compare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
)

type shape uint8

const (
	absent shape = iota
	null
	text
	number
	boolean
	object
	list
	// set holds elements in no order. Align turns it into slots, whose
	// segments mean the same element in every tree.
	set
	slots
	unknown
	unreadable
)

// Node is a tree that is ready to compare. It is immutable, and its zero value
// is a tree that is absent.
type Node struct {
	shape     shape
	sensitive bool
	// unaligned is set when a set at or below this node needs Align.
	unaligned bool
	// scalar is the value, the reason that there is none, or a set's key.
	scalar   string
	children []child
	origin   *origin
}

type child struct {
	segment Segment
	node    Node
}

// origin is what a rule rewrote.
type origin struct {
	rule string
	node Node
}

// Parse makes a Node of a JSON tree as encoding/json decodes it, preferably
// with UseNumber. The tree may hold [Unknown], [Unreadable] and [Sensitive].
func Parse(tree any) Node {
	switch value := tree.(type) {
	case nil:
		return Node{shape: null}
	case string:
		return Node{shape: text, scalar: value}
	case json.Number:
		return Node{shape: number, scalar: string(value)}
	case int:
		return Node{shape: number, scalar: strconv.Itoa(value)}
	case float64:
		return Node{shape: number, scalar: strconv.FormatFloat(value, 'g', -1, 64)}
	case bool:
		return Node{shape: boolean, scalar: strconv.FormatBool(value)}
	case map[string]any:
		members := make([]Member, 0, len(value))
		for key, member := range value {
			members = append(members, Member{key, Parse(member)})
		}
		return Object(members...)
	case []any:
		elements := make([]Node, len(value))
		for i, element := range value {
			elements[i] = Parse(element)
		}
		return List(elements...)
	case Sensitive:
		return Parse(value.Value).Conceal()
	case Unknown:
		return Node{shape: unknown, scalar: value.Reason}
	case Unreadable:
		return Node{shape: unreadable, scalar: value.Reason}
	default:
		return Node{shape: unreadable, scalar: fmt.Sprintf("a %T is no JSON value", tree)}
	}
}

// Member is one key of an object, and its value.
type Member struct {
	Key   string
	Value Node
}

// Object makes an object of members, whose keys must differ.
func Object(members ...Member) Node {
	children := make([]child, len(members))
	for i, member := range members {
		children[i] = child{Segment{Key: member.Key}, member.Value}
	}
	slices.SortFunc(children, func(a, b child) int { return cmp.Compare(a.segment.Key, b.segment.Key) })
	return Node{shape: object}.with(children)
}

// List makes an ordered list.
func List(elements ...Node) Node {
	children := make([]child, len(elements))
	for i, element := range elements {
		children[i] = child{Segment{Element: true, Index: i}, element}
	}
	return Node{shape: list}.with(children)
}

func (n Node) with(children []child) Node {
	n.children = children
	n.unaligned = n.shape == set && !n.flat() ||
		slices.ContainsFunc(children, func(c child) bool { return c.node.unaligned })
	return n
}

func (n Node) mapChildren(change func(child) Node) Node {
	if len(n.children) == 0 {
		return n
	}
	children := make([]child, len(n.children))
	for i, c := range n.children {
		children[i] = child{c.segment, change(c)}
	}
	return n.with(children)
}

// Conceal marks the whole tree as sensitive.
func (n Node) Conceal() Node {
	n.sensitive = true
	return n.mapChildren(func(c child) Node { return c.node.Conceal() })
}

func (n Node) composite() bool { return n.shape >= object && n.shape <= slots }

func (n Node) opaque() bool { return n.shape == unknown || n.shape == unreadable }

// flat reports whether no child has children of its own.
func (n Node) flat() bool {
	return !slices.ContainsFunc(n.children, func(c child) bool { return c.node.composite() })
}

// search gives the place that a key has, or would have, in an object.
func (n Node) search(key string) (i int, found bool) {
	return slices.BinarySearchFunc(n.children, key, func(c child, key string) int { return cmp.Compare(c.segment.Key, key) })
}

// index gives the place of a child in a node of any shape, or -1.
func (n Node) index(segment Segment) int {
	return slices.IndexFunc(n.children, func(c child) bool { return c.segment == segment })
}

func (n Node) child(segment Segment) Node {
	if n.opaque() {
		return n
	}
	if n.shape == object && !segment.Element {
		if i, found := n.search(segment.Key); found {
			return n.children[i].node
		}
	} else if i := n.index(segment); i >= 0 {
		return n.children[i].node
	}
	return Node{sensitive: n.sensitive}
}

// At gives the node at path. Below an unknown or unreadable node everything is
// unknown or unreadable; anything else that is not there is absent.
func (n Node) At(path Path) Node {
	for _, segment := range path {
		n = n.child(segment)
	}
	return n
}
