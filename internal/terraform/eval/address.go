package eval

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfwitness/tfwitness/internal/terraform"
)

type keyKind uint8

const (
	noKey keyKind = iota
	numberKey
	stringKey
)

// key tells the instances of a block apart.
type key struct {
	kind  keyKind
	index int
	name  string
}

func keyOf(v value) (key, bool) {
	if v.parts == nil && v.cty.Type() == cty.String {
		name, ok := v.asString()
		return key{kind: stringKey, name: name}, ok
	}
	i, ok := v.asIndex()
	return key{kind: numberKey, index: i}, ok
}

func (k key) String() string {
	switch k.kind {
	case numberKey:
		return string(terraform.IntKey(k.index))
	case stringKey:
		return string(terraform.StringKey(k.name))
	}
	return ""
}

// step is one block in an address: "module.name", "type.name" or "data.type.name", and a key.
type step struct {
	name string
	key  key
}

// address is the module calls that lead to a resource or a module, and then that.
type address []step

func (a address) last() step { return a[len(a)-1] }

func (a address) String() (spelled string) {
	for _, s := range a {
		spelled = within(spelled, s)
	}
	return spelled
}

// block is the address of the block in the configuration, which has no keys.
func (a address) block() (spelled string) {
	for _, s := range a {
		spelled = within(spelled, step{name: s.name})
	}
	return spelled
}

func within(module string, s step) string {
	if module == "" {
		return s.name + s.key.String()
	}
	return module + "." + s.name + s.key.String()
}

var templateEscapes = strings.NewReplacer("$${", "${", "%%{", "%{")

// parseAddress reads an address as Terraform prints it. HCL's parser takes
// longer over one than it takes to evaluate the resource.
func parseAddress(spelled string) (address, bool) {
	var traversal hcl.Traversal
	for rest := "." + spelled; rest != ""; {
		if quoted, err := strconv.QuotedPrefix(rest[1:]); err == nil && rest[0] == '[' && strings.HasPrefix(rest[1+len(quoted):], "]") {
			name, _ := strconv.Unquote(quoted)
			traversal, rest = append(traversal, hcl.TraverseIndex{Key: cty.StringVal(templateEscapes.Replace(name))}), rest[len(quoted)+2:]
			continue
		}
		end := 1 + strings.IndexAny(rest[1:]+".", ".[")
		digits, closed := strings.CutSuffix(rest[1:end], "]")
		if i, err := strconv.ParseInt(digits, 10, 64); err == nil && rest[0] == '[' && closed {
			traversal = append(traversal, hcl.TraverseIndex{Key: cty.NumberIntVal(i)})
		} else if rest[0] == '.' && end > 1 {
			traversal = append(traversal, hcl.TraverseAttr{Name: rest[1:end]})
		} else {
			return nil, false
		}
		rest = rest[end:]
	}
	return addressOf(traversal)
}

func addressOf(traversal hcl.Traversal) (a address, ok bool) {
	missing := 0 // names that the last step still lacks
	for _, part := range traversal {
		var name string
		switch part := part.(type) {
		case hcl.TraverseRoot:
			name = part.Name
		case hcl.TraverseAttr:
			name = part.Name
		case hcl.TraverseIndex:
			if len(a) == 0 || missing > 0 {
				return nil, false
			}
			if a[len(a)-1].key, ok = keyOf(fromCty(part.Key)); !ok {
				return nil, false
			}
			continue
		}
		if missing > 0 {
			a[len(a)-1].name += "." + name
			missing--
			continue
		}
		if a, missing = append(a, step{name: name}), 1; name == "data" {
			missing = 2
		}
	}
	return a, len(a) > 0 && missing == 0
}
