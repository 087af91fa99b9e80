package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var builderImage = &Type{
	Name:      "aws_imagebuilder_image",
	identity:  byARN(collectors.Image),
	envelope:  "image",
	immutable: true,
	layout: newLayout(region(), tags("tags"), builderObject(), buildSettings(),
		reference("image_recipe_arn").from("imageRecipe.arn"),
		reference("container_recipe_arn").from("containerRecipe.arn"),
		text("infrastructure_configuration_arn").from("infrastructureConfiguration.arn"),
		text("distribution_configuration_arn").from("distributionConfiguration.arn"),
		text("execution_role").generated().guarded(),
		// The provider keeps them as a set, so the state has lost their order.
		workflows().keyedBy("workflow_arn").generated(),
		block("logging_configuration", text("log_group_name")),
		// A lifecycle policy deprecates and disables images as they age.
		health("status", "FAILED", "CANCELLED", "DELETED").from("state.status"),
		input("timeouts"),
		echoed("name", "version", "os_version", "output_resources"),
		// The first four are copies of objects that have types of their own.
		moving("imageRecipe", "containerRecipe", "infrastructureConfiguration", "distributionConfiguration",
			"type", "buildType", "imageSource", "sourcePipelineArn", "sourcePipelineName", "scanState",
			"deprecationTime", "lifecycleExecutionId", "state.reason", "state.failureContext"),
	),
}
