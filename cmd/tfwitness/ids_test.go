package main

import (
	"testing"

	"github.com/tfwitness/tfwitness/internal/finding"
)

func TestIdsFollowTheStateAndNotTheValues(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "plan-older-than-drift")
	id := func(state string) string { return w.audit("--state", state).findings[0].ID }
	first := id("terraform.tfstate")
	w.edit("live.json", "2048", "4096")
	w.write("copy.tfstate", string(w.read("terraform.tfstate")))
	if again := id("copy.tfstate"); again != first {
		t.Errorf("another value and file name change the id from %s to %s", first, again)
	}
	w.edit("copy.tfstate", `"lineage": "`, `"lineage": "other-`)
	if id("copy.tfstate") == first {
		t.Error("two states give one id")
	}
}

func TestANamedStackKeepsItsIdsThroughANewLineage(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "plan-older-than-drift")
	w.write("tfwitness.yaml", oneStack)
	before := w.audit("--config", "tfwitness.yaml").findings[0].ID
	w.edit("terraform.tfstate", `"lineage": "`, `"lineage": "other-`)
	if after := w.audit("--config", "tfwitness.yaml").findings[0].ID; after != before {
		t.Errorf("the id changes from %s to %s", before, after)
	}
}

func TestARefreshKeepsTheIdOfWhatItDoesNotMend(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "plan-older-than-drift")
	drift := w.audit(withConfig...).findings[0]
	w.edit("terraform.tfstate", `"memory_size": 256`, `"memory_size": 2048`)
	if unapplied := w.audit(withConfig...).findings[0]; unapplied.Kind != finding.Unapplied || unapplied.ID != drift.ID {
		t.Errorf("%s %s becomes %s %s", drift.Kind, drift.ID, unapplied.Kind, unapplied.ID)
	}
}
