package resource

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/compare"
)

// tags declares the tags of an aws type. They are compared as tags_all has them.
func tags(path string) fields { return append(ownTags(path), output("tags_all")...) }

func ownTags(path string) fields { return dictionary("tags").from(path).excused(foreignTags) }

var foreignTags = &excuse{"a tag of AWS's own, or under ignore_tags", func(c excuseCase) bool {
	if len(c.rest) == 0 {
		return false
	}
	key := c.rest[0].Key
	if strings.HasPrefix(key, "aws:") {
		return true
	}
	if c.config == nil {
		return false
	}
	provider := c.config.Provider
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
	return slices.Contains(provider.IgnoreKeys, key) || slices.ContainsFunc(provider.IgnorePrefixes, hasPrefix) ||
		provider.IgnoreUnknown && !c.other.At(c.rest).Written()
}}

// withAllTags puts under "tags" every tag that Terraform gives the object.
func (p *projection) withAllTags(attributes Attributes) Attributes {
	if p.side == configSide {
		return attributes.with("tags", overlay(p.config.Provider.DefaultTags, attributes["tags"]))
	}
	all, own := attributes["tags_all"], attributes["tags"]
	if all == nil {
		return attributes
	}
	if bare, _ := peel(all); opaque(bare) {
		if p.config == nil {
			return attributes.with("tags", all)
		}
		// The provider gives up on tags_all when one tag is unknown or empty, or none is left.
		return attributes.with("tags", overlay(p.config.Provider.DefaultTags, own))
	}
	if compare.Parse(own).Sensitive() {
		// Terraform marks a sensitive tag in tags alone.
		return attributes.with("tags", overlay(all, own))
	}
	return attributes.with("tags", all)
}

// overlay merges two maps that may be unknown or sensitive as a whole.
func overlay(under, over any) any {
	if under == nil {
		return over
	}
	merged, anySensitive := map[string]any{}, false
	for _, marked := range []any{under, over} {
		layer, sensitive := peel(marked)
		if opaque(layer) {
			return marked
		}
		anySensitive = anySensitive || sensitive
		entries, _ := layer.(map[string]any)
		for key, value := range entries {
			if bare, _ := peel(value); bare != nil {
				merged[key] = value
			}
		}
	}
	if anySensitive {
		return compare.Sensitive{Value: merged}
	}
	return merged
}

// treeName is the name under which the witnesses' trees hold an attribute.
func treeName(attribute string) string {
	return cmp.Or(map[string]string{"tags_all": "tags"}[attribute], attribute)
}
