package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var lambdaInvokeConfig = &Type{
	Name: "aws_lambda_function_event_invoke_config",
	identity: identity{
		kind: collectors.InvokeConfig, name: "function_name", qualifier: "qualifier", unqualified: "$LATEST",
		lambdaName: true, arn: functionARN,
	},
	adjust: qualifierFromName,
	layout: newLayout(region(), functionName(),
		qualifier().or("$LATEST"),
		number("maximum_event_age_in_seconds").or(21600),
		number("maximum_retry_attempts").or(2).zeroCounts(),
		block("destination_config", block("on_failure", text("destination")), block("on_success", text("destination"))),
		moving("FunctionArn", "LastModified"),
	),
}
