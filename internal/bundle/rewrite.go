package bundle

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/attribution"
)

// role says what a text is to the document.
type role uint8

const (
	value role = iota
	// tagKey and documentKey are keys that a user chose.
	tagKey
	documentKey
	// label is an address, a stack or a source file, which findings print and ids rest on.
	label
	// number is a value that JSON spells as one.
	number
)

// position is where a text stands.
type position struct {
	role role
	// keys lead to it, each as normalKey spells it.
	keys []string
	// marked is set under a mark of Terraform's.
	marked     bool
	inDocument bool
	// inTags is set at a map of tags, whose keys are no field's names.
	inTags bool
	// tag is the key, below one.
	tag string
	// family is that of the object that it is about, or the zero value if it may be any.
	family attribution.Family
	// past is set in a record or a published version, which may hold values that no witness has now.
	past bool
}

// normalKey gives one spelling to an attribute, an API member and a condition key.
func normalKey(key string) string {
	return strings.ToLower(strings.ReplaceAll(key[strings.LastIndexByte(key, ':')+1:], "_", ""))
}

func under(key string) position { return position{}.into(key) }

func (p position) into(key string) position {
	if p.inTags {
		p.inTags, p.tag = false, key
		return p
	}
	key = normalKey(key)
	if key == "tagsall" {
		key = "tags"
	}
	p.keys, p.inTags = append(slices.Clip(p.keys), key), strings.HasSuffix(key, "tags") || key == "tagmap"
	return p
}

func (p position) as(r role) position {
	p.role = r
	return p
}

// endsIn reports whether the last keys are these.
func (p position) endsIn(keys ...string) bool {
	return len(p.keys) >= len(keys) && slices.Equal(p.keys[len(p.keys)-len(keys):], keys)
}

// rewriter visits every text of a document that can come from a user or from AWS.
type rewriter struct {
	// text gives what is to stand in its place.
	text func(string, position) string
	// whole, if set, keeps a JSON document in a string from being opened.
	whole func(string, position) bool
}

func (r rewriter) tree(t *tree, at position) { t.value = r.walk(t.value, at) }

// walk copies a tree.
func (r rewriter) walk(node any, at position) any {
	switch v := node.(type) {
	case compare.Sensitive:
		at.marked = true
		return compare.Sensitive{Value: r.walk(v.Value, at)}
	case compare.Unknown:
		return compare.Unknown{Reason: r.text(v.Reason, position{})}
	case compare.Unreadable:
		return compare.Unreadable{Reason: r.text(v.Reason, position{})}
	case map[string]any:
		members := make(map[string]any, len(v))
		for key, child := range v {
			members[r.key(key, at)] = r.walk(child, at.into(key))
		}
		return members
	case []any:
		// A list of tags has pairs with fixed keys.
		at.inTags = false
		return mapChildren(v, func(child any) any { return r.walk(child, at) })
	case string:
		return r.string(v, at)
	// Terraform converts a number or a flag wherever it needs text, so both are rewritten as their text is.
	case json.Number:
		if text := r.text(v.String(), at.as(number)); text != v.String() {
			return text
		}
	case bool:
		if text := r.text(strconv.FormatBool(v), at); text != strconv.FormatBool(v) {
			return text
		}
	}
	return node
}

func (r rewriter) key(key string, at position) string {
	switch {
	case at.inTags:
		return r.text(key, at.as(tagKey))
	case at.inDocument:
		return r.text(key, position{role: documentKey})
	}
	return key
}

// string opens a JSON document, which keeps its spelling unless something in it changes.
func (r rewriter) string(text string, at position) string {
	if slices.Contains(at.keys, "endpoints") {
		// The aws provider joins the brokers that AWS lists one by one.
		brokers := strings.Split(text, ",")
		r.list(at, brokers)
		return strings.Join(brokers, ",")
	}
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || at.tag != "" || !json.Valid([]byte(text)) || r.whole != nil && r.whole(text, at) {
		return r.text(text, at)
	}
	at.inDocument = true
	parsed := treeOf([]byte(text))
	if changed := r.walk(parsed.value, at); !reflect.DeepEqual(changed, parsed.value) {
		return string(tree{changed}.plain())
	}
	return text
}

func (r rewriter) each(at position, texts ...*string) {
	for _, text := range texts {
		*text = r.text(*text, at)
	}
}

func (r rewriter) list(at position, texts []string) {
	for i := range texts {
		r.each(at, &texts[i])
	}
}

func (r rewriter) path(p path, at position) {
	for i, s := range p {
		if key, text, labelled := strings.Cut(s.Label, "="); labelled {
			p[i].Label = key + "=" + r.text(text, at.into(key))
		} else if !s.Element {
			p[i].Key, at = r.key(s.Key, at), at.into(s.Key)
		}
	}
}

func (r rewriter) steps(paths [][]string, start position) {
	for _, steps := range paths {
		at := start
		for i, step := range steps {
			steps[i], at = r.key(step, at), at.into(step)
		}
	}
}

var labels = position{role: label}

// document rewrites in place.
func (r rewriter) document(d *document) {
	owned := map[collectors.Ref]bool{}
	for _, s := range d.Stacks {
		for _, i := range s.Instances {
			owned[i.object().Ref] = true
		}
		r.stack(s)
	}
	for _, p := range d.Places {
		r.each(under("account"), &p.Asked.Account, &p.Found.Account)
		r.awsError(p.Error)
	}
	for _, reply := range d.Replies {
		ref := reply.object().Ref
		at := position{family: attribution.FamilyOf(ref), past: ref.Kind == collectors.Function && !owned[ref]}
		if reply.isListing() {
			at.family = attribution.Family{}
		}
		r.object(&reply.savedObject)
		r.tree(&reply.Body, at)
		r.awsError(reply.Error)
		r.awsError(reply.NotOffered)
	}
	for _, f := range d.Trail {
		at := position{past: true, family: attribution.Family{Account: f.Account, Region: f.Region, Service: f.Service, Name: f.Name}}
		r.each(under("account"), &f.Account)
		r.each(under("name"), &f.Name)
		for _, c := range f.Calls {
			r.object(&c.Object)
			r.each(under("arn"), &c.Author.Principal, &c.Author.Role)
			r.each(under("name"), &c.Function)
			r.each(under("caller"), &c.Author.SourceIdentity, &c.Author.SourceIP)
			r.tree(&c.Request, at)
			r.tree(&c.Response, at)
		}
	}
	for _, s := range d.Searches {
		r.each(under("account"), &s.Account)
		r.awsError(s.Error)
		for i := range s.Records {
			r.tree(&s.Records[i], position{})
		}
	}
	r.mentions(d.SetAside)
}

func (r rewriter) mentions(mentions []*mention) {
	for _, m := range mentions {
		r.each(labels, &m.Stack, &m.Address)
		r.list(labels, m.Others)
		r.path(m.Path, position{})
	}
}

func (r rewriter) object(o *savedObject) {
	r.each(under("account"), &o.Account)
	if kind := collectors.Kind(o.Kind); kind == collectors.S3Object || kind == collectors.S3Versions {
		// Each part goes the way of the attribute that it came from.
		bucket, key, _ := strings.Cut(o.Name, "/")
		o.Name = r.text(bucket, under("s3_bucket")) + "/" + r.text(key, under("s3_key"))
		r.each(under("s3_object_version"), &o.Qualifier)
		return
	}
	r.each(under("name"), &o.Name, &o.Qualifier, &o.Part)
}

func (r rewriter) awsError(e *awsError) {
	if e != nil {
		r.each(position{}, &e.Detail)
	}
}

func (r rewriter) stack(s *savedStack) {
	r.each(labels, &s.Name, &s.Identity, &s.Foreign)
	for _, e := range []*fileError{s.Error, s.ConfigError, s.Stale} {
		if e != nil {
			r.each(position{}, &e.Text)
		}
	}
	about := map[string]position{}
	for _, i := range s.Instances {
		at := position{family: attribution.FamilyOf(i.object().Ref)}
		about[i.Address] = at
		r.each(labels, &i.Address, &i.Module)
		r.list(labels, i.Dependencies)
		r.tree(&i.Attributes, at)
		if i.Home != nil {
			r.each(under("account"), &i.Home.Account)
		}
	}
	if s.Plan != nil {
		for _, c := range s.Plan.Changes {
			at := about[c.StateAddress]
			r.each(labels, &c.Address, &c.StateAddress)
			r.tree(&c.Before, at)
			r.tree(&c.After, at)
			r.steps(c.ReplacePaths, at)
		}
	}
	if s.Config == nil {
		return
	}
	for _, resource := range slices.Concat(s.Config.Resources, s.Config.Uncreated) {
		r.resource(resource, about[resource.For])
	}
	for _, file := range s.Config.Files {
		r.each(under("filename"), &file.Name)
		r.each(position{}, &file.SHA256)
	}
	for _, p := range s.Config.Proofs {
		r.path(p.Path, about[p.Address])
		r.each(labels, &p.Address)
	}
}

func (r rewriter) resource(c *savedResource, at position) {
	r.each(labels, &c.For, &c.Address, &c.MissingModule)
	r.each(position{}, &c.Reason)
	r.each(position{}, &c.ModuleReason)
	r.source(&c.Source)
	for _, source := range c.Sources {
		r.source(source)
	}
	r.tree(&c.Values, at)
	r.steps(c.IgnoreChanges, at)
	r.tree(&c.Provider.DefaultTags, at.into("tags"))
	r.list(at.into("tags").as(tagKey), c.Provider.IgnoreKeys)
	r.list(at.into("tags").as(tagKey), c.Provider.IgnorePrefixes)
	r.list(labels, c.Provider.Assumes)
}

func (r rewriter) source(s *savedSource) {
	r.each(labels, &s.File, &s.CallerFile)
	r.list(labels, s.Assumes)
}
