package lambda

import (
	"slices"

	"github.com/tfwitness/tfwitness/compare"
	. "github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/rule"
)

// alsoAsPublished declares settings of $LATEST that $LATEST.PUBLISHED must have too.
func alsoAsPublished(declared ...Fields) Fields {
	settings := slices.Concat(declared...)
	return slices.Concat(settings, Moving("@published"),
		Block("latest_published", settings, Text("version"), Text("code_sha256").AboutCode().SetVia(codeInputs...)).
			From("@published").Expected(asRecorded).Excused(reportedAlready))
}

func asRecorded(s *Scope) (stated, wanted any) {
	if s.Reply["@published"] == nil {
		publishes := s.State.Text("publish") == "true" && s.State.Text("publish_to") != "" || s.State.Text("publish_to_latest_published") == "true"
		if !publishes || !onManagedInstances(s.State) {
			return nil, nil
		}
		// Its absence is one difference, not one for each setting.
		return map[string]any{"version": rule.LatestPublished}, nil
	}
	expected := s.State.With("version", rule.LatestPublished)
	if expected.Text("code_sha256") == "" {
		// awscc records no digest.
		expected["code_sha256"] = s.Reply["CodeSha256"]
	}
	return map[string]any(expected), nil
}

// reportedAlready leaves a difference to the attribute itself where $LATEST has it too.
var reportedAlready = &Excuse{Name: "the same as in $LATEST", Holds: func(c ExcuseCase) bool {
	setting := c.Path[1:]
	if len(setting) == 0 || setting[0].Key == "version" {
		return false
	}
	if setting[0].Key == "last_update_status" && c.Whole.At(compare.Keys(c.Path[0].Key, "state")).Written() {
		return true
	}
	latest := c.Whole.At(setting)
	return latest.Known() && compare.Equal(c.Whole.At(c.Path), latest)
}}
