package source

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/resource/types"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// sampleSize is how many resources of the three services, and of the others, have their names compared.
const sampleSize = 40

type outcome uint8

const (
	untold outcome = iota
	agrees
	differs
)

// names says of each resource in a state's sample whether a configuration gives its name and its region.
type names []match

type match struct {
	name, region outcome
	// ours is set for a resource of the three services.
	ours bool
}

// count leaves out a region that agrees, as it would for nearly any configuration.
func (n names) count(wanted outcome) (count int) {
	for _, m := range n {
		if m.name == wanted {
			count++
		}
		if m.region == wanted && wanted == differs {
			count++
		}
	}
	return count
}

// lead is by how many more names agree than differ. Other services' names, such as a
// stage's or an inline policy's, are often the same everywhere, so if none of ours agrees, each difference weighs more.
func (n names) lead() int {
	weight := 1
	if slices.ContainsFunc(n, func(m match) bool { return m.ours && m.name == differs }) &&
		!slices.ContainsFunc(n, func(m match) bool { return m.ours && m.name == agrees }) {
		weight = 5
	}
	return n.count(agrees) - weight*n.count(differs)
}

// telling gives, as agreeing, the names and regions on which some readings disagree.
func telling(readings []names) (wanted names) {
	var first names
	for _, reading := range readings {
		if first == nil {
			first, wanted = reading, make(names, len(reading))
		}
		for i, m := range reading {
			if m.name != first[i].name {
				wanted[i].name = agrees
			}
			if m.region != first[i].region {
				wanted[i].region = agrees
			}
		}
	}
	return wanted
}

// has reports whether all that is wanted agrees.
func (n names) has(wanted names) bool {
	for i, m := range wanted {
		if m.name == agrees && (n == nil || n[i].name != agrees) || m.region == agrees && (n == nil || n[i].region != agrees) {
			return false
		}
	}
	return true
}

// namesIn gives nil if the configuration cannot be loaded.
func (u *unit) namesIn(ctx context.Context, options eval.Options, state *terraform.State) names {
	options.State, options.Tofu = state, state.ByOpenTofu()
	loaded, err := u.load(ctx, options)
	if err != nil {
		return nil
	}
	return newSketch(loaded, false).compare(sample(state))
}

// stored is a resource of a state, with its name and the attribute that holds that.
type stored struct {
	*terraform.Instance
	objectName
	attribute string
	ours      bool
}

// sample spreads over the state, in which the instances of one block come together.
func sample(state *terraform.State) (picked []stored) {
	for _, ours := range []bool{true, false} {
		all := slices.DeleteFunc(managed(state), func(i *terraform.Instance) bool { return inScope(i.Type) != ours })
		for i := 0; i < len(all); i += 1 + len(all)/sampleSize {
			if attributes, err := all[i].Attributes(); err == nil {
				attribute := nameAttribute(all[i].Type)
				name := objectName{nameIn(attributes, all[i].Type, attribute), resource.PlaceOf(attributes).Region}
				picked = append(picked, stored{all[i], name, attribute, ours})
			}
		}
	}
	return picked
}

func managed(state *terraform.State) []*terraform.Instance {
	return slices.DeleteFunc(slices.Clone(state.Instances), func(i *terraform.Instance) bool { return i.Data || i.Deposed })
}

// sketch is a configuration, of which only the names are evaluated, each once.
type sketch struct {
	loaded *eval.Config
	// anyWorkspace leaves out the names that rest on the workspace.
	anyWorkspace bool
	named        map[string]objectName
	declared     map[string]bool
}

// objectName has "" for what is not known.
type objectName struct{ name, region string }

func newSketch(loaded *eval.Config, anyWorkspace bool) *sketch {
	return &sketch{loaded, anyWorkspace, map[string]objectName{}, map[string]bool{}}
}

func (s *sketch) declares(address string) bool {
	if _, asked := s.declared[address]; !asked {
		s.declared[address] = s.loaded.Declares(address)
	}
	return s.declared[address]
}

func (s *sketch) nameOf(r stored) objectName {
	found, asked := s.named[r.Address]
	if asked {
		return found
	}
	if configured, presence := s.loaded.Arguments(r.Address, r.attribute, "region"); presence == eval.Configured {
		if !s.anyWorkspace || !slices.Contains(configured.Sources[r.attribute].Assumes, "terraform.workspace") {
			found.name = nameIn(configured.Values, r.Type, r.attribute)
		}
		if _, own := configured.Values["region"]; !own && !s.anyWorkspace && r.ours {
			found.region = configured.Provider.Region
		}
	}
	s.named[r.Address] = found
	return found
}

func (s *sketch) compare(resources []stored) names {
	found := make(names, len(resources))
	for i, r := range resources {
		configured := s.nameOf(r)
		found[i] = match{outcomeOf(configured.name, r.name), outcomeOf(configured.region, r.region), r.ours}
	}
	// A resource that refers to another has that one's name from the state, which proves nothing.
	for i, m := range found {
		for j := 0; m.name == agrees && j < len(found); j++ {
			if found[j].name == differs && resources[j].name == resources[i].name {
				found[i].name = untold
			}
		}
	}
	return found
}

func outcomeOf(configured, recorded string) outcome {
	switch {
	case configured == "" || recorded == "":
		return untold
	case configured == recorded:
		return agrees
	}
	return differs
}

// nameAttribute says where an author names the object. For another service it is the usual attribute.
func nameAttribute(resourceType string) string {
	if declared, _ := types.Lookup(resourceType); declared != nil {
		return cmp.Or(declared.Identity.Label, declared.Identity.Name)
	}
	if resourceType == "aws_s3_bucket" {
		return "bucket"
	}
	return "name"
}

// nameIn gives a name that may be written as an ARN.
func nameIn(attributes resource.Attributes, resourceType, attribute string) string {
	name := attributes.Text(attribute)
	if declared, _ := types.Lookup(resourceType); declared != nil && declared.Identity.Split != nil && attribute == declared.Identity.Name && name != "" {
		name, _ = declared.Identity.Split(name)
	}
	return name
}
