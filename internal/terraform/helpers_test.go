package terraform

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	testdata = "../../testdata"
	// secret stands wherever an error might be tempted to quote its input.
	secret = "sample-token-5521"
)

func recorded(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(testdata, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// stateOf wraps resources in a raw state.
func stateOf(resources ...string) string {
	return `{"version":4,"serial":3,"lineage":"l","resources":[` + strings.Join(resources, ",") + `]}`
}

// resourceOf is aws_x.NAME with the given instances.
func resourceOf(name string, instances ...string) string {
	return `{"mode":"managed","type":"aws_x","name":"` + name + `","provider":"provider[\"registry.terraform.io/hashicorp/aws\"]",` +
		`"instances":[` + strings.Join(instances, ",") + `]}`
}

// planOf wraps top-level members in a plan.
func planOf(members string) string {
	return `{"format_version":"1.2","planned_values":{},` + members + `}`
}

func mustState(t testing.TB, text string) *State {
	t.Helper()
	state, err := ReadState(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func mustPlan(t testing.TB, text string) *Plan {
	t.Helper()
	plan, err := ReadPlan(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func mustAttributes(t testing.TB, instance *Instance) map[string]any {
	t.Helper()
	attributes, err := instance.Attributes()
	if err != nil {
		t.Fatal(err)
	}
	return attributes
}

func wantRefusal(t *testing.T, name string, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), secret) {
		t.Errorf("%s: got %v, want a refusal that says %q and quotes nothing", name, err, cause)
	}
}
