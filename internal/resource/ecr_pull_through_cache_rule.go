package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var ecrPullThroughRule = &Type{
	Name:     "aws_ecr_pull_through_cache_rule",
	identity: identity{kind: collectors.PullThroughRule, name: "ecr_repository_prefix"},
	layout: newLayout(region(),
		text("ecr_repository_prefix"),
		text("upstream_registry_url", "credential_arn", "custom_role_arn").guarded(),
		text("upstream_repository_prefix").or("ROOT").guarded(),
		text("upstream_role_arn").noAttribute().guarded(),
		echoed("registry_id"),
		moving("upstreamRegistry", "createdAt", "updatedAt"),
	),
}
