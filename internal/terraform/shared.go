package terraform

import "encoding/json"

// shared keeps one value for each text, since thousands of instances repeat
// the same names, dependencies and sensitive paths.
type shared[T any] map[string]T

func (s *shared[T]) get(text string, parse func() (T, error)) (T, error) {
	if value, ok := (*s)[text]; ok {
		return value, nil
	}
	value, err := parse()
	if err != nil {
		return value, err
	}
	if *s == nil {
		*s = shared[T]{}
	}
	(*s)[text] = value
	return value, nil
}

// decode gives the zero value for a member that is absent.
func (s *shared[T]) decode(raw json.RawMessage) (T, error) {
	return s.get(string(raw), func() (value T, err error) {
		if len(raw) > 0 {
			err = json.Unmarshal(raw, &value)
		}
		return value, err
	})
}
