package audit

import (
	"context"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/applied"
	"github.com/tfwitness/tfwitness/internal/judge"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

func (w *witnesses) loadEvidence(ctx context.Context, s Stack, options *eval.Options) {
	var evidence applied.Evidence
	if s.Evidence != nil {
		var warnings []string
		evidence, warnings = s.Evidence(ctx, w.state, options)
		w.warnings, w.runUnread = append(w.warnings, warnings...), options.FS == nil && len(warnings) > 0
	}
	w.prover = applied.NewProver(ctx, evidence, w.state)
}

// loadUnasked loads the configuration of the run that wrote the state, or does without.
func (w *witnesses) loadUnasked(ctx context.Context, options eval.Options) {
	w.unasked = true
	if err := w.loadConfig(ctx, options); err != nil {
		w.warnings, w.runUnread = append(w.warnings, "the run that wrote the state is no witness: "+err.Error()), true
	}
}

// prove gives the judge's way to ask whether an edit to a resource has been applied.
func (s *stackPass) prove(t *target, current *resource.Witnesses, read resource.Reader) func(compare.Path) *judge.Proof {
	under := func(other *resource.Configured) *resource.Witnesses {
		// AWS has given this object once, and the reader gives the same reply again.
		w, _ := t.of.Project(resource.Inputs{Object: t.object, State: current.State, Config: other}, read)
		return w
	}
	return func(path compare.Path) *judge.Proof {
		return s.prover.Prove(applied.Edit{Witnesses: current, Address: t.instance.Address, Path: path, Under: under})
	}
}
