// Package resource is the engine that resource types are declared to. It gives
// the vocabulary of a declaration, projects every witness into one shape, and
// applies the excuses. The declarations are in the folders below.
package resource

import (
	"cmp"
	"strings"

	"github.com/tfwitness/tfwitness/collectors"
)

// Type is the declaration of one Terraform resource type.
type Type struct {
	// Name is the type as a configuration spells it.
	Name     string
	Identity Identity
	Layout   *Layout
	// OlderLayout gives the layout for a state of an older provider, and nil for any other.
	OlderLayout func(state Attributes) *Layout

	// Envelope is the member of the reply that holds the object.
	Envelope string
	// Extract finds the object in a reply that holds several.
	Extract    func(reply map[string]any, object Object) (map[string]any, error)
	Companions func(Object, Attributes) []Companion
	// Awaits names another object whose update, going by the reply, may not have let this one settle.
	Awaits func(reply map[string]any, object Object) (collectors.Ref, bool)
	// Normalize rewrites the reply, with its companions, where AWS has two places for one setting.
	Normalize func(reply map[string]any)

	// Adjust rewrites each of Terraform's witnesses where one attribute depends
	// on another, and AdjustConfig the configuration alone.
	Adjust, AdjustConfig func(*Scope, Attributes) Attributes

	// Attachments are what can be added to the object by hand.
	Attachments func(Object, Attributes) []AttachmentSource
	// Altered finds the attachments that the provider makes along with the object,
	// where they are no longer as it made them. It reports whether it had any to look for.
	Altered func(*Scope) (altered []Attachment, inspected bool)
	// Runs tells what code the object runs, where an upload can replace it.
	Runs func(*Scope) RunningCode
	// Publishes gives the series of versions that Terraform adds to, if there is one.
	Publishes func(Object, Attributes) (Series, bool)

	// Immutable is set when AWS can update nothing but the object's tags.
	Immutable bool
	// HoldsData is set when replacing the object destroys what is stored in it.
	HoldsData bool
}

// Reads lists what must be read from AWS to judge a resource.
func (t *Type) Reads(object Object, state Attributes) []collectors.Ref {
	refs := []collectors.Ref{object.Ref}
	for _, c := range t.companionsOf(object, state) {
		refs = append(refs, c.Ref)
	}
	return refs
}

func (t *Type) companionsOf(object Object, state Attributes) []Companion {
	if t.Companions == nil {
		return nil
	}
	return t.Companions(object, state)
}

func (t *Type) layoutFor(state Attributes) *Layout {
	if t.OlderLayout == nil {
		return t.Layout
	}
	return cmp.Or(t.OlderLayout(state), t.Layout)
}

// ViaCloudControl reports whether the type is awscc's, which has nested
// attributes in place of blocks, and no default tags.
func (t *Type) ViaCloudControl() bool { return strings.HasPrefix(t.Name, "awscc_") }
