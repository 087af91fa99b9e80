package compare

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Align matches up the elements of sets across trees, so that a path from the
// Diff of any two of the results leads to the same element in all of them.
// Elements are named after the first tree that holds them.
func Align(trees ...Node) []Node {
	aligned := slices.Clone(trees)
	align(aligned)
	return aligned
}

func align(nodes []Node) {
	if !slices.ContainsFunc(nodes, func(n Node) bool { return n.unaligned }) {
		return
	}
	assignSlots(nodes)

	var pending []Segment
	for i, n := range nodes {
		nodes[i].children = slices.Clone(n.children)
		for _, c := range n.children {
			if c.node.unaligned && !slices.Contains(pending, c.segment) {
				pending = append(pending, c.segment)
			}
		}
	}
	for _, segment := range pending {
		alignChildren(nodes, segment)
	}
	for i := range nodes {
		nodes[i].unaligned = false
	}
}

func alignChildren(nodes []Node, segment Segment) {
	var places []*Node
	var group []Node
	for _, n := range nodes {
		if i := n.index(segment); i >= 0 {
			places = append(places, &n.children[i].node)
			group = append(group, n.children[i].node)
		}
	}
	align(group)
	for i, place := range places {
		*place = group[i]
	}
}

// assignSlots gives the matching elements of the sets among nodes one segment.
func assignSlots(nodes []Node) {
	if !slices.ContainsFunc(nodes, func(n Node) bool { return n.shape == set && !n.flat() }) {
		return
	}
	var known []child
	for i, n := range nodes {
		if n.shape != set {
			continue
		}
		if at := slices.IndexFunc(n.children, func(c child) bool { return c.node.opaque() }); at >= 0 {
			// It could be any element, or none.
			nodes[i] = n.children[at].node
			continue
		}
		elements := n.labelled()
		for e, slot := range match(known, elements) {
			if slot < 0 {
				slot = len(known)
				elements[e].segment.Index = slot
				known = append(known, elements[e])
			}
			elements[e].segment = known[slot].segment
		}
		slices.SortFunc(elements, func(a, b child) int { return cmp.Compare(a.segment.Index, b.segment.Index) })
		nodes[i].shape, nodes[i].children = slots, elements
	}
}

// labelled copies a set's elements, and labels those whose key is unique.
func (n Node) labelled() []child {
	elements := slices.Clone(n.children)
	if n.scalar == "" {
		return elements
	}
	uses := map[string]int{}
	for i, c := range elements {
		key := c.node.child(Segment{Key: n.scalar})
		if (key.shape == text || key.shape == number) && key.scalar != "" {
			elements[i].segment.Label = n.scalar + "=" + labelText(key.scalar)
			uses[elements[i].segment.Label]++
		}
	}
	for i, c := range elements {
		if uses[c.segment.Label] > 1 {
			elements[i].segment.Label = ""
		}
	}
	return elements
}

func labelText(key string) string {
	if quoted := strconv.Quote(key); quoted[1:len(quoted)-1] != key || strings.ContainsAny(key, "[] ") {
		return quoted
	}
	return key
}

// match gives each element its slot, or -1. Keys decide first. The rest pair up
// closest first, so that one edit reads as one difference, even to a key.
func match(known, elements []child) []int {
	chosen := make([]int, len(elements))
	taken := make([]bool, len(known))
	for e, element := range elements {
		chosen[e] = slices.IndexFunc(known, func(slot child) bool {
			return element.segment.Label != "" && slot.segment.Label == element.segment.Label
		})
		if chosen[e] >= 0 {
			taken[chosen[e]] = true
		}
	}
	for e, element := range elements {
		if chosen[e] < 0 && e < len(known) && !taken[e] && element.node.Known() && Equal(known[e].node, element.node) {
			chosen[e], taken[e] = e, true
		}
	}
	for _, p := range closestPairs(known, elements, taken, chosen) {
		if chosen[p.element] < 0 && !taken[p.slot] {
			chosen[p.element], taken[p.slot] = p.slot, true
		}
	}
	return chosen
}

type pair struct{ element, slot, cost int }

func closestPairs(known, elements []child, taken []bool, chosen []int) []pair {
	var pairs []pair
	for e, element := range elements {
		for s, slot := range known {
			if chosen[e] >= 0 || taken[s] {
				continue
			}
			differences := len(Diff(slot.node, element.node))
			if differences > 1 && (slot.segment.Label != "" || element.segment.Label != "") {
				continue
			}
			// A partly unknown element fits many slots, so it chooses after its equals.
			cost := 2 * differences
			if !element.node.Known() {
				cost++
			}
			pairs = append(pairs, pair{e, s, cost})
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.cost, b.cost) })
	return pairs
}
