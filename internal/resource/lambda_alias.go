package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
)

var lambdaAlias = &Type{
	Name:        "aws_lambda_alias",
	identity:    ofFunction(collectors.Alias, "name"),
	attachments: policyAttachments(collectors.FunctionPolicy),
	layout: newLayout(region(), functionName(),
		text("name", "description"),
		text("function_version").guarded(),
		block("routing_config", dictionary("additional_version_weights").by(compare.Each(weight))).guarded(),
		output("arn", "invoke_arn"),
		moving("AliasArn", "RevisionId"),
	),
}

var weight = compare.Rewrite("a number, however it is spelled", func(n compare.Node) (compare.Node, bool) {
	return compare.Parse(asNumber(n.Value())), true
})
