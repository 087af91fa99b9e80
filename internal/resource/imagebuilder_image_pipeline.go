package resource

import (
	"strings"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
)

var builderPipeline = &Type{
	Name:     "aws_imagebuilder_image_pipeline",
	identity: byARN(collectors.Pipeline),
	envelope: "imagePipeline",
	layout: newLayout(region(), tags("tags"), builderObject(), buildSettings(), workflows(),
		text("name", "description", "infrastructure_configuration_arn", "distribution_configuration_arn"),
		reference("image_recipe_arn", "container_recipe_arn"),
		text("execution_role").guarded(),
		text("status").or("ENABLED"),
		block("logging_configuration", text("image_log_group_name", "pipeline_log_group_name")),
		block("schedule",
			text("schedule_expression"),
			text("pipeline_execution_start_condition").or("EXPRESSION_MATCH_AND_DEPENDENCY_UPDATES_AVAILABLE"),
			text("timezone").or("UTC").by(compare.Respell("UTC or Etc/UTC", func(zone string) string { return strings.TrimPrefix(zone, "Etc/") })),
			block("auto_disable_policy", number("failure_count").or(5)).noAttribute()),
		dictionary("image_tags").noAttribute(),
		echoed("date_updated", "date_last_run", "date_next_run"),
		moving("lastRunStatus", "consecutiveFailures"),
	),
}
