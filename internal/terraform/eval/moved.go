package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfwitness/tfwitness/internal/terraform"
)

// move is a moved block. It holds in every instance of the module that declares it.
type move struct {
	module   []string
	from, to address
	// whole says that all instances move and keep their keys.
	whole bool
}

// moves takes addresses in the state to addresses in the configuration.
type moves struct {
	root      *moduleNode
	byLast    map[step][]*move // by the last step of from
	mentioned map[string]bool  // blocks that a move names, which then get no implied move
}

func newMoves(nodes []*moduleNode) (*moves, error) {
	ms := &moves{root: nodes[0], byLast: map[step][]*move{}, mentioned: map[string]bool{}}
	for _, node := range nodes {
		var prefix address
		for _, name := range node.path {
			prefix = append(prefix, step{name: name})
		}
		for _, block := range node.moved {
			from, fromOK := endpoint(block.Body.Attributes["from"])
			to, toOK := endpoint(block.Body.Attributes["to"])
			if !fromOK || !toOK {
				return nil, errorAt(block.TypeRange, "a moved block needs an address in both from and to")
			}
			whole := from.last().key.kind == noKey && to.last().key.kind == noKey
			ms.byLast[from.last()] = append(ms.byLast[from.last()], &move{node.path, from, to, whole})
			if !whole {
				ms.mentioned[slices.Concat(prefix, from).block()] = true
				ms.mentioned[slices.Concat(prefix, to).block()] = true
			}
		}
	}
	return ms, nil
}

func endpoint(attribute *hclsyntax.Attribute) (address, bool) {
	if attribute == nil {
		return nil, false
	}
	traversal, _ := hcl.AbsTraversalForExpr(attribute.Expr)
	return addressOf(traversal)
}

// apply moves a, if from ends at its step number end.
func (m *move) apply(a address, end int) (address, bool) {
	start := len(m.module)
	if start+len(m.from)-1 != end || !m.whole && a[end].key != m.from.last().key ||
		!slices.Equal(a[start:end], m.from[:len(m.from)-1]) ||
		!slices.EqualFunc(a[:start], m.module, func(s step, name string) bool { return s.name == name }) {
		return nil, false
	}
	moved := slices.Concat(a[:start], m.to, a[end+1:])
	if m.whole {
		moved[start+len(m.to)-1].key = a[end].key
	}
	return moved, true
}

// next applies the most specific move that fits and has not been used.
func (ms *moves) next(a address, used map[*move]bool) (address, bool) {
	for end := len(a) - 1; end >= 0; end-- {
		for _, last := range []step{a[end], {name: a[end].name}} {
			for _, m := range ms.byLast[last] {
				if moved, ok := m.apply(a, end); ok && !used[m] {
					used[m] = true
					return moved, true
				}
			}
		}
	}
	return a, false
}

// follow returns where an instance ends up.
func (ms *moves) follow(a address) address {
	used := map[*move]bool{}
	for again := true; again; {
		a, again = ms.next(a, used)
	}
	node := ms.root
	for _, s := range a[:len(a)-1] {
		if node = node.children[s.name]; node == nil || node.module == nil {
			return a
		}
	}
	// Adding or removing count implies a move between no key and [0].
	r, implied, first := node.resources[a.last().name], a.last(), key{kind: numberKey}
	switch {
	case r == nil || r.forEach != nil:
		return a
	case r.count != nil && implied.key.kind == noKey:
		implied.key = first
	case r.count == nil && implied.key == first:
		implied.key = key{}
	default:
		return a
	}
	if ms.mentioned[a.block()] {
		return a
	}
	return append(slices.Clone(a[:len(a)-1]), implied)
}

// indexState also returns the instances that cannot move because their place is
// taken. Terraform leaves those where they are, and plans to destroy them.
func indexState(state *terraform.State, ms *moves) (index *stateIndex, blocked map[string]bool) {
	index = &stateIndex{
		blocks: map[blockAddress]map[key]*terraform.Instance{},
		recent: map[*terraform.Instance]map[string]any{},
		names:  map[string][]string{},
	}
	if state == nil {
		return index, nil
	}
	var moving []*terraform.Instance
	var targets []address
	for _, instance := range state.Instances {
		a, ok := parseAddress(instance.Address)
		if !ok || instance.Deposed {
			continue
		}
		if to := ms.follow(a); slices.Equal(to, a) {
			index.claim(a, instance)
		} else {
			moving, targets = append(moving, instance), append(targets, to)
		}
	}
	blocked = map[string]bool{}
	for i, instance := range moving {
		if !index.claim(targets[i], instance) {
			blocked[instance.Address] = true
		}
	}
	return index, blocked
}
