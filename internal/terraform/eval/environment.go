package eval

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfwitness/tfwitness/compare"
)

// prefixed gives the environment variables that start with prefix, by the rest of their names.
func (o Options) prefixed(prefix string) map[string]string {
	found := map[string]string{}
	for _, entry := range o.Environ {
		if rest, ok := strings.CutPrefix(entry, prefix); ok {
			name, content, _ := strings.Cut(rest, "=")
			found[name] = content
		}
	}
	return found
}

func (o Options) getenv(name string) string { return o.prefixed(name)[""] }

// dataDir is where terraform init keeps its files.
func (o Options) dataDir() string {
	if dir := o.getenv("TF_DATA_DIR"); dir != "" && !o.FromSavedPlan {
		return filepath.ToSlash(dir)
	}
	return ".terraform"
}

// workspace is the value of terraform.workspace. A state does not name its own.
func (o Options) workspace(f files) value {
	switch {
	case o.Workspace != "":
		return text(o.Workspace)
	case o.FromSavedPlan:
		return value{cty: cty.UnknownVal(cty.String), origin: origin{reason: reasonWorkspace}}
	}
	selected, _ := f.read(path.Join(o.dataDir(), "environment")) // there is no such file until one is selected
	return text(cmp.Or(strings.TrimSpace(string(selected)), "default")).from(origin{assumes: []string{"terraform.workspace"}})
}

// ambientTags are the tag settings that the AWS provider takes from the environment.
type ambientTags struct {
	defaults                   map[string]string
	ignoreKeys, ignorePrefixes []string
}

func (o Options) ambientTags() ambientTags {
	list := func(name string) (items []string) {
		for item := range strings.SplitSeq(o.getenv(name), ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
		return items
	}
	return ambientTags{o.prefixed("TF_AWS_DEFAULT_TAGS_"), list("TF_AWS_IGNORE_TAGS_KEYS"), list("TF_AWS_IGNORE_TAGS_KEY_PREFIXES")}
}

func (a ambientTags) addTo(p *Provider) {
	p.IgnoreKeys = append(p.IgnoreKeys, a.ignoreKeys...)
	p.IgnorePrefixes = append(p.IgnorePrefixes, a.ignorePrefixes...)
	if len(a.defaults) > 0 {
		p.DefaultTags = a.beneath(p.DefaultTags)
	}
}

// beneath adds the default tags that the provider block does not set itself.
func (a ambientTags) beneath(written any) any {
	switch written := written.(type) {
	case nil:
		return a.beneath(map[string]any{})
	case compare.Sensitive:
		return compare.Sensitive{Value: a.beneath(written.Value)}
	case map[string]any:
		tags := map[string]any{}
		for name, tag := range a.defaults {
			tags[name] = tag
		}
		maps.Copy(tags, written)
		return tags
	}
	return written
}
