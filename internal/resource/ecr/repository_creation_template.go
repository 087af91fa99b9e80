package ecr

import (
	"github.com/tfwitness/tfwitness/collectors"
	. "github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/rule"
)

// CreationTemplate is the settings of the repositories that ECR creates by itself.
var CreationTemplate = &Type{
	Name:     "aws_ecr_repository_creation_template",
	Identity: Identity{Kind: collectors.CreationTemplate, Name: "prefix", Canonical: rule.TrimPrefixSlash},
	Layout: NewLayout(Region(), encryption(kmsKey().ReadBack()), exclusionFilters(),
		Text("prefix").By(rule.RepositoryPrefix()),
		Text("description"),
		Text("custom_role_arn").AboutAccess(),
		Text("image_tag_mutability").Or("MUTABLE"),
		Set("applied_for"),
		Dictionary("resource_tags"),
		Document("lifecycle_policy", rule.LifecyclePolicy()),
		Document("repository_policy", rule.IAMPolicy()).AboutAccess(),
		Echoed("registry_id"),
		Moving("createdAt", "updatedAt"),
	),
}
