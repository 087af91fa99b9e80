package judge

import (
	"cmp"
	"slices"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/observation"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// claim ties a resource to an object.
type claim struct {
	object resource.Object
	// attribute is set when the object is inline in a resource of another.
	attribute string
	// passive is set when the resource speaks for the object but does not write it.
	passive bool
	about   finding.Concern
}

type claimant struct {
	*Result
	claim
}

// claims gives the resource's own object first.
func (s Subject) claims(intended *resource.Witnesses) []claim {
	own := claim{object: s.Object, about: s.about()}
	if intended != nil {
		own = claim{object: intended.Object, passive: true}
	} else if s.Err != nil {
		// The state may misname the object, and without AWS there is no telling.
		_, own.passive = s.ConfiguredObject()
	}
	claims := []claim{own}
	for attribute, object := range s.Inline() {
		declared := s.Config != nil && resource.Attributes(s.Config.Values).Get(attribute) != nil &&
			!resource.Attributes(s.Config.Values).Unknown(attribute)
		about := concerns[s.Traits(compare.Keys(attribute)).About]
		claims = append(claims, claim{object: object, attribute: attribute, passive: !declared, about: about})
	}
	return claims
}

// documentsOf notes which findings are in a document, since AWS takes one whole.
func (s Subject) documentsOf(findings []finding.Finding) (documents map[string]compare.Path) {
	for _, f := range findings {
		if document := s.Traits(f.Facts.Path).Document; document != nil {
			if documents == nil {
				documents = map[string]compare.Path{}
			}
			documents[f.ID] = document
		}
	}
	return documents
}

type owners map[resource.Object][]claimant

func ownersOf(results []*Result) owners {
	all := make(owners, len(results))
	for _, r := range results {
		for _, c := range r.claims {
			// Without a region, two objects of one name need not be the same.
			if c.object.Region != "" {
				all[c.object] = append(all[c.object], claimant{r, c})
			}
		}
	}
	// Whoever writes a whole policy writes each of its statements.
	for object, claimants := range all {
		if whole := object.Whole(); whole != object && slices.ContainsFunc(all[whole], func(c claimant) bool { return !c.passive }) {
			all[whole] = append(all[whole], claimants...)
			delete(all, object)
		}
	}
	return all
}

func (all owners) own(object resource.Object) bool {
	return len(all[object]) > 0 || len(all[object.Whole()]) > 0
}

// settleContests gives one finding for each object that several resources
// write, and takes away the differences that sharing an object explains.
func (all owners) settleContests() []finding.Finding {
	var findings []finding.Finding
	for _, claimants := range all {
		if len(claimants) < 2 {
			continue
		}
		writers := slices.DeleteFunc(slices.Clone(claimants), func(c claimant) bool { return c.passive })
		for _, c := range claimants {
			if len(writers) > 0 && c.passive && c.attribute != "" {
				c.withdraw(nil, func(reading *observation.Reading) { reading.Outcome = observation.Off })
			}
		}
		if len(writers) < 2 {
			continue
		}
		slices.SortFunc(writers, func(a, b claimant) int {
			return cmp.Or(cmp.Compare(a.header.Address, b.header.Address), cmp.Compare(a.header.Stack, b.header.Stack))
		})
		f, foreign := contest(writers), unexplained(writers)
		for _, c := range writers {
			c.withdraw(foreign, func(reading *observation.Reading) { reading.ReplacedBy = f.ID })
			c.noteOngoing(f, writers)
		}
		findings = append(findings, f)
	}
	return findings
}

// noteOngoing keeps a tracked contest from reading as settled while it goes on under another id.
func (c claimant) noteOngoing(now finding.Finding, writers []claimant) {
	for _, old := range c.tracked {
		if old.Facts.Check != finding.CheckOwners {
			continue
		}
		former := old.Claimants()
		remaining := slices.DeleteFunc(slices.Clone(writers), func(w claimant) bool {
			place := slices.Index(former, finding.Claimant{Stack: w.header.Stack, Address: w.header.Address})
			// Two resources may fight over several objects, and a finding has the attribute of its first claimant.
			return place < 0 || place == 0 && w.attribute != old.Attribute
		})
		if len(remaining) > 1 {
			c.reread(old.ID, func(reading *observation.Reading) { reading.ReplacedBy = now.ID })
		}
	}
}

// covers reports whether a finding is a difference or phantom in the claimed object.
func (c claimant) covers(f finding.Finding) bool {
	return f.Kind.FollowsFromContest() && (c.attribute == "" || f.Attribute == c.attribute)
}

func (c claimant) withdraw(kept map[string]bool, note func(*observation.Reading)) {
	c.findings = slices.DeleteFunc(c.findings, func(f finding.Finding) bool {
		withdrawn := c.covers(f) && !kept[f.ID]
		for _, old := range c.tracked {
			// A document that changes hands differs at other depths than before.
			if withdrawn && (old.ID == f.ID || comparesValue(old) && comparesValue(f) && old.Facts.Path.Overlaps(f.Facts.Path)) {
				c.reread(old.ID, note)
			}
		}
		return withdrawn
	})
}

func comparesValue(f finding.Finding) bool {
	return f.Facts.Check == finding.CheckState || f.Facts.Check == finding.CheckConfig
}

// differences leaves out what the claimant's own configuration asks for.
func (c claimant) differences() []finding.Finding {
	return slices.DeleteFunc(slices.Clone(c.findings), func(f finding.Finding) bool {
		return !c.covers(f) || f.Kind == finding.Phantom || f.Facts.Accepted
	})
}

// unexplained gives the ids of the differences at which AWS holds a value that
// no writer has. Of the writers that differ at one place, one speaks for all.
func unexplained(writers []claimant) map[string]bool {
	kept, inDocument := map[string]bool{}, false
	for i, c := range writers {
		for _, f := range c.differences() {
			if speaksForAll(writers, i, f, f.Facts.Path) {
				kept[f.ID], inDocument = true, inDocument || c.documents[f.ID] != nil
			}
		}
	}
	// A document can be foreign though each of its values is some writer's.
	for i, c := range writers {
		for _, f := range c.differences() {
			if document := c.documents[f.ID]; !inDocument && document != nil && speaksForAll(writers, i, f, document) {
				kept[f.ID] = true
			}
		}
	}
	return kept
}

// speaksForAll reports whether every other writer differs from AWS at a path
// too, and none has a better right to say so.
func speaksForAll(writers []claimant, own int, f finding.Finding, path compare.Path) bool {
	for i, rival := range writers {
		same, shared := writers[own].samePlace(rival, f, path)
		if i == own || !shared {
			continue
		}
		there := slices.DeleteFunc(rival.differences(), func(other finding.Finding) bool { return !same(other) })
		if len(there) == 0 || slices.ContainsFunc(there, func(other finding.Finding) bool {
			return slices.Compare(rival.right(other, i), writers[own].right(f, own)) > 0
		}) {
			return false
		}
	}
	return true
}

// right ranks the writers' findings at one place. First comes one whose state has
// AWS's value, which is then no drift; then one that is tracked already; then the most exact.
func (c claimant) right(f finding.Finding, place int) []int {
	rank := []int{0, 0, len(f.Facts.Path), -place}
	if f.Kind != finding.Drift {
		rank[0] = 1
	}
	c.reread(f.ID, func(*observation.Reading) { rank[1] = 1 })
	return rank
}

// samePlace gives a test of whether a rival's finding is where f is. It is not
// shared if the rival's type has nothing there.
func (c claimant) samePlace(rival claimant, f finding.Finding, path compare.Path) (same func(finding.Finding) bool, shared bool) {
	if own, theirs := c.object.Part, rival.object.Part; own != theirs {
		// A policy has one statement in common with a permission, and two permissions have nothing.
		return func(other finding.Finding) bool { return own == "" || inStatement(other, own) }, theirs == "" || own == "" && inStatement(f, theirs)
	}
	if c.of == rival.of {
		return func(other finding.Finding) bool { return other.Facts.Path.Overlaps(path) }, true
	}
	if c.attribute == "" && rival.attribute == "" {
		attribute := c.of.Counterpart(f.Attribute, rival.of)
		return func(other finding.Finding) bool {
			return other.Attribute == attribute && (attribute != f.Attribute || other.Facts.Path.Overlaps(path))
		}, attribute != ""
	}
	// An inline object is written whole.
	return func(finding.Finding) bool { return true }, true
}

func inStatement(f finding.Finding, id string) bool {
	return slices.ContainsFunc(f.Facts.Path, func(step compare.Segment) bool { return step.Label == "Sid="+id })
}

func contest(writers []claimant) finding.Finding {
	first := writers[0]
	f := first.header.finding()
	if f.Attribute, f.Path = first.attribute, first.attribute; f.Path != "" {
		f.Facts.Path = compare.Keys(f.Path)
	}
	verdict := finding.Hidden
	for _, c := range writers[1:] {
		f.Related, f.RelatedStacks = append(f.Related, c.header.Address), append(f.RelatedStacks, c.header.Stack)
	}
	acts := func(actions ...terraform.Action) bool {
		return slices.ContainsFunc(writers, func(c claimant) bool { return slices.Contains(actions, c.action) })
	}
	switch {
	case acts(terraform.Delete, terraform.Forget):
		verdict = finding.Visible
	case acts(terraform.Update, terraform.Replace):
		verdict = finding.Ineffective
	case acts(""):
		verdict = finding.Unknown
	}
	classify(&f, first.stack, finding.CheckOwners, finding.Contested, verdict, finding.Stakes{About: first.about})
	return f
}
