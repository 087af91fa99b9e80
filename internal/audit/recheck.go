package audit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfwitness/tfwitness/internal/judge"
	"github.com/tfwitness/tfwitness/internal/terraform/backend"
)

var errApplying = errors.New("its state changed while AWS was read")

// examineAtRest judges a stack, and once more if an apply ran meanwhile: AWS
// then holds what the state that was read does not have yet.
func (s *stackPass) examineAtRest() *stackPass {
	if s.examine(); !s.stateMoved() {
		return s
	}
	stack := s.stack
	if stack.Pinned && s.run.options.Scope == nil {
		s.err = fmt.Errorf("%w (from serial %d), perhaps by a later commit than the one fetched", errApplying, s.state.Serial)
		return s
	} else if !stack.Pinned {
		// State may give what was read when the stack was found.
		stack.State = stack.Reread
	}
	aws := s.run.newReader()
	defer aws.Pass.Close()
	again := s.run.newPass(stack, aws)
	again.judged.Identity, again.readers = s.judged.Identity, []*reader{s.aws, aws}
	again.prepare()
	if again.examine(); again.stateMoved() {
		again.err = fmt.Errorf("%w, twice (from serial %d), so applies are under way", errApplying, again.state.Serial)
	}
	return again
}

// stateMoved looks at the lock and the serial again, if there is anything to report.
func (s *stackPass) stateMoved() bool {
	if s.err != nil || s.stack.Reread == nil || len(s.uncreated) == 0 && !slices.ContainsFunc(s.results(), func(r *judge.Result) bool { return !r.Clean() }) {
		return false
	}
	state, err := s.stack.Reread(s.run.ctx)
	switch {
	case errors.Is(err, backend.ErrLocked):
		s.err = err
	case err != nil:
		s.notes = append(s.notes, "an apply during the pass cannot be ruled out, since a second read failed: "+err.Error())
	default:
		return state.Lineage != s.state.Lineage || state.Serial != s.state.Serial
	}
	return false
}
