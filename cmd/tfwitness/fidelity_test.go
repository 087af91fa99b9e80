package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
	"github.com/tfwitness/tfwitness/internal/finding"
)

func TestADeniedServiceIsUnverifiedAndNeverMissing(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "ecr-count-number-edit")
	w.aws.SetOptions(fakeaws.Options{Deny: []string{"ecr"}})
	w.audit(withPlan...).want(t, 3,
		"unverified unknown medium aws_ecr_repository.app", "unverified unknown medium aws_ecr_lifecycle_policy.app")
}

func TestNewerAttributesAndFieldsAreNamedAndBreakNothing(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "plan-already-applied")
	w.edit("terraform.tfstate", `"handler":`, `"warp_drive": [{"on": true}], "handler":`)
	w.edit("live.json", `"Handler":`, `"WarpDrive": {"On": true}, "Handler":`)
	out := w.audit(withConfig...)
	out.want(t, 0)
	want := []string{"aws_lambda_function.warp_drive"}
	if !slices.Equal(out.summary.UnknownAttributes, want) || !slices.Equal(out.summary.UnknownFields, want) {
		t.Errorf("the summary names %q and %q", out.summary.UnknownAttributes, out.summary.UnknownFields)
	}
}

func TestTheSummaryCountsWhatIsNotChecked(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "plan-already-applied")
	others := ""
	for _, name := range []string{"aws_sqs_queue", "aws_lambda_invocation", "awscc_lambda_version"} {
		others += `{"mode": "managed", "type": "` + name + `", "name": "a", "provider": "provider[\"registry.terraform.io/hashicorp/aws\"]",
			"instances": [{"attributes": {"id": "a"}}]},`
	}
	w.edit("terraform.tfstate", `"resources": [`, `"resources": [`+others)
	summary := w.audit(stateOnly...).summary
	if want := (finding.Resources{Checked: 1, OutOfScope: 1, NotObjects: 1, Unchecked: 1}); summary.Resources != want ||
		!slices.Equal(summary.UncheckedTypes, []string{"awscc_lambda_version"}) {
		t.Errorf("the summary is %+v", summary)
	}
}

func TestWhatADeposedInstanceOwnsIsNotUnmanaged(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "lambda-added-by-hand")
	w.edit("terraform.tfstate", `"resources": [`, `"resources": [{"mode": "managed", "type": "awscc_lambda_alias", "name": "a",
		"provider": "provider[\"registry.terraform.io/hashicorp/awscc\"]", "instances": [
			{"index_key": 0, "deposed": "00000001", "attributes": {"function_name": "import", "name": "trial"}},
			{"index_key": 1, "deposed": "00000002", "attributes": {"function_name": "report", "name": "contractor"}}]},`)
	w.audit(append(stateOnly, "--unmanaged")...).want(t, 2,
		`unmanaged unknown high aws_lambda_function.this["export"] url`,
		`unmanaged unknown high aws_lambda_function.this["report"] policy[Sid=contractor]`)
}

func TestPinningAWildcardByHandIsDrift(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "imagebuilder-target-repository")
	w.edit("live.json", "update-linux/x.x.x", "update-linux/1.0.2")
	w.audit(stateOnly...).want(t, 2, "drift unknown high module.recipe.aws_imagebuilder_container_recipe.this component[0].component_arn")
}

func TestASavedPlansDefaultsRaiseNoAlarm(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, inputsDir)
	w.edit("live.json", `"MemorySize": 256`, `"MemorySize": 512`)
	w.edit("opentofu.tfstate", `"memory_size":256`, `"memory_size":512`)
	w.audit("--state", "opentofu.tfstate", "--plan", "terraform.tfplan").want(t, 0)
}

func TestAnOutageMakesNoContestOfAMisnamedObject(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "lambda-layer-two-permissions")
	w.aws.SetOptions(fakeaws.Options{Deny: []string{"lambda:GetLayerVersionPolicy"}})
	w.audit(withConfig...).want(t, 3,
		"unverified unknown medium aws_lambda_layer_version_permission.staging",
		"unverified unknown medium aws_lambda_layer_version_permission.testing")
}

func TestAnAwsccFunctionInADualStackVPCIsClean(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "awscc-lambda-image-replaced")
	w.edit("live.json", ":hotfix", ":2.4.1")
	w.edit("live.json", `"Timeout"`, `"VpcConfig": {"SubnetIds": ["s"], "SecurityGroupIds": ["g"], "Ipv6AllowedForDualStack": true, "VpcId": "v"}, "Timeout"`)
	w.edit("terraform.tfstate", `"vpc_config": null`,
		`"vpc_config": {"subnet_ids": ["s"], "security_group_ids": ["g"], "ipv_6_allowed_for_dual_stack": true}`)
	w.audit(stateOnly...).want(t, 0)
}

func TestAConditionThatIsFalseStillCounts(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "lambda-permission-spellings")
	w.edit("live.json", `"Sid": "partner",`, `"Sid": "partner", "Condition": {"Bool": {"aws:SecureTransport": false}},`)
	w.audit(stateOnly...).want(t, 2, "undeclared unknown low aws_lambda_permission.partner condition")
}

// No recorded case has a capacity provider, so this one follows the SDK's model and the schema.
func TestACapacityProvider(t *testing.T) {
	t.Parallel()
	const arn = "arn:aws:lambda:us-east-1:123456789012:capacity-provider:pool"
	w := caseWorkspace(t, "plan-already-applied")
	w.write("pool.tf", `resource "aws_lambda_capacity_provider" "pool" {
		name = "pool"
		permissions_config { capacity_provider_operator_role_arn = "role" }
		vpc_config {
			subnet_ids         = ["a", "b"]
			security_group_ids = ["g"]
		}
	}`)
	w.edit("terraform.tfstate", `"resources": [`, `"resources": [{"mode": "managed", "type": "aws_lambda_capacity_provider", "name": "pool",
		"provider": "provider[\"registry.terraform.io/hashicorp/aws\"]", "instances": [{"attributes": {
			"arn": "`+arn+`", "name": "pool", "region": "us-east-1", "kms_key_arn": null, "tags": null, "tags_all": {},
			"capacity_provider_scaling_config": [{"max_vcpu_count": 400, "scaling_mode": "Auto", "scaling_policies": null}],
			"instance_requirements": [{"architectures": ["x86_64"], "allowed_instance_types": null, "excluded_instance_types": null}],
			"permissions_config": [{"capacity_provider_operator_role_arn": "role"}],
			"vpc_config": [{"subnet_ids": ["a", "b"], "security_group_ids": ["g"]}]}}]},`)
	w.edit("live.json", `"functions": {`, `"capacityProviders": {"pool": {"CapacityProviderArn": "`+arn+`", "State": "Active",
		"CapacityProviderScalingConfig": {"MaxVCpuCount": 400, "ScalingMode": "Auto"}, "InstanceRequirements": {"Architectures": ["x86_64"]},
		"PermissionsConfig": {"CapacityProviderOperatorRoleArn": "role"},
		"VpcConfig": {"SubnetIds": ["b", "a"], "SecurityGroupIds": ["g"]}}}, "functions": {`)
	w.audit(withConfig...).want(t, 0)

	w.edit("live.json", `"MaxVCpuCount": 400`, `"MaxVCpuCount": 4000`)
	w.audit(withConfig...).want(t, 2, "drift unknown medium aws_lambda_capacity_provider.pool capacity_provider_scaling_config.max_vcpu_count")
}

func TestAKeySetByHandOnATemplateIsDrift(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "ecr-clean-everything")
	var state struct {
		Version   int              `json:"version"`
		Resources []map[string]any `json:"resources"`
	}
	must(t, json.Unmarshal(w.read("terraform.tfstate"), &state))
	for _, block := range state.Resources {
		if block["type"] == "aws_ecr_repository_creation_template" {
			setAt(t, block, strings.Fields("instances 0 attributes encryption_configuration 0 kms_key"), "")
		}
	}
	edited, err := json.Marshal(state)
	must(t, err)
	w.write("terraform.tfstate", string(edited))
	findingAt(t, w.audit(stateOnly...).findings, "kms_key")
}
