package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var awsccContainerRecipe = &Type{
	Name:      "awscc_imagebuilder_container_recipe",
	identity:  byARN(collectors.ContainerRecipe),
	envelope:  "containerRecipe",
	immutable: true,
	layout: newLayout(ownTags("tags"), containerRecipeSettings(),
		components("components", "parameters"),
		block("instance_configuration", text("image"), blockDevices("block_device_mappings", text("no_device"))),
		input("image_os_version_override"),
		output("latest_version"),
	),
}
