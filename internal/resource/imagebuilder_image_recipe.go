package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var builderImageRecipe = &Type{
	Name:      "aws_imagebuilder_image_recipe",
	identity:  byARN(collectors.ImageRecipe),
	envelope:  "imageRecipe",
	immutable: true,
	layout: newLayout(region(), tags("tags"), versionedObject(),
		reference("parent_image"),
		components("component", "parameter"),
		blockDevices("block_device_mapping", noDeviceFlag()),
		text("working_directory"),
		dictionary("ami_tags"),
		text("user_data_base64").from("additionalInstanceConfiguration.userDataOverride").secret().guarded(),
		block("systems_manager_agent", flag("uninstall_after_build")).from("additionalInstanceConfiguration.systemsManagerAgent"),
		set("ami_watermarks").noAttribute(),
		echoed("platform"),
		moving("type"),
	),
}
