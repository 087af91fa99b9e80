package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

type iamArguments struct {
	Version      *word
	PolicyID     *word    `json:"policy_id"`
	Sources      []string `json:"source_policy_documents"`
	Overrides    []string `json:"override_policy_documents"`
	SourceJSON   string   `json:"source_json"`
	OverrideJSON string   `json:"override_json"`
	Statement    oneOrMany[statementArguments]
}

type statementArguments struct {
	Sid, Effect   *word
	Actions       []word
	NotActions    []word `json:"not_actions"`
	Resources     []word
	NotResources  []word `json:"not_resources"`
	Principals    oneOrMany[principalArguments]
	NotPrincipals oneOrMany[principalArguments] `json:"not_principals"`
	Condition     oneOrMany[conditionArguments]
}

type principalArguments struct {
	Type        word
	Identifiers []word
}

type conditionArguments struct {
	Test, Variable word
	Values         []word
}

// iamPolicy has its fields in the order in which the provider writes them.
type iamPolicy struct {
	Version   word                    `json:",omitempty"`
	ID        word                    `json:"Id,omitempty"`
	Statement oneOrMany[iamStatement] `json:",omitempty"`
}

// iamStatement holds JSON trees where a merged document's own spelling is kept.
type iamStatement struct {
	Sid          word                    `json:",omitempty"`
	Effect       word                    `json:",omitempty"`
	Action       any                     `json:",omitempty"`
	NotAction    any                     `json:",omitempty"`
	Resource     any                     `json:",omitempty"`
	NotResource  any                     `json:",omitempty"`
	Principal    any                     `json:",omitempty"`
	NotPrincipal any                     `json:",omitempty"`
	Condition    map[word]map[word]words `json:",omitempty"`
}

// words is a list that IAM writes as a string when it has one member.
type words []word

// MarshalJSON writes the shorter spelling.
func (w words) MarshalJSON() ([]byte, error) {
	if len(w) == 1 {
		return json.Marshal(w[0])
	}
	return json.Marshal(append([]word{}, w...))
}

// UnmarshalJSON refuses a bare number, which the provider drops from a merged document.
func (w *words) UnmarshalJSON(encoded []byte) error {
	if json.Unmarshal(encoded, new(float64)) == nil {
		return errors.New("a number as the value of a condition")
	}
	return (*oneOrMany[word])(w).UnmarshalJSON(encoded)
}

func buildIAMPolicy(encoded []byte) (json.RawMessage, error) {
	var arguments iamArguments
	if err := decodeArguments(encoded, &arguments); err != nil {
		return nil, err
	}
	own := iamPolicy{Version: arguments.Version.or("2012-10-17"), ID: arguments.PolicyID.or("")}
	for _, statement := range arguments.Statement {
		own.Statement = append(own.Statement, statement.build())
	}
	var policy iamPolicy
	if err := policy.mergeDocuments(append([]string{arguments.SourceJSON}, arguments.Sources...)); err != nil {
		return nil, err
	}
	policy.merge(own)
	if err := policy.mergeDocuments(append(arguments.Overrides, arguments.OverrideJSON)); err != nil {
		return nil, err
	}
	return json.Marshal(policy)
}

func (p *iamPolicy) mergeDocuments(documents []string) error {
	for _, document := range documents {
		if document == "" {
			continue
		}
		var other iamPolicy
		if err := json.Unmarshal([]byte(document), &other); err != nil {
			return err
		}
		for i := range other.Statement {
			s := &other.Statement[i]
			s.Principal, s.NotPrincipal = respellPrincipal(s.Principal), respellPrincipal(s.NotPrincipal)
		}
		p.merge(other)
	}
	return nil
}

// respellPrincipal writes the principal of a merged document as the provider does.
func respellPrincipal(principal any) any {
	byType, _ := principal.(map[string]any)
	for _, identifiers := range byType {
		list, _ := identifiers.([]any)
		slices.SortFunc(list, func(a, b any) int {
			first, _ := a.(string)
			second, _ := b.(string)
			return cmp.Compare(second, first)
		})
	}
	if everyone, _ := json.Marshal(byType); string(everyone) == `{"*":"*"}` || string(everyone) == `{"*":["*"]}` {
		return "*"
	}
	return principal
}

// merge adds the statements of other. One with a Sid takes the place of its namesake.
func (p *iamPolicy) merge(other iamPolicy) {
	p.Version, p.ID = max(p.Version, other.Version), cmp.Or(other.ID, p.ID)
	for _, statement := range other.Statement {
		i := slices.IndexFunc(p.Statement, func(s iamStatement) bool { return s.Sid != "" && s.Sid == statement.Sid })
		if i < 0 {
			p.Statement = append(p.Statement, statement)
		} else {
			p.Statement[i] = statement
		}
	}
}

func (a statementArguments) build() iamStatement {
	s := iamStatement{
		Sid: a.Sid.or(""), Effect: a.Effect.or("Allow"),
		Action: optionalSet(a.Actions), NotAction: optionalSet(a.NotActions),
		Resource: optionalSet(withVariables(a.Resources)), NotResource: optionalSet(withVariables(a.NotResources)),
		Principal: buildPrincipal(a.Principals), NotPrincipal: buildPrincipal(a.NotPrincipals),
		Condition: map[word]map[word]words{},
	}
	for i, c := range a.Condition {
		if slices.ContainsFunc(a.Condition[:i], c.equal) {
			continue
		}
		if s.Condition[c.Test] == nil {
			s.Condition[c.Test] = map[word]words{}
		}
		s.Condition[c.Test][c.Variable] = append(s.Condition[c.Test][c.Variable], withVariables(c.Values)...)
	}
	return s
}

func (c conditionArguments) equal(other conditionArguments) bool {
	return c.Test == other.Test && c.Variable == other.Variable && slices.Equal(c.Values, other.Values)
}

func buildPrincipal(blocks []principalArguments) any {
	if len(blocks) == 0 {
		return nil
	}
	byType := map[word]words{}
	for _, block := range blocks {
		byType[block.Type] = descending(append(byType[block.Type], withVariables(block.Identifiers)...))
	}
	if len(byType) == 1 && slices.Equal(byType["*"], words{"*"}) {
		return "*"
	}
	return byType
}

// descending is a set in the provider's order.
func descending(set []word) words {
	sorted := slices.Compact(slices.Sorted(slices.Values(set)))
	slices.Reverse(sorted)
	return sorted
}

func optionalSet(set []word) any {
	if len(set) == 0 {
		return nil
	}
	return descending(set)
}

// withVariables turns &{...}, which Terraform leaves alone, into IAM's ${...}.
func withVariables(list []word) []word {
	replaced := make([]word, len(list))
	for i, w := range list {
		replaced[i] = word(strings.ReplaceAll(string(w), "&{", "${"))
	}
	return replaced
}
