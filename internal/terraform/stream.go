package terraform

import (
	"encoding/json"
	"errors"
	"io"
)

var errShape = errors.New("unexpected JSON value")

// stream walks a JSON document, so that only one small part is in memory at a time.
type stream struct{ *json.Decoder }

func newStream(r io.Reader) stream {
	decoder := json.NewDecoder(r)
	decoder.UseNumber()
	return stream{decoder}
}

// document is object for the top level, after which the input must end.
func (s stream) document(member func(name string) error) error {
	if !s.More() {
		if _, err := s.Token(); !errors.Is(err, io.EOF) {
			return err
		}
		return errEmpty
	}
	if err := s.object(member); err != nil {
		return err
	}
	_, err := s.Token()
	switch {
	case errors.As(err, new(unreadable)), errors.Is(err, errTooLarge):
		return err
	case errors.Is(err, io.EOF):
		return nil
	default:
		return errTrailing
	}
}

// object calls member at each value of an object, which member must consume.
func (s stream) object(member func(name string) error) error {
	return s.container('{', func() error {
		token, err := s.Token()
		if err != nil {
			return err
		}
		name, _ := token.(string)
		return member(name)
	})
}

// array calls element at each value of an array, which element must consume.
func (s stream) array(element func() error) error {
	return s.container('[', element)
}

// container takes null for empty, as Terraform does.
func (s stream) container(opening json.Delim, each func() error) error {
	token, err := s.Token()
	if err != nil || token == nil {
		return err
	}
	if token != opening {
		return errShape
	}
	for s.More() {
		if err := each(); err != nil {
			return err
		}
	}
	_, err = s.Token()
	return err
}

func (s stream) skip() error {
	return s.Decode(&ignored{})
}

type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

// members is the set of a document's top-level names, which tell what it is.
type members map[string]bool

func (m members) ofPlan() bool {
	return m["format_version"] && (m["planned_values"] || m["resource_changes"] || m["resource_drift"])
}

func (m members) ofShownState() bool { return m["format_version"] && m["values"] }

func (m members) ofRawState() bool { return m["version"] && m["resources"] }
