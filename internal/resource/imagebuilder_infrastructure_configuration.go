package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var builderInfrastructure = &Type{
	Name:     "aws_imagebuilder_infrastructure_configuration",
	identity: byARN(collectors.Infrastructure),
	envelope: "infrastructureConfiguration",
	layout: newLayout(region(), tags("tags"), builderObject(),
		text("name", "description", "sns_topic_arn", "subnet_id"),
		text("instance_profile_name", "key_pair").guarded(),
		set("instance_types", "security_group_ids"),
		dictionary("resource_tags"),
		flag("terminate_instance_on_failure").or(true).providerSends(false),
		block("instance_metadata_options", number("http_put_response_hop_limit"), text("http_tokens")),
		block("logging", block("s3_logs", text("s3_bucket_name"), text("s3_key_prefix").or("/"))),
		block("placement", text("availability_zone", "host_id", "host_resource_group_arn"), text("tenancy").or("default")),
		flag("terminate_instance_on_completion").or(true).noAttribute(),
		block("parent_instance", block("auto_scaling_group", text("name"), number("capacity_wait_timeout_seconds"))).noAttribute(),
		echoed("date_updated"),
	),
}
