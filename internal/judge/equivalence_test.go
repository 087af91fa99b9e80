package judge_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/judge"
	. "github.com/tfwitness/tfwitness/internal/resource/resourcetest" //nolint:revive // The table reads better without the prefix.
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// equivalences holds resources whose configuration only spells what AWS and the state hold in another way.
func equivalences() []Example {
	policy := func(held, wanted string) Example {
		return RepositoryPolicy.With(`"policyText":`+Quoted(held), `"policy":`+Quoted(held), `"policy":`+Quoted(wanted))
	}
	text := func(e Example, member, attribute, held, wanted string) Example {
		return e.With(fmt.Sprintf("%q:%q", member, held), fmt.Sprintf("%q:%q", attribute, held), fmt.Sprintf("%q:%q", attribute, wanted))
	}
	tagged := func(e Example, key, state, config string) Example {
		e.Provider = eval.Provider{IgnoreKeys: []string{"cost"}}
		return e.With("", state, config).Reading(collectors.RepositoryTags, "", Found(`"tags":[{"Key":"`+key+`","Value":"v"}]`))
	}
	const (
		lambdas = `{"Sid":"LambdaECRImageRetrievalPolicy","Effect":"Allow","Principal":{"Service":"lambda.amazonaws.com"},"Action":"ecr:BatchGetImage"}`
		recipe  = BuilderARN + "image-recipe/r/"
	)
	queue := Mapping("sqs")
	return []Example{
		policy(`{"Statement":[{"Action":"ecr:A"}]}`, `{"Statement":{"Action":["ecr:a"],"Sid":""},"Version":"2008-10-17"}`),
		policy(`{"Statement":[{"Action":["ecr:a"]}]}`, `{"Statement":[{"Action":["ECR:A"]}]}`),
		policy(`{"Statement":[{"Principal":{"AWS":"*"}}]}`, `{"Statement":[{"Principal":"*"}]}`),
		policy(`{"Statement":[{"Principal":{"AWS":"arn:aws:iam::444455556666:root"}}]}`, `{"Statement":[{"Principal":{"AWS":"444455556666"}}]}`),
		policy(`{"Statement":[{"Condition":{"Bool":{"k":"true"}}}]}`, `{"Statement":[{"Condition":{"Bool":{"k":true}}}]}`),
		policy(`{"Statement":[{"Sid":"ours"},`+lambdas+`]}`, `{"Statement":[{"Sid":"ours"}]}`),
		text(LifecyclePolicy, "lifecyclePolicyText", "policy", `{"rules":[{"rulePriority":1},{"rulePriority":2}]}`, `{"rules":[{"rulePriority":2},{"rulePriority":1}]}`),
		text(Template, "prefix", "prefix", "p", "p/"),
		text(CacheRule, "ecrRepositoryPrefix", "ecr_repository_prefix", "p", "p/"),
		text(CacheRule, "upstreamRepositoryPrefix", "upstream_repository_prefix", "u", "u/"),
		Repository.With(`"encryptionConfiguration":{"kmsKey":"`+KeyARN+`k"}`,
			`"encryption_configuration":[{"kms_key":"`+KeyARN+`k"}]`, `"encryption_configuration":[{"kms_key":"k"}]`),
		Scanning.With(`"rules":[{"scanFrequency":"CONTINUOUS_SCAN","repositoryFilters":[{"filter":"*","filterType":"WILDCARD"}]}]`,
			`"rule":[{"scan_frequency":"CONTINUOUS_SCAN","repository_filter":[{"filter":"*","filter_type":"WILDCARD"}]}]`, `"rule":[]`),
		tagged(Repository, "aws:x", `"tags_all":{"aws:x":"v"}`, `"tags_all":{}`),
		tagged(Example{Type: "awscc_ecr_repository", Both: `"repository_name":"r"`, Live: Repository.Live}, "aws:x",
			`"tags":[{"key":"aws:x","value":"v"}]`, `"tags":[]`),

		text(Function, "Description", "description", "e\u0301", "\u00e9"),
		text(Function, "FunctionName", "function_name", "f", FunctionARN),
		Function.With(`"MemorySize":128`, `"memory_size":128`, `"memory_size":0`),
		Function.With("", "", `"environment":[{"variables":{}}]`),
		URL.With(`"AuthType":"AWS_IAM","Cors":{"AllowHeaders":["a"]}`, `"authorization_type":"AWS_IAM","cors":[{"allow_headers":["a"]}]`,
			`"authorization_type":"AWS_IAM","cors":[{"allow_headers":["A"]}]`),
		Example{Type: "aws_lambda_alias", Both: `"function_name":"f","name":"a"`}.With(`"Name":"a","RoutingConfig":{"AdditionalVersionWeights":{"2":0.5}}`,
			`"routing_config":[{"additional_version_weights":{"2":0.5}}]`, `"routing_config":[{"additional_version_weights":{"2":"0.50"}}]`),
		Example{Type: "aws_lambda_function_event_invoke_config", Both: `"function_name":"f"`}.
			With(`"FunctionArn":"f"`, `"maximum_retry_attempts":0`, `"maximum_retry_attempts":2`),
		Permission("").With("", `"invoked_via_function_url":null`, `"invoked_via_function_url":false`),
		text(queue, "FunctionArn", "function_name", FunctionARN, "f"),
		text(queue, "StartingPositionTimestamp", "starting_position_timestamp", "2026-01-01T00:00:00Z", "2026-01-01T01:00:00+01:00"),
		Example{Type: "awscc_lambda_event_source_mapping", Both: `"event_source_mapping_id":"u"`}.
			With(`"StartingPositionTimestamp":1772352000`, `"starting_position_timestamp":1772352000000`, `"starting_position_timestamp":1772352000`),
		queue.With("", "", `"filter_criteria":[{"filter":[{"pattern":null}]}]`),
		queue.With(`"SelfManagedEventSource":{"Endpoints":{"k":["a","b"]}}`,
			`"self_managed_event_source":[{"endpoints":{"k":"a,b"}}]`, `"self_managed_event_source":[{"endpoints":{"k":"b,a"}}]`),

		text(Builder("image_recipe"), "version", "version", "1.0.7", "1.0.x"),
		text(Builder("component"), "version", "version", "1.0.7", "1.0.x"),
		text(Builder("image_pipeline"), "imageRecipeArn", "image_recipe_arn", recipe+"1.0.0/1", recipe+"1.0.0"),
		Builder("image_pipeline").With(`"schedule":{"timezone":"UTC"}`, `"schedule":[{"timezone":"UTC"}]`, `"schedule":[{"timezone":"Etc/UTC"}]`),
		Builder("image_recipe").With(`"additionalInstanceConfiguration":{"systemsManagerAgent":{"uninstallAfterBuild":false}}`,
			`"systems_manager_agent":[{"uninstall_after_build":false}]`, `"systems_manager_agent":[]`),
	}
}

// outsidePlans are the named rules and excuses that no planned value can meet.
var outsidePlans = []string{
	"generated when omitted", "KMS alias", // These make a value unknown, not equal.
	"the mapping is disabled", "the same as in $LATEST", // These are about what no attribute holds.
}

// ruleName finds where the source names a rule or an excuse.
var ruleName = regexp.MustCompile("(?:Rewrite\\(|Respell\\(|shorten\\(|Excuse\\{Name: )(?:\"([^\"]+)\"|`([^`]+)`)")

func namedInSource(t *testing.T) (names []string) {
	t.Helper()
	for _, root := range []string{"../rule", "../resource", "../../compare"} {
		if err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := os.ReadFile(path)
			for _, match := range ruleName.FindAllStringSubmatch(string(source), -1) {
				names = append(names, match[1]+match[2])
			}
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	return names
}

func rulesIn(n compare.Node) []string {
	names := n.Rules()
	for _, child := range n.Children() {
		names = append(names, rulesIn(child)...)
	}
	return names
}

func TestEveryRuleAndExcuseMakesAPlanAPhantom(t *testing.T) {
	met := slices.Clone(outsidePlans)
	for _, e := range equivalences() {
		for _, e.Action = range []terraform.Action{terraform.Update, terraform.Replace} {
			w := e.Project(t)
			changed := slices.Collect(maps.Keys(Object(t, e.Config)))
			changed = slices.DeleteFunc(changed, func(name string) bool { return reflect.DeepEqual(w.Change.Before[name], w.Change.After[name]) })
			if e.Action == terraform.Replace {
				w.Change.ReplacePaths = [][]string{changed}
			}
			result := judge.Examine(judge.Subject{
				Witnesses: w, Stack: &judge.Stack{Plan: &terraform.Plan{}}, Instance: &terraform.Instance{Address: e.Type + ".a"},
			})
			findings := judge.Settle([]*judge.Result{result}, nil)
			if len(findings) != 1 || findings[0].Kind != finding.Phantom || !strings.HasPrefix(changed[0], findings[0].Attribute) {
				t.Errorf("%s of %s to %s gives %q", e.Action, e.Type, e.Config, spell(findings))
			}
			met = slices.Concat(met, rulesIn(w.Before), rulesIn(w.After))
		}
	}
	names := namedInSource(t)
	for _, name := range names {
		if !slices.Contains(met, name) {
			t.Errorf("no example meets %q", name)
		}
	}
	if len(names) < 25 {
		t.Errorf("only %q were found in the source", names)
	}
}

func TestARealChangeIsNoPhantom(t *testing.T) {
	const devices = "block_device_mapping"
	for name, c := range map[string]struct {
		Example
		plan terraform.Change
		want string
	}{
		"a setting that is taken out, and will be computed": {
			Builder("image_recipe").With(`"blockDeviceMappings":[{"deviceName":"a","noDevice":""}]`,
				`"block_device_mapping":[{"device_name":"a","no_device":true}]`, `"block_device_mapping":[{"device_name":"a"}]`),
			terraform.Change{
				Action: terraform.Replace, ReplacePaths: [][]string{{devices}},
				After: tree{devices: []any{tree{"device_name": "a", "no_device": compare.Unknown{}}}},
			},
			"undeclared a block_device_mapping[device_name=a].no_device",
		},
		"default tags that a newer provider can set": {
			Mapping("sqs"), terraform.Change{Action: terraform.Update, After: tree{"tags_all": tree{"team": "a"}}}, "",
		},
	} {
		w := c.Project(t)
		after := maps.Clone(w.State)
		maps.Copy(after, c.plan.After)
		c.plan.Before, c.plan.After, w.Change = w.State, after, &c.plan
		w = c.ProjectInputs(t, w.Type, w.Inputs)
		result := judge.Examine(judge.Subject{Witnesses: w, Stack: &judge.Stack{Plan: &terraform.Plan{}}, Instance: &terraform.Instance{Address: c.Type + ".a"}})
		if got := spell(judge.Settle([]*judge.Result{result}, nil)); got != c.want {
			t.Errorf("%s gives %q", name, got)
		}
	}
}
