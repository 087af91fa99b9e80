package judge

import (
	"cmp"
	"slices"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/defect"
	"github.com/tfwitness/tfwitness/internal/finding"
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
	guarded bool
}

type claimant struct {
	*Ruling
	claim
}

// stray is an unmanaged finding, unless some resource owns the object.
type stray struct {
	object  resource.Object
	finding finding.Finding
}

// claims gives the resource's own object first.
func (h Hearing) claims(intended *resource.Witnesses) []claim {
	own := claim{object: h.Object, guarded: h.GuardsAccess()}
	if intended != nil {
		own = claim{object: intended.Object, passive: true}
	} else if h.Err != nil {
		// The state may misname the object, and without AWS there is no telling.
		_, own.passive = h.ConfiguredObject()
	}
	claims := []claim{own}
	for attribute, object := range h.Inline() {
		path := compare.Keys(attribute)
		declared := h.Config != nil && resource.Attributes(h.Config.Values).Get(attribute) != nil &&
			!resource.Attributes(h.Config.Values).Unknown(attribute)
		claims = append(claims, claim{object: object, attribute: attribute, passive: !declared, guarded: h.Traits(path).Guarded})
	}
	return claims
}

func (h Hearing) strays() []stray {
	var strays []stray
	for _, a := range h.Attached {
		if a.Err != nil {
			strays = append(strays, stray{finding: h.unverified(a.Path, a.Err.Error())})
			continue
		}
		verdict, known := finding.Unknown, defect.Hiding(h.defectCase(), a.Path)
		switch {
		case h.PlanSpeaks() && (h.Change.Action == terraform.Delete || h.Change.Action == terraform.Replace):
			verdict, known = finding.Visible, nil
		case h.PlanSpeaks() || known != nil:
			verdict = finding.Hidden
		}
		f := h.finding(finding.Unmanaged, verdict, a.Path, finding.Stakes{Guarded: a.Guarded})
		h.testify(&f, a.Path, compare.Parse(compare.Unknown{}), compare.Node{}, a.Value)
		f.Live = shownInPart(a.Value)
		blame(&f, known)
		strays = append(strays, stray{a.Object, f})
	}
	return strays
}

type owners map[resource.Object][]claimant

func ownersOf(rulings []*Ruling) owners {
	all := make(owners, len(rulings))
	for _, r := range rulings {
		for _, c := range r.claims {
			// Without a region, two objects of one name need not be the same.
			if c.object.Region != "" {
				all[c.object] = append(all[c.object], claimant{r, c})
			}
		}
	}
	return all
}

// settleContests gives one finding for each object that several resources
// write, and takes away the differences that sharing an object causes.
func (all owners) settleContests() []finding.Finding {
	var findings []finding.Finding
	for _, claimants := range all {
		if len(claimants) < 2 {
			continue
		}
		writers := slices.DeleteFunc(slices.Clone(claimants), func(c claimant) bool { return c.passive })
		for _, c := range claimants {
			if len(writers) > 1 && !c.passive || len(writers) > 0 && c.passive && c.attribute != "" {
				c.yield()
			}
		}
		if len(writers) > 1 {
			findings = append(findings, contest(writers))
		}
	}
	return findings
}

func (c claimant) yield() {
	c.findings = slices.DeleteFunc(c.findings, func(f finding.Finding) bool {
		caused := f.Kind != finding.Missing && f.Kind != finding.Unverified
		return caused && (c.attribute == "" || f.Attribute == c.attribute)
	})
}

func contest(writers []claimant) finding.Finding {
	slices.SortFunc(writers, func(a, b claimant) int {
		return cmp.Or(cmp.Compare(a.subject.Address, b.subject.Address), cmp.Compare(a.subject.Stack, b.subject.Stack))
	})
	first := writers[0]
	f := first.subject
	f.Attribute, f.Path = first.attribute, first.attribute
	verdict := finding.Hidden
	for _, c := range writers[1:] {
		f.Related, f.RelatedStacks = append(f.Related, c.subject.Address), append(f.RelatedStacks, c.subject.Stack)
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
	classify(&f, first.stack, finding.Contested, verdict, finding.Stakes{Guarded: first.guarded})
	return f
}
