package daemon

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const stateOnlyShop = "  - {name: shop, state: terraform.tfstate}\n"

func TestAnUnreadStateHoldsBackOnlyWhereItHadObjects(t *testing.T) {
	for region, holdsBack := range map[string]bool{"us-east-1": true, "eu-west-1": false} {
		r := newRig(t, "lambda-added-by-hand", stateOnlyShop)
		other := strings.NewReplacer("us-east-1", region, `"lineage": "`, `"lineage": "other`, `"function_name": "`, `"function_name": "other-`, `"name": "`, `"name": "other-`)
		r.write("other.tfstate", other.Replace(r.read("terraform.tfstate")))
		const stacks = stateOnlyShop + "  - {name: other, state: other.tfstate}\n"
		r.configure(stacks)
		r.settle()
		r.restart()
		r.write("other.tfstate", "{")
		r.configure(stacks + "unmanaged: true\n")
		if events := strings.Join(r.settle(), "\n"); strings.Contains(events, "opened unmanaged shop") == holdsBack {
			t.Errorf("with an unread state in %s:\n%s", region, events)
		}
	}
}

func TestARolledBackStateIsNamedAndResolvesNothing(t *testing.T) {
	r := newRig(t, "plan-already-applied", stateOnlyShop)
	r.edit("live.json", `"MemorySize": 1024`, `"MemorySize": 2048`)
	r.want("opened drift shop aws_lambda_function.orders memory_size")
	r.edit("terraform.tfstate", `"serial": 3`, `"serial": 2`)
	r.edit("terraform.tfstate", `"memory_size": 1024`, `"memory_size": 2048`)
	r.restart()
	r.want()
	if warnings := strings.Join(r.summary.Stacks[0].Warnings, " "); !strings.Contains(warnings, "serial has fallen from 3 to 2") {
		t.Errorf("the warnings are %q", warnings)
	}
	if events := r.run(13); len(events) != 1 || !strings.HasSuffix(events[0], " absorbed") {
		t.Errorf("after an hour: %q", events)
	}
}

func TestACheckoutInProgressEndsNothing(t *testing.T) {
	r := newRig(t, "ecr-tag-pattern-edit", shopStack)
	opened, files := r.settle(), r.read("main.tf")
	if len(opened) != 1 {
		t.Fatalf("%q open", opened)
	}
	state := r.read("terraform.tfstate")
	head, _, _ := strings.Cut(state, `"resources"`)
	for _, halfway := range []func(){
		func() { r.write("main.tf", "") },
		func() { r.must(os.Remove(filepath.Join(r.dir, "main.tf"))) },
		func() { r.write("terraform.tfstate", head+`"resources": []}`) },
	} {
		halfway()
		events := r.run(1)
		r.write("main.tf", files)
		r.write("terraform.tfstate", state)
		if events = append(events, r.run(3)...); len(events) > 0 {
			t.Errorf("it gives %q", events)
		}
	}
}

func TestAFieldThatAppearsOnAKnownObjectOpens(t *testing.T) {
	const field = " undeclared shop aws_lambda_function.orders hibernation"
	r := newRig(t, "plan-already-applied", stateOnlyShop)
	r.want()
	r.restart()
	r.edit("live.json", `"PackageType"`, `"Hibernation": true, "PackageType"`)
	r.want("opened" + field)
	r.edit("live.json", `"Hibernation": true, `, "")
	r.want("resolved" + field + " mended")
}

func TestACopyDoesNotStandInForItsUnreadOriginal(t *testing.T) {
	r := newRig(t, "plan-already-applied", stateOnlyShop+"  - {name: backup, state: backup}\n")
	r.write("backup", strings.NewReplacer(`"serial": 3`, `"serial": 2`, `"memory_size": 1024`, `"memory_size": 256`).Replace(r.read("terraform.tfstate")))
	r.want()
	r.write("terraform.tfstate", "{")
	r.want("opened unverified shop")
}

func TestAFreshBackupTakesNoFindingOver(t *testing.T) {
	r := newFunctionRig(t, "  - {name: all, state: '*.tfstate'}\n")
	r.edit("live.json", `"Timeout": 3`, `"Timeout": 60`)
	r.want("opened drift all/terraform.tfstate aws_lambda_function.refunds timeout")
	r.write("backup.tfstate", r.read("terraform.tfstate"))
	r.want()
}
