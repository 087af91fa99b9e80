package resource

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/compare"
)

const tokenKey = "lambda:EventSourceToken"

var errBadPolicy = errors.New("the policy in AWS's reply is not a policy document")

// statements opens a policy. It marks event source tokens as sensitive.
func statements(policy string) ([]map[string]any, error) {
	var document struct{ Statement json.RawMessage }
	if json.Unmarshal([]byte(policy), &document) != nil {
		return nil, errBadPolicy
	}
	var list []map[string]any
	if decodeJSON(document.Statement, &list) != nil {
		list = make([]map[string]any, 1)
		if decodeJSON(document.Statement, &list[0]) != nil {
			return nil, errBadPolicy
		}
	}
	for _, statement := range list {
		conditions, _ := statement["Condition"].(map[string]any)
		for _, tests := range conditions {
			keys, _ := tests.(map[string]any)
			if key, found := member(keys, tokenKey); found {
				keys[key] = compare.Sensitive{Value: keys[key]}
			}
		}
	}
	return list, nil
}

// conditionKey is a condition that has an attribute of its own.
type conditionKey struct{ attribute, operator, key string }

// statementOf makes the extract of a type that is one statement of a Lambda
// policy. Nothing in the statement is dropped: the conditions with no attribute
// stay in "Condition", and the keys with none move to "@rest".
func statementOf(known ...conditionKey) func(map[string]any, Object) (map[string]any, error) {
	return func(reply map[string]any, object Object) (map[string]any, error) {
		list, err := statements(lookupText(reply, "Policy"))
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(list, func(s map[string]any) bool { return s["Sid"] == object.Part })
		if i < 0 {
			return nil, ErrMissing
		}
		rest := list[i]
		flat := map[string]any{}
		for _, key := range []string{"Sid", "Effect", "Principal", "Action", "Resource", "Condition"} {
			flat[key] = rest[key]
			delete(rest, key)
		}
		conditions, _ := flat["Condition"].(map[string]any)
		for _, c := range known {
			tests, _ := conditions[c.operator].(map[string]any)
			if key, found := member(tests, c.key); found {
				flat[strings.ReplaceAll(c.attribute, "_", "")] = tests[key]
				delete(tests, key)
			}
		}
		maps.DeleteFunc(conditions, func(_ string, tests any) bool {
			keys, isMap := tests.(map[string]any)
			return isMap && len(keys) == 0
		})
		flat["@rest"] = rest
		return flat, nil
	}
}

// lonePrincipal unwraps the one principal that AddPermission takes.
func lonePrincipal(value any) any {
	if principals, ok := value.(map[string]any); ok && len(principals) == 1 {
		for _, kind := range []string{"AWS", "Service"} {
			if principal, ok := single(principals[kind]).(string); ok {
				return principal
			}
		}
	}
	return value
}

// restOfStatement declares what a statement holds beyond its attributes.
func restOfStatement(resource func(Object) string) fields {
	return slices.Concat(
		text("effect").or("Allow"),
		text("resource").orElse(func(s *scope) any { return resource(s.object) }),
		tree("condition"),
		tree("statement").from("@rest"),
	).noAttribute().guarded()
}

const retrievalSid = "LambdaECRImageRetrievalPolicy"

// addedByLambda reports whether a statement is the one that Lambda adds to the
// policy of a repository that it pulls from. The id alone proves nothing.
func addedByLambda(statement any) bool {
	principals, _ := lookup(statement, "Principal").(map[string]any)
	return lookup(statement, "Sid") == retrievalSid && lookup(statement, "Effect") == "Allow" &&
		len(principals) == 1 && single(principals["Service"]) == "lambda.amazonaws.com"
}

// lambdasStatement excuses that statement, unless the configuration declares it.
var lambdasStatement = &excuse{"the statement that Lambda adds", func(c excuseCase) bool {
	declared, _ := lookup(c.configured.Value(), "Statement", "Sid").([]any)
	if slices.Contains(declared, any(retrievalSid)) {
		return false
	}
	if len(c.rest) == 0 {
		held, _ := lookup(c.live.Value(), "Statement").([]any)
		_, isDocument := c.other.Value().(map[string]any)
		return !isDocument && len(held) == 1 && addedByLambda(held[0])
	}
	if len(c.rest) < 2 {
		return false
	}
	// A refresh copies it into the state, so either side may have it.
	nothingElse := func(policy compare.Node) bool {
		statement := policy.At(c.rest[:2]).Value()
		return statement == nil || addedByLambda(statement)
	}
	return nothingElse(c.live) && nothingElse(c.other)
}}
