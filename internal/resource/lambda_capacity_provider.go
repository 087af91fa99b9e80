package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var lambdaCapacityProvider = &Type{
	Name:       "aws_lambda_capacity_provider",
	identity:   identity{kind: collectors.CapacityProvider, name: "name", arn: capacityProviderARN},
	envelope:   "CapacityProvider",
	companions: tagsCompanion(capacityProviderARN),
	layout: newLayout(region(), tags("@tags.Tags"),
		text("name").from("@name"),
		text("kms_key_arn"),
		block("capacity_provider_scaling_config",
			number("max_vcpu_count").generated(),
			text("scaling_mode").or("Auto"),
			blocks("scaling_policies", text("predefined_metric_type"), number("target_value")).keyedBy("predefined_metric_type"),
		).generated(),
		block("instance_requirements", set("allowed_instance_types", "excluded_instance_types"), set("architectures").generated()).generated(),
		block("permissions_config", text("capacity_provider_operator_role_arn")).guarded(),
		block("vpc_config", set("security_group_ids", "subnet_ids")),
		block("propagate_tags", text("mode").or("None"), dictionary("explicit_tags")).noAttribute(),
		block("telemetry_config", block("logging_config",
			text("log_group").orElse(func(s *scope) any { return "/aws/lambda/capacity-provider/" + s.object.Name }),
			text("system_log_level").or("INFO"))).noAttribute(),
		health("state", "Failed"),
		input("timeouts"),
		output("arn"),
		moving("CapacityProviderArn", "LastModified"),
	),
}

func capacityProviderARN(o Object) string { return o.arn("lambda", "capacity-provider:"+o.Name) }
