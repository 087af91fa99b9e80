package main

import (
	"slices"
	"testing"
)

func TestExplainTakesTheFlagsOfTheAudit(t *testing.T) {
	w := driftedWorkspace(t)
	w.write("baseline.yaml", "")
	flags := slices.Concat(stateOnly, []string{"--quota-share", "0", "--unmanaged", "--baseline", "baseline.yaml", "--fail-on", "medium"})
	f := w.audit(flags...).findings[0]
	wantText(t, w.run(append([]string{"explain", f.ID}, flags...)...).stdout, f.Address, f.ID)
}

func TestExplainDeniesNothingOfAStateThatItCannotRead(t *testing.T) {
	w := driftedWorkspace(t)
	for _, name := range []string{"aws_lambda_function.other", "0123456789abcdef"} {
		w.run("explain", name, "--quota-share", "0", "--state", "terraform.tfstate", "--state", "gone.tfstate").wantRefusal(t, "could not be read")
	}
}
