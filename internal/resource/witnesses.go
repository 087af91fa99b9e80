package resource

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// Configured is what the configuration says of one resource.
type Configured struct {
	eval.Resource
	// Digest gives the base64 SHA-256 of a local file.
	Digest func(path string) (string, bool)
}

// Inputs is what Terraform says of one resource, each witness in its own spelling.
type Inputs struct {
	Object Object
	State  Attributes
	// Config and Change are nil where that witness has nothing to say.
	Config *Configured
	Change *terraform.Change
}

// Witnesses holds one resource under every witness, in one shape. A path means
// the same in all the trees, and one that was not consulted is unknown.
type Witnesses struct {
	Inputs
	Type *Type

	Live, Stated, Wanted, Before, After compare.Node

	// Modified is when AWS says that the object last changed, if it says.
	Modified time.Time
	// UnknownFields holds the reply's fields that no declaration names, by path.
	UnknownFields map[string][]any
	// ForeignAttributes are the state's attributes that no declaration names.
	ForeignAttributes []string

	// Altered are the attachments that the provider made for this resource, and
	// that are no longer as it made them. Inspected says that they were looked for.
	Altered   []Attachment
	Inspected bool

	// planned is After as the plan has it, without the excuses applied.
	planned compare.Node
	scope   *Scope
	fields  Fields
	lacking map[*field]bool
	// touches is worked out once, since every finding's verdict asks for it.
	touches func() []Touch
}

// Project reads the object from AWS and projects all its witnesses. The error is
// ErrMissing, or says why AWS would not tell; Live is then unknown.
func (t *Type) Project(inputs Inputs, read Reader) (*Witnesses, error) {
	layout := t.layoutFor(inputs.State)
	reply, unoffered, err := t.fetch(read, inputs.Object, inputs.State)
	w := &Witnesses{
		Inputs: inputs, Type: t, Modified: lastChange(reply), UnknownFields: map[string][]any{},
		scope:  &Scope{Object: inputs.Object, State: inputs.State, Reply: reply, Config: inputs.Config, CloudControl: t.ViaCloudControl()},
		fields: layout.fields, lacking: map[*field]bool{},
	}
	w.touches = sync.OnceValue(w.findTouches)
	layout.covered.unknownFields(reply, nil, w.UnknownFields)
	markRefusals(w.fields, reply)
	w.project()
	for key, refusal := range unoffered {
		// Where Terraform has something that AWS will not speak of, neither is known to be wrong.
		if w.declares(key) {
			reply[key] = compare.Unreadable{Reason: refusal.Error()}
			w.project()
		}
	}
	if t.Altered != nil {
		w.Altered, w.Inspected = t.Altered(w.scope)
	}
	return w, err
}

func (w *Witnesses) project() {
	foreign := map[string]bool{}
	project := func(s side, attributes Attributes) compare.Node {
		if attributes == nil {
			return compare.Parse(compare.Unknown{Reason: "not consulted"})
		}
		p := &projection{Scope: w.scope, side: s, lacking: w.lacking, foreign: foreign}
		return p.members(w.fields, w.Type.adjusted(p, attributes), "")
	}
	var wanted, before, after Attributes
	if w.Config != nil {
		wanted = Attributes{}
		maps.Copy(wanted, w.Config.Values)
	}
	if w.Change != nil {
		before = w.Change.Before
		if w.Change.Action != terraform.NoOp {
			after = w.Change.After
		}
	}
	trees := compare.Align(project(liveSide, w.scope.Reply), project(stateSide, w.recorded()),
		project(configSide, wanted), project(beforeSide, before), project(afterSide, after))
	w.Live, w.Stated, w.Wanted, w.Before, w.planned = trees[0], trees[1], trees[2], trees[3], trees[4]
	w.excusePlan()
	w.ForeignAttributes = slices.Sorted(maps.Keys(foreign))
}

// Reply gives AWS's reply as the declaration sees it, for what no attribute holds.
// The caller must not change it.
func (w *Witnesses) Reply() map[string]any { return w.scope.Reply }

// declares reports whether the state or the configuration sets something that is read from a companion.
func (w *Witnesses) declares(companion string) bool {
	return slices.ContainsFunc(slices.Concat(w.Differences(w.Stated), w.Differences(w.Wanted)), func(path compare.Path) bool {
		return w.fields.named(path[0].Key).api[0] == companion
	})
}

func (t *Type) adjusted(p *projection, attributes Attributes) Attributes {
	if p.side == liveSide {
		return attributes
	}
	// Default tags reach only the types that this provider version can tag. A plan may be a newer one's.
	if _, tagged := p.State["tags_all"]; tagged || p.side != configSide {
		attributes = p.withAllTags(attributes)
	}
	if t.Adjust != nil {
		attributes = t.Adjust(p.Scope, attributes)
	}
	if t.AdjustConfig != nil && p.side == configSide {
		attributes = t.AdjustConfig(p.Scope, attributes)
	}
	return attributes
}

// ConfiguredObject gives the object that the configuration names, if that is
// known and is not the state's.
func (w *Witnesses) ConfiguredObject() (Object, bool) {
	if w.Config == nil {
		return Object{}, false
	}
	attributes, id := Attributes(w.Config.Values), w.Type.Identity
	for _, name := range []string{id.Name, id.Part} {
		if _, stated := w.State[name]; stated && attributes.Get(name) == nil {
			attributes = attributes.With(name, w.State[name])
		}
	}
	place := w.Object.Place
	if configured := attributes.Text("region"); configured != "" {
		place.Region = configured
	}
	object, known := w.Type.Identify(attributes, place)
	return object, known && id.canonical(object) != id.canonical(w.Object)
}
