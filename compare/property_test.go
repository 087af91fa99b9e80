package compare_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/compare"
)

// A generated tree says how to read each member by the member's name.
var collections = []string{"list", "set", "keyed", "object"}

type generator struct {
	*rand.Rand
	leaves int
}

// leaf gives a value that no other leaf has.
func (g *generator) leaf() any {
	g.leaves++
	if g.IntN(2) == 0 {
		return json.Number(strconv.Itoa(g.leaves))
	}
	return fmt.Sprint("v", g.leaves)
}

func (g *generator) object(depth int) map[string]any {
	tree := map[string]any{"id": g.leaf()}
	for i := range g.IntN(3) {
		tree[fmt.Sprint("leaf.", i)] = g.leaf()
	}
	for _, name := range collections {
		if depth == 0 || g.IntN(2) == 0 {
			continue
		}
		if name == "object" {
			tree[name] = g.object(depth - 1)
			continue
		}
		elements, nested := make([]any, g.IntN(4)), name == "keyed" || g.IntN(2) == 0
		for i := range elements {
			if elements[i] = g.leaf(); nested {
				elements[i] = g.object(depth - 1)
			}
		}
		tree[name] = elements
	}
	return tree
}

// respell copies a tree with its sets shuffled and its numbers written another
// way. The leaf that equals old, if any, gets a new value.
func (g *generator) respell(tree any, name string, old any) any {
	switch value := tree.(type) {
	case map[string]any:
		out := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			out[key] = g.respell(value[key], key, old)
		}
		return out
	case []any:
		out := make([]any, len(value))
		for i, element := range value {
			out[i] = g.respell(element, "", old)
		}
		if name != "list" {
			g.Shuffle(len(out), func(i, j int) { out[i], out[j] = out[j], out[i] })
		}
		return out
	}
	if tree == old {
		return g.leaf()
	}
	if number, ok := tree.(json.Number); ok {
		return number + json.Number([]string{"", ".0", "e0", "0e-1"}[g.IntN(4)])
	}
	return tree
}

func leavesOf(tree any) []any {
	switch value := tree.(type) {
	case map[string]any:
		var leaves []any
		for _, key := range slices.Sorted(maps.Keys(value)) {
			leaves = append(leaves, leavesOf(value[key])...)
		}
		return leaves
	case []any:
		var leaves []any
		for _, element := range value {
			leaves = append(leaves, leavesOf(element)...)
		}
		return leaves
	}
	return []any{tree}
}

func byName(n compare.Node) compare.Node {
	return n.Apply(compare.Each(byName), compare.Under("set", compare.Set()), compare.Under("keyed", compare.KeyedBy("id")))
}

func TestRespellingIsNoDifferenceAndOneEditIsOne(t *testing.T) {
	for seed := range uint64(300) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		tree := g.object(3)
		original := byName(compare.Parse(tree))
		if got := compare.Diff(original, byName(compare.Parse(g.respell(tree, "", nil)))); len(got) != 0 {
			t.Fatalf("seed %d: respelling differs at %q", seed, paths(got))
		}
		leaves := leavesOf(tree)
		old := leaves[g.IntN(len(leaves))]
		got := compare.Diff(original, byName(compare.Parse(g.respell(tree, "", old))))
		if len(got) != 1 || !slices.Contains(leavesOf(got[0].Left.Spelling()), old) {
			t.Fatalf("seed %d: changing %v differs at %q", seed, old, paths(got))
		}
	}
}

func BenchmarkDiff(b *testing.B) {
	g := &generator{Rand: rand.New(rand.NewPCG(7, 1))}
	tree := g.object(4)
	left, _ := json.Marshal(tree)
	right, _ := json.Marshal(g.respell(tree, "", nil))
	open := compare.Document(byName)
	b.SetBytes(int64(len(left) + len(right)))
	for b.Loop() {
		if got := paths(compare.Diff(compare.Parse(string(left)).Apply(open), compare.Parse(string(right)).Apply(open))); got != nil {
			b.Fatal(strings.Join(got, " "))
		}
	}
}
