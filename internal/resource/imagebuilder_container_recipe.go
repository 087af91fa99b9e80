package resource

import (
	"slices"

	"github.com/tfwitness/tfwitness/collectors"
)

var builderContainerRecipe = &Type{
	Name:      "aws_imagebuilder_container_recipe",
	identity:  byARN(collectors.ContainerRecipe),
	envelope:  "containerRecipe",
	immutable: true,
	layout: newLayout(region(), tags("tags"), containerRecipeSettings(),
		components("component", "parameter"),
		block("instance_configuration", text("image"), blockDevices("block_device_mapping", noDeviceFlag())),
	),
}

func containerRecipeSettings() fields {
	return slices.Concat(versionedObject(), targetRepository(),
		fetchedText("dockerfile_template_data", "dockerfile_template_uri"),
		reference("parent_image"),
		text("container_type", "kms_key_id", "working_directory"),
		input("platform_override"),
		echoed("encrypted", "platform"),
	)
}
