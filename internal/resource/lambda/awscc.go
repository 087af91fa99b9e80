package lambda

import (
	"encoding/json"
	"regexp"
	"strconv"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	. "github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/rule"
)

// Awscc lists the awscc types, each but the function by how it departs from its aws type.
var Awscc = []*Type{
	AwsccFunction,

	Alias.Awscc(Renamed("arn", "alias_arn"),
		Instead("routing_config.additional_version_weights", versionWeights().Paired("function_version", "function_weight")),
		Also(Block("provisioned_concurrency_config", provisionedConcurrency()).From("@provisioned").Inlined()),
		func(t *Type) { t.Companions = provisionedCompanion }),

	CapacityProvider.Awscc(Settable("propagate_tags", "telemetry_config"),
		Instead("name", Text("name").From("@name").By(rule.LambdaName()).Generated()), Renamed("name", "capacity_provider_name"),
		Renamed("capacity_provider_scaling_config.max_vcpu_count", "max_v_cpu_count"),
		Instead("state", Health("state", "Failed").Recorded())),

	CodeSigningConfig.Awscc(Renamed("arn", "code_signing_config_arn"), Renamed("policies", "code_signing_policies"),
		Also(Output("code_signing_config_id"))),

	InvokeConfig.Awscc(Called("awscc_lambda_event_invoke_config")),

	EventSourceMapping.Awscc(Renamed("uuid", "event_source_mapping_id"), Renamed("arn", "event_source_mapping_arn"),
		Settable("logging_config"), Renamed("destination_config.on_failure.destination_arn", "destination"),
		Instead("starting_position_timestamp", Number("starting_position_timestamp").NoDefault().By(inSeconds)),
		Instead("self_managed_event_source.endpoints", Block("endpoints", Set("kafka_bootstrap_servers").From("KAFKA_BOOTSTRAP_SERVERS")))),

	LayerVersion.Awscc(Renamed("arn", "layer_version_arn"), LeftToAWS("layer_name"), Also(Input("content")),
		Unrecorded("code_sha256", "signing_job_arn", "signing_profile_version_arn")),

	LayerPermission.Awscc(Unrecorded("statement_id"), Also(Output("layer_version_permission_id")),
		Instead("version_number"), Instead("layer_name", Text("layer_name").From("@arn")), Renamed("layer_name", "layer_version_arn"),
		func(t *Type) {
			t.Identity.Qualifier, t.Identity.Part, t.Identity.IDIsPart = "", "layer_version_permission_id", true
			t.Adjust = withLonePrincipal
		}),

	Permission.Awscc(Unrecorded("statement_id"), Also(Output("permission_id")),
		Instead("qualifier"), Instead("function_name", Text("function_name").From("@arn").ByScope(qualifiedFunction)),
		func(t *Type) { t.Identity.Qualifier, t.Identity.Part = "", "permission_id" }),

	// Unlike the aws provider, it adds no statements for a public URL.
	FunctionURL.Awscc(Called("awscc_lambda_url"), Instead("public_access"), Instead("@policy.RevisionId"),
		Renamed("function_name", "target_function_arn"), Renamed("authorization_type", "auth_type"), Also(Output("function_arn")),
		Instead("function_url", urlAddress("auth_type")),
		func(t *Type) { t.Companions, t.Adjust = nil, qualifierFrom("target_function_arn") }),
}

func provisionedCompanion(o Object, _ Attributes) []Companion {
	return []Companion{{Key: "@provisioned", Ref: o.Sibling(collectors.ProvisionedConcurrency, o.Qualifier), MayBeAbsent: true}}
}

// inSeconds serves because Cloud Control takes seconds and reads back milliseconds.
var inSeconds = compare.Rewrite("seconds or milliseconds", func(n compare.Node) (compare.Node, bool) {
	// In seconds, this is after the year 5000.
	const leastMilliseconds = 1e11
	number, _ := n.Value().(json.Number)
	moment, err := number.Float64()
	return compare.Parse(json.Number(strconv.FormatFloat(moment/1000, 'f', -1, 64))), err == nil && moment > leastMilliseconds
})

var principalObject = regexp.MustCompile(`^\W*AWS\W+?(arn:[a-z-]+:iam::\d{12}:root|\d{12}|\*)\W*$`)

// withLonePrincipal serves because a refresh may store the statement's whole Principal, as text.
func withLonePrincipal(_ *Scope, attributes Attributes) Attributes {
	spelled, _ := attributes["principal"].(string)
	if match := principalObject.FindStringSubmatch(spelled); match != nil {
		return attributes.With("principal", match[1])
	}
	return attributes
}
