package resource

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ecr"
	ecrtypes "github.com/aws/aws-sdk-go-v2/service/ecr/types"
	"github.com/aws/aws-sdk-go-v2/service/imagebuilder"
	"github.com/aws/aws-sdk-go-v2/service/lambda"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
)

var replyTypes = map[collectors.Kind]reflect.Type{
	collectors.Function:               reflect.TypeFor[lambda.GetFunctionOutput](),
	collectors.FunctionSigning:        reflect.TypeFor[lambda.GetFunctionCodeSigningConfigOutput](),
	collectors.FunctionScaling:        reflect.TypeFor[lambda.GetFunctionScalingConfigOutput](),
	collectors.Alias:                  reflect.TypeFor[lambda.GetAliasOutput](),
	collectors.FunctionURL:            reflect.TypeFor[lambda.GetFunctionUrlConfigOutput](),
	collectors.InvokeConfig:           reflect.TypeFor[lambda.GetFunctionEventInvokeConfigOutput](),
	collectors.ProvisionedConcurrency: reflect.TypeFor[lambda.GetProvisionedConcurrencyConfigOutput](),
	collectors.RuntimeManagement:      reflect.TypeFor[lambda.GetRuntimeManagementConfigOutput](),
	collectors.Recursion:              reflect.TypeFor[lambda.GetFunctionRecursionConfigOutput](),
	collectors.Mapping:                reflect.TypeFor[lambda.GetEventSourceMappingOutput](),
	collectors.LambdaTags:             reflect.TypeFor[lambda.ListTagsOutput](),
	collectors.LayerVersion:           reflect.TypeFor[lambda.GetLayerVersionOutput](),
	collectors.CodeSigningConfig:      reflect.TypeFor[lambda.GetCodeSigningConfigOutput](),
	collectors.CapacityProvider:       reflect.TypeFor[lambda.GetCapacityProviderOutput](),
	collectors.FunctionPolicy:         reflect.TypeFor[lambda.GetPolicyOutput](),
	collectors.LayerPolicy:            reflect.TypeFor[lambda.GetLayerVersionPolicyOutput](),

	collectors.Repository:        reflect.TypeFor[ecrtypes.Repository](),
	collectors.RepositoryTags:    reflect.TypeFor[ecr.ListTagsForResourceOutput](),
	collectors.LifecyclePolicy:   reflect.TypeFor[ecr.GetLifecyclePolicyOutput](),
	collectors.RepositoryPolicy:  reflect.TypeFor[ecr.GetRepositoryPolicyOutput](),
	collectors.RegistryPolicy:    reflect.TypeFor[ecr.GetRegistryPolicyOutput](),
	collectors.RegistryScanning:  reflect.TypeFor[ecr.GetRegistryScanningConfigurationOutput](),
	collectors.Replication:       reflect.TypeFor[ecr.DescribeRegistryOutput](),
	collectors.PullThroughRule:   reflect.TypeFor[ecrtypes.PullThroughCacheRule](),
	collectors.CreationTemplate:  reflect.TypeFor[ecrtypes.RepositoryCreationTemplate](),
	collectors.AccountSetting:    reflect.TypeFor[ecr.GetAccountSettingOutput](),
	collectors.PullTimeExclusion: reflect.TypeFor[struct{ PrincipalArn string }](),

	collectors.Component:       reflect.TypeFor[imagebuilder.GetComponentOutput](),
	collectors.Workflow:        reflect.TypeFor[imagebuilder.GetWorkflowOutput](),
	collectors.ImageRecipe:     reflect.TypeFor[imagebuilder.GetImageRecipeOutput](),
	collectors.ContainerRecipe: reflect.TypeFor[imagebuilder.GetContainerRecipeOutput](),
	collectors.Infrastructure:  reflect.TypeFor[imagebuilder.GetInfrastructureConfigurationOutput](),
	collectors.Distribution:    reflect.TypeFor[imagebuilder.GetDistributionConfigurationOutput](),
	collectors.Pipeline:        reflect.TypeFor[imagebuilder.GetImagePipelineOutput](),
	collectors.Image:           reflect.TypeFor[imagebuilder.GetImageOutput](),
	collectors.ImageLifecycle:  reflect.TypeFor[imagebuilder.GetLifecyclePolicyOutput](),
}

// fullReply makes a JSON tree with every field that an SDK type has.
func fullReply(of reflect.Type) any {
	switch {
	case of.Kind() == reflect.Pointer:
		return fullReply(of.Elem())
	case of.Kind() == reflect.Slice:
		return []any{fullReply(of.Elem())}
	case of.Kind() == reflect.Map:
		// Only a self-managed source's endpoints have a key that a declaration names.
		return map[string]any{"KAFKA_BOOTSTRAP_SERVERS": fullReply(of.Elem())}
	case of.Kind() == reflect.Struct && of != reflect.TypeFor[time.Time]():
		tree := map[string]any{}
		for f := range of.Fields() {
			if f.IsExported() && f.Name != "ResultMetadata" {
				tree[f.Name] = fullReply(f.Type)
			}
		}
		return tree
	}
	return "value"
}

// fullTree assembles a type's reply from full replies, as an audit would from real ones.
func fullTree(t *testing.T, declared *Type) map[string]any {
	t.Helper()
	read := func(ref collectors.Ref) collectors.Reply {
		if replyTypes[ref.Kind] == nil {
			t.Fatalf("no SDK type is listed for %s", ref.Kind)
		}
		body, err := json.Marshal(fullReply(replyTypes[ref.Kind]))
		return collectors.Reply{Status: collectors.Found, Body: body, Err: err}
	}
	object := Object{Ref: collectors.Ref{Kind: declared.Identity.Kind}}
	tree, _, err := declared.fetch(read, object, Attributes{"capacity_provider_config": "set", "authorization_type": "NONE"})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestEveryFieldOfTheSDKIsAccountedFor(t *testing.T) {
	for _, declared := range Declared {
		t.Run(declared.Name, func(t *testing.T) {
			if declared.Extract != nil {
				// A statement is free JSON, and keeps every key; only the reply around it is fixed.
				reply, _ := fullReply(replyTypes[declared.Identity.Kind]).(map[string]any)
				if got := slices.Sorted(maps.Keys(reply)); !slices.Equal(got, []string{"Policy", "RevisionId"}) {
					t.Errorf("the reply has %q", got)
				}
				return
			}
			tree, unknownFields := fullTree(t, declared), map[string][]any{}
			declared.Layout.covered.unknownFields(tree, nil, unknownFields)
			for path := range unknownFields {
				t.Errorf("%s is neither compared nor declared as moving", path)
			}
			checkFieldsExist(t, declared.Layout.fields, tree)
		})
	}
}

// checkFieldsExist catches a misspelled API name, which would read as always unset.
func checkFieldsExist(t *testing.T, declared Fields, reply any) {
	t.Helper()
	for _, f := range declared {
		if f.role > condition {
			continue
		}
		value := Lookup(reply, f.api...)
		if Single(value) == nil {
			t.Errorf("the SDK has no %q for %s", f.api, f.name)
		}
		checkFieldsExist(t, f.children, value)
	}
}

func TestEveryNumberAndFlagSaysWhatItsAbsenceMeans(t *testing.T) {
	var check func(path string, declared Fields)
	check = func(path string, declared Fields) {
		for _, f := range declared {
			if (f.form == numberForm || f.form == flagForm) && f.fallback == nil && !f.isGenerated {
				t.Errorf("%s.%s needs Or, OrElse, NoDefault or Generated", path, f.name)
			}
			check(path+"."+f.name, f.children)
		}
	}
	for _, declared := range Declared {
		check(declared.Name, declared.Layout.fields)
	}
}

type schemaBlock struct {
	Attributes map[string]struct {
		Type               json.RawMessage
		Optional, Required bool
	}
	BlockTypes map[string]struct{ Block schemaBlock } `json:"block_types"`
}

func readJSON[T any](t *testing.T, path string) T {
	t.Helper()
	var into T
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &into)
	}
	if err != nil {
		t.Fatal(err)
	}
	return into
}

func TestEveryAttributeOfTheProviderIsAccountedFor(t *testing.T) {
	schema := readJSON[map[string]struct{ Block schemaBlock }](t, "../../testdata/provider-schema-6.46.0.json")
	for name, resource := range schema {
		declared := declarationOf(name)
		if name == "aws_lambda_invocation" {
			continue
		}
		if declared == nil {
			t.Errorf("%s is not declared", name)
			continue
		}
		checkBlock(t, name, resource.Block, declared.Layout.fields)
	}
}

func checkBlock(t *testing.T, path string, block schemaBlock, declared Fields) {
	t.Helper()
	for name, attribute := range block.Attributes {
		f := declared.named(name)
		settable := attribute.Required || attribute.Optional && name != "id" && name != "tags_all"
		switch {
		case f == nil:
			t.Errorf("%s.%s is not declared", path, name)
		case settable && f.role == computed, f.role == apiOnly:
			t.Errorf("%s.%s can be set, but is not declared so", path, name)
		}
	}
	for name, nested := range block.BlockTypes {
		switch f := declared.named(name); {
		case f == nil || f.role == apiOnly || f.role == computed:
			t.Errorf("%s.%s is not declared as a block", path, name)
		case f.role == compared:
			checkBlock(t, path+"."+name, nested.Block, f.children)
		}
	}
	for _, f := range declared {
		_, isAttribute := block.Attributes[f.name]
		_, isBlock := block.BlockTypes[f.name]
		if (f.role == compared || f.role == neverReturned) && !isAttribute && !isBlock {
			t.Errorf("the provider has no %s.%s", path, f.name)
		}
	}
}

// attributePaths is the schema of a type that the aws provider's recorded one lacks.
type attributePaths struct{ Settable, Computed []string }

func TestEveryOtherTypeHasTheAttributesOfItsSchema(t *testing.T) {
	recorded := readJSON[map[string]json.RawMessage](t, "../../testdata/provider-schema-6.46.0.json")
	listed := readJSON[map[string]attributePaths](t, "../../testdata/provider-attributes.json")
	for _, declared := range Declared {
		schema, has := listed[declared.Name]
		if delete(listed, declared.Name); has {
			checkPaths(t, declared, schema)
		} else if recorded[declared.Name] == nil {
			t.Errorf("%s has no schema", declared.Name)
		}
	}
	for name := range listed {
		t.Errorf("%s is not declared", name)
	}
}

// derivedInputs can be set, but only to what AWS has anyway.
var derivedInputs = []string{"lifecycle_policy.registry_id"}

func checkPaths(t *testing.T, declared *Type, schema attributePaths) {
	t.Helper()
	all := slices.Concat(schema.Settable, schema.Computed)
	for _, path := range all {
		passed, rest := declared.Layout.fields.along(compare.Keys(strings.Split(path, ".")...))
		if len(passed) == 0 {
			t.Errorf("%s.%s is not declared", declared.Name, path)
			continue
		}
		f, settable := passed[len(passed)-1], slices.Contains(schema.Settable, path) && !slices.Contains(derivedInputs, path)
		key, value := f.pairNames()
		inPair := f.form == mapForm && len(rest) == 1 && (rest[0].Key == key || rest[0].Key == value)
		switch {
		case len(rest) > 0 && f.role == compared && !inPair:
			t.Errorf("%s.%s is not declared", declared.Name, path)
		case settable && (f.role != compared && f.role != neverReturned || f.isRecorded), slices.ContainsFunc(passed, func(f *field) bool { return f.role == apiOnly }):
			t.Errorf("%s.%s can be set, but is not declared so", declared.Name, path)
		}
	}
	var checkExist func(prefix string, fields Fields)
	checkExist = func(prefix string, fields Fields) {
		for _, f := range fields {
			if f.role != compared && f.role != neverReturned {
				continue
			}
			if !slices.Contains(all, prefix+f.name) {
				t.Errorf("the provider has no %s.%s", declared.Name, prefix+f.name)
			}
			checkExist(prefix+f.name+".", f.children)
		}
	}
	checkExist("", declared.Layout.fields)
}

func TestEveryAttributeInTheAwsccStatesIsAccountedFor(t *testing.T) {
	type state struct {
		Resources []struct {
			Type      string
			Instances []struct{ Attributes Attributes }
		}
	}
	paths, _ := filepath.Glob("../../testdata/cases/awscc-*/terraform.tfstate")
	if len(paths) == 0 {
		t.Fatal("no states")
	}
	absent := func(collectors.Ref) collectors.Reply { return collectors.Reply{Status: collectors.Absent} }
	for _, path := range paths {
		for _, resource := range readJSON[state](t, path).Resources {
			if resource.Type == "awscc_lambda_version" {
				// It is not audited, and is there for an alias to point at.
				continue
			}
			declared := declarationOf(resource.Type)
			for _, instance := range resource.Instances {
				if w, _ := declared.Project(Inputs{State: instance.Attributes}, absent); len(w.ForeignAttributes) > 0 {
					t.Errorf("%s: %q are not declared", resource.Type, w.ForeignAttributes)
				}
			}
		}
	}
}

func declarationOf(name string) *Type {
	for _, t := range Declared {
		if t.Name == name {
			return t
		}
	}
	return nil
}
