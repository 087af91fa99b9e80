package audit_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/fakeaws"
	"github.com/tfwitness/tfwitness/internal/synthetic"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// passOver gives a function that audits a synthetic estate, and checks its findings.
func passOver(tb testing.TB, services int) (pass func(), standIn *fakeaws.AWS) {
	tb.Helper()
	estate, dir, world := synthetic.Estate{Account: synthetic.SeedAccount, Services: services}, tb.TempDir(), synthetic.World{}
	writeErr := estate.Write(dir, world)
	live, encodeErr := json.Marshal(world)
	standIn, err := fakeaws.New(live, fakeaws.Options{})
	if err := errors.Join(writeErr, encodeErr, err); err != nil {
		tb.Fatal(err)
	}
	collector := collectors.New(collectors.Options{AWS: func(context.Context, string) (aws.Config, error) { return standIn.Config(), nil }})
	stack := audit.Stack{Config: eval.Options{FS: os.DirFS(dir), Dir: "."}, State: func(context.Context) (*terraform.State, error) {
		file, err := os.Open(filepath.Join(dir, "terraform.tfstate"))
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return terraform.ReadState(file)
	}}
	return func() {
		result, err := audit.Run(tb.Context(), collector, []audit.Stack{stack}, audit.Options{})
		if err != nil {
			tb.Fatal(err)
		}
		if s := result.Summary; s.Findings != estate.Drifted() || s.Resources.Checked != services*synthetic.ResourcesPerService {
			tb.Fatalf("want %d findings and every resource checked, got %+v", estate.Drifted(), s)
		}
	}, standIn
}

func TestAServiceCostsAboutFiveCalls(t *testing.T) {
	const services = 200
	pass, standIn := passOver(t, services)
	pass()
	if stats := standIn.Stats(); stats.Total > 5.1*services {
		t.Errorf("%d calls for %d services: %v", stats.Total, services, stats.Calls)
	}
}

// BenchmarkPass includes the stand-in, which runs in the same process.
func BenchmarkPass(b *testing.B) {
	for _, services := range []int{200, 2000} {
		b.Run(fmt.Sprint(services, " services"), func(b *testing.B) {
			pass, _ := passOver(b, services)
			b.ReportAllocs()
			for b.Loop() {
				pass()
			}
		})
	}
}
