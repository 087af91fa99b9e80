package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var lambdaRecursionConfig = &Type{
	Name:     "aws_lambda_function_recursion_config",
	identity: ofFunction(collectors.Recursion, ""),
	layout:   newLayout(region(), functionName(), text("recursive_loop").or("Terminate")),
}
