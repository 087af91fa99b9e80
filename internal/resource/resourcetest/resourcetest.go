// Package resourcetest projects one resource from a few lines of JSON.
package resourcetest

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/resource/types"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// Place is where every example is.
var Place = collectors.Place{Partition: "aws", Account: "111122223333", Region: "eu-west-1"}

// Example is one resource. Each text is the inside of a JSON object, and a
// later member replaces an earlier one.
type Example struct {
	Type string
	// Both is in the state and in the configuration. Without Config, there is no configuration.
	Both, State, Config string
	// Live is the object, without its reply's envelope.
	Live string
	// Beside holds the other replies, by kind and qualifier. Any that is left out has nothing.
	Beside   map[string]collectors.Reply
	Provider eval.Provider
	// Action, if set, is that of a plan from the state to the configuration.
	Action terraform.Action
}

// Object decodes the insides of a JSON object.
func Object(t testing.TB, members ...string) map[string]any {
	t.Helper()
	object := map[string]any{}
	for _, part := range members {
		decoder := json.NewDecoder(strings.NewReader("{" + part + "}"))
		decoder.UseNumber()
		if err := decoder.Decode(&object); err != nil {
			t.Fatalf("%v in %s", err, part)
		}
	}
	return object
}

// Found is a reply of the insides of a JSON object.
func Found(members string) collectors.Reply {
	return collectors.Reply{Status: collectors.Found, Body: []byte("{" + members + "}")}
}

// Quoted puts a document inside a JSON string.
func Quoted(document string) string {
	quoted, _ := json.Marshal(document) // a string always encodes
	return string(quoted)
}

// Project gives the example's witnesses.
func (e Example) Project(t testing.TB) *resource.Witnesses {
	t.Helper()
	declared, standing := types.Lookup(e.Type)
	if standing != types.Audited {
		t.Fatalf("%s is not declared", e.Type)
	}
	inputs := resource.Inputs{State: Object(t, e.Both, e.State)}
	var named bool
	if inputs.Object, named = declared.Identify(inputs.State, Place); !named {
		t.Fatal("the state names no object")
	}
	if e.Config != "" {
		inputs.Config = &resource.Configured{
			Resource: eval.Resource{Values: Object(t, e.Both, e.Config), Provider: e.Provider},
			Digest:   func(string) (string, bool) { return "", false },
		}
	}
	if e.Action != "" {
		inputs.Change = &terraform.Change{Action: e.Action, Before: inputs.State, After: Object(t, e.Both, e.State, e.Config)}
	}
	return e.ProjectInputs(t, declared, inputs)
}

// ProjectInputs holds other inputs, such as a plan of a test's own, against the example's replies.
func (e Example) ProjectInputs(t testing.TB, declared *resource.Type, inputs resource.Inputs) *resource.Witnesses {
	t.Helper()
	w, err := declared.Project(inputs, func(ref collectors.Ref) collectors.Reply {
		switch {
		case ref == inputs.Object.Ref && declared.Envelope != "":
			return Found(`"` + declared.Envelope + `":{` + e.Live + "}")
		case ref == inputs.Object.Ref:
			return Found(e.Live)
		}
		return e.beside(ref)
	})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func (e Example) beside(ref collectors.Ref) collectors.Reply {
	if reply, given := e.Beside[string(ref.Kind)+ref.Qualifier]; given {
		return reply
	}
	switch ref.Kind {
	case collectors.LambdaTags, collectors.RepositoryTags, collectors.FunctionSigning, collectors.Recursion, collectors.RuntimeManagement:
		return Found("")
	}
	return collectors.Reply{Status: collectors.Absent}
}

// With adds to each witness.
func (e Example) With(live, state, config string) Example {
	e.Live, e.State, e.Config = join(e.Live, live), join(e.State, state), join(e.Config, config)
	return e
}

// Reading gives the example one other reply.
func (e Example) Reading(kind collectors.Kind, qualifier string, reply collectors.Reply) Example {
	e.Beside = map[string]collectors.Reply{string(kind) + qualifier: reply}
	return e
}

func join(first, second string) string {
	if first == "" || second == "" {
		return cmp.Or(first, second)
	}
	return first + "," + second
}
