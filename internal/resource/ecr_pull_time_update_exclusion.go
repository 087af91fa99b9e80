package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var ecrPullTimeExclusion = &Type{
	Name:     "aws_ecr_pull_time_update_exclusion",
	identity: identity{kind: collectors.PullTimeExclusion, name: "principal_arn"},
	layout:   newLayout(region(), text("principal_arn")),
}
