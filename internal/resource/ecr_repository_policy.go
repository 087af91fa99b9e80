package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/rule"
)

var ecrRepositoryPolicy = &Type{
	Name:     "aws_ecr_repository_policy",
	identity: ofRepository(collectors.RepositoryPolicy, "repository"),
	layout: newLayout(region(),
		text("repository").from("@name"),
		document("policy", rule.IAMPolicy()).from("policyText").excused(lambdasStatement).guarded(),
		echoed("registry_id"),
		moving("repositoryName"),
	),
}
