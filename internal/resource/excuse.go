package resource

import (
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/rule"
)

// excuse is a named exception that no rewrite of one side can express, because
// it depends on both.
type excuse struct {
	name  string
	holds func(excuseCase) bool
}

// excuseCase is one difference between AWS and another witness.
type excuseCase struct {
	*scope
	// These are the field's nodes, and rest leads from
	// there to the difference.
	live, other, stated, configured compare.Node
	rest                            compare.Path
}

func (c excuseCase) texts() (live, other string) {
	live, _ = c.live.Spelling().(string)
	other, _ = c.other.Spelling().(string)
	return live, other
}

var resolvedWildcard = &excuse{"a wildcard version that AWS resolved", func(c excuseCase) bool {
	live, other := c.texts()
	// A wildcard in the state shows that AWS keeps it as it is here.
	return rule.MatchesWildcard(other, live) && c.stated.Spelling() != other
}}

const aliasReason = "a KMS alias cannot be matched to its key without reading KMS"

// aliasIsUnknown serves where AWS takes a key's alias but reports the key.
var aliasIsUnknown = compare.Rewrite("KMS alias", func(n compare.Node) (compare.Node, bool) {
	key, _ := n.Value().(string)
	return compare.Parse(compare.Unknown{Reason: aliasReason}), rule.IsKeyAlias(key)
})
