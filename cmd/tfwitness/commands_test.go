package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/tfwitness/tfwitness/internal/defect"
	"github.com/tfwitness/tfwitness/internal/fakeaws"
	"github.com/tfwitness/tfwitness/internal/finding"
)

func TestDemoShowsEveryFaultAndCallsNothingOutside(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, inputsDir)
	w.decoded(w.run("demo", "--format", "json")).want(t, 0,
		"unapplied hidden high aws_ecr_lifecycle_policy.app policy.rules[rulePriority=1].selection.countNumber",
		"drift hidden high aws_ecr_lifecycle_policy.app policy.rules[rulePriority=1].selection.countNumber",
		"unapplied hidden high aws_ecr_lifecycle_policy.app policy.rules[rulePriority=1].selection.tagPatternList",
		`contested ineffective high aws_ecr_lifecycle_policy.keep["1"]`,
		"unapplied ineffective high module.recipe.aws_imagebuilder_container_recipe.this target_repository.repository_name",
		"phantom fabricated medium aws_lambda_function.checkout source_code_hash",
		"phantom fabricated medium aws_lambda_alias.live function_version",
		"phantom fabricated medium aws_lambda_provisioned_concurrency_config.live qualifier",
		"phantom fabricated medium awscc_ecr_repository.bare encryption_configuration")
	if calls := w.aws.Stats().Total; calls != 0 {
		t.Errorf("%d calls went to the environment's endpoint", calls)
	}
}

func TestADeniedServiceIsUnverifiedAndNeverMissing(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "ecr-count-number-edit")
	w.aws.SetOptions(fakeaws.Options{Deny: []string{"ecr"}})
	w.audit(withPlan...).want(t, 3,
		"unverified unknown medium aws_ecr_repository.app", "unverified unknown medium aws_ecr_lifecycle_policy.app")
}

func TestExplainShowsWhyAResourceIsClean(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ recorded, address, want, secret string }{
		{"ecr-clean-respelled", "aws_ecr_repository_policy.tools", "account id or root ARN", "\x1b"},
		{"config-clean-unknowable", "aws_ecr_lifecycle_policy.app", "variable `keep` has no value", "\x1b"},
		{"lambda-clean-everything", "aws_lambda_function.orders", "PAYMENT_TOKEN", "tok-7c41e09b2d"},
	} {
		w := caseWorkspace(t, c.recorded)
		for _, format := range []string{"text", "json"} {
			out := w.run("explain", c.address, "--format", format, "--quota-share", "0")
			if text := strings.Join(strings.Fields(out.stdout), " "); out.status != 0 || !strings.Contains(text, c.want) || strings.Contains(text, c.secret) {
				t.Errorf("exit status %d, want %q in\n%s%s", out.status, c.want, out.stdout, out.stderr)
			}
		}
		w.run("explain", c.address+"s").wantRefusal(t, c.address+"s")
	}
}

func TestIdsFollowTheStateAndNotTheValues(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "plan-older-than-drift")
	id := func(state string) string { return w.audit("--state", state).findings[0].ID }
	first := id("terraform.tfstate")
	w.edit("live.json", "2048", "4096")
	w.write("copy.tfstate", string(w.read("terraform.tfstate")))
	if again := id("copy.tfstate"); again != first {
		t.Errorf("another value and file name change the id from %s to %s", first, again)
	}
	w.edit("copy.tfstate", `"lineage": "`, `"lineage": "other-`)
	if id("copy.tfstate") == first {
		t.Error("two states give one id")
	}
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
	for _, name := range []string{"aws_sqs_queue", "aws_lambda_invocation", "awscc_lambda_alias"} {
		others += `{"mode": "managed", "type": "` + name + `", "name": "a", "provider": "provider[\"registry.terraform.io/hashicorp/aws\"]",
			"instances": [{"attributes": {"id": "a"}}]},`
	}
	w.edit("terraform.tfstate", `"resources": [`, `"resources": [`+others)
	summary := w.audit(stateOnly...).summary
	if want := (finding.Resources{Checked: 1, OutOfScope: 1, NotObjects: 1, Unchecked: 1}); summary.Resources != want ||
		!slices.Equal(summary.UncheckedTypes, []string{"awscc_lambda_alias"}) {
		t.Errorf("the summary is %+v", summary)
	}
}

func TestDefectsListsTheCatalogue(t *testing.T) {
	t.Parallel()
	out := newWorkspace(t, inputsDir).run("defects")
	for _, d := range defect.Catalogue() {
		if !strings.Contains(out.stdout, d.ID+": "+string(d.Verdict)) || !strings.Contains(out.stdout, d.URL) || d.Remedy == "" {
			t.Errorf("%s is not listed in full", d.ID)
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(rootCommand())
}

func TestWhatAnUncheckedTypeOwnsIsNotUnmanaged(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "lambda-added-by-hand")
	w.edit("terraform.tfstate", `"resources": [`, `"resources": [{"mode": "managed", "type": "awscc_lambda_alias", "name": "a",
		"provider": "provider[\"registry.terraform.io/hashicorp/awscc\"]", "instances": [
			{"index_key": 0, "attributes": {"function_name": "import", "name": "trial"}},
			{"index_key": 1, "attributes": {"function_name": "report", "name": "contractor"}}]},`)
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

func TestANamedStackKeepsItsIdsThroughANewLineage(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "plan-older-than-drift")
	w.write("tfwitness.yaml", oneStack)
	before := w.audit("--config", "tfwitness.yaml").findings[0].ID
	w.edit("terraform.tfstate", `"lineage": "`, `"lineage": "other-`)
	if after := w.audit("--config", "tfwitness.yaml").findings[0].ID; after != before {
		t.Errorf("the id changes from %s to %s", before, after)
	}
}

func TestAnOutageMakesNoContestOfAMisnamedObject(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "lambda-layer-two-permissions")
	w.aws.SetOptions(fakeaws.Options{Deny: []string{"lambda:GetLayerVersionPolicy"}})
	w.audit(withConfig...).want(t, 3,
		"unverified unknown medium aws_lambda_layer_version_permission.staging",
		"unverified unknown medium aws_lambda_layer_version_permission.testing")
}
