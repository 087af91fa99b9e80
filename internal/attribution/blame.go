package attribution

import (
	"slices"
	"time"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/resource"
)

const (
	// Delay is how late a record may be. AWS promises nothing, and gives five minutes as the average.
	Delay = 15 * time.Minute
	// callLength allows for a record that is dated when its call began.
	callLength = 2 * time.Second
)

// Value blames the value that AWS holds at a path.
func (h History) Value(w *resource.Witnesses, path compare.Path, now time.Time) Blame {
	origin, declared := w.Origin(path)
	if !declared || len(h) == 0 {
		return Blame{}
	}
	weigh := func(c *Call) bearing { return c.onValue(w, origin, path) }
	if path[0].Key == "tags" {
		weigh = func(c *Call) bearing { return c.onTag(w, path) }
	}
	b := h.blame(weigh)
	if b.Author == nil || b.Author.Match == finding.MatchValue {
		return b
	}
	// With no value to go by, the last record is the right one only if none is still on its way.
	// Nor has whoever made an object changed it.
	if now.Sub(w.Modified) < Delay && !slices.ContainsFunc(h, func(c *Call) bool { return !c.ended().Before(w.Modified) }) ||
		b.Author.Via == finding.ViaTerraform && b.created {
		return Blame{}
	}
	// An apply puts right what came before it. Anyone can send Terraform's user agent, so the state must be as new as the call.
	stated := resource.ParseMoment(w.State.Text("last_modified")).Add(callLength)
	if i := slices.IndexFunc(b.Earlier, func(a finding.Author) bool { return a.Via == finding.ViaTerraform && !a.Time.After(stated) }); i >= 0 {
		b.Earlier, b.Certain = b.Earlier[:i], true
	}
	return b
}

// ended is the latest that the call can have changed its object.
func (c *Call) ended() time.Time {
	answered := c.answered()
	for _, member := range []string{"lastModified", "lastModifiedTime"} {
		if moment := resource.ParseMoment(resource.Lookup(answered, member)); !moment.IsZero() {
			return moment
		}
	}
	return c.Author.Time.Add(callLength)
}

func (c *Call) onValue(w *resource.Witnesses, origin resource.Origin, path compare.Path) bearing {
	holds := func(members map[string]any) bearing { return bearingOf(w.WouldHold(origin, path, members)) }
	switch {
	case c.removed(w.Object):
		return setOther
	case !c.wrote(origin.Object) || c.op.effect == touches || c.op.effect >= tags:
		return silent
	case c.Object.Part != origin.Object.Part && c.Object.Part != "":
		// One statement does not say what the whole policy comes to.
		return setUnseen
	case c.op.effect == deletes:
		return holds(map[string]any{})
	}
	sent, answered := c.sent(), c.answered()
	if sent["Policy"] == withheld {
		// A statement cannot be changed, so whoever added it last gave it every value.
		return setSame
	}
	_, named := resource.Member(sent, origin.Member)
	shown := silent
	if _, has := resource.Member(answered, origin.Member); has && c.Object.Part == "" {
		shown = holds(answered)
	}
	if c.op.effect == updates && !named && origin.Member != "" {
		if shown == setSame {
			return foundSame
		}
		return silent
	}
	// AWS may respell what it is sent, and its response may show an update that is still under way.
	if asked := holds(sent); shown == silent || shown == setUnseen || asked == setSame {
		return asked
	}
	return shown
}

// onTag serves all three services, whose calls to tag are no part of any reply.
func (c *Call) onTag(w *resource.Witnesses, path compare.Path) bearing {
	if c.removed(w.Object) {
		return setOther
	}
	if !c.wrote(w.Object) || c.op.effect != creates && c.op.effect < tags {
		return silent
	}
	if len(path) < 2 {
		return setUnseen
	}
	sent, key := c.sent(), path[1].Key
	var value any
	if c.op.effect == untags {
		removed := resource.Lookup(sent, "tagKeys")
		if keys, _ := removed.([]any); !slices.Contains(keys, any(key)) && removed != key {
			return silent
		}
	} else if value = tagValue(resource.Lookup(sent, "tags"), key); value == nil && c.op.effect == tags {
		return silent
	}
	return bearingOf(value == w.Live.At(path[:2]).Spelling(), value != withheld)
}

// tagValue takes a map, or ECR's list of pairs. It gives a string, withheld or nil.
func tagValue(all any, key string) any {
	switch spelled := all.(type) {
	case compare.Unknown:
		return withheld
	case map[string]any:
		if _, has := spelled[key]; has {
			return resource.LookupText(spelled[key])
		}
	case []any:
		for _, pair := range spelled {
			if resource.LookupText(pair, "key") == key {
				return resource.LookupText(pair, "value")
			}
		}
	}
	return nil
}

// Absence blames the deletion of an object.
func (h History) Absence(o resource.Object) Blame {
	return h.blame(func(c *Call) bearing {
		switch {
		case c.removed(o):
			return setSame
		case !c.wrote(o) || c.op.effect == touches:
			return silent
		case c.Object.Part != o.Part:
			return bearingOf(c.statement(o.Part) == nil, true)
		}
		return setOther
	})
}

// statement gives the one with an id, of the policy that the call wrote.
func (c *Call) statement(id string) map[string]any {
	statements, _ := resource.Statements(resource.LookupText(c.sent(), "Policy"))
	if i := slices.IndexFunc(statements, func(s map[string]any) bool { return s["Sid"] == id }); i >= 0 {
		return statements[i]
	}
	return nil
}

// Code blames the digest of the code that a function runs.
func (h History) Code(function resource.Object, digest string) Blame {
	return h.blame(func(c *Call) bearing {
		if c.removed(function) {
			return setOther
		}
		if !c.wrote(function) || c.op.effect > updates || c.op.effect == touches {
			return silent
		}
		shown := resource.LookupText(c.answered(), "codeSha256")
		switch {
		case c.GivesCode():
			return bearingOf(shown == digest, shown != "")
		case shown == digest:
			return foundSame
		}
		return silent
	})
}

// IsUpload reports whether an author is known to have replaced a function's code with what it runs now.
func IsUpload(author *finding.Author) bool {
	return author != nil && author.Match == finding.MatchValue && operations["lambda:"+author.Event] == updateFunctionCode
}
