package audit_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/applied"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/fakeaws"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/observation"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// recordedCase is the directory of one.
type recordedCase string

func caseNamed(name string) recordedCase {
	return recordedCase(filepath.Join("../../testdata/cases", name))
}

func (c recordedCase) read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(string(c), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// stack has the case's state, and no configuration.
func (c recordedCase) stack(t *testing.T) audit.Stack {
	t.Helper()
	state, err := terraform.ReadState(strings.NewReader(c.read(t, "terraform.tfstate")))
	if err != nil {
		t.Fatal(err)
	}
	return audit.Stack{Name: "shop", Named: true, State: func(context.Context) (*terraform.State, error) { return state, nil }}
}

func (c recordedCase) audit(t *testing.T, stack audit.Stack, options audit.Options) *audit.Result {
	t.Helper()
	standIn, err := fakeaws.New([]byte(c.read(t, "live.json")), fakeaws.Options{})
	if err != nil {
		t.Fatal(err)
	}
	collector := collectors.New(collectors.Options{AWS: func(context.Context, string) (aws.Config, error) { return standIn.Config(), nil }})
	result, err := audit.Run(t.Context(), collector, []audit.Stack{stack}, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestAConfigurationThatCannotBeHadIsNotTurnedOff(t *testing.T) {
	t.Parallel()
	c := caseNamed("code-policy-edit-would-expire")
	configured := c.stack(t)
	configured.Config = eval.Options{FS: os.DirFS(string(c)), Dir: "."}
	tracked := map[string][]finding.Finding{}
	for _, f := range c.audit(t, configured, audit.Options{}).Findings {
		tracked[f.Address] = append(tracked[f.Address], f)
	}
	if len(tracked) != 2 {
		t.Fatalf("the findings are %+v", tracked)
	}
	for name, lose := range map[string]func(*audit.Stack){
		"turned off": func(*audit.Stack) {},
		"unpaired":   func(s *audit.Stack) { s.Unpaired = true },
		"in a run that cannot be read": func(s *audit.Stack) {
			s.Evidence = func(context.Context, *terraform.State, *eval.Options) (applied.Evidence, []string) {
				return applied.Evidence{}, []string{"the run cannot be read"}
			}
		},
	} {
		stack := c.stack(t)
		lose(&stack)
		seen := c.audit(t, stack, audit.Options{Series: &audit.Series{Tracked: observation.Tracked{"shop": tracked}}}).Stacks["shop"]
		for address, findings := range tracked {
			reading := seen.Resources[address].Readings[findings[0].ID]
			if off := reading.Outcome == observation.Off || reading.Stance == observation.Gone; off != (name == "turned off") {
				t.Errorf("%s: the check of %s is off: %t", name, findings[0].Kind, off)
			}
		}
	}
}

func TestWhatAResourceOfUnknownRegionMayOwnIsNotUnmanaged(t *testing.T) {
	t.Parallel()
	function := func(name, region string) string {
		return `{"mode": "managed", "type": "aws_lambda_function", "name": "` + name + `", "provider": "provider.aws", "instances": [{"attributes":
			{"function_name": "report", "arn": "arn:aws:lambda:` + region + `:123456789012:function:report"}}]},`
	}
	stack := audit.Stack{State: func(context.Context) (*terraform.State, error) {
		return terraform.ReadState(strings.NewReader(`{"version": 4, "resources": [` + function("here", "us-east-1") + function("there", "eu-west-1") +
			`{"mode": "managed", "type": "aws_lambda_permission", "name": "either", "provider": "provider.aws", "instances": [{"attributes":
			{"function_name": "report", "statement_id": "schedule"}}]}]}`))
	}}
	var unmanaged []string
	result := caseNamed("lambda-added-by-hand").audit(t, stack, audit.Options{Sweeps: func(string, string) bool { return true }})
	for _, f := range result.Findings {
		if f.Kind == finding.Unmanaged {
			unmanaged = append(unmanaged, f.Path)
		}
	}
	if result.Summary.Complete || !slices.Equal(unmanaged, []string{"policy[Sid=contractor]"}) {
		t.Errorf("%q are unmanaged, and complete is %t", unmanaged, result.Summary.Complete)
	}
}
