package trail_test

import (
	"context"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/attribution"
	"github.com/tfwitness/tfwitness/internal/fakeaws"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/trail"
)

func TestNoRecordIsExpectedWhileLookupsAreRefused(t *testing.T) {
	standIn, err := fakeaws.New([]byte("{}"), fakeaws.Options{})
	if err != nil {
		t.Fatal(err)
	}
	collector := collectors.New(collectors.Options{AWS: func(context.Context, string) (aws.Config, error) { return standIn.Config(), nil }})
	calls, family := trail.New(nil), attribution.Family{Account: "123456789012", Region: "us-east-1"}
	for _, denied := range [][]string{nil, {collectors.LookupEventsAction}, nil} {
		standIn.SetOptions(fakeaws.Options{Deny: denied})
		pass := collector.Begin(t.Context())
		view, summary := calls.View(t.Context(), pass, 1, func() {}), finding.Summary{}
		view.Of(family)
		view.Summarize(&summary)
		pass.Close()
		if view.Expects(family) != (denied == nil) || len(summary.Skipped) != len(denied) {
			t.Errorf("with %q denied, Expects is %t and the summary skips %v", denied, view.Expects(family), summary.Skipped)
		}
	}
}
