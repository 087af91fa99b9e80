package daemon

import (
	"slices"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/estate"
	"github.com/tfwitness/tfwitness/internal/finding"
)

// setup is one reading of the configuration file.
type setup struct {
	*config.File
	estate *estate.Estate
}

// ended adds to the pass's own answer what only the configuration can tell.
func (s *setup) ended(result *audit.Result, f finding.Finding) finding.Resolution {
	if !s.dropped(result, f.Stack) {
		if slices.ContainsFunc(f.RelatedStacks, func(stack string) bool { return s.unread(result, stack) }) {
			return ""
		}
		if slices.ContainsFunc(f.RelatedStacks, func(stack string) bool { return s.dropped(result, stack) }) {
			// The other claimant may still be there, unwatched.
			return finding.StackRemoved
		}
		return result.Ended(f)
	}
	if owner, configured := s.estate.Owner(f.Stack); configured && owner == f.Stack && f.Address == "" && f.Account == "" {
		// It was a pattern that could not be listed, and now stands for its matches.
		return finding.Mended
	}
	return finding.StackRemoved
}

func (s *setup) unread(result *audit.Result, stack string) bool {
	_, read := result.HasStack(stack)
	return !read && !s.dropped(result, stack)
}

// dropped reports whether a stack is known to be audited no more. While a
// pattern cannot be listed, or lists nothing, its matches may still be there.
func (s *setup) dropped(result *audit.Result, stack string) bool {
	if tried, _ := result.HasStack(stack); tried {
		return false
	}
	owner, configured := s.estate.Owner(stack)
	unlisted, _ := result.HasStack(owner)
	return !configured || !unlisted
}
