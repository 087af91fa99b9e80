package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/rule"
)

var awsccRepository = &Type{
	Name:      "awscc_ecr_repository",
	identity:  ofRepository(collectors.Repository, "repository_name"),
	holdsData: true,
	companions: func(o Object, state Attributes) []companion {
		return append(repositoryTags(o, state),
			companion{"@lifecycle", o.sibling(collectors.LifecyclePolicy, ""), true},
			companion{"@policy", o.sibling(collectors.RepositoryPolicy, ""), true})
	},
	layout: newLayout(ownTags("@tags.tags"), repositorySettings(),
		text("repository_name").generated(),
		blocks("image_tag_mutability_exclusion_filters",
			text("image_tag_mutability_exclusion_filter_value").from("filter"),
			text("image_tag_mutability_exclusion_filter_type").from("filterType"),
		).unordered(),
		block("lifecycle_policy",
			document("lifecycle_policy_text", rule.LifecyclePolicy()),
			echoed("registry_id"),
			moving("repositoryName", "lastEvaluatedAt"),
		).from("@lifecycle").inlined(collectors.LifecyclePolicy),
		document("repository_policy_text", rule.IAMPolicy()).from("@policy.policyText").
			excused(lambdasStatement).guarded().inlined(collectors.RepositoryPolicy),
		input("empty_on_delete"),
		output("repository_uri"),
		moving("@policy.registryId", "@policy.repositoryName"),
	),
}
