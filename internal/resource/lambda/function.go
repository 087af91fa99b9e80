package lambda

import (
	"slices"

	"github.com/tfwitness/tfwitness/collectors"
	. "github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/rule"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// Function is a function and its code.
var Function = codeLayouts(Type{
	Name:        "aws_lambda_function",
	Identity:    ofFunction(collectors.Function, ""),
	Envelope:    "Configuration",
	Companions:  functionCompanions,
	Attachments: functionAndSettingAttachments,
	Runs:        runningCode,
	Publishes:   publishedVersions,
}, "CodeSha256",
	functionSettings(), Region(), Tags("Tags"), signature(""),
	Text("image_uri").From("Code.ImageUri").AboutCode(),
	Text("source_kms_key_arn").From("Code.SourceKMSKeyArn"),
	durableConfig(Number("retention_period").From("RetentionPeriodInDays")),
	alsoAsPublished(versionSettings(),
		fileSystems("file_system_config"),
		vpcConfig(Flag("ipv6_allowed_for_dual_stack")),
		managedInstances(Number("execution_environment_memory_gib_per_vcpu"))),
	Input("publish", "publish_to", "skip_destroy", "timeouts", "replace_security_groups_on_destroy", "replacement_security_group_ids"),
	Output("invoke_arn", "qualified_arn", "qualified_invoke_arn", "response_streaming_invoke_arn", "version", "last_modified"),
)

// functionSettings declares, with versionSettings, what the aws and awscc functions spell alike.
func functionSettings() Fields {
	return slices.Concat(
		Text("function_name").By(rule.LambdaName()).Generated(),
		Text("description"),
		Text("package_type").Or("Zip"),
		Number("reserved_concurrent_executions").From("Concurrency.ReservedConcurrentExecutions").Or(-1).ZeroCounts(),
		Text("code_signing_config_arn").From("@signing.CodeSigningConfigArn").AboutCode(),
		Block("snap_start", Text("apply_on").Or("None"), Echoed("optimization_status")),
		Block("tenancy_config", Text("tenant_isolation_mode")),
		Refusals("Code.Error", "TagsError"),
		Output("arn"),
		Moving("FunctionArn", "MasterArn", "Version", "RevisionId", "LastModified", "CodeSize", "ConfigSha256", "RuntimeVersionConfig",
			"StateReason", "StateReasonCode", "LastUpdateStatusReason", "LastUpdateStatusReasonCode",
			"Layers.CodeSize", "Layers.SigningJobArn", "Layers.SigningProfileVersionArn", "@signing.FunctionName",
			"Code.Location", "Code.RepositoryType", "Code.ResolvedImageUri", "Code.ResolvedS3Object"),
	)
}

// versionSettings declares what a published version keeps its own copy of.
func versionSettings() Fields {
	return slices.Concat(
		Text("role").AboutAccess(),
		Text("handler", "runtime").AboutCode(),
		Text("kms_key_arn"),
		Number("memory_size").Or(128),
		Number("timeout").Or(3),
		Ordered("architectures").Or([]any{"x86_64"}),
		Ordered("layers").From("Layers.Arn").AboutCode(),
		Block("environment", Dictionary("variables").Secret()),
		Block("dead_letter_config", Text("target_arn")),
		Block("ephemeral_storage", Number("size").Or(512)),
		Block("image_config", Ordered("command", "entry_point"), Text("working_directory")).
			From("ImageConfigResponse.ImageConfig").AboutCode(),
		Block("logging_config",
			Text("log_format").OrElse(usualLogFormat),
			Text("log_group").OrElse(func(s *Scope) any { return "/aws/lambda/" + s.Object.Name }),
			Text("application_log_level", "system_log_level").Or("INFO")),
		Block("tracing_config", Text("mode").Or("PassThrough")),
		Block("accelerator_config", Number("accelerator_memory_size").NoDefault()).NoAttribute(),
		Block("runtime_config", Text("runtime_alias", "runtime_arn")).NoAttribute().AboutCode(),
		Health("state", "Failed"),
		Health("last_update_status", "Failed").Following("state"),
		Refusals("Environment.Error", "ImageConfigResponse.Error"),
	)
}

func usualLogFormat(s *Scope) any {
	if !terraform.IsUnset(s.Reply["DurableConfig"]) || !terraform.IsUnset(s.Reply["CapacityProviderConfig"]) {
		return "JSON"
	}
	return "Text"
}

func fileSystems(name string) Fields {
	return Blocks(name, Text("arn", "local_mount_path"),
		Block("s3_files_config", Text("direct_s3_read").Or("AUTO")).NoAttribute())
}

func vpcConfig(dualStack Fields) Fields {
	return Block("vpc_config", Set("subnet_ids", "security_group_ids"), dualStack.Or(false), Echoed("vpc_id"))
}

func durableConfig(retention Fields) Fields {
	return Block("durable_config", Number("execution_timeout").NoDefault(), retention.Or(14), Text("kms_key_arn").NoAttribute())
}

func managedInstances(memory Fields) Fields {
	return Block("capacity_provider_config", Block("lambda_managed_instances_capacity_provider_config",
		Text("capacity_provider_arn"), memory.Generated(), Number("per_execution_environment_max_concurrency").Generated()))
}

func isZip(state Attributes) bool { return state.Text("package_type") != "Image" }

func onManagedInstances(state Attributes) bool {
	return !terraform.IsUnset(state["capacity_provider_config"])
}

func functionCompanions(o Object, state Attributes) []Companion {
	var companions []Companion
	// An image cannot be signed.
	if isZip(state) {
		companions = append(companions, Companion{Key: "@signing", Ref: o.Sibling(collectors.FunctionSigning, "")})
	}
	if onManagedInstances(state) {
		companions = append(companions, Companion{
			Key: "@published", Ref: o.Sibling(collectors.Function, rule.LatestPublished), Envelope: "Configuration", MayBeAbsent: true})
	}
	return companions
}

// tagsCompanion reads the tags of a Lambda object whose own reply has none.
func tagsCompanion(arn func(Object) string) func(Object, Attributes) []Companion {
	return func(o Object, _ Attributes) []Companion {
		return []Companion{{Key: "@tags", Ref: collectors.Ref{Place: o.Place, Kind: collectors.LambdaTags, Name: arn(o)}}}
	}
}
