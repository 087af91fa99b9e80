package lambda

import (
	"github.com/tfwitness/tfwitness/collectors"
	. "github.com/tfwitness/tfwitness/internal/resource"
)

// ScalingConfig is how many environments one version of a Managed Instances function may have.
var ScalingConfig = &Type{
	Name:      "aws_lambda_function_scaling_config",
	Identity:  ofFunction(collectors.FunctionScaling, "qualifier"),
	Normalize: recallRequestedScaling,
	Layout: NewLayout(Region(), functionName(), qualifier(),
		scalingLimits().From(requestedScaling),
		Input("timeouts"),
		Output("function_state"),
		Echoed("function_arn"),
		Moving(appliedScaling),
	),
}

const requestedScaling, appliedScaling = "RequestedFunctionScalingConfig", "AppliedFunctionScalingConfig"

func scalingLimits() Fields {
	return Block("function_scaling_config", Number("min_execution_environments").Or(3).ZeroCounts(), Number("max_execution_environments").NoDefault().ZeroCounts())
}

// recallRequestedScaling serves because AWS clears a request once it has taken effect.
func recallRequestedScaling(reply map[string]any) {
	if applied := reply[appliedScaling]; reply[requestedScaling] == nil && applied != nil {
		reply[requestedScaling] = applied
	}
}
