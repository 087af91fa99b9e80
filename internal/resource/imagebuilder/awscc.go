package imagebuilder

import (
	"maps"

	"github.com/tfwitness/tfwitness/compare"
	. "github.com/tfwitness/tfwitness/internal/resource"
)

// Awscc lists the awscc types, each by how it departs from its aws type.
var Awscc = []*Type{
	Component.Awscc(Also(Input("uri"), Output("encrypted", "type"), latestVersion)),

	ContainerRecipe.Awscc(Instead("instance_configuration.block_device_mapping.no_device", Text("no_device")),
		Also(Input("dockerfile_template_uri", "platform_override", "image_os_version_override"), latestVersion)),

	Distribution.Awscc(Unsettable("distribution.s3_export_configuration"),
		Renamed("distribution.ami_distribution_configuration.launch_permission", "launch_permission_configuration"),
		Instead("distribution.launch_template_configuration.default", Flag("set_default_version").Or(false).Generated())),

	// Its workflows are a list, which keeps their order.
	Image.Awscc(Instead("workflow", workflows(reference("workflow_arn").Excused(resolvedWildcard)).Generated()),
		Also(Input("deletion_settings", "image_pipeline_execution_settings"), Output("name", "image_id", "image_uri"), latestVersion),
		func(t *Type) { t.Adjust = asThePipelineSays }),

	Pipeline.Awscc(Settable("schedule.auto_disable_policy", "image_tags"), Also(Output("deployment_id"))),

	ImageRecipe.Awscc(Settable("ami_watermarks"), Instead("block_device_mapping.no_device", Text("no_device")),
		Instead("user_data_base64"), Instead("systems_manager_agent"),
		Also(Block("additional_instance_configuration", userData("user_data_override"), systemsManagerAgent()), latestVersion)),

	Infrastructure.Awscc(),
	LifecyclePolicy.Awscc(),
	Workflow.Awscc(Also(Input("uri"), latestVersion)),
}

var latestVersion = Output("latest_version")

// asThePipelineSays serves an image that is one run of a pipeline, and gets from that whatever it does not set.
func asThePipelineSays(_ *Scope, image Attributes) Attributes {
	if image.Get("image_pipeline_execution_settings", "deployment_id") == nil {
		return image
	}
	image = maps.Clone(image)
	for _, name := range []string{
		"image_recipe_arn", "container_recipe_arn", "infrastructure_configuration_arn", "distribution_configuration_arn", "tags",
		"enhanced_image_metadata_enabled", "image_tests_configuration", "image_scanning_configuration", "logging_configuration",
	} {
		if image[name] == nil {
			image[name] = compare.Unknown{Reason: "the pipeline that built it decides"}
		}
	}
	return image
}
