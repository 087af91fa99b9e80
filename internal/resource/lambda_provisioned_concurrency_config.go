package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var lambdaProvisionedConcurrency = &Type{
	Name:     "aws_lambda_provisioned_concurrency_config",
	identity: ofFunction(collectors.ProvisionedConcurrency, "qualifier"),
	layout: newLayout(region(), functionName(), qualifier(),
		number("provisioned_concurrent_executions").from("RequestedProvisionedConcurrentExecutions"),
		health("status", "FAILED"),
		input("skip_destroy", "timeouts"),
		moving("AllocatedProvisionedConcurrentExecutions", "AvailableProvisionedConcurrentExecutions", "LastModified", "StatusReason"),
	),
}
