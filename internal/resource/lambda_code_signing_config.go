package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var lambdaCodeSigningConfig = &Type{
	Name:       "aws_lambda_code_signing_config",
	identity:   byARN(collectors.CodeSigningConfig),
	envelope:   "CodeSigningConfig",
	companions: tagsCompanion(func(o Object) string { return o.Name }),
	layout: newLayout(region(), tags("@tags.Tags"),
		text("description"),
		block("allowed_publishers", set("signing_profile_version_arns")).guarded(),
		block("policies", text("untrusted_artifact_on_deployment").or("Warn")).from("CodeSigningPolicies").guarded(),
		output("arn", "config_id"),
		echoed("last_modified"),
		moving("CodeSigningConfigArn", "CodeSigningConfigId"),
	),
}
