package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/rule"
)

var lambdaLayerVersion = codeLayouts(Type{
	Name:        "aws_lambda_layer_version",
	identity:    identity{kind: collectors.LayerVersion, name: "arn", lambdaName: true, arn: layerARN},
	attachments: policyAttachments(collectors.LayerPolicy),
	immutable:   true,
}, "Content.CodeSha256",
	region(), layerName(), signature("Content."),
	text("description", "license_info"),
	set("compatible_architectures", "compatible_runtimes"),
	input("skip_destroy"),
	output("arn"),
	echoed("layer_arn", "version", "created_date"),
	moving("LayerVersionArn", "Content.CodeSize", "Content.Location", "Content.ResolvedS3Object"),
)

func layerName() fields { return text("layer_name").from("@name").by(rule.LambdaName()) }
