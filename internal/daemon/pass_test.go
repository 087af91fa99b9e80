package daemon

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
)

// split gives each instance of a case's lifecycle policy a state of its own,
// named after its place, and gives their stacks.
func (r *rig) split() (stacks []string) {
	r.Helper()
	for i := range 3 {
		var state struct {
			Version   int              `json:"version"`
			Lineage   string           `json:"lineage"`
			Serial    int              `json:"serial"`
			Resources []map[string]any `json:"resources"`
		}
		r.must(json.Unmarshal([]byte(r.read("terraform.tfstate")), &state))
		state.Resources = slices.DeleteFunc(state.Resources, func(block map[string]any) bool { return block["name"] != "keep" })
		instances, _ := state.Resources[0]["instances"].([]any)
		state.Resources[0]["instances"] = instances[i : i+1]
		text, err := json.Marshal(state)
		r.must(err)
		r.write(fmt.Sprint(i+1), string(text))
		stacks = append(stacks, fmt.Sprintf("  - {name: s%d, state: '%d'}\n", i+1, i+1))
	}
	return stacks
}

func TestAContestOutlastsAnUnreadClaimant(t *testing.T) {
	for _, claimants := range []int{2, 3} {
		r := newRig(t, "ecr-policies-fight", shopStack)
		r.configure(strings.Join(r.split()[:claimants], ""))
		r.want(`opened contested s1 aws_ecr_lifecycle_policy.keep["1"]`)
		for i := 1; i <= claimants; i++ {
			lock := fmt.Sprintf(".%d.lock.info", i)
			r.write(lock, `{"Operation": "OperationTypeApply"}`)
			r.want(fmt.Sprintf("opened unverified s%d", i))
			r.must(os.Remove(filepath.Join(r.dir, lock)))
			r.want(fmt.Sprintf("resolved unverified s%d mended", i))
		}
	}
}

func TestAContestMendsNothingAndKeepsItsID(t *testing.T) {
	r := newRig(t, "ecr-policies-fight", shopStack)
	stacks := r.split()
	const broken = "  - {name: broken, state: gone}\n"
	// Whichever applied last, AWS now agrees with none.
	r.edit("live.json", "Keep two", "Keep some")
	r.configure(stacks[1] + broken)
	if opened := r.settle(); len(opened) < 2 {
		t.Fatalf("only %q open", opened)
	}
	r.configure(stacks[1] + stacks[2] + broken)
	r.want(`opened contested s2 aws_ecr_lifecycle_policy.keep["2"]`)
	r.configure(strings.Join(stacks, "") + broken)
	r.want(`changed contested s1 aws_ecr_lifecycle_policy.keep["1"]`)
	r.configure(stacks[1] + stacks[2] + broken)
	r.want(`changed contested s2 aws_ecr_lifecycle_policy.keep["2"]`)
	r.configure(stacks[1] + broken)
	r.want(`resolved contested s2 aws_ecr_lifecycle_policy.keep["2"] stack_removed`)
}

func TestNoDenialOpensOrResolvesAnythingElse(t *testing.T) {
	for _, name := range []string{"ecr-kms-key-id", "lambda-added-by-hand", "lambda-json-logging-publish", "lambda-layer-two-permissions"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, name, plannedShop+"unmanaged: true\n")
			if len(r.settle()) == 0 {
				t.Fatal("nothing opens")
			}
			for operation := range r.aws.Stats().Calls {
				for _, deny := range [][]string{{operation}, nil} {
					r.aws.SetOptions(fakeaws.Options{Deny: deny})
					if events := r.settle(); len(events) > 1 || len(events) == 1 && !strings.Contains(events[0], " unverified ") {
						t.Fatalf("%s, denied: %t, gives %q", operation, deny != nil, events)
					}
				}
			}
		})
	}
}

func TestAPhantomResolvesOnlyOnceItsCauseIsGone(t *testing.T) {
	const phantom = " phantom shop aws_lambda_function.checkout source_code_hash"
	const lockFile, upgraded = ".terraform.lock.hcl", `provider "registry.terraform.io/hashicorp/aws" { version = "5.60.0" }`
	r := newRig(t, "lambda-signed-version-churn", shopStack)
	r.want("opened" + phantom)
	r.edit("main.tf", "app.handler", "app.main")
	r.want("opened unapplied shop aws_lambda_function.checkout handler")
	r.edit("main.tf", "app.main", "app.handler")
	r.must(os.Remove(filepath.Join(r.dir, lockFile)))
	r.want("resolved unapplied shop aws_lambda_function.checkout handler mended")
	r.write(lockFile, upgraded)
	r.want("resolved" + phantom + " mended")
}

func TestAPhantomOutlastsABrokenConfiguration(t *testing.T) {
	r := newRig(t, "lambda-signed-version-churn", plannedShop)
	r.settle()
	r.write("broken.tf", "{")
	r.want("opened unverified shop")
	// A real change now stands in its way.
	r.edit("live.json", `"Timeout": 3`, `"Timeout": 60`)
	r.want("opened drift shop aws_lambda_function.checkout timeout")
}

func TestAnUncreatedResourceResolvesBesideAnUndecidedOne(t *testing.T) {
	r := newRig(t, "ecr-clean-minimal", shopStack)
	repository := func(name, count string) string {
		return fmt.Sprintf("resource \"aws_ecr_repository\" %q {\n count = %s\n name = %q\n}\n", name, count, name)
	}
	r.write("undecided.tf", "variable \"n\" {}\n"+repository("some", "var.n"))
	r.write("new.tf", repository("new", "1"))
	r.want("opened unapplied shop aws_ecr_repository.new[0]")
	r.write("new.tf", repository("new", "var.n"))
	r.want()
	r.write("new.tf", "")
	r.want("resolved unapplied shop aws_ecr_repository.new[0] mended")
}

func TestAnIgnoreClosesWhatNoPassCanSee(t *testing.T) {
	r := newRig(t, "plan-already-applied", shopStack)
	r.edit("live.json", `"MemorySize": 1024`, `"MemorySize": 2048`)
	r.want("opened drift shop aws_lambda_function.orders memory_size")
	r.write("terraform.tfstate", "")
	r.configure(shopStack + "ignores: [{path: memory_size, reason: known}]\n")
	r.want("opened unverified shop", "resolved drift shop aws_lambda_function.orders memory_size ignored")
}

func TestAnOutageBesideAnIgnoredFailureEndsAsMended(t *testing.T) {
	const ignore = "ignores: [{kind: unverified, address: aws_lambda_alias.*, reason: denied}]\n"
	r := newRig(t, "lambda-signed-version-churn", "  - {name: shop, state: terraform.tfstate}\n"+ignore)
	r.aws.SetOptions(fakeaws.Options{Deny: []string{"lambda"}})
	r.want("opened unverified shop")
	r.aws.SetOptions(fakeaws.Options{Deny: []string{"lambda:GetAlias"}})
	r.want("resolved unverified shop mended")
}

func TestAStackRemovedInMidPassLeavesNoSeries(t *testing.T) {
	r := newRig(t, "ecr-clean-minimal", shopStack)
	old := r.daemon.setup.Load()
	r.configure(strings.Replace(shopStack, "shop", "other", 1))
	r.daemon.setup.Store(old)
	r.want()
	if r.daemon.metrics.lastComplete.DeleteLabelValues("shop") {
		t.Error("the series is back")
	}
}
