package source

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// maxClaims bounds the units whose variables are chosen for one state, which takes several evaluations each.
const maxClaims = 8

// pairing finds the unit that wrote a state. It is not safe for concurrent use.
type pairing struct {
	sketches map[sketchOf][]*sketch
	// broken holds the error of each unit that cannot be loaded, and so declares nothing.
	broken map[*unit]error
}

func newPairing() *pairing { return &pairing{map[sketchOf][]*sketch{}, map[*unit]error{}} }

type sketchOf struct {
	unit      *unit
	workspace string
}

// sketch gives a unit before any variable file is chosen, and then under each environment's.
// They rest on no state, so many states can be held against them.
func (p *pairing) sketch(ctx context.Context, u *unit, workspace string) []*sketch {
	key := sketchOf{u, workspace}
	if _, tried := p.sketches[key]; tried || p.broken[u] != nil {
		return p.sketches[key]
	}
	whole, err := u.completed()
	if err != nil {
		p.broken[u] = err
		return nil
	}
	settings, guesses := u.settings(u.dir), [][]eval.Assignment{u.undecided()}
	if groups := u.groups(); len(groups) <= maxGroups && !hasFiles(settings.Variables) {
		for _, group := range groups {
			guesses = append(guesses, u.assignments(group))
		}
	}
	given, _ := whole.givenVariables(settings, workspace) // Configuring the stack reports what is missing.
	for i, guess := range guesses {
		options := whole.config
		options.Variables, options.Workspace = slices.Concat(guess, given), workspace
		if loaded, err := whole.load(ctx, options); err == nil {
			p.sketches[key] = append(p.sketches[key], newSketch(loaded, workspace == ""))
		} else if i == 0 {
			p.broken[u] = err
			return nil
		}
	}
	return p.sketches[key]
}

// claim is one unit's case for a state.
type claim struct {
	unit *unit
	choice
	// lead is by how many more of the state's names it gives than it contradicts.
	lead int
	// declared counts the state's blocks that it has, and akin the words of its directory in the state's name.
	declared, akin int
}

func (c claim) compare(other claim) int {
	return cmp.Or(other.lead-c.lead, other.declared-c.declared, other.akin-c.akin, len(c.unit.outline.ResourceTypes)-len(other.unit.outline.ResourceTypes))
}

// candidates gives the units that declare most of a state's resources, the likeliest first.
// declaring counts them together with those that its names speak against.
func (p *pairing) candidates(ctx context.Context, l *located, units []*unit) (claims []claim, declaring int) {
	var blocks []*terraform.Instance
	seen := map[string]bool{}
	for _, instance := range managed(l.state) {
		if block := instance.Block(); !seen[block] {
			seen[block], blocks = true, append(blocks, instance)
		}
	}
	resources := sample(l.state)
	for _, u := range units {
		plain := p.sketch(ctx, u, "")
		if plain == nil {
			continue
		}
		declared, ours := 0, false
		for _, block := range blocks {
			if plain[0].declares(block.Address) {
				declared, ours = declared+1, ours || inScope(block.Type)
			}
		}
		if 2*declared < len(blocks) || !ours {
			continue
		}
		declaring++
		c := claim{unit: u, lead: -1, declared: declared}
		for _, s := range p.sketch(ctx, u, l.source.Workspace) {
			c.lead = max(c.lead, s.compare(resources).lead())
		}
		if c.lead >= 0 {
			c.akin = sharedWordCount(u.dir, l.local)
			claims = append(claims, c)
		}
	}
	slices.SortStableFunc(claims, claim.compare)
	return claims, declaring
}

// best gives the candidate that declares a state's resources under the names that the
// state has. If several do so equally, it gives their directories instead.
func best(ctx context.Context, l *located, candidates []claim) (winner *claim, tied []string) {
	if len(candidates) > 0 && candidates[0].lead > 0 {
		most := candidates[0].lead
		candidates = slices.DeleteFunc(candidates, func(c claim) bool { return c.lead < most })
	}
	var claims []claim
	for _, c := range candidates[:min(len(candidates), maxClaims)] {
		whole, _ := c.unit.completed() // It has been loaded.
		var ok bool
		if c.choice, c.lead, ok = whole.closest(ctx, l); ok {
			claims = append(claims, c)
		}
	}
	// One that was not tried may be as good as one that no name speaks for.
	claims = append(claims, candidates[min(len(candidates), maxClaims):]...)
	slices.SortStableFunc(claims, claim.compare)
	for _, c := range claims {
		// A block that awaits its removal must not hand prod's state to dev.
		if c.compare(claims[0]) == 0 || c.lead == claims[0].lead && c.akin > claims[0].akin {
			tied = append(tied, c.unit.dir)
		}
	}
	if len(tied) != 1 || claims[0].options.FS == nil {
		return nil, tied
	}
	return &claims[0], nil
}

// closest configures the unit for a state, and says by how many more names agree
// than differ. Where the state's place does not tell its workspace, any step of it may be that.
func (u *unit) closest(ctx context.Context, l *located) (best choice, lead int, ok bool) {
	guesses := []string{l.source.Workspace}
	if l.source.Workspace == "" {
		guesses = append(guesses, strings.FieldsFunc(l.local, func(r rune) bool { return r == '/' || r == '.' })...)
	}
	for i, workspace := range guesses {
		c := u.configure(ctx, l, workspace)
		found := c.names
		if found == nil {
			found = u.namesIn(ctx, c.options, l.state)
		}
		if n := found.lead(); found != nil && n >= 0 && (!ok || n > lead) {
			best, lead, ok = c, n, true
		}
		if i == 0 && found.count(differs) == 0 {
			break
		}
	}
	return best, lead, ok
}

func sharedWordCount(dir, state string) int {
	words := wordsOf(dir)
	return len(words) - len(without(words, wordsOf(state)))
}
