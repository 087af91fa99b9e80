package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var lambdaLayerPermission = &Type{
	Name: "aws_lambda_layer_version_permission",
	identity: identity{
		kind: collectors.LayerPolicy, name: "layer_name", qualifier: "version_number", part: "statement_id",
		lambdaName: true, arn: layerARN,
	},
	extract: statementOf(conditionKey{"organization_id", "StringEquals", "aws:PrincipalOrgID"}),
	layout: newLayout(region(), layerName(), grant(), restOfStatement(layerARN),
		number("version_number").from("@qualifier"),
		text("organization_id").guarded(),
		input("skip_destroy"),
		output("policy", "revision_id"),
	),
}
