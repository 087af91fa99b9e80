package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/fakeaws"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

var (
	// documentKeys hold JSON inside a string, in which every leaf is a setting.
	documentKeys = strings.Fields("lifecyclePolicyText policyText lifecyclePolicy repositoryPolicy")
	// notSettings name an object, follow from another value or move on their own.
	notSettings = strings.Fields(`
		objects Versions ecrAccountSettings pullTimeUpdateExclusions
		FunctionName FunctionArn AliasArn Version LayerArn LayerVersionArn UUID EventSourceMappingArn Sid CodeSigningConfigId
		CodeSigningConfigArn RepositoryType ResolvedImageUri Location CodeSize VpcId State Status LastUpdateStatus
		StateTransitionReason LastProcessingResult OptimizationStatus RuntimeVersionConfig RevisionId LastModified
		AllocatedProvisionedConcurrentExecutions AvailableProvisionedConcurrentExecutions LastModifiedTime CreationTime CreatedDate
		createdAt updatedAt repositoryArn repositoryUri ecrRepositoryPrefix prefix upstreamRegistry aws:servicecatalog:applicationName
		noDevice arn owner state obfuscate buildType dateCreated dateUpdated dateLastRun dateNextRun lastRunStatus consecutiveFailures
		imageRecipe containerRecipe infrastructureConfiguration distributionConfiguration outputResources`)
	// notSettingsAtTop are settings only further down in an object.
	notSettingsAtTop = strings.Fields("name version type platform encrypted osVersion registryId repositoryName")
)

// mutate calls try with the tree changed at one leaf, for each leaf in turn.
func mutate(tree any, path []string, inDocument bool, try func(changed any, path []string)) {
	switch value := tree.(type) {
	case map[string]any:
		atTop := len(path) == 3 || slices.Index(path, "repository") == len(path)-1
		for key, child := range value {
			if inDocument || !slices.Contains(notSettings, key) && (!atTop || !slices.Contains(notSettingsAtTop, key)) {
				mutate(child, append(path, key), inDocument, func(changed any, path []string) {
					value[key] = changed
					try(value, path)
					value[key] = child
				})
			}
		}
	case []any:
		for i, child := range value {
			mutate(child, append(path, fmt.Sprint(i)), inDocument, func(changed any, path []string) {
				try(slices.Concat(value[:i], []any{changed}, value[i+1:]), path)
			})
		}
	case string:
		var document any
		if !slices.Contains(documentKeys, path[len(path)-1]) || json.Unmarshal([]byte(value), &document) != nil {
			try(value+"0", path)
			return
		}
		mutate(document, path, true, func(changed any, path []string) {
			text, _ := json.Marshal(changed)
			try(string(text), path)
		})
	case float64:
		try(value+1, path)
	case bool:
		try(!value, path)
	}
}

func TestEverySingleChangeInAWSIsReportedOnce(t *testing.T) {
	for _, name := range []string{"lambda-clean-everything", "ecr-clean-everything", "imagebuilder-clean-everything"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			live, err := os.ReadFile(filepath.Join(casesDir, name, "live.json"))
			must(t, err)
			var world any
			must(t, json.Unmarshal(live, &world))
			findingsIn := auditorOf(t, filepath.Join(casesDir, name, "terraform.tfstate"))
			if paths := findingsIn(world); len(paths) > 0 {
				t.Fatalf("not clean to begin with: %q", paths)
			}
			tried := 0
			mutate(world, nil, false, func(changed any, path []string) {
				tried++
				want := 1
				if path[len(path)-1] == "Key" {
					want = 2 // One tag goes and another comes.
				}
				if paths := findingsIn(changed); len(paths) != want || strings.HasPrefix(paths[0], "unverified") {
					t.Errorf("a change to %s gives %q", strings.Join(path[1:], " > "), paths)
				}
			})
			if tried < 50 {
				t.Errorf("only %d changes were tried", tried)
			}
		})
	}
}

// auditorOf audits in this process, which is quick enough for hundreds of worlds.
func auditorOf(t *testing.T, statePath string) func(world any) []string {
	t.Helper()
	file, err := os.Open(statePath)
	must(t, err)
	defer file.Close()
	state, err := terraform.ReadState(file)
	must(t, err)
	standIn, err := fakeaws.New([]byte("{}"), fakeaws.Options{})
	must(t, err)
	collector := collectors.New(collectors.Options{AWS: func(context.Context, string) (aws.Config, error) { return standIn.Config(), nil }})
	stacks := []audit.Stack{{State: func(context.Context) (*terraform.State, error) { return state, nil }}}
	return func(world any) []string {
		live, err := json.Marshal(world)
		must(t, err)
		must(t, standIn.SetWorld(live))
		result, err := audit.Run(t.Context(), collector, stacks, audit.Options{})
		must(t, err)
		var paths []string
		for _, f := range result.Findings {
			paths = append(paths, fmt.Sprint(f.Kind, " ", f.Address, " ", f.Path))
		}
		return paths
	}
}
