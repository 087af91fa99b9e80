package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/rule"
)

var ecrLifecyclePolicy = &Type{
	Name:     "aws_ecr_lifecycle_policy",
	identity: ofRepository(collectors.LifecyclePolicy, "repository"),
	layout: newLayout(region(),
		text("repository").from("@name"),
		document("policy", rule.LifecyclePolicy()).from("lifecyclePolicyText"),
		echoed("registry_id"),
		moving("repositoryName", "lastEvaluatedAt"),
	),
}
