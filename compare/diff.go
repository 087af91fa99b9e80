package compare

import "slices"

// Difference is one place where two trees disagree.
type Difference struct {
	Path        Path
	Left, Right Node
}

// Diff lists the differences between two trees, each at the deepest place that
// explains it. A list or set of scalars is one leaf, and so is a list that
// changed its length or only its order. What is unknown or unreadable on either
// side differs from nothing.
func Diff(left, right Node) []Difference {
	if left.unaligned || right.unaligned {
		aligned := Align(left, right)
		left, right = aligned[0], aligned[1]
	}
	var d differ
	d.walk(left, right)
	return d.found
}

// Equal reports whether Diff finds nothing.
func Equal(left, right Node) bool {
	return len(Diff(left, right)) == 0
}

type differ struct {
	path  Path
	found []Difference
}

func (d *differ) walk(left, right Node) {
	switch {
	case left.opaque() || right.opaque():
	case left.shape != right.shape || differAsLeaves(left, right):
		d.found = append(d.found, Difference{slices.Clone(d.path), left, right})
	case left.shape == object, left.shape == slots, left.shape == list && (!left.flat() || !right.flat()):
		d.descend(left, right)
	}
}

func (d *differ) descend(left, right Node) {
	step := func(segment Segment, l, r Node) {
		d.path = append(d.path, segment)
		d.walk(l, r)
		d.path = d.path[:len(d.path)-1]
	}
	for _, c := range left.children {
		step(c.segment, c.node, right.child(c.segment))
	}
	for _, c := range right.children {
		if l := left.child(c.segment); l.shape == absent && left.index(c.segment) < 0 {
			step(c.segment, l, c.node)
		}
	}
}

// differAsLeaves takes two nodes of one shape.
func differAsLeaves(left, right Node) bool {
	switch left.shape {
	case text, boolean:
		return left.scalar != right.scalar
	case number:
		return left.scalar != right.scalar && exactNumber(left.scalar) != exactNumber(right.scalar)
	case set:
		return !left.within(right) || !right.within(left)
	case list:
		if len(left.children) != len(right.children) {
			return true
		}
		if left.flat() && right.flat() {
			return !inOrder(left, right)
		}
		return left.Known() && right.Known() && !inOrder(left, right) && left.within(right) && right.within(left)
	default:
		return false
	}
}

func inOrder(left, right Node) bool {
	return slices.EqualFunc(left.children, right.children, func(l, r child) bool { return Equal(l.node, r.node) })
}

// within reports whether each element of n is, or may be, one of other's.
func (n Node) within(other Node) bool {
	for i, c := range n.children {
		if i < len(other.children) && Equal(c.node, other.children[i].node) {
			continue
		}
		if !slices.ContainsFunc(other.children, func(o child) bool { return Equal(c.node, o.node) }) {
			return false
		}
	}
	return true
}
