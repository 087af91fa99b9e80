package resource

import (
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

type side uint8

const (
	liveSide side = iota
	stateSide
	configSide
	beforeSide
	afterSide
)

// Scope is what a declaration may consult about the object at hand.
type Scope struct {
	Object Object
	State  Attributes
	Reply  map[string]any
	// Config is nil where there is none.
	Config *Configured
	// CloudControl is set for an awscc type.
	CloudControl bool
}

// projection turns one witness's spelling into the shape that all witnesses share.
type projection struct {
	*Scope
	side side
	// api leads from the top of the reply to the field at hand.
	api []string
	// lacking collects the fields that the state has no attribute for, and
	// foreign the state's attributes that no field declares.
	lacking map[*field]bool
	foreign map[string]bool
}

const notReturned = "AWS never returns it"

var (
	// Terraform composes all text, so AWS's must be composed to compare.
	composed   = compare.Respell("Unicode composition", norm.NFC.String)
	noElements = compare.Default([]any{})
	noMembers  = compare.Default(map[string]any{})
	anyValue   = compare.Rewrite("generated when omitted", func(compare.Node) (compare.Node, bool) {
		return compare.Parse(compare.Unknown{Reason: "it is not set, so any value will do"}), true
	})
)

func (p *projection) members(declared Fields, source map[string]any, parent string) compare.Node {
	members := make([]compare.Member, 0, len(declared))
	for i := range declared {
		f := &declared[i]
		p.api = append(p.api, f.api...)
		if f.role == implied {
			members = append(members, p.implied(f, source)...)
		} else if f.inTree() {
			members = append(members, compare.Member{Key: f.name, Value: p.node(f, p.pick(f, source), source != nil)})
		}
		p.api = p.api[:len(p.api)-len(f.api)]
	}
	if p.side == stateSide && p.foreign != nil {
		for name := range source {
			if declared.named(name) == nil {
				p.foreign[parent+name] = true
			}
		}
	}
	return compare.Object(members...)
}

// implied gives no member where the attributes imply nothing.
func (p *projection) implied(f *field, source map[string]any) []compare.Member {
	stated, wanted := f.expect(p.Scope)
	if stated == nil && wanted == nil {
		return nil
	}
	n, inner := compare.Parse(compare.Unknown{Reason: "it is no attribute"}), *p
	inner.foreign = nil
	switch {
	case p.side == liveSide:
		n = inner.node(f, p.pick(f, source), true)
	case p.side == stateSide && stated != nil:
		n = inner.node(f, stated, true)
	case p.side == configSide && wanted != nil:
		n = inner.node(f, wanted, true)
	}
	return []compare.Member{{Key: f.name, Value: n}}
}

func (p *projection) pick(f *field, source map[string]any) any {
	if p.side != liveSide {
		if f.role == condition {
			return nil
		}
		value, present := source[f.name]
		if p.side == stateSide && !present && (source != nil || f.role == apiOnly) {
			p.lacking[f] = true
		}
		return value
	}
	if f.role == neverReturned {
		return compare.Unknown{Reason: notReturned}
	}
	value := Lookup(source, f.api...)
	if f.decode != nil && value != nil && !opaque(value) {
		return f.decode(value)
	}
	return value
}

// node projects one field. Nothing is generated in a block that is not there.
func (p *projection) node(f *field, marked any, inBlock bool) compare.Node {
	value, sensitive := peel(marked)
	var n compare.Node
	switch {
	case opaque(value):
		n = compare.Parse(value)
	case f.isGenerated && inBlock && p.side != liveSide && (p.side != stateSide || !f.isReadBack) && p.omitted(f, value), f.isRecorded && p.side == configSide:
		n = n.Apply(anyValue)
	default:
		n = p.shaped(f, value).Apply(f.rules...)
		if f.scoped != nil {
			n = n.Apply(f.scoped(p.Scope))
		}
	}
	return concealIf(sensitive || f.isSecret, n)
}

func (p *projection) shaped(f *field, value any) compare.Node {
	switch f.form {
	case blockForm:
		return p.block(f, value)
	case blocksForm:
		return p.blocks(f, value)
	case listForm:
		if f.fallback != nil && terraform.IsUnset(value) {
			return compare.Node{}.Apply(compare.Default(f.fallback(p.Scope)))
		}
		return listOf(value, textNode)
	case mapForm:
		return dictionaryOf(f, value)
	case numberForm:
		return p.numberOrFlag(f, scalar(value, AsNumber))
	case flagForm:
		return p.numberOrFlag(f, scalar(value, asFlag))
	case textForm:
		if Single(value) == "" {
			value = nil
		}
		return withDefault(textNode(value), p.defaultOf(f))
	default:
		// In free JSON from AWS, false and "" are values like any other.
		members, isObject := value.(map[string]any)
		if value == nil || isObject && len(members) == 0 || p.side != liveSide && terraform.IsUnset(value) {
			return compare.Node{}
		}
		return compare.Parse(value)
	}
}

// blocks leaves out a block in which nothing is set, since AWS keeps none.
func (p *projection) blocks(f *field, value any) compare.Node {
	project := func(element any) compare.Node { return p.block(f, element) }
	if list, ok := value.([]any); ok && slices.ContainsFunc(list, terraform.IsUnset) {
		value = slices.DeleteFunc(slices.Clone(list), terraform.IsUnset)
	} else if !ok && terraform.IsUnset(value) {
		value = nil
	}
	if usual := p.defaultOf(f); usual != nil && p.side != liveSide && terraform.IsUnset(value) {
		defaults := listOf(usual, project)
		return listOf(value, project).Apply(compare.Rewrite("default value", func(compare.Node) (compare.Node, bool) { return defaults, true }))
	}
	return listOf(value, project)
}

// block gives an absent block the defaults of its fields, so that a difference
// is found at the leaf that it is about.
func (p *projection) block(f *field, marked any) compare.Node {
	value, sensitive := peel(marked)
	if f.isSwitch && terraform.IsUnset(value) {
		return compare.Node{}.Apply(noMembers)
	}
	if list, ok := value.([]any); ok && len(list) == 1 {
		return concealIf(sensitive, p.block(f, list[0]))
	}
	switch source := Single(value).(type) {
	case map[string]any:
		return concealIf(sensitive, p.members(f.children, source, f.name+"."))
	case nil:
		defaults := p.members(f.children, nil, "")
		return compare.Node{}.Apply(compare.Rewrite("default value", func(compare.Node) (compare.Node, bool) { return defaults, true }))
	default:
		return compare.Parse(marked)
	}
}

func concealIf(sensitive bool, n compare.Node) compare.Node {
	if sensitive {
		return n.Conceal()
	}
	return n
}

func scalar(marked any, convert func(any) any) compare.Node {
	value, sensitive := peel(marked)
	if value == nil {
		return compare.Node{}
	}
	return concealIf(sensitive, compare.Parse(convert(value)))
}

// textNode also takes a list of one, which is how some APIs return one value.
func textNode(marked any) compare.Node {
	if list, ok := marked.([]any); ok && len(list) == 1 {
		marked = list[0]
	}
	return scalar(marked, asText).Apply(composed)
}

func listOf(value any, project func(any) compare.Node) compare.Node {
	if value == nil {
		return compare.Node{}.Apply(noElements)
	}
	list, ok := value.([]any)
	if !ok {
		// JSON syntax spells a lone block without the list.
		list = []any{value}
	}
	elements := make([]compare.Node, 0, len(list))
	for _, element := range list {
		if bare, _ := peel(element); bare != nil {
			elements = append(elements, project(element))
		}
	}
	return compare.List(elements...)
}

func dictionaryOf(f *field, value any) compare.Node {
	value = asDictionary(f, value)
	entries, ok := value.(map[string]any)
	if !ok {
		return scalar(value, asText).Apply(noMembers)
	}
	members := make([]compare.Member, 0, len(entries))
	for key, entry := range entries {
		if bare, _ := peel(entry); bare != nil {
			members = append(members, compare.Member{Key: norm.NFC.String(key), Value: textNode(entry)})
		}
	}
	return compare.Object(members...)
}

// asDictionary turns a list of keys and values into a map.
func asDictionary(f *field, value any) any {
	pairs, ok := value.([]any)
	if !ok {
		return value
	}
	entries := make(map[string]any, len(pairs))
	keyName, valueName := f.pairNames()
	for _, marked := range pairs {
		pair, sensitive := peel(marked)
		key, _ := peel(Lookup(pair, keyName))
		if opaque(key) {
			return key
		}
		entry := Lookup(pair, valueName)
		if entry == nil {
			entry = ""
		}
		if sensitive {
			entry = compare.Sensitive{Value: entry}
		}
		name, _ := asText(key).(string)
		entries[name] = entry
	}
	return entries
}
