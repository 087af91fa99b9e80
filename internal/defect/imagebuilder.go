package defect

import (
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/rule"
)

var imageBuilderDefects = []*Defect{
	{
		ID: "imagebuilder-recipe-in-place", Types: []string{"aws_imagebuilder_container_recipe"},
		Fixed: "5.74.0", Verdict: finding.Ineffective,
		Summary: "The provider plans this as an update in place and reports success, but AWS cannot update a recipe.",
		Remedy:  "Raise the recipe's version, or upgrade the aws provider to 5.74.0 or later.",
		URL:     awsReports + "39803",
		covers: func(c Case, path compare.Path) bool {
			inPlace := func(path compare.Path) bool { return passes(path, "target_repository", "parameter") }
			return inPlace(path) && c.onlyDiffersIn(func(path compare.Path) bool { return inPlace(path) || path[0].Key == "tags" })
		},
	},
	{
		ID: "imagebuilder-wildcard-version", Types: []string{"aws_imagebuilder_image_recipe", "aws_imagebuilder_container_recipe"},
		Verdict: finding.Fabricated, Replaces: true,
		Summary: "Image Builder puts a number in the place of an x, and the provider replaces the recipe over that on every plan.",
		Remedy:  "Put version under ignore_changes, or give it in full.",
		URL:     awsReports + "45285",
		cause: func(c Case) string {
			return when(rule.MatchesWildcard(c.configured().Text("version"), c.State.Text("version")) &&
				c.onlyDiffersIn(func(path compare.Path) bool { return path[0].Key == "tags" }), "version")
		},
	},
	{
		ID: "imagebuilder-agent-false-never-sent", Types: []string{"aws_imagebuilder_image_recipe"}, Verdict: finding.Hidden,
		Summary: "The provider takes an unset uninstall_after_build for false, so it plans nothing when false is added.",
		Remedy:  "Raise the recipe's version.",
		URL:     awsReports + "31619",
		covers: func(c Case, path compare.Path) bool {
			const block = "systems_manager_agent"
			// Where the state has no block at all, the provider does see one being added.
			blocks, _ := c.State[block].([]any)
			return path[0].Key == block && len(blocks) > 0 && c.Wanted.At(path).Value() == false && !c.Live.At(path).Written() &&
				c.onlyDiffersIn(func(other compare.Path) bool { return other[0].Key == block || other[0].Key == "tags" })
		},
	},
	{
		ID: "imagebuilder-omitted-tests", Types: []string{"aws_imagebuilder_image_pipeline"}, Verdict: finding.Hidden,
		Summary: "With no block for tests, scanning or workflows, the provider accepts whatever AWS holds.",
		Remedy:  "Add the block, with the values that you want.",
		covers: func(c Case, path compare.Path) bool {
			return c.omitsOneOf(path, "image_tests_configuration", "image_scanning_configuration", "workflow")
		},
	},
	{
		ID: "imagebuilder-omitted-timezone", Types: []string{"aws_imagebuilder_image_pipeline"}, Verdict: finding.Hidden,
		Summary: "The provider takes a schedule's omitted timezone to mean whatever AWS holds.",
		Remedy:  "Write the timezone that you want into the configuration.",
		covers: func(c Case, path compare.Path) bool {
			return passes(path, "timezone") && !c.omits("schedule") && c.omits("schedule", "timezone")
		},
	},
	{
		ID: "imagebuilder-omitted-user-data", Types: []string{"aws_imagebuilder_image_recipe"}, Verdict: finding.Hidden,
		Summary: "The provider plans nothing when user_data_base64 is taken out, so every build still runs it.",
		Remedy:  "Raise the recipe's version.",
		covers:  func(c Case, path compare.Path) bool { return c.omittedAlone(path, "user_data_base64") },
	},
	{
		ID: "imagebuilder-omitted-is-public", Types: []string{"aws_imagebuilder_lifecycle_policy"},
		Fixed: "6.10.0", Verdict: finding.Fabricated, Replaces: true, Taints: true,
		Summary: "An omitted is_public reads back as false, so the provider fails its own check and taints a correct policy.",
		Remedy:  "Set is_public = false or upgrade the aws provider to 6.10.0 or later, then run terraform untaint.",
		URL:     awsReports + "43752",
		cause: func(c Case) string {
			for _, detail := range c.Wanted.At(compare.Keys("policy_detail")).Children() {
				amis := detail.At(compare.Keys("exclusion_rules", "amis"))
				if c.Tainted && amis.Written() && !amis.At(compare.Keys("is_public")).Written() {
					return "policy_detail"
				}
			}
			return ""
		},
	},
}
