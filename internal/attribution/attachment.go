package attribution

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/resource"
)

// Attachment blames something that hangs on an object, by the JSON that shows it: a
// statement, a document, one setting, or some members of the object's reply.
func (h History) Attachment(o resource.Object, shown []byte) Blame {
	ask := func(weigh func(*Call) bearing) Blame {
		return h.blame(func(c *Call) bearing {
			switch {
			case c.removed(o):
				return setOther
			case !c.wrote(o) || c.op.effect == touches || c.op.effect >= deletes:
				return silent
			}
			return weigh(c)
		})
	}
	value := decode([]byte(`{"shown":` + string(shown) + "}"))["shown"]
	if o.Part != "" {
		return ask(func(c *Call) bearing { return c.onStatement(o.Part, value) })
	}
	whole := ask(func(c *Call) bearing { return bearingOf(c.sentWhole(value), true) })
	members, _ := value.(map[string]any)
	if whole.Author != nil || members == nil {
		return whole
	}
	var parts []Blame
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if !isEmpty(members[name]) {
			parts = append(parts, ask(func(c *Call) bearing { return c.onMember(name, members[name]) }))
		}
	}
	return h.lastOf(parts)
}

// lastOf blames a whole on whoever brought its last part, beside those who brought the others.
func (h History) lastOf(parts []Blame) Blame {
	whole, brought := Blame{Certain: true}, map[string]bool{}
	for _, part := range parts {
		if part.refuted {
			return Blame{}
		}
		if whole.Certain = whole.Certain && part.Certain; part.Author != nil && part.Author.Match == finding.MatchValue {
			brought[part.Author.EventID] = true
		}
	}
	for _, c := range slices.Backward(h) {
		if !brought[c.Author.EventID] {
			continue
		}
		if whole.Author != nil {
			whole.Earlier = append(whole.Earlier, c.Author)
		}
		whole.Author = cmp.Or(whole.Author, c.authorBy(finding.MatchValue))
	}
	whole.Certain = whole.Certain && whole.Author != nil
	return whole
}

func (c *Call) onStatement(id string, held any) bearing {
	recorded := c.statement(id)
	// Only its response shows what a call that adds one statement has made.
	return bearingOf(recorded == nil && c.Object.Part != "" || alike(held, recorded), true)
}

// sentWhole reports whether one member of the request is the value, or its JSON.
func (c *Call) sentWhole(value any) bool {
	for _, member := range c.sent() {
		if text, isText := member.(string); isText && (value == text || decode([]byte(text)) != nil && alike(value, decode([]byte(text)))) {
			return true
		}
	}
	return false
}

func (c *Call) onMember(name string, held any) bearing {
	answered := c.answered()
	asked, shown := resource.Lookup(c.sent(), name), alike(held, resource.Lookup(answered, name))
	switch {
	case asked != nil:
		return bearingOf(shown || alike(held, asked), true)
	case c.op.effect == updates:
		return silent
	}
	// AWS may have filled it in.
	return bearingOf(shown, len(answered) > 0)
}

// alike compares AWS's value with a record's, which spells keys in another case and leaves out what is empty.
func alike(held, recorded any) bool {
	members, isObject := held.(map[string]any)
	others, bothObjects := recorded.(map[string]any)
	if !isObject || !bothObjects {
		list, isList := held.([]any)
		otherList, _ := recorded.([]any)
		if isList && recorded != nil {
			return slices.EqualFunc(list, otherList, alike)
		}
		return held == finding.Mask && recorded != nil || isEmpty(held) && isEmpty(recorded) || compare.Equal(compare.Parse(held), compare.Parse(recorded))
	}
	for _, side := range []map[string]any{members, others} {
		for key := range side {
			if !alike(resource.Lookup(members, key), resource.Lookup(others, key)) {
				return false
			}
		}
	}
	return true
}

func isEmpty(value any) bool {
	members, isObject := value.(map[string]any)
	for _, member := range members {
		if !isEmpty(member) {
			return false
		}
	}
	return isObject || value == nil
}
