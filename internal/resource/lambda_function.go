package resource

import (
	"slices"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/rule"
)

var lambdaFunction = codeLayouts(Type{
	Name:       "aws_lambda_function",
	identity:   ofFunction(collectors.Function, ""),
	envelope:   "Configuration",
	companions: signingCompanion,
	attachments: func(o Object, state Attributes) []attachmentSource {
		sources := append(functionAttachments(o, state),
			attachmentSource{"recursion_config", false, o.sibling(collectors.Recursion, ""), setting("RecursiveLoop", "Terminate")})
		if isZip(state) {
			sources = append(sources, attachmentSource{
				"runtime_management_config", false, o.sibling(collectors.RuntimeManagement, ""), setting("UpdateRuntimeOn", "Auto")})
		}
		return sources
	},
}, "CodeSha256",
	functionSettings(), region(), tags("Tags"), signature(""),
	text("image_uri").from("Code.ImageUri").guarded(),
	text("source_kms_key_arn").from("Code.SourceKMSKeyArn"),
	fileSystems("file_system_config"),
	vpcConfig(flag("ipv6_allowed_for_dual_stack")),
	durableConfig(number("retention_period").from("RetentionPeriodInDays")),
	managedInstances(number("execution_environment_memory_gib_per_vcpu")),
	input("publish", "publish_to", "skip_destroy", "timeouts", "replace_security_groups_on_destroy", "replacement_security_group_ids"),
	output("invoke_arn", "qualified_arn", "qualified_invoke_arn", "response_streaming_invoke_arn", "version", "last_modified"),
)

// functionSettings declares what the aws and awscc functions spell alike.
func functionSettings() fields {
	return slices.Concat(
		text("function_name").by(rule.LambdaName()).generated(),
		text("role", "handler", "runtime").guarded(),
		text("description", "kms_key_arn"),
		text("package_type").or("Zip"),
		number("memory_size").or(128),
		number("timeout").or(3),
		number("reserved_concurrent_executions").from("Concurrency.ReservedConcurrentExecutions").or(-1).zeroCounts(),
		ordered("architectures").or([]any{"x86_64"}),
		ordered("layers").from("Layers.Arn").guarded(),
		text("code_signing_config_arn").from("@signing.CodeSigningConfigArn").guarded(),
		block("environment", dictionary("variables").secret()),
		block("dead_letter_config", text("target_arn")),
		block("ephemeral_storage", number("size").or(512)),
		block("image_config", ordered("command", "entry_point"), text("working_directory")).
			from("ImageConfigResponse.ImageConfig").guarded(),
		block("logging_config",
			text("log_format").or("Text"),
			text("log_group").orElse(func(s *scope) any { return "/aws/lambda/" + s.object.Name }),
			text("application_log_level", "system_log_level").or("INFO")),
		block("snap_start", text("apply_on").or("None"), echoed("optimization_status")),
		block("tenancy_config", text("tenant_isolation_mode")),
		block("tracing_config", text("mode").or("PassThrough")),
		block("accelerator_config", number("accelerator_memory_size")).noAttribute(),
		block("runtime_config", text("runtime_alias", "runtime_arn")).noAttribute().guarded(),
		health("state", "Failed"),
		health("last_update_status", "Failed").following("state"),
		refusals("Environment.Error", "ImageConfigResponse.Error", "Code.Error", "TagsError"),
		output("arn"),
		moving("FunctionArn", "MasterArn", "Version", "RevisionId", "LastModified", "CodeSize", "ConfigSha256", "RuntimeVersionConfig",
			"StateReason", "StateReasonCode", "LastUpdateStatusReason", "LastUpdateStatusReasonCode",
			"Layers.CodeSize", "Layers.SigningJobArn", "Layers.SigningProfileVersionArn", "@signing.FunctionName",
			"Code.Location", "Code.RepositoryType", "Code.ResolvedImageUri", "Code.ResolvedS3Object"),
	)
}

func fileSystems(name string) fields {
	return blocks(name, text("arn", "local_mount_path"),
		block("s3_files_config", text("direct_s3_read").or("AUTO")).noAttribute())
}

func vpcConfig(dualStack fields) fields {
	return block("vpc_config", set("subnet_ids", "security_group_ids"), dualStack, echoed("vpc_id"))
}

func durableConfig(retention fields) fields {
	return block("durable_config", number("execution_timeout"), retention.or(14), text("kms_key_arn").noAttribute())
}

func managedInstances(memory fields) fields {
	return block("capacity_provider_config", block("lambda_managed_instances_capacity_provider_config",
		text("capacity_provider_arn"), memory.generated(), number("per_execution_environment_max_concurrency").generated()))
}

func isZip(state Attributes) bool { return state.Text("package_type") != "Image" }

// signingCompanion spares image functions, which cannot be signed.
func signingCompanion(o Object, state Attributes) []companion {
	if !isZip(state) {
		return nil
	}
	return []companion{{key: "@signing", ref: o.sibling(collectors.FunctionSigning, "")}}
}

// tagsCompanion reads the tags of a Lambda object whose own reply has none.
func tagsCompanion(arn func(Object) string) func(Object, Attributes) []companion {
	return func(o Object, _ Attributes) []companion {
		return []companion{{key: "@tags", ref: collectors.Ref{Place: o.Place, Kind: collectors.LambdaTags, Name: arn(o)}}}
	}
}
