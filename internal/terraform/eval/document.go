package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// documentBuilder makes a policy from the arguments of a data source, given as JSON.
type documentBuilder func(arguments []byte) (json.RawMessage, error)

// computedDocument returns the builder for a data source that only computes, or nil.
func computedDocument(block string) documentBuilder {
	switch {
	case strings.HasPrefix(block, "data.aws_iam_policy_document."):
		return buildIAMPolicy
	case strings.HasPrefix(block, "data.aws_ecr_lifecycle_policy_document."):
		return buildLifecyclePolicy
	}
	return nil
}

// document evaluates such a data source. The state has only its last result, which may be stale.
func (e *evaluator) document(arguments value, build documentBuilder, at hcl.Range) value {
	var seen origin
	tree := unmasked(e.tree(arguments, &seen))
	indented, minified := unknown(seen.reason), unknown(seen.reason)
	if seen.reason == "" {
		encoded, _ := json.Marshal(tree) // a JSON tree always encodes
		var buffer bytes.Buffer
		if policy, err := build(encoded); err == nil && json.Indent(&buffer, policy, "", "  ") == nil {
			indented, minified = text(buffer.String()), text(string(policy))
		} else {
			indented = unknown(reasonAt("unsupported policy document", at))
			minified = indented
		}
	}
	result := object(map[string]value{"json": indented.from(seen.choice()), "minified_json": minified.from(seen.choice())})
	result.parts.absent, result.parts.deferred = "only the JSON of a policy document is evaluated", true
	return result
}

// decodeArguments refuses an argument that it does not know, since that may change the document.
func decodeArguments[T any](encoded []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// word is a string, to which Terraform also converts numbers and bools.
type word string

// UnmarshalJSON refuses null, whose effect inside a list is up to the provider.
func (w *word) UnmarshalJSON(encoded []byte) error {
	switch encoded[0] {
	case '"':
		return json.Unmarshal(encoded, (*string)(w))
	case '{', '[', 'n':
		return errors.New("not a string")
	}
	*w = word(encoded)
	return nil
}

func (w *word) or(otherwise word) word {
	if w == nil {
		return otherwise
	}
	return *w
}

// oneOrMany is a list whose only member may be written without it.
type oneOrMany[T any] []T

// UnmarshalJSON accepts both spellings.
func (list *oneOrMany[T]) UnmarshalJSON(encoded []byte) error {
	if encoded[0] == '[' || encoded[0] == 'n' {
		return decodeArguments(encoded, (*[]T)(list))
	}
	*list = make([]T, 1)
	return decodeArguments(encoded, &(*list)[0])
}
