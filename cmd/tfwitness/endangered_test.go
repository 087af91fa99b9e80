package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
)

const (
	endangeredAPI = "endangered aws_lambda_function.api image_uri"
	atRisk        = "endangered hidden high aws_lambda_function.api image_uri"
	lostImage     = "endangered hidden critical aws_lambda_function.api image_uri"
	lostVersion   = "endangered hidden critical aws_lambda_alias.stable function_version"
)

// keepIn sets how many images the policy of code-policy-edit-would-expire keeps, in AWS and in the state.
func (w *workspace) keepIn(from, to string) {
	w.edit("live.json", `\"countNumber\":`+from, `\"countNumber\":`+to)
	w.rewriteState(`\"countNumber\":`+from, `\"countNumber\":`+to)
}

func (w *workspace) changeImage(tag string, change func(images map[string]any, digest string)) {
	w.changeTable(func(images map[string]any) {
		for digest, image := range images {
			if tags, _ := image.(map[string]any)["imageTags"].([]any); slices.Contains(tags, any(tag)) {
				change(images, digest)
			}
		}
	}, "images", "shop/api")
}

func deleteImage(images map[string]any, digest string) { delete(images, digest) }

func TestEndangered(t *testing.T) {
	const edit, alias = "code-policy-edit-would-expire", "code-image-deleted-under-alias"
	const managed, unserved = "field-lambda-latest-published-replaced", "endangered hidden critical aws_lambda_function.search state"
	inState := func(state, reason string) func(*workspace) {
		return func(w *workspace) {
			w.changeTable(func(c map[string]any) { c["State"], c["StateReasonCode"] = state, reason }, "functions", "api", "Configuration")
		}
	}
	published := func(state string) func(*workspace) {
		return func(w *workspace) {
			w.changeTable(func(f map[string]any) {
				c := maps.Clone(f["Configuration"].(map[string]any))
				c["Version"], c["State"], c["StateReasonCode"] = "$LATEST.PUBLISHED", state, "DisabledKMSKey"
				f["Versions"] = map[string]any{"$LATEST.PUBLISHED": c}
			}, "functions", "search")
		}
	}
	for name, c := range map[string]struct {
		from    string
		change  func(*workspace)
		want    []string
		message string
	}{
		"selected now":     {edit, func(w *workspace) { w.keepIn("10", "3") }, []string{atRisk}, "Rule 1 of the lifecycle policy will delete the image of the function now: it is due since 2026-12-20."},
		"on the next push": {edit, func(w *workspace) { w.keepIn("10", "4") }, []string{atRisk}, "with the next push"},
		"two pushes away":  {edit, func(w *workspace) { w.keepIn("10", "5") }, nil, ""},
		"an unknown rule":  {edit, func(w *workspace) { w.keepIn("10", `3,\"unless\":\"used\"`) }, nil, "is not evaluated"},
		"archived": {edit, func(w *workspace) {
			w.changeImage("v1", func(images map[string]any, digest string) {
				images[digest].(map[string]any)["imageStatus"] = "ARCHIVED"
			})
		}, []string{lostImage}, "is archived"},
		"failed, which is no drift as well": {edit, inState("Failed", "InvalidImage"), []string{lostImage}, "InvalidImage"},
		"being restored":                    {edit, inState("Inactive", "Restoring"), nil, ""},
		"not invocable":                     {edit, inState("ActiveNonInvocable", "Other"), nil, ""},
		"inactive as published":             {managed, published("Inactive"), []string{unserved}, "cannot run version $LATEST.PUBLISHED:"},
		"failed as published":               {managed, published("Failed"), []string{unserved}, "DisabledKMSKey"},
		"in another account, and managed by nobody": {edit, func(w *workspace) {
			w.keepIn("10", "3")
			w.write("terraform.tfstate", w.stateOf("functions", "aws_lambda_function"))
			for _, file := range []string{"live.json", "terraform.tfstate"} {
				w.edit(file, "123456789012.dkr", "210987654321.dkr")
			}
			w.changeWorld(func(world map[string]map[string]any) {
				world["210987654321/us-east-1"], world[homePlace] = world[homePlace], map[string]any{"functions": world[homePlace]["functions"]}
			})
		}, []string{atRisk}, "Rule 1"},
		"a weighted version": {alias, func(w *workspace) {
			w.changeTable(func(a map[string]any) {
				a["FunctionVersion"], a["RoutingConfig"] = "2", map[string]any{"AdditionalVersionWeights": map[string]float64{"1": 0.1}}
			}, "functions", "api", "Aliases", "stable")
			w.rewriteState(`"function_version": "1"`, `"function_version": "2"`, `"routing_config": []`, `"routing_config": [{"additional_version_weights": {"1": 0.1}}]`)
		}, []string{lostVersion}, "version 1 behind the alias"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := caseWorkspace(t, c.from)
			c.change(w)
			out := w.audit(stateOnly...)
			out.want(t, 2*min(len(c.want), 1), c.want...)
			wantText(t, out.stdout, c.message)
		})
	}
}

const splitStacks = `interval: 1s
data_dir: data
quota_share: 0
stacks:
  - {name: functions, state: functions.tfstate}
  - {name: registry, state: registry.tfstate, dir: .}
ignores:
  - {kind: unapplied, reason: it awaits its apply}
`

// splitRegistry leaves the function to one stack, and the repository and its configuration to another.
func splitRegistry(t *testing.T, registryTypes ...string) *workspace {
	w := caseWorkspace(t, "code-policy-edit-would-expire")
	w.write("functions.tfstate", w.stateOf("functions", "aws_lambda_function"))
	w.write("registry.tfstate", w.stateOf("registry", registryTypes...))
	registry, _, _ := strings.Cut(string(w.read("main.tf")), `resource "aws_lambda_function"`)
	w.write("main.tf", registry)
	w.configure(splitStacks)
	return w
}

func TestAFirstPolicyInAnotherStackIsEvaluated(t *testing.T) {
	t.Parallel()
	out := splitRegistry(t, "aws_ecr_repository").audit("--config", "tfwitness.yaml")
	out.want(t, 2, atRisk)
	wantText(t, out.stdout, `"related":["aws_ecr_lifecycle_policy.api"],"related_stacks":["registry"]`, "the configured lifecycle policy would delete")
}

func TestAPlannedPolicyIsEvaluatedWithoutAConfiguration(t *testing.T) {
	t.Parallel()
	out := caseWorkspace(t, "code-policy-edit-would-expire").audit("--state", "terraform.tfstate", "--plan", "plan.json")
	out.want(t, 2, atRisk)
	wantText(t, out.stdout, "the planned lifecycle policy would delete")
}

func TestAConfiguredDangerEndsOnlyWithItsConfiguration(t *testing.T) {
	t.Parallel()
	w := splitRegistry(t, "aws_ecr_repository", "aws_ecr_lifecycle_policy")
	d := w.startDaemon()
	d.want("opened " + endangeredAPI)
	w.edit("main.tf", "countNumber = 2", "countNumber = length(timestamp())")
	d.want()
	w.edit("main.tf", "length(timestamp())", "(")
	d.want("opened unverified")
	w.edit("main.tf", "countNumber = (", "countNumber = 10")
	d.want("resolved unverified mended", "resolved "+endangeredAPI+" mended")
}

func TestADangerEndsOnlyWithARepair(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "code-policy-edit-would-expire")
	w.keepIn("10", "3")
	w.configure(stateOnlyStack)
	d := w.startDaemon()
	d.want("opened " + endangeredAPI)
	w.aws.SetOptions(fakeaws.Options{Deny: []string{"ecr:DescribeImages"}})
	d.want()
	w.keepIn("3", `9,\"unless\":1`)
	w.aws.SetOptions(fakeaws.Options{})
	d.want()

	world := w.read("live.json")
	w.changeImage("v1", deleteImage)
	lost := d.want("changed " + endangeredAPI)[0]
	wantText(t, string(lost.Severity)+" "+lost.Message, "critical", "is deleted", "Rule 1 of the lifecycle policy")

	w.write("live.json", string(world))
	w.keepIn(`9,\"unless\":1`, "9")
	d.want("resolved " + endangeredAPI + " mended")
}

func TestAnImageThatAPolicyRemovedSaysSo(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "code-policy-edit-would-expire")
	w.changeImage("v1", func(images map[string]any, digest string) {
		delete(images, digest)
		must(t, w.aws.Log(fmt.Appendf(nil, `{"eventName":"PolicyExecutionEvent","eventTime":%q,"readOnly":true,"awsRegion":"us-east-1",
			"recipientAccountId":"123456789012","serviceEventDetails":{"repositoryName":"shop/api",
			"lifecycleEventImageActions":[{"rulePriority":7,"lifecycleEventImage":{"digest":%q}}]}}`, time.Now().Add(-time.Hour).Format(time.RFC3339), digest)))
	})
	out := w.audit(stateOnly...)
	out.want(t, 2, lostImage)
	wantText(t, out.stdout, "Rule 7 of the lifecycle policy removed it", `"related":["aws_ecr_lifecycle_policy.api"]`)
}

func TestTheFeedTellsOfADeletedImage(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "code-policy-edit-would-expire")
	w.edit("main.tf", "countNumber = 2", "countNumber = 10")
	d := w.startFed("1h")
	w.changeImage("v1", deleteImage)
	w.aws.Send(`{"source":"aws.ecr","detail-type":"ECR Image Action","account":"123456789012","region":"us-east-1","detail":{"repository-name":"shop/api"}}`)
	if e, _ := d.event(d.next()); e.Status != "opened" || e.Kind != "endangered" || e.Severity != "critical" {
		t.Errorf("the next event is %+v", e)
	}
}
