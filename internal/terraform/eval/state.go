package eval

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval/budget"
)

// recentInstances is how many decoded instances are kept; all of them would outweigh the state.
const recentInstances = 128

// stateIndex finds the instances of a state by their addresses in the configuration.
type stateIndex struct {
	blocks map[blockAddress]map[key]*terraform.Instance
	recent map[*terraform.Instance]map[string]any
	names  map[string][]string // the attributes last seen for each type, shared between instances
}

type blockAddress struct{ module, name string }

func (s *stateIndex) find(module, name string, k key) *terraform.Instance {
	return s.blocks[blockAddress{module, name}][k]
}

// claim gives an address to an instance, unless another has it.
func (s *stateIndex) claim(a address, instance *terraform.Instance) bool {
	block, last := blockAddress{a[:len(a)-1].String(), a.last().name}, a.last()
	if s.blocks[block] == nil {
		s.blocks[block] = map[key]*terraform.Instance{}
	}
	if s.blocks[block][last.key] != nil {
		return false
	}
	s.blocks[block][last.key] = instance
	return true
}

// attributes is nil for an instance that does not decode, all of which is then unknown.
func (e *evaluator) attributes(instance *terraform.Instance) map[string]any {
	s := e.state
	attributes, ok := s.recent[instance]
	if !ok {
		if len(s.recent) >= recentInstances {
			clear(s.recent)
		}
		attributes, _ = instance.Attributes()
		s.recent[instance] = attributes
		e.budget.Spend(treeSteps(attributes) / budget.Member) // if that fails, so does what follows
	}
	return attributes
}

// stateValue is what a reference to an instance gives.
func (e *evaluator) stateValue(instance *terraform.Instance) value {
	s := e.state
	if !e.budget.Spend(budget.Collection) {
		return unknown(reasonTooLarge)
	}
	attributes, names := e.attributes(instance), s.names[instance.Type]
	if len(attributes) == 0 {
		return unknown(reasonNoAttribute(instance.Type))
	}
	if len(names) != len(attributes) || slices.ContainsFunc(names, func(name string) bool { _, ok := attributes[name]; return !ok }) {
		names = slices.Sorted(maps.Keys(attributes))
		s.names[instance.Type] = names
	}
	place := statePlace{resourceType: instance.Type}
	if instance.Data {
		place.resourceType = "data." + instance.Type
	}
	return value{parts: &parts{
		keyed: true, names: names, size: len(names), deferred: true, absent: reasonNoAttribute(instance.Type),
		at: func(i int) value {
			secret := origin{sensitive: secretAttribute(instance.Type, names[i])}
			tree := e.attributes(instance)[names[i]]
			if tree == nil && instance.Tainted { // its creation broke off, perhaps before this was recorded
				return unknown(reasonUnknown).from(secret)
			}
			if !e.budget.Spend(treeSteps(tree)) {
				return unknown(reasonTooLarge).from(secret)
			}
			return stateAttribute(place.within(names[i]), tree).from(secret.and(origin{recorded: true}))
		},
	}}
}

// treeSteps is the cost of making a value of a JSON tree.
func treeSteps(tree any) int {
	steps := budget.Member
	switch tree := tree.(type) {
	case string:
		steps += len(tree) / budget.BytesPerStep
	case compare.Sensitive:
		steps += treeSteps(tree.Value)
	case []any:
		for _, member := range tree {
			steps += treeSteps(member)
		}
	case map[string]any:
		for _, member := range tree {
			steps += budget.Member + treeSteps(member)
		}
	}
	return steps
}

// secretAttribute names what providers mark as sensitive in their schemas, which older states do not record.
func secretAttribute(resourceType, name string) bool {
	switch name {
	case "secret_string", "secret_binary", "secret", "password", "master_password", "plaintext", "token", "auth_token",
		"authorization_token", "client_secret", "private_key", "private_key_pem", "private_key_openssh":
		return true
	case "value", "values":
		return strings.HasPrefix(resourceType, "aws_ssm_parameter") || resourceType == "aws_api_gateway_api_key"
	}
	return resourceType == "random_password" && name == "result"
}

// stateAttribute unwraps an attribute of no fixed type, which a state stores
// together with its type (terraform_data, terraform_remote_state).
func stateAttribute(place statePlace, tree any) value {
	resourceType := strings.TrimPrefix(place.resourceType, "data.")
	if secret, ok := tree.(compare.Sensitive); ok {
		return stateAttribute(place, secret.Value).from(origin{sensitive: true})
	}
	wrapper, _ := tree.(map[string]any)
	_, hasValue := wrapper["value"]
	if hasValue && wrapper["type"] != nil && len(wrapper) == 2 && !strings.HasPrefix(resourceType, "aws") {
		if typed, ok := unwrap(wrapper); ok {
			return typed
		}
	}
	return guessTypes(tree, place, reasonNoAttribute(resourceType), false)
}

// unwrap fails if the object only looks like a value with its type.
func unwrap(wrapper map[string]any) (v value, ok bool) {
	defer func() {
		if crash := recover(); crash != nil { // cty panics on some malformed types
			recovered(crash, true)
			v, ok = unknown(reasonUntyped), true
		}
	}()
	spelled, _ := json.Marshal(unmasked(wrapper["type"])) // a JSON tree always encodes
	recorded, err := ctyjson.UnmarshalType(spelled)
	if err != nil {
		return value{}, false
	}
	whole, o := new(evaluator).force(fromTree(wrapper["value"]))
	typed, err := new(evaluator).convertTo(whole, recorded, nil)
	if err != nil {
		return unknown(reasonUntyped), true
	}
	return fromCty(typed).from(o), true
}

// guessTypes reads a part of a state. An object of strings outside a list is a
// map, which may lack a key. Any other may be a block from an older provider,
// so what it lacks is unknown.
func guessTypes(tree any, place statePlace, absent string, listed bool) value {
	var v value
	switch tree := tree.(type) {
	case compare.Sensitive:
		return guessTypes(tree.Value, place, absent, listed).from(origin{sensitive: true})
	case []any:
		members := make([]value, len(tree))
		for i, member := range tree {
			members[i] = guessTypes(member, place, absent, true)
		}
		if v = tuple(members); len(members) > 0 && members[0].keyed() {
			v.parts.blocks = place.sequence()
		}
	case map[string]any:
		members, isMap := make(map[string]value, len(tree)), !listed
		for name, member := range tree {
			m := guessTypes(member, place.within(name), absent, false)
			members[cty.NormalizeString(name)], isMap = m, isMap && m.parts == nil && m.cty.Type() == cty.String
		}
		if v = object(members); isMap {
			whole, _ := new(evaluator).force(v)
			if strings, err := new(evaluator).convertTo(whole, cty.Map(cty.String), nil); err == nil {
				v = fromCty(strings)
			}
		} else {
			v.parts.absent = absent
		}
	default:
		v = fromTree(tree)
	}
	return v.from(origin{untyped: true})
}
