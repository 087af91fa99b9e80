package resource

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// Reader gives what AWS holds.
type Reader func(collectors.Ref) collectors.Reply

// ErrMissing says that AWS does not have the object.
var ErrMissing = errors.New("AWS does not have it")

// notOfferedError says that the region or the object lacks a feature. To whoever
// only looks for what is there, that is ErrMissing.
type notOfferedError struct{ refusal error }

func (e notOfferedError) Error() string      { return e.refusal.Error() }
func (notOfferedError) Is(target error) bool { return target == ErrMissing }

// Companion is a further read that a type's fields need. Its reply is mounted
// in the main one under its key.
type Companion struct {
	Key string
	Ref collectors.Ref
	// Envelope is the member of its reply whose own members are lifted to the top.
	Envelope string
	// MayBeAbsent is set when "not found" means "not set".
	MayBeAbsent bool
}

// Decode reads one reply as JSON. The error is ErrMissing, or says why AWS would not tell.
func Decode[T any](read Reader, ref collectors.Ref) (T, error) {
	var tree T
	reply := read(ref)
	if reply.NotOffered != nil {
		return tree, notOfferedError{reply.NotOffered}
	}
	switch reply.Status {
	case collectors.Absent:
		return tree, ErrMissing
	case collectors.Found:
		if decodeJSON(reply.Body, &tree) != nil {
			return tree, fmt.Errorf("%s: AWS's reply has an unexpected shape", ref.Kind)
		}
		return tree, nil
	default:
		return tree, reply.Err
	}
}

func decodeJSON[T any](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// fetch assembles the one tree that a type's fields are declared against. The
// companions that are not offered are left out of it, and given by key.
func (t *Type) fetch(read Reader, object Object, state Attributes) (reply map[string]any, unoffered map[string]error, err error) {
	reply, err = Decode[map[string]any](read, object.Ref)
	if lack, is := errors.AsType[notOfferedError](err); is {
		// The state has it, so AWS's refusal to speak of it does not prove it gone.
		err = lack.refusal
	}
	if err != nil {
		return nil, nil, err
	}
	if reply, err = t.open(reply, object); err != nil {
		return nil, nil, err
	}
	if err := t.await(read, reply, object); err != nil {
		return nil, nil, err
	}
	reply["@name"], reply["@qualifier"], reply["@region"], reply["@arn"] = object.Name, object.Qualifier, object.Region, t.ARN(object)
	unoffered = map[string]error{}
	for _, c := range t.companionsOf(object, state) {
		tree, err := Decode[map[string]any](read, c.Ref)
		switch _, notOffered := errors.AsType[notOfferedError](err); {
		case err == nil:
			lift(tree, c.Envelope)
			reply[c.Key] = tree
		case notOffered:
			unoffered[c.Key] = err
		case !c.MayBeAbsent || !errors.Is(err, ErrMissing):
			reply[c.Key] = compare.Unreadable{Reason: err.Error()}
		}
	}
	if t.Normalize != nil {
		t.Normalize(reply)
	}
	return reply, unoffered, nil
}

// await fails unless the object that this one awaits is absent or known to be at rest.
func (t *Type) await(read Reader, reply map[string]any, object Object) error {
	if t.Awaits == nil {
		return nil
	}
	if ref, awaits := t.Awaits(reply, object); awaits {
		return read(ref).Err
	}
	return nil
}

// open lifts the object out of its reply.
func (t *Type) open(reply map[string]any, object Object) (map[string]any, error) {
	if len(reply) == 0 {
		return nil, fmt.Errorf("%s: AWS's reply is empty", object.Kind)
	}
	if t.Extract != nil {
		return t.Extract(reply, object)
	}
	if t.Envelope != "" && !lift(reply, t.Envelope) {
		return nil, fmt.Errorf("%s: AWS's reply has no %s", object.Kind, t.Envelope)
	}
	return reply, nil
}

// lift replaces a member of a reply by its own members, and reports whether it had any.
func lift(reply map[string]any, envelope string) bool {
	key, _ := Member(reply, envelope)
	inner, _ := reply[key].(map[string]any)
	delete(reply, key)
	maps.Copy(reply, inner)
	return len(inner) > 0
}

// markRefusals makes unreadable what an error inside the reply stands in for.
// Only the code is kept: AWS marks the message as sensitive.
func markRefusals(declared Fields, reply map[string]any) {
	for _, f := range declared {
		if f.role == implied {
			inner, _ := reply[f.api[0]].(map[string]any)
			markRefusals(f.children, inner)
		}
		if f.role != refusal {
			continue
		}
		if failure := Lookup(reply, f.api...); !terraform.IsUnset(failure) {
			reason := "AWS answered with an error in its place: " + LookupText(failure, "ErrorCode")
			reply[strings.TrimSuffix(f.api[0], "Error")] = compare.Unreadable{Reason: reason}
		}
	}
}

// dateFields are where the three services say when an object last changed.
var dateFields = []string{
	"LastModified", "LastModifiedTime", "CreatedDate", "createdAt", "updatedAt", "dateCreated", "dateUpdated",
}

func lastChange(reply map[string]any) time.Time {
	var latest time.Time
	for _, name := range dateFields {
		if moment := ParseMoment(reply[name]); moment.After(latest) {
			latest = moment
		}
	}
	return latest
}

// ParseMoment reads a time in any of the ways that AWS writes one. It is zero for anything else.
func ParseMoment(value any) time.Time {
	switch spelled := value.(type) {
	case json.Number:
		if seconds, err := spelled.Float64(); err == nil {
			return time.UnixMilli(int64(seconds * 1000))
		}
	case string:
		// Lambda writes its zone without the colon.
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05-0700"} {
			if moment, err := time.Parse(layout, spelled); err == nil {
				return moment
			}
		}
	}
	return time.Time{}
}
