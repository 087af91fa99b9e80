package audit_test

import (
	"context"
	"os"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/attribution"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/fakeaws"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

func TestALookThatFindsADifferenceOnAPartlyReadResourceOutdatesOlderPasses(t *testing.T) {
	const dir, address = "../../testdata/cases/ecr-console-edits/", "aws_ecr_repository.app"
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	live, err := os.ReadFile(dir + "live.json")
	must(err)
	standIn, err := fakeaws.New(live, fakeaws.Options{Deny: []string{"ecr:ListTagsForResource"}})
	must(err)
	file, err := os.Open(dir + "terraform.tfstate")
	must(err)
	defer file.Close()
	state, err := terraform.ReadState(file)
	must(err)
	collector := collectors.New(collectors.Options{AWS: func(context.Context, string) (aws.Config, error) { return standIn.Config(), nil }})
	stacks := []audit.Stack{{Name: "shop", Named: true, State: func(context.Context) (*terraform.State, error) { return state, nil }}}
	family := attribution.Family{Account: "123456789012", Region: "us-east-1", Service: "ecr", Name: "shop/app"}

	result, err := audit.Run(t.Context(), collector, stacks, audit.Options{
		Series: &audit.Series{Index: &audit.Index{}},
		Scope:  &audit.Scope{Families: map[attribution.Family]bool{family: true}, EveryState: true},
	})
	must(err)
	if judged := result.Stacks["shop"].Judged; !slices.Contains(judged, address) || !slices.Contains(result.Unread, family) {
		t.Errorf("judged %q, with %v to be read again", judged, result.Unread)
	}
}
