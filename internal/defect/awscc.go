package defect

import (
	"slices"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/resource/types"
)

// awsccDefects are those of the code that all of that provider's types share.
var awsccDefects = []*Defect{
	{
		ID: "awscc-write-only-copied", Types: []string{"awscc_lambda_function", "awscc_ecr_pull_through_cache_rule"}, Verdict: finding.Hidden,
		Summary: "Cloud Control never returns this attribute, so each refresh copies it from the previous state.",
		Remedy:  "Find out who changed it. Set it back in AWS, or give it another value in the configuration and apply.",
		covers: func(c Case, path compare.Path) bool {
			return passes(path[:1], "code", "snap_start", "credential_arn", "custom_role_arn") && compare.Equal(c.Wanted.At(path), c.Stated.At(path))
		},
	},
	{
		ID: "awscc-omitted-stays", Types: awsccTypes(), Since: "0.33.0", Verdict: finding.Hidden,
		Summary: "The provider takes whatever AWS holds for an attribute that the configuration omits, so removing one changes nothing.",
		Remedy:  "Write the value that you want, even if it is the default or empty, and apply. Or remove the setting in AWS.",
		URL:     awsccChanges + "667",
		covers: func(c Case, path compare.Path) bool {
			// An empty list is a value here, and any edit of a value may replace the resource.
			omitted := func(path compare.Path) bool { return c.Config != nil && c.configured()[path[0].Key] == nil }
			_, hasAttribute := c.State[path[0].Key]
			return hasAttribute && omitted(path) && c.onlyDiffersIn(omitted) &&
				slices.ContainsFunc(c.Differences(c.Wanted), func(differs compare.Path) bool { return differs[0] == path[0] })
		},
	},
}

func awsccTypes() (names []string) {
	for _, t := range types.All() {
		if t.ViaCloudControl() {
			names = append(names, t.Name)
		}
	}
	return names
}
