package config

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

const day = 24 * time.Hour

// scalar reads a value as it was typed, whatever type YAML would give it.
func (r *reader) scalar(read field) field {
	return func(key string, n *yaml.Node) {
		switch {
		case n.Kind != yaml.ScalarNode:
			r.fail(n, "%s must be a single value, not a list or a mapping", key)
		case isNull(n) || strings.TrimSpace(n.Value) == "":
			r.fail(n, "%s has no value", key)
		default:
			read(key, n)
		}
	}
}

// optional lets a key with no value stand for its default.
func optional(read field) field {
	return func(key string, n *yaml.Node) {
		if n.Kind != yaml.ScalarNode || !isNull(n) && n.Value != "" {
			read(key, n)
		}
	}
}

// checked reads a value that is no secret. rule says what accept demands.
func (r *reader) checked(rule string, accept func(string) bool) field {
	return r.scalar(func(key string, n *yaml.Node) {
		if !accept(strings.TrimSpace(n.Value)) {
			r.fail(n, "%s %s, not %s", key, rule, show(n.Value))
		}
	})
}

func (r *reader) text(into *string) field {
	return r.scalar(func(_ string, n *yaml.Node) { *into = strings.TrimSpace(n.Value) })
}

func (r *reader) filePath(into *string) field {
	return r.checked("must be a path on this machine", func(path string) bool {
		*into = r.resolve(path)
		return path != "-" && !strings.Contains(path, "://")
	})
}

func (r *reader) matching(into *string, valid func(string) bool, rule string) field {
	return r.checked(rule, func(value string) bool {
		*into = value
		return valid(value)
	})
}

func (r *reader) oneOf(into *string, choices ...string) field {
	valid := func(value string) bool { return slices.Contains(choices, value) }
	return r.matching(into, valid, "must be one of "+strings.Join(choices, ", "))
}

func (r *reader) boolean(into *bool) field {
	return r.checked("must be true or false", func(value string) bool {
		value = strings.ToLower(value)
		*into = slices.Contains([]string{"true", "yes", "on"}, value)
		return *into || slices.Contains([]string{"false", "no", "off"}, value)
	})
}

func (r *reader) count(into *int) field {
	return r.checked("must be a whole number from 1 up", func(value string) bool {
		var err error
		*into, err = strconv.Atoi(value)
		return err == nil && *into >= 1
	})
}

func (r *reader) share(into *float64) field {
	return r.checked("must be a number from 0 to 1", func(value string) bool {
		var err error
		*into, err = strconv.ParseFloat(value, 64)
		return err == nil && *into >= 0 && *into <= 1
	})
}

func (r *reader) duration(into *time.Duration) field {
	return r.checked("must be a duration from 1s up, such as 30s, 5m, 12h or 90d", func(value string) bool {
		if number, ok := strings.CutSuffix(value, "d"); ok {
			days, err := strconv.ParseUint(number, 10, 16)
			*into = time.Duration(days) * day
			return err == nil && days > 0
		}
		var err error
		*into, err = time.ParseDuration(value)
		return err == nil && *into >= time.Second
	})
}

func (r *reader) date(into *time.Time) field {
	return r.checked("must be a date, as YYYY-MM-DD", func(value string) bool {
		var err error
		*into, err = time.Parse(time.DateOnly, value)
		return err == nil
	})
}

func isAddress(address string) bool {
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	return err == nil
}
