package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/rule"
)

var ecrRegistryPolicy = &Type{
	Name:     "aws_ecr_registry_policy",
	identity: identity{kind: collectors.RegistryPolicy},
	layout:   newLayout(region(), document("policy", rule.IAMPolicy()).from("policyText").guarded(), echoed("registry_id")),
}
