package audit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/judge"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/resource/types"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// dropForeignConfiguration does without a configuration that declares none of
// the state's resources, and so would read as clean while checking nothing.
func (s *stackPass) dropForeignConfiguration() {
	// A snapshot may be any part of a state that was covered.
	if s.config == nil || len(s.targets) == 0 || s.stack.snapshot != nil {
		return
	}
	covered := func(instance *terraform.Instance) bool {
		if instance.Data {
			return false
		}
		if change := s.changeOf(instance.Address); change != nil && (change.Action == terraform.Delete || change.Action == terraform.Forget) {
			return true
		}
		_, presence := s.config.Resource(instance.Address)
		return presence != eval.NotConfigured || s.config.Removes(instance.Block())
	}
	// The audited ones come first, since they are evaluated anyway.
	if covered(s.targets[0].instance) || slices.ContainsFunc(s.state.Instances, covered) {
		return
	}
	s.config, s.versions, s.foreignConfig = nil, terraform.Versions{}, true
}

// configUnread reports whether the stack may have a configuration that the pass lacks.
func (s *stackPass) configUnread() bool {
	return s.config == nil && (s.configErr != nil || s.stack.Unpaired || s.runUnread)
}

func (s *stackPass) configured(t *target) (configured *resource.Configured, undecided bool) {
	if s.config == nil {
		return nil, s.configUnread()
	}
	found, presence := s.config.Resource(t.instance.Address)
	switch presence {
	case eval.Configured:
		return &resource.Configured{Resource: found, Digest: s.config.FileDigest}, false
	case eval.Undecided:
		s.tally.undecided(found.Reason)
		s.noteMissingModule(t)
	}
	return nil, presence == eval.Undecided
}

func (s *stackPass) noteMissingModule(t *target) {
	if s.config == nil {
		return
	}
	if module, reason := s.config.MissingModule(t.instance.Address); module != "" {
		s.missingModules[module] = reason
	}
}

// findUncreated gives the findings for configured resources that the state
// lacks. One that awaits its import exists already.
func (s *stackPass) findUncreated() []finding.Finding {
	if s.config == nil || !s.run.options.whole() {
		return nil
	}
	instances, undecided := s.config.Uncreated(func(name string) bool {
		_, standing := types.Lookup(name)
		return standing == types.Audited
	})
	for _, reason := range undecided {
		s.tally.undecided(reason)
	}
	planned := map[string]*terraform.Change{}
	if s.plan != nil && len(instances) > 0 {
		for _, change := range s.plan.Changes {
			planned[change.Address] = change
		}
	}
	var findings []finding.Finding
	for _, configured := range instances {
		if !configured.Imported {
			findings = append(findings, judge.Uncreated(s.judged, configured, planned[configured.Address]))
		}
	}
	return findings
}

// unconfigured gives the findings for a configuration that was asked for and does not cover the state.
func (s *stackPass) unconfigured() []finding.Finding {
	var findings []finding.Finding
	switch {
	case s.unasked:
		return nil
	case s.configErr != nil:
		findings = append(findings, judge.Unconfigured(s.judged, "", s.configErr.Error(),
			cmp.Or(remedy(s.configErr), "Mend the files. 'tfwitness doctor' checks them.")))
	case s.foreignConfig:
		findings = append(findings, judge.Unconfigured(s.judged, "", cmp.Or(s.stack.Config.Label, "it")+" declares none of the state's resources",
			"Point --dir at the root module that wrote this state, at the revision that was applied, or leave --dir out."))
	case s.stack.Stale != nil:
		findings = append(findings, judge.Unconfigured(s.judged, "", s.stack.Stale.Error(), "Mend the cause. No finding of this stack is resolved until then."))
	}
	for _, module := range slices.Sorted(maps.Keys(s.missingModules)) {
		findings = append(findings, judge.Unconfigured(s.judged, module, s.missingModules[module],
			"Run terraform init in the root module, pass --fetch-modules, or check out the module's directory."))
	}
	return findings
}
