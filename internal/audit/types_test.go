package audit_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/fakeaws"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/resource/resourcetest"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// written is a resource that no provider recorded. Its texts are the insides of JSON objects.
type written struct {
	of string
	// config is in the state too, unless state says otherwise. Every other attribute of the schema is null.
	// The state's "@identity" stands beside the attributes.
	config, state string
}

func readFixture(t *testing.T, path string) string {
	t.Helper()
	var compact bytes.Buffer
	data, err := os.ReadFile("../../testdata/" + path)
	if err := errors.Join(err, json.Compact(&compact, data)); err != nil {
		t.Fatal(err)
	}
	return compact.String()
}

func recordedWorld(t *testing.T, service string) string {
	t.Helper()
	return readFixture(t, "cases/"+service+"-clean-everything/live.json")
}

// withNulls adds the attributes that a provider stores though they are not set.
func withNulls(value any, prefix string, paths []string) {
	switch parent := value.(type) {
	case []any:
		for _, element := range parent {
			withNulls(element, prefix, paths)
		}
	case map[string]any:
		for _, path := range paths {
			if name, below := strings.CutPrefix(path, prefix); below && !strings.Contains(name, ".") {
				child := parent[name]
				withNulls(child, path+".", paths)
				parent[name] = child
			}
		}
	}
}

// auditWritten audits resources, named r0 and up, against a live.json.
func auditWritten(t *testing.T, live string, options audit.Options, resources ...written) *audit.Result {
	t.Helper()
	var schemas map[string]struct{ Settable, Computed []string }
	if err := json.Unmarshal([]byte(readFixture(t, "provider-attributes.json")), &schemas); err != nil {
		t.Fatal(err)
	}
	var stated, configured []map[string]any
	for i, r := range resources {
		name, attributes := fmt.Sprint("r", i), resourcetest.Object(t, r.config, r.state)
		withNulls(attributes, "", slices.Concat(schemas[r.of].Settable, schemas[r.of].Computed))
		identity := attributes["@identity"]
		delete(attributes, "@identity")
		provider, _, _ := strings.Cut(r.of, "_")
		stated = append(stated, map[string]any{
			"mode": "managed", "type": r.of, "name": name, "provider": `provider["registry.terraform.io/hashicorp/` + provider + `"]`,
			"instances": []any{map[string]any{"attributes": attributes, "identity": identity}},
		})
		configured = append(configured, map[string]any{r.of: map[string]any{name: resourcetest.Object(t, r.config)}})
	}
	state, stateErr := json.Marshal(map[string]any{"version": 4, "serial": 1, "lineage": "l", "resources": stated})
	config, configErr := json.Marshal(map[string]any{"resource": configured})
	standIn, err := fakeaws.New([]byte(live), fakeaws.Options{})
	if err := errors.Join(stateErr, configErr, err); err != nil {
		t.Fatal(err)
	}
	collector := collectors.New(collectors.Options{AWS: func(context.Context, string) (aws.Config, error) { return standIn.Config(), nil }})
	result, err := audit.Run(t.Context(), collector, []audit.Stack{{
		Config: eval.Options{FS: fstest.MapFS{"main.tf.json": {Data: config}}, Dir: "."},
		State:  func(context.Context) (*terraform.State, error) { return terraform.ReadState(bytes.NewReader(state)) },
	}}, options)
	if err != nil {
		t.Fatal(err)
	}
	if s := result.Summary; s.Resources.Checked+s.Resources.Unchecked+s.Resources.OutOfScope != len(resources) || len(s.UnknownAttributes)+len(s.UnknownFields) > 0 {
		t.Errorf("the summary is %+v", s)
	}
	return result
}

func wantFindings(t *testing.T, result *audit.Result, want ...string) {
	t.Helper()
	var got []string
	for _, f := range result.Findings {
		_, name, _ := strings.Cut(f.Address, ".")
		got = append(got, strings.TrimSpace(fmt.Sprint(f.Kind, " ", name, " ", f.Path)))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func edited(t *testing.T, live, old, replacement string) string {
	t.Helper()
	if !strings.Contains(live, old) {
		t.Fatalf("AWS has no %s", old)
	}
	return strings.ReplaceAll(live, old, replacement)
}

func TestEveryWrittenTypeIsCleanUntilAWSIsEdited(t *testing.T) {
	t.Parallel()
	var unseen map[string]json.RawMessage
	if err := json.Unmarshal([]byte(readFixture(t, "provider-attributes.json")), &unseen); err != nil {
		t.Fatal(err)
	}
	for _, e := range slices.Concat(lambdaExamples(t), ecrExamples(t), imageBuilderExamples(t)) {
		delete(unseen, e.of)
		t.Run(e.of, func(t *testing.T) {
			t.Parallel()
			wantFindings(t, auditWritten(t, e.live, audit.Options{}, e.written))
			wantFindings(t, auditWritten(t, edited(t, e.live, e.old, e.replacement), audit.Options{}, e.written), e.want)
		})
	}
	recorded := []string{"awscc_ecr_repository", "awscc_imagebuilder_component", "awscc_imagebuilder_container_recipe", "awscc_lambda_function"}
	if got := slices.Sorted(maps.Keys(unseen)); !slices.Equal(got, recorded) {
		t.Errorf("%q have no example", got)
	}
}

var (
	awsAlias = written{"aws_lambda_alias", `"function_name":"orders","name":"live","function_version":"1","description":"Customer traffic",` +
		`"routing_config":[{"additional_version_weights":{"2":0.1}}]`, `"arn":"` + functionARN + `orders:live"`}
	awsConcurrency = written{"aws_lambda_provisioned_concurrency_config", `"function_name":"orders","qualifier":"live","provisioned_concurrent_executions":4`, ""}
	awsPermission  = written{"aws_lambda_permission", uploads + `,"statement_id":"uploads"`, ""}
	bareFunction   = written{"aws_lambda_function", `"function_name":"f"`, `"arn":"` + functionARN + `f"`}
)

func TestTwoTypesOnOneObjectAreContested(t *testing.T) {
	t.Parallel()
	live := recordedWorld(t, "lambda")
	inline := written{awsccAlias.of, awsccAlias.config + `,"provisioned_concurrency_config":{"provisioned_concurrent_executions":4}`, awsccAlias.state}
	const organisation = `"Sid":"organisation-20261225104936938900000001"`
	for name, c := range map[string]struct {
		live      string
		resources []written
		want      []string
	}{
		"an alias": {live, []written{awsAlias, awsccAlias, awsConcurrency}, []string{"contested r0"}},
		"an alias that neither wrote": {edited(t, live, "Customer traffic", "by hand"), []written{awsAlias, awsccAlias, awsConcurrency},
			[]string{"contested r0", "drift r0 description"}},
		"a statement":               {live, []written{awsPermission, awsccPermission}, []string{"contested r0"}},
		"concurrency, inline":       {live, []written{awsConcurrency, inline}, []string{"contested r0"}},
		"concurrency, only read":    {live, []written{awsConcurrency, awsccAlias}, nil},
		"a policy and a permission": {live, []written{awsPermission, renderPolicy(openToOrganisation)}, []string{"contested r0"}},
		"a policy and two": {live, []written{awsPermission, awsccPermission, renderPolicy(openToOrganisation, openToUploads)},
			[]string{"contested r0"}},
		"a statement that neither wrote": {edited(t, live, "shop-uploads", "theirs"), []written{awsPermission, renderPolicy(openToOrganisation)},
			[]string{"contested r0", "drift r1 policy.Statement[Sid=uploads]"}},
		"a third statement": {edited(t, live, organisation, `"Sid":"stray"`), []written{awsPermission, renderPolicy(openToUploads)},
			[]string{"contested r0", "drift r1 policy.Statement[Sid=stray]"}},
		"a capacity provider": {inRegion(`"capacityProviders":{"c":{"State":"Active"}}`), []written{
			{"aws_lambda_capacity_provider", `"name":"c"`, `"arn":"` + lambdaARN + `capacity-provider:c"`},
			{"awscc_lambda_capacity_provider", `"capacity_provider_name":"c"`, `"arn":"` + lambdaARN + `capacity-provider:c"`},
		}, []string{"contested r0"}},
		"another function's permission": {live, []written{awsccAliasPermission, renderPolicy(openToOrganisation, openToUploads)}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantFindings(t, auditWritten(t, c.live, audit.Options{}, c.resources...), c.want...)
		})
	}
}

func TestAPolicyOwnsEveryStatementAndKeepsItsToken(t *testing.T) {
	t.Parallel()
	statement := func(token string) string {
		return `{"Sid":"voice","Effect":"Allow","Principal":"*","Condition":{"StringEquals":{"lambda:EventSourceToken":"` + token + `"}}}`
	}
	live := inRegion(`"functions":{"f":{"Configuration":{"FunctionName":"f"},"Policies":{"":{"voice":` + statement("secret-new") + `}}}}`)
	sweep := audit.Options{Sweeps: func(string, string) bool { return true }}
	wantFindings(t, auditWritten(t, live, sweep, bareFunction), "unmanaged r0 policy[Sid=voice]")
	wantFindings(t, auditWritten(t, live, sweep, bareFunction, resourcePolicy("f", statement("secret-new"))))

	result := auditWritten(t, live, sweep, bareFunction, resourcePolicy("f", statement("secret-old")))
	if len(result.Findings) != 1 {
		t.Fatalf("got %+v", result.Findings)
	}
	if f := result.Findings[0]; f.Documents != nil || strings.Contains(fmt.Sprintf("%s %s %s %s %s", f.Path, f.Live, f.State, f.Config, f.Advice), "secret-") {
		t.Errorf("a token shows in %+v", f)
	}
}

func TestAnAwsccResourceWithNoARNFindsItsRegion(t *testing.T) {
	t.Parallel()
	abroad := strings.NewReplacer("us-east-1", "eu-west-1").Replace
	live := abroad(inRegion(`"functions":{"f":{"Configuration":{"FunctionName":"f"},"FunctionEventInvokeConfigs":{"$LATEST":{"FunctionArn":"f"}}}}`))
	settings := written{"awscc_lambda_event_invoke_config", `"function_name":"f","qualifier":"$LATEST"`, `"id":"f|$LATEST"`}
	wantFindings(t, auditWritten(t, live, audit.Options{}, settings), "missing r0")
	wantFindings(t, auditWritten(t, live, audit.Options{}, settings, written{bareFunction.of, bareFunction.config, abroad(bareFunction.state)}))

	settings.state += `,"@identity":{"account_id":"123456789012","region":"eu-west-1","function_name":"f"}`
	wantFindings(t, auditWritten(t, live, audit.Options{}, settings))
}

func TestAnAwsccRegistrySettingIsWhereTheAWSProviderIs(t *testing.T) {
	t.Parallel()
	live := `{"123456789012/eu-west-1":{"registry":{"scanningConfiguration":{"scanType":"ENHANCED"}}}}`
	scanning := written{"awscc_ecr_registry_scanning_configuration", `"scan_type":"ENHANCED"`, identified("registry_id", "123456789012")}
	repository := written{"aws_ecr_repository", `"name":"r"`, `"arn":"arn:aws:ecr:eu-west-1:123456789012:repository/r"`}
	certificate := written{"aws_acm_certificate", "", `"arn":"arn:aws:acm:eu-west-1:123456789012:certificate/c"`}
	wantFindings(t, auditWritten(t, live, audit.Options{}, scanning, repository), "missing r1")
	wantFindings(t, auditWritten(t, live, audit.Options{}, scanning, certificate), "drift r0 scan_type")
}

func TestConcurrencyThatAnUnauditedTypeSetsIsNotUnmanaged(t *testing.T) {
	t.Parallel()
	warm := func(qualifier string) string {
		return `"` + qualifier + `":{"FunctionArn":"` + functionARN + "f:" + qualifier + `","RequestedProvisionedConcurrentExecutions":2}`
	}
	live := inRegion(`"functions":{"f":{"Configuration":{"FunctionName":"f"},"ProvisionedConcurrencyConfigs":{` + warm("3") + "," + warm("4") + "," + warm("live") + `}}}`)
	wantFindings(t, auditWritten(t, live, audit.Options{Sweeps: func(string, string) bool { return true }}, bareFunction,
		written{"awscc_lambda_version", `"function_name":"f"`, identified("function_arn", functionARN+"f:3")},
		written{"aws_appautoscaling_target", `"resource_id":"function:f:live"`, ""},
	), "unmanaged r0 provisioned_concurrency[qualifier=4]")
}

func TestAdviceSpellsATagAsTheStateDoes(t *testing.T) {
	t.Parallel()
	live := inRegion(`"repositoryCreationTemplates":{"p":{"prefix":"p","resourceTags":[{"Key":"k","Value":"new"}]}}`)
	for want, template := range map[string]written{
		`write k = "new" in`:                    {"aws_ecr_repository_creation_template", `"prefix":"p","resource_tags":{"k":"old"}`, ""},
		`write { key = "k", value = "new" } in`: {"awscc_ecr_repository_creation_template", `"prefix":"p","resource_tags":[{"key":"k","value":"old"}]`, ""},
	} {
		if found := auditWritten(t, live, audit.Options{}, template).Findings; len(found) != 1 || !strings.Contains(found[0].Advice, want) {
			t.Errorf("no advice says %s: %+v", want, found)
		}
	}
}

func TestALifecyclePolicyIsPutOnlyIfItIsKnownToKeepWhatRuns(t *testing.T) {
	t.Parallel()
	policy := func(selection string) string {
		return resourcetest.Quoted(`{"rules":[{"rulePriority":1,"action":{"type":"expire"},` +
			`"selection":{"tagStatus":"any","countType":"sinceImagePushed","countUnit":"days",` + selection + `}}]}`)
	}
	const keeps, expires, image = `"countNumber":90000`, `"countNumber":1`, "123456789012.dkr.ecr.us-east-1.amazonaws.com/r@sha256:1"
	function := written{bareFunction.of, bareFunction.config + `,"package_type":"Image","image_uri":"` + image + `"`, bareFunction.state}
	for name, c := range map[string]struct {
		held, configured string
		want             bool
	}{
		"it rescues the image":       {expires, keeps, true},
		"it would expire it":         {keeps, expires, false},
		"both policies expire it":    {`"countNumber":2`, expires, false},
		"it has a key of no meaning": {keeps, expires + `,"novel":true`, false},
	} {
		live := inRegion(`"images":{"r":{"sha256:1":{"imageDigest":"sha256:1","imagePushedAt":1500000000,"imageStatus":"ACTIVE"}}},` +
			`"repositories":{"r":{"repository":{"repositoryName":"r"},"lifecyclePolicyText":` + policy(c.held) + `}},` +
			`"functions":{"f":{"Configuration":{"FunctionName":"f","PackageType":"Image","State":"Active"},"Code":{"ImageUri":"` + image + `","ResolvedImageUri":"` + image + `"}}}`)
		result := auditWritten(t, live, audit.Options{}, function, written{"aws_ecr_lifecycle_policy", `"repository":"r","policy":` + policy(c.configured), ""})
		i := slices.IndexFunc(result.Findings, func(f finding.Finding) bool { return strings.HasSuffix(f.Path, "countNumber") })
		if i < 0 || (result.Findings[i].Fix != nil) != c.want {
			t.Errorf("%s: whether there is a command is to be %v in %+v", name, c.want, result.Findings)
		}
	}
}

func TestAnAwsccLayerIsComparedWithItsPackage(t *testing.T) {
	t.Parallel()
	digest := sha256.Sum256([]byte("ours"))
	live := inRegion(`"objects":{"b/k":{"content":"b3Vycw=="}},"layers":{"l":{"1":{"LayerVersionArn":"l","CreatedDate":"2099-01-01T00:00:00.000+0000",` +
		`"Content":{"CodeSize":4,"CodeSha256":"` + base64.StdEncoding.EncodeToString(digest[:]) + `"}}}}`)
	layer := written{"awscc_lambda_layer_version", `"layer_name":"l","content":{"s3_bucket":"b","s3_key":"k"}`, identified("layer_version_arn", lambdaARN+"layer:l:1")}
	wantFindings(t, auditWritten(t, live, audit.Options{}, layer))
	wantFindings(t, auditWritten(t, edited(t, live, "b3Vycw==", "bmV4dA=="), audit.Options{}, layer), "unapplied r0 content")
}
