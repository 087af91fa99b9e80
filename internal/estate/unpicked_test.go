package estate_test

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/estate"
	"github.com/tfwitness/tfwitness/internal/fakeaws"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/source"
)

const handMade = "../../testdata/cases/lambda-added-by-hand"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stateOf gives the part of the case's state that is of one type, in a region.
func stateOf(t *testing.T, resourceType, region string) string {
	t.Helper()
	data, err := os.ReadFile(handMade + "/terraform.tfstate")
	must(t, err)
	var state struct {
		Version   int              `json:"version"`
		Resources []map[string]any `json:"resources"`
	}
	must(t, json.Unmarshal(data, &state))
	state.Resources = slices.DeleteFunc(state.Resources, func(block map[string]any) bool { return block["type"] != resourceType })
	data, err = json.Marshal(state)
	must(t, err)
	return strings.ReplaceAll(string(data), "us-east-1", region)
}

func TestWhatAnUnpickedStackOwnsIsNotUnmanaged(t *testing.T) {
	live, err := os.ReadFile(handMade + "/live.json")
	must(t, err)
	standIn, err := fakeaws.New(live, fakeaws.Options{})
	must(t, err)
	server, dir := httptest.NewServer(standIn), t.TempDir()
	defer server.Close()
	for _, entry := range append(fakeaws.Env(server.URL), "HOME="+dir, "AWS_PROFILE=") {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	write := func(name, text string) { must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
	write("functions", stateOf(t, "aws_lambda_function", "us-east-1"))
	write("tfwitness.yaml", "quota_share: 0\nattribution: false\nstacks: [{name: functions, state: functions}, {name: grants, state: grants}]")
	file, err := config.Load(filepath.Join(dir, "tfwitness.yaml"))
	must(t, err)

	for name, c := range map[string]struct {
		state             string
		unmanaged, warned bool
	}{
		"it owns them":                 {stateOf(t, "aws_lambda_permission", "us-east-1"), false, false},
		"it owns their like elsewhere": {stateOf(t, "aws_lambda_permission", "eu-west-1"), true, false},
		"it cannot be read":            {"{", true, true},
	} {
		write("grants", c.state)
		result, err := estate.New(file, source.Options{Pick: []string{"functions"}}).Audit(t.Context(), audit.Options{Sweeps: func(string, string) bool { return true }})
		must(t, err)
		unmanaged := slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return f.Path == "policy[Sid=schedule]" })
		if s := result.Summary; unmanaged != c.unmanaged || len(s.Warnings) > 0 != c.warned || len(s.Stacks) != 1 || !s.Complete || s.Findings == 0 {
			t.Errorf("%s: unmanaged is %t, with %+v", name, unmanaged, s)
		}
	}
}
