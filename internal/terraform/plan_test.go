package terraform

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tfwitness/tfwitness/compare"
)

// changeOf is an entry of resource_changes or resource_drift for aws_x.NAME.
func changeOf(name, actions, before, extra string) string {
	return `{"address":"aws_x.` + name + `","mode":"managed","type":"aws_x",` + extra + `"change":{"actions":` + actions + `,"before":` + before + `}}`
}

func changes(entries ...string) string {
	return `"resource_changes":[` + strings.Join(entries, ",") + `]`
}

func drifts(entries ...string) string { return `"resource_drift":[` + strings.Join(entries, ",") + `]` }

func TestChange(t *testing.T) {
	plan := mustPlan(t, planOf(`"timestamp":"2026-03-04T05:06:07Z","errored":true,"variables":{"n":{"value":7}},
	"resource_changes":[{"address":"module.a[\"k\"].aws_x.y[0]","previous_address":"aws_x.old","mode":"managed","type":"aws_x",
	  "action_reason":"replace_because_cannot_update","change":{"actions":["create","delete"],"importing":{"id":"i"},
	  "before":{"token":"a"},"before_sensitive":{"token":true},
	  "after":{"token":"b","list":[1,null],"env":{}},"after_sensitive":{"token":true,"env":true,"list":[false,false]},
	  "after_unknown":{"arn":true,"list":[false,true],"env":{"A":true},"absent":[]},"replace_paths":[["list",1]]}}],
	"configuration":{"root_module":{"module_calls":{"a":{"module":{"resources":[
	  {"address":"aws_x.y","expressions":{"token":{},"env":[{"A":{"references":["var.a"]}}]}}]}}}}}`))
	unknown := markUnknown(nil)
	want := &Change{
		Address: `module.a["k"].aws_x.y[0]`, StateAddress: "aws_x.old", Type: "aws_x",
		Action: Replace, Reason: "replace_because_cannot_update", Importing: true,
		Before: map[string]any{"token": compare.Sensitive{Value: "a"}},
		After: map[string]any{
			"token": compare.Sensitive{Value: "b"}, "arn": unknown, "list": []any{json.Number("1"), unknown},
			"env": compare.Sensitive{Value: map[string]any{"A": unknown}},
		},
		ReplacePaths: [][]string{{"list", "1"}}, Arguments: map[string]bool{"token": true, "env": true},
	}
	got := plan.For("aws_x.old")
	if diff := cmp.Diff(want, got, exportedOnly); diff != "" {
		t.Fatal(diff)
	}
	if !got.HasUnknown() || (&Change{After: got.Before}).HasUnknown() {
		t.Error("HasUnknown is wrong")
	}
	if !plan.Errored || plan.Variables["n"] != json.Number("7") || !plan.Timestamp.Equal(time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)) {
		t.Errorf("got %+v", plan)
	}
}

func TestFor(t *testing.T) {
	const object = `{"id":"a"}`
	plan := mustPlan(t, planOf(changes(
		changeOf("reused", `["create"]`, "null", ""),
		changeOf("moved", `["update"]`, object, `"previous_address":"aws_x.reused",`),
		changeOf("kept", `["delete"]`, object, `"deposed":"00ff",`),
		changeOf("kept", `["no-op"]`, object, ""),
		changeOf("recreated", `["create"]`, "null", ""),
	)+","+drifts(
		changeOf("gone", `["delete"]`, object, ""),
		changeOf("recreated", `["delete"]`, object, ""),
	)))
	for name, want := range map[string]Action{"reused": Update, "kept": NoOp, "gone": Forget, "recreated": Create, "moved": "", "other": ""} {
		var got Action
		if change := plan.For("aws_x." + name); change != nil {
			got = change.Action
		}
		if got != want {
			t.Errorf("For(%s) has action %q, want %q", name, got, want)
		}
	}
}

func TestRecordedPlansStartFromTheirOwnState(t *testing.T) {
	plans, _ := filepath.Glob(testdata + "/cases/*/plan.json")
	if len(plans) == 0 {
		t.Fatal("no recorded plans")
	}
	stranger := mustState(t, recorded(t, "inputs/opentofu.tfstate"))
	for _, path := range plans {
		name := filepath.Base(filepath.Dir(path))
		plan := mustPlan(t, recorded(t, "cases/"+name+"/plan.json"))
		state := mustState(t, recorded(t, "cases/"+name+"/terraform.tfstate"))
		if err := plan.StartsFrom(state); (err != nil) != (name == "plan-already-applied") {
			t.Errorf("%s: %v", name, err)
		}
		if plan.StartsFrom(stranger) == nil {
			t.Errorf("%s starts from another deployment's state", name)
		}
		for _, instance := range state.Instances {
			untargeted := name == "plan-targeted-after-upgrade" && instance.Name == "skipped"
			if change := plan.For(instance.Address); !instance.Data && (change == nil) != untargeted {
				t.Errorf("%s has a change for %s: %t", name, instance.Address, change != nil)
			}
		}
	}
}

func TestStartsFrom(t *testing.T) {
	const held = `{"arn":"a","size":1,"tags":{"k":"` + secret + `"},"layers":null,"block":[{"on":true}]}`
	edited := func(from, to string) string { return strings.Replace(held, from, to, 1) }
	update := func(before string) string { return changes(changeOf("y", `["update"]`, before, "")) }
	prior := func(name, schemaVersion string) string {
		return `"prior_state":{"format_version":"1.0","values":{"root_module":{"resources":[
			{"address":"aws_x.` + name + `","mode":"managed","type":"aws_x","schema_version":` + schemaVersion + `}]}}}`
	}
	const (
		changed    = "aws_x.y has changed"
		alreadyHas = "aws_x.y is new to the plan"
	)
	state := mustState(t, stateOf(resourceOf("y", `{"attributes":`+held+`}`, `{"deposed":"00ff","attributes":{"arn":"old"}}`)))
	for name, c := range map[string]struct{ plan, cause string }{
		"same":                  {update(held), ""},
		"refreshed":             {update(edited("1", "2")) + "," + drifts(changeOf("y", `["update"]`, held, "")), ""},
		"deleted in AWS":        {changes(changeOf("y", `["create"]`, "null", "")) + "," + drifts(changeOf("y", `["delete"]`, held, "")), ""},
		"null became empty":     {update(edited("null", "[]")), ""},
		"attribute added":       {update(edited(`"size"`, `"region":"eu","size"`)), ""},
		"attribute dropped":     {update(edited(`"size":1,`, "")), ""},
		"block attribute added": {update(edited(`"on"`, `"mode":"x","on"`)), ""},
		"schema upgraded":       {update(edited("1", `"1"`)) + "," + prior("y", "1"), ""},
		"targeted":              {changes(changeOf("z", `["create"]`, "null", "")) + "," + prior("y", "0"), ""},
		"moved, address reused": {changes(changeOf("y", `["create"]`, "null", ""), changeOf("z", `["no-op"]`, held, `"previous_address":"aws_x.y",`)) + "," + prior("z", "0"), ""},
		"import pending":        {changes(changeOf("z", `["no-op"]`, held+`,"importing":{}`, "")), ""},

		"value applied":       {update(edited("1", "2")), changed},
		"value removed":       {update(edited("null", `["l"]`)), changed},
		"tag applied":         {update(edited(`"k":"`+secret+`"`, "")), changed},
		"tag removed":         {update(edited(`"k"`, `"j":"v","k"`)), changed},
		"block applied":       {update(edited("true", "false")), changed},
		"upgraded, other arn": {update(edited(`"a"`, `"b"`)) + "," + prior("y", "1"), changed},
		"create applied":      {changes(changeOf("y", `["create"]`, "null", "")), alreadyHas},
		"import applied":      {changes(changeOf("y", `["no-op"]`, held+`,"importing":{}`, "")), alreadyHas},
		"delete applied":      {changes(changeOf("z", `["delete"]`, held, "")), "aws_x.z was in the plan's state"},
		"move applied":        {changes(changeOf("y", `["no-op"]`, held, `"previous_address":"aws_x.z",`)), "aws_x.z was in the plan's state"},
		"added since":         {prior("z", "0"), "aws_x.y is in the state"},
		"from an empty state": {`"complete":true`, "aws_x.y is in the state"},
	} {
		err := mustPlan(t, planOf(c.plan)).StartsFrom(state)
		if c.cause != "" {
			wantRefusal(t, name, err, c.cause)
		} else if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	tainted := mustState(t, stateOf(resourceOf("y", `{"status":"tainted","attributes":`+held+`}`)))
	wantRefusal(t, "tainted since", mustPlan(t, planOf(update(held))).StartsFrom(tainted), changed)
}

func TestPlanRefusals(t *testing.T) {
	create := changeOf("y", `["create"]`, "null", "")
	whole := planOf(changes(create))
	for name, c := range map[string]struct{ text, cause string }{
		"empty":       {"", "is empty"},
		"truncated":   {whole[:len(whole)/2], "cut short"},
		"trailing":    {whole + secret, "more text follows"},
		"plan's text": {"Terraform will perform " + secret, "not valid JSON"},
		"other JSON":  {`{"format_version":"1.0","provider_schemas":{}}`, "not laid out as a Terraform plan"},
		"timestamp":   {planOf(`"timestamp":"` + secret + `"`), "not laid out as a Terraform plan"},
		"null change": {planOf(changes("null")), "not laid out as a Terraform plan"},
		"output type": {planOf(`"prior_state":{"values":{"outputs":{"a":{"type":["object",{},["` + secret + `"]]}}}}`), "not laid out as a Terraform plan"},
		"raw state":   {recorded(t, "inputs/opentofu.tfstate"), "a state, not a plan"},
		"shown state": {recorded(t, "inputs/state-show.json"), "a state, not a plan"},
		"encrypted":   {recorded(t, "inputs/opentofu-encrypted.tfstate"), "encrypted"},
		"log":         {`{"@level":"info"}` + "\n" + `{"@level":"info"}`, "terraform plan -json"},
		"remote":      {`{"remote_plan_format":1}`, "HCP Terraform"},
		"format 2":    {strings.Replace(whole, "1.2", "2.0", 1), "format_version"},
		"duplicate":   {planOf(changes(create, create)), "aws_x.y appears twice"},
		"new action":  {planOf(changes(changeOf("y", `["`+secret+`"]`, "null", ""))), "does not know"},
		"deep":        {planOf(`"variables":` + strings.Repeat("[", maxDepth)), "levels deep"},
	} {
		_, err := ReadPlan(strings.NewReader(c.text))
		wantRefusal(t, name, err, c.cause)
	}
	if _, err := ReadPlan(strings.NewReader(recorded(t, "inputs/opentofu.tfplan"))); !errors.Is(err, ErrSavedPlan) {
		t.Errorf("saved plan: %v", err)
	}
}
