package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

var awsccFunction = &Type{
	Name:        "awscc_lambda_function",
	identity:    ofFunction(collectors.Function, ""),
	envelope:    "Configuration",
	attachments: functionAttachments,
	companions: func(o Object, state Attributes) []companion {
		companions := append(signingCompanion(o, state), companion{key: "@recursion", ref: o.sibling(collectors.Recursion, "")})
		if isZip(state) {
			companions = append(companions, companion{key: "@runtime", ref: o.sibling(collectors.RuntimeManagement, "")})
		}
		if !terraform.IsUnset(state["capacity_provider_config"]) {
			companions = append(companions, companion{"@scaling", o.sibling(collectors.FunctionScaling, "$LATEST.PUBLISHED"), true})
		}
		return companions
	},
	layout: newLayout(functionSettings(), ownTags("Tags"),
		block("code",
			text("image_uri").guarded(),
			text("source_kms_key_arn"),
			input("s3_bucket", "s3_key", "s3_object_version", "s3_object_storage_mode"),
			input("zip_file").secret()),
		fileSystems("file_system_configs"),
		vpcConfig(flag("ipv_6_allowed_for_dual_stack")),
		durableConfig(number("retention_period_in_days")),
		managedInstances(number("execution_environment_memory_gi_b_per_v_cpu")),
		text("recursive_loop").from("@recursion.RecursiveLoop").or("Terminate").inlined(collectors.Recursion),
		block("runtime_management_config", runtimeManagement()).from("@runtime").inlined(collectors.RuntimeManagement),
		block("function_scaling_config", number("min_execution_environments", "max_execution_environments").generated()).
			from("@scaling.RequestedFunctionScalingConfig").generated(),
		input("publish_to_latest_published"),
		output("snap_start_response"),
		// The state has no digest to compare these with.
		moving("CodeSha256", "SigningJobArn", "SigningProfileVersionArn"),
		moving("@scaling.AppliedFunctionScalingConfig", "@scaling.FunctionArn"),
	),
}
