package resource

import (
	"slices"

	"github.com/tfwitness/tfwitness/collectors"
)

var lambdaRuntimeManagement = &Type{
	Name:     "aws_lambda_runtime_management_config",
	identity: ofFunction(collectors.RuntimeManagement, "qualifier"),
	adjust:   qualifierFromName,
	layout:   newLayout(region(), functionName(), qualifier(), runtimeManagement(), output("function_arn")),
}

func runtimeManagement() fields {
	return slices.Concat(text("update_runtime_on").or("Auto"), text("runtime_version_arn").guarded(), moving("FunctionArn"))
}
