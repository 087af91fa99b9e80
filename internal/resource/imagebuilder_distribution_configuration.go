package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var builderDistribution = &Type{
	Name:     "aws_imagebuilder_distribution_configuration",
	identity: byARN(collectors.Distribution),
	envelope: "distributionConfiguration",
	layout: newLayout(region(), tags("tags"), builderObject(),
		text("name", "description"),
		blocks("distribution",
			text("region"),
			set("license_configuration_arns"),
			block("ami_distribution_configuration",
				text("name", "description", "kms_key_id"),
				dictionary("ami_tags"),
				set("target_account_ids").guarded(),
				block("launch_permission", set("organization_arns", "organizational_unit_arns", "user_groups", "user_ids")).guarded()),
			block("container_distribution_configuration", text("description"), set("container_tags"), targetRepository()),
			blocks("fast_launch_configuration",
				text("account_id").orElse(ownAccount),
				flag("enabled"),
				number("max_parallel_launches"),
				block("launch_template", text("launch_template_id", "launch_template_name", "launch_template_version")),
				block("snapshot_configuration", number("target_resource_count")),
			).keyedBy("account_id"),
			blocks("launch_template_configuration",
				text("launch_template_id"),
				text("account_id").orElse(ownAccount),
				flag("default").from("setDefaultVersion").providerSends(true),
			).keyedBy("launch_template_id"),
			block("s3_export_configuration", text("disk_image_format", "role_name", "s3_bucket", "s3_prefix")).guarded(),
			blocks("ssm_parameter_configuration",
				text("parameter_name"),
				text("ami_account_id").orElse(ownAccount),
				text("data_type").or("text"),
			).keyedBy("parameter_name"),
		).keyedBy("region"),
		echoed("date_updated"),
		// No call can set it.
		moving("timeoutMinutes"),
	),
}
