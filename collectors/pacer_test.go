package collectors

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
)

// These tests run on synctest's clock, so their durations do not depend on the machine.

func timed(t *testing.T, p *Pass, refs []Ref, want Status) time.Duration {
	t.Helper()
	start := time.Now()
	readAll(t, p, refs, want)
	return time.Since(start)
}

func TestWholeQuotaReachesTheFloor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := standIn(t, estate(200), fakeaws.Options{Quotas: true, Latency: 30 * time.Millisecond})
		took := timed(t, begin(t, collector(a.Config(), 1)), refsOf(200, serviceKinds...), Found)
		if throttled := a.Stats().Throttled; took > 14300*time.Millisecond || throttled > 0 {
			t.Errorf("took %v with %d throttled", took, throttled)
		}
	})
}

func TestHalfShareLeavesRoomForAnotherClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := standIn(t, estate(100), fakeaws.Options{Quotas: true, Latency: 30 * time.Millisecond})
		refs := refsOf(100, Function, Alias, FunctionPolicy)
		other := begin(t, collector(a.Config(), 0.4))
		other.Want(refs...)
		readAll(t, begin(t, collector(a.Config(), 0.5)), refs, Found)
		readAll(t, other, refs, Found)
		if throttled := a.Stats().Throttled; throttled > 0 {
			t.Errorf("%d calls were throttled", throttled)
		}
	})
}

func TestAccountsAndRegionsDoNotWaitForEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := standIn(t, []byte("{}"), fakeaws.Options{Quotas: true})
		c := New(Options{QuotaShare: 1, AWS: func(_ context.Context, account string) (aws.Config, error) {
			cfg := a.Config()
			cfg.Credentials = credentials.NewStaticCredentialsProvider("KEY"+account, "secret", "")
			return cfg, nil
		}})
		var refs []Ref
		for _, place := range []Place{home, {"aws", "123456789012", "eu-west-1"}, {"aws", "210987654321", "us-east-1"}} {
			for _, r := range refsOf(60, FunctionPolicy) {
				r.Place = place
				refs = append(refs, r)
			}
		}
		if took := timed(t, begin(t, c), refs, Absent); took > 4*time.Second {
			t.Errorf("took %v, where one place needs under 4s", took)
		}
		if asked := a.Stats().Calls[callerIdentityAction]; asked != 2 {
			t.Errorf("STS was asked %d times about two accounts", asked)
		}
	})
}

func TestAdaptsToAnUnpublishedRateAndRecovers(t *testing.T) {
	for name, kind := range map[string]Kind{"ecr": LifecyclePolicy, "imagebuilder": Pipeline} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const n, perSecond = 400, 5
				a := standIn(t, estate(n), fakeaws.Options{Rates: map[string]float64{name: perSecond}, Latency: 30 * time.Millisecond})
				c, refs := collector(a.Config(), 1), refsOf(n, kind)
				p := begin(t, c)
				took := timed(t, p, refs, Found)
				throttled := p.Progress().Throttled
				if took > 1.25*n/perSecond*time.Second || throttled == 0 || throttled > n/5 || throttled != a.Stats().Throttled {
					t.Errorf("took %v with %d throttled (AWS counted %d)", took, throttled, a.Stats().Throttled)
				}

				p = begin(t, c)
				readAll(t, p, refs[:100], Found)
				if again := p.Progress().Throttled; again > 5 {
					t.Errorf("the next pass had %d throttled, so the rate was forgotten", again)
				}

				a.SetOptions(fakeaws.Options{})
				if lifted := timed(t, begin(t, c), refs, Found); lifted > took/2 {
					t.Errorf("without the limit it took %v, against %v with it", lifted, took)
				}
			})
		})
	}
}
