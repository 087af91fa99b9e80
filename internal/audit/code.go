package audit

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/attribution"
	"github.com/tfwitness/tfwitness/internal/code"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/judge"
	"github.com/tfwitness/tfwitness/internal/observation"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

func (r *run) newChecker(aws *reader) *code.Checker {
	checker := &code.Checker{Read: aws.Get, Resolve: aws.Resolve, Memory: r.memory, Started: r.now}
	// A replay has no lookups to spend, and its tap answers.
	if r.trail != nil && (r.options.Lookups > 0 || r.options.Tap != nil) {
		checker.Events = func(place collectors.Place, query collectors.EventQuery) (collectors.EventPage, error) {
			ctx, cancel := context.WithTimeout(r.ctx, patience)
			defer cancel()
			return aws.Events(ctx, place, query)
		}
	}
	return checker
}

// followRepositories lets a push or a deletion bring what runs the repository's images into a pass's scope.
func (s *stackPass) followRepositories() {
	for _, t := range s.targets {
		if repository, runs := s.code.RepositoryOf(t.object); runs && t.err == nil {
			t.families = append(t.families, attribution.FamilyOf(repository))
		}
	}
}

// codeReads gives what the code behind a resource needs read.
func (s *stackPass) codeReads(t *target, attributes resource.Attributes) []collectors.Ref {
	return s.code.Reads(t.object, attributes, func() *resource.Configured {
		configured, _ := s.lookUp(t.instance.Address)
		return configured
	})
}

// lookUp gives a resource's configuration without counting it.
func (s *stackPass) lookUp(address string) (configured *resource.Configured, undecided bool) {
	if s.config == nil {
		return nil, false
	}
	found, presence := s.config.Resource(address)
	if presence != eval.Configured {
		return nil, presence == eval.Undecided
	}
	return &resource.Configured{Resource: found}, false
}

func (s *stackPass) checkCode(subject *judge.Subject) {
	address := subject.Instance.Address
	endangered := slices.ContainsFunc(subject.Tracked, func(f finding.Finding) bool { return f.Kind == finding.Endangered })
	subject.Code, subject.Safety = s.code.Compare(address, subject.Witnesses), s.code.Assess(address, subject.Witnesses, endangered)
}

func (r *run) recallCode() {
	if guard := r.series.Guard; guard != nil {
		guard.Lock()
		defer guard.Unlock()
	}
	r.memory = code.NewMemory(r.series.History.Code)
}

// rememberCode also takes what the stacks from an earlier pass have learnt.
func rememberCode(passes []*stackPass, history observation.History) {
	saved := map[*code.Memory]bool{}
	for _, s := range passes {
		if memory := s.run.memory; history.Code != nil && !saved[memory] {
			memory.SaveTo(history.Code, time.Now())
			saved[memory] = true
		}
	}
}

// noteRefusals names each action once, however many checks it cost.
func noteRefusals(summary *finding.Summary, passes []*stackPass) {
	for _, s := range passes {
		for _, action := range slices.Sorted(maps.Keys(s.code.Refused)) {
			summary.Skip(action, s.code.Refused[action]+", so the checks of code that need it were left out")
		}
	}
}
