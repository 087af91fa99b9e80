package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/rule"
)

var ecrCreationTemplate = &Type{
	Name:     "aws_ecr_repository_creation_template",
	identity: identity{kind: collectors.CreationTemplate, name: "prefix"},
	layout: newLayout(region(), encryption(), exclusionFilters(),
		text("prefix", "description"),
		text("custom_role_arn").guarded(),
		text("image_tag_mutability").or("MUTABLE"),
		set("applied_for"),
		dictionary("resource_tags"),
		document("lifecycle_policy", rule.LifecyclePolicy()),
		document("repository_policy", rule.IAMPolicy()).guarded(),
		echoed("registry_id"),
		moving("createdAt", "updatedAt"),
	),
}
