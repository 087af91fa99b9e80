package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var builderLifecyclePolicy = &Type{
	Name:     "aws_imagebuilder_lifecycle_policy",
	identity: byARN(collectors.ImageLifecycle),
	envelope: "lifecyclePolicy",
	layout: newLayout(region(), tags("tags"), builderObject(),
		text("name", "description", "resource_type"),
		text("execution_role").guarded(),
		text("status").or("ENABLED"),
		blocks("policy_detail",
			block("action", text("type"), block("include_resources", flag("amis", "containers", "snapshots"))),
			block("filter", text("type", "unit"), number("value", "retain_at_least")),
			block("exclusion_rules", dictionary("tag_map"), block("amis",
				flag("is_public"),
				set("regions", "shared_accounts"),
				dictionary("tag_map"),
				block("last_launched", text("unit"), number("value")))),
		).unordered(),
		block("resource_selection", dictionary("tag_map"), blocks("recipe", text("name", "semantic_version")).keyedBy("name")),
		moving("dateUpdated", "dateLastRun"),
	),
}
