package resource

import (
	"errors"
	"strconv"
	"sync"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/rule"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// Attachment is something that hangs on a managed object, whoever put it there.
type Attachment struct {
	Object Object
	// Path names it, starting with its sort: policy[Sid=contractor].
	Path    compare.Path
	Value   compare.Node
	Guarded bool
	// Err is set instead of Object and Value when AWS would not list this sort.
	Err error
}

// attachmentSource lists one sort of attachment from one read.
type attachmentSource struct {
	sort    string
	guarded bool
	ref     collectors.Ref
	list    func(*Sweep, collectors.Ref) ([]Attachment, error)
}

// Sweep finds attachments. It serves one pass, and is safe for concurrent use.
type Sweep struct {
	read Reader

	mu sync.Mutex
	// mappings holds each region's event source mappings, by function.
	mappings map[collectors.Place]map[string][]map[string]any
}

// NewSweep starts a sweep.
func NewSweep(read Reader) *Sweep {
	return &Sweep{read: read, mappings: map[collectors.Place]map[string][]map[string]any{}}
}

// AttachmentReads lists what must be read from AWS to find an object's attachments.
func (t *Type) AttachmentReads(object Object, state Attributes) []collectors.Ref {
	var refs []collectors.Ref
	for _, source := range t.sourcesOf(object, state) {
		refs = append(refs, source.ref)
	}
	return refs
}

func (t *Type) sourcesOf(object Object, state Attributes) []attachmentSource {
	if t.attachments == nil {
		return nil
	}
	return t.attachments(object, state)
}

// Attached lists what hangs on a resource's object.
func (s *Sweep) Attached(w *Witnesses) []Attachment {
	var all []Attachment
	for _, source := range w.Type.sourcesOf(w.Object, w.State) {
		ref := source.ref
		if ref.Name == "" {
			// A listing of the whole region is narrowed to this object.
			ref.Name = w.Object.Name
		}
		found, err := source.list(s, ref)
		if err != nil && !errors.Is(err, ErrMissing) {
			found = []Attachment{{Err: err}}
		}
		for _, a := range found {
			a.Path, a.Guarded = append(compare.Keys(source.sort), a.Path...), source.guarded
			all = append(all, a)
		}
	}
	return all
}

func labelled(key, value string) compare.Path {
	if value == "" {
		return nil
	}
	return compare.Path{{Element: true, Label: key + "=" + value}}
}

func pickMembers(object map[string]any, keys ...string) compare.Node {
	picked := map[string]any{}
	for _, key := range keys {
		if !terraform.IsUnset(object[key]) {
			picked[key] = object[key]
		}
	}
	return compare.Parse(picked)
}

// perQualifier lists a function's attachments of one kind, of which each alias
// or version has at most one. Only the shown members are kept.
func perQualifier(kind collectors.Kind, arnKey string, shown ...string) func(*Sweep, collectors.Ref) ([]Attachment, error) {
	return func(s *Sweep, ref collectors.Ref) ([]Attachment, error) {
		items, err := decode[[]map[string]any](s.read, ref)
		var found []Attachment
		for _, item := range items {
			_, qualifier := rule.SplitLambdaName(lookupText(item, arnKey))
			if qualifier == "$LATEST" {
				qualifier = ""
			}
			found = append(found, Attachment{
				Object: Object{Ref: Object{Ref: ref}.sibling(kind, qualifier)},
				Path:   labelled("qualifier", qualifier), Value: pickMembers(item, shown...),
			})
		}
		return found, err
	}
}

// setting lists a setting that every function has, unless it is at its default.
func setting(key, usual string) func(*Sweep, collectors.Ref) ([]Attachment, error) {
	return func(s *Sweep, ref collectors.Ref) ([]Attachment, error) {
		reply, err := decode[map[string]any](s.read, ref)
		if value := lookupText(reply, key); value != "" && value != usual {
			return []Attachment{{Object: Object{Ref: ref}, Value: compare.Parse(value)}}, nil
		}
		return nil, err
	}
}

func (s *Sweep) triggers(ref collectors.Ref) ([]Attachment, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mappings[ref.Place] == nil {
		items, err := decode[[]map[string]any](s.read, collectors.Ref{Place: ref.Place, Kind: ref.Kind})
		if err != nil {
			return nil, err
		}
		byFunction := map[string][]map[string]any{}
		for _, item := range items {
			name, _ := rule.SplitLambdaName(lookupText(item, "FunctionArn"))
			byFunction[name] = append(byFunction[name], item)
		}
		s.mappings[ref.Place] = byFunction
	}
	var found []Attachment
	for _, item := range s.mappings[ref.Place][ref.Name] {
		if uuid := lookupText(item, "UUID"); item["State"] != "Deleting" {
			found = append(found, Attachment{
				Object: Object{Ref: collectors.Ref{Place: ref.Place, Kind: collectors.Mapping, Name: uuid}},
				Path:   labelled("uuid", uuid), Value: pickMembers(item, "EventSourceArn", "SelfManagedEventSource", "FunctionArn"),
			})
		}
	}
	return found, nil
}

// policyStatements lists the statements of a function's, alias's or layer's policy.
func (s *Sweep) policyStatements(ref collectors.Ref) ([]Attachment, error) {
	reply, err := decode[map[string]any](s.read, ref)
	if err != nil {
		return nil, err
	}
	list, err := statements(lookupText(reply, "Policy"))
	var found []Attachment
	for i, statement := range list {
		if ref.Kind == collectors.FunctionPolicy && opensURL(statement) {
			if public, err := s.hasPublicURL(ref); err != nil {
				return nil, err
			} else if public {
				continue
			}
		}
		sid := lookupText(statement, "Sid")
		path := labelled("Sid", sid)
		if sid == "" {
			path, sid = compare.Path{{Element: true, Index: i}}, "#"+strconv.Itoa(i)
		}
		found = append(found, Attachment{Object: Object{ref, sid}, Path: path, Value: compare.Parse(statement)})
	}
	return found, err
}

// opensURL reports whether a statement is one of the two that the provider adds
// for a public URL. Without its condition it would open more than the URL.
func opensURL(statement map[string]any) bool {
	switch statement["Sid"] {
	case "FunctionURLAllowPublicAccess":
		return single(statement["Action"]) == "lambda:InvokeFunctionUrl"
	case "FunctionURLAllowInvokeAction":
		return single(statement["Action"]) == "lambda:InvokeFunction" &&
			lookupText(statement, "Condition", "Bool", "lambda:InvokedViaFunctionUrl") == "true"
	}
	return false
}

func (s *Sweep) hasPublicURL(policy collectors.Ref) (bool, error) {
	url, err := decode[map[string]any](s.read, Object{Ref: policy}.sibling(collectors.FunctionURL, policy.Qualifier))
	if errors.Is(err, ErrMissing) {
		return false, nil
	}
	return url["AuthType"] == "NONE", err
}

// repositoryDocument lists a repository's policy of one kind.
func repositoryDocument(key string) func(*Sweep, collectors.Ref) ([]Attachment, error) {
	return func(s *Sweep, ref collectors.Ref) ([]Attachment, error) {
		reply, err := decode[map[string]any](s.read, ref)
		if err != nil {
			return nil, err
		}
		text := lookupText(reply, key)
		if list, _ := statements(text); len(list) == 1 && addedByLambda(list[0]) {
			return nil, nil
		}
		value := compare.Parse(compare.Parse(text).Apply(compare.Document()).Value())
		return []Attachment{{Object: Object{Ref: ref}, Value: value}}, nil
	}
}

func policyAttachments(kind collectors.Kind) func(Object, Attributes) []attachmentSource {
	return func(o Object, _ Attributes) []attachmentSource {
		return []attachmentSource{{"policy", true, o.sibling(kind, o.Qualifier), (*Sweep).policyStatements}}
	}
}

func functionAttachments(o Object, _ Attributes) []attachmentSource {
	return []attachmentSource{
		{"policy", true, o.sibling(collectors.FunctionPolicy, ""), (*Sweep).policyStatements},
		{"url", true, o.sibling(collectors.FunctionURLs, ""), perQualifier(collectors.FunctionURL, "FunctionArn", "AuthType", "FunctionUrl")},
		{"alias", false, o.sibling(collectors.Aliases, ""), perQualifier(collectors.Alias, "AliasArn", "Name", "FunctionVersion")},
		{"event_source_mapping", false, collectors.Ref{Place: o.Place, Kind: collectors.Mappings}, (*Sweep).triggers},
		{"event_invoke_config", false, o.sibling(collectors.InvokeConfigs, ""),
			perQualifier(collectors.InvokeConfig, "FunctionArn", "DestinationConfig", "MaximumRetryAttempts", "MaximumEventAgeInSeconds")},
		{"provisioned_concurrency", false, o.sibling(collectors.ProvisionedConcurrencies, ""),
			perQualifier(collectors.ProvisionedConcurrency, "FunctionArn", "RequestedProvisionedConcurrentExecutions")},
	}
}
