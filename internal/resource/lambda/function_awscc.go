package lambda

import (
	"github.com/tfwitness/tfwitness/collectors"
	. "github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/rule"
)

// AwsccFunction is a function with its recursion, runtime and scaling settings inline.
var AwsccFunction = &Type{
	Name:        "awscc_lambda_function",
	Identity:    ofFunction(collectors.Function, ""),
	Envelope:    "Configuration",
	Attachments: functionAttachments,
	Runs:        awsccRunningCode,
	Companions: func(o Object, state Attributes) []Companion {
		companions := append(functionCompanions(o, state), Companion{Key: "@recursion", Ref: o.Sibling(collectors.Recursion, "")})
		if isZip(state) {
			companions = append(companions, Companion{Key: "@runtime", Ref: o.Sibling(collectors.RuntimeManagement, "")})
		}
		if onManagedInstances(state) {
			companions = append(companions, Companion{Key: "@scaling", Ref: o.Sibling(collectors.FunctionScaling, rule.LatestPublished), MayBeAbsent: true})
		}
		return companions
	},
	Normalize: func(reply map[string]any) {
		scaling, _ := reply["@scaling"].(map[string]any)
		recallRequestedScaling(scaling)
	},
	Layout: NewLayout(functionSettings(), OwnTags("Tags"),
		Block("code",
			Text("image_uri").AboutCode(),
			Text("source_kms_key_arn"),
			Input("s3_bucket", "s3_key", "s3_object_version", "s3_object_storage_mode"),
			Input("zip_file").Secret()),
		durableConfig(Number("retention_period_in_days")),
		alsoAsPublished(versionSettings(),
			fileSystems("file_system_configs"),
			vpcConfig(Flag("ipv_6_allowed_for_dual_stack")),
			managedInstances(Number("execution_environment_memory_gi_b_per_v_cpu"))),
		Text("recursive_loop").From("@recursion.RecursiveLoop").Or("Terminate").Inlined(),
		Block("runtime_management_config", runtimeManagement()).From("@runtime").Inlined(),
		scalingLimits().From("@scaling."+requestedScaling).Generated().Inlined(),
		Input("publish_to_latest_published"),
		Output("snap_start_response"),
		// The state has no digest to compare these with.
		Moving("CodeSha256", "SigningJobArn", "SigningProfileVersionArn"),
		Moving("@scaling."+appliedScaling, "@scaling.FunctionArn"),
	),
}
