// Package defect is the catalogue of known provider defects. It explains
// findings; only foreseeing a phantom without a plan depends on it.
package defect

import (
	"slices"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// Defect is one way in which a provider is known to go wrong.
type Defect struct {
	ID    string   `json:"id"`
	Types []string `json:"types"`
	// Since is the first affected version and Fixed the first that is not. Each
	// is empty where there is no such bound.
	Since   string          `json:"since,omitempty"`
	Fixed   string          `json:"fixed,omitempty"`
	Verdict finding.Verdict `json:"verdict"`
	Summary string          `json:"summary"`
	Remedy  string          `json:"remedy"`
	URL     string          `json:"url,omitempty"`

	// Replaces is set when the change that it fabricates is a replacement, and
	// Taints when that is because it leaves a healthy resource tainted.
	Replaces bool `json:"-"`
	Taints   bool `json:"-"`

	// covers says whether a defect that hides differences hides this one.
	covers func(Case, compare.Path) bool
	// cause gives the attribute over which a defect fabricates a change, or "".
	cause func(Case) string
}

// Case is one resource, as a defect's conditions see it.
type Case struct {
	*resource.Witnesses
	// Version is what is known of the provider's.
	Version terraform.VersionRange
	Tainted bool
}

// Catalogue lists every known defect.
func Catalogue() []*Defect { return catalogue }

var catalogue = slices.Concat(lambdaDefects, ecrDefects, imageBuilderDefects, awsccDefects)

// Hiding finds the defect that keeps Terraform from mending a difference.
func Hiding(c Case, path compare.Path) *Defect {
	if c.replaced() {
		return nil
	}
	for _, d := range catalogue {
		if d.covers != nil && d.affects(c) && d.covers(c, path) {
			return d
		}
	}
	return nil
}

// Fabricating finds a defect that makes every plan change the resource, and the
// attribute that causes it.
func Fabricating(c Case) (d *Defect, attribute string) {
	for _, d := range catalogue {
		if d.cause == nil || !d.affects(c) {
			continue
		}
		if attribute := d.cause(c); attribute != "" && !c.Ignored(compare.Keys(attribute)) {
			return d, attribute
		}
	}
	return nil, ""
}

// replaced reports whether the next plan is known to replace the resource,
// which mends whatever a defect hides.
func (c Case) replaced() bool {
	if c.Change != nil {
		return c.Change.Action == terraform.Replace
	}
	_, renamed := c.ConfiguredObject()
	d, _ := Fabricating(c)
	return c.Tainted || renamed || d != nil && d.Replaces
}

func (d *Defect) affects(c Case) bool {
	return slices.Contains(d.Types, c.Type.Name) && c.between(d.Since, d.Fixed)
}

// between is false for a version that may lie outside the bounds.
func (c Case) between(since, fixed string) bool { return c.Version.Within(since, fixed) }

// configured gives the configuration's own spelling, and nil without one.
func (c Case) configured() resource.Attributes {
	if c.Config == nil {
		return nil
	}
	return c.Config.Values
}

// omits reports whether the configuration is known not to set something.
func (c Case) omits(names ...string) bool {
	value := c.configured().Get(names...)
	list, isList := value.([]any)
	return c.Config != nil && (value == nil || isList && len(list) == 0)
}

// omitsOneOf reports whether a path is in one of the attributes, and the
// configuration leaves that out.
func (c Case) omitsOneOf(path compare.Path, attributes ...string) bool {
	return slices.Contains(attributes, path[0].Key) && c.omits(path[0].Key)
}

// omittedAlone is omitsOneOf where nothing else differs, since that may replace the resource.
func (c Case) omittedAlone(path compare.Path, attributes ...string) bool {
	return c.omitsOneOf(path, attributes...) &&
		c.onlyDiffersIn(func(other compare.Path) bool { return other[0].Key == "tags" || c.omitsOneOf(other, attributes...) })
}

// edited reports whether the configuration gives an input another value than
// the state has.
func (c Case) edited(names ...string) bool {
	wanted := c.configured().Text(names...)
	return wanted != "" && wanted != c.State.Text(names...) && !c.Ignored(compare.Keys(names...))
}

// onlyDiffersIn reports whether the configuration differs from AWS nowhere but
// in the given places. Any other difference would make the provider act.
func (c Case) onlyDiffersIn(place func(compare.Path) bool) bool {
	return !slices.ContainsFunc(c.Differences(c.Wanted), func(path compare.Path) bool { return !place(path) && !c.Ignored(path) })
}

func passes(path compare.Path, keys ...string) bool {
	return slices.ContainsFunc(path, func(segment compare.Segment) bool { return slices.Contains(keys, segment.Key) })
}

func when(holds bool, attribute string) string {
	if holds {
		return attribute
	}
	return ""
}

const (
	awsReports   = "https://github.com/hashicorp/terraform-provider-aws/issues/"
	awsccChanges = "https://github.com/hashicorp/terraform-provider-awscc/pull/"
)

// Versions spells the range of affected provider versions.
func (d *Defect) Versions() string {
	switch {
	case d.Since != "" && d.Fixed != "":
		return "from " + d.Since + " to before " + d.Fixed
	case d.Fixed != "":
		return "before " + d.Fixed
	case d.Since != "":
		return "from " + d.Since + ", not fixed"
	}
	return "not fixed"
}
