package audit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/code"
	"github.com/tfwitness/tfwitness/internal/observation"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// sharePolicies lets every stack see the lifecycle policies of those that are
// prepared. It runs before their goroutines go on, since it uses their evaluators.
func (r *run) sharePolicies(tasks []*task, prepared []*stackPass) {
	r.policies = make(map[string]code.Policies, len(tasks))
	for _, t := range tasks {
		r.policies[t.stack.Name] = code.Policies{}
	}
	if slices.ContainsFunc(prepared, func(s *stackPass) bool { return s.code.MayRunImages() }) {
		for _, s := range prepared {
			r.policies[s.judged.Name], s.shared = s.lifecyclePolicies(), true
		}
	}
}

// takePolicies adds the stack's own, if it was prepared too late to share them.
func (s *stackPass) takePolicies() {
	if s.code.Policies = s.run.policies; !s.shared && s.code.MayRunImages() {
		s.code.Policies = maps.Clone(s.run.policies)
		s.code.Policies[s.judged.Name] = s.lifecyclePolicies()
	}
}

func (s *stackPass) lifecyclePolicies() (policies code.Policies) {
	if s.err != nil {
		return policies
	}
	switch {
	case s.recalled, s.configUnread(), s.foreignConfig, s.stack.Stale != nil, s.config == nil && s.plan == nil && s.stack.Plan != nil:
	case s.config == nil && s.plan == nil:
		policies.Intent = observation.Absent
	default:
		policies.Intent = observation.Present
	}
	add := func(address, resourceType string, inputs resource.Inputs) {
		r := code.PolicyResource{Address: address, Type: resourceType, Inputs: inputs}
		r.Config, r.Undecided = s.lookUp(address)
		r.Locate = func(repository, region string) (collectors.Place, bool) {
			if r.Config != nil {
				region = cmp.Or(region, r.Object.Region, r.Config.Provider.Region)
			}
			return s.placeOfRepository(repository, collectors.Place{Account: r.Object.Account, Region: cmp.Or(region, r.Object.Region)})
		}
		policies.Add(r)
	}
	for _, t := range s.targets {
		if code.SetsPolicy(t.instance.Type) {
			attributes, _ := t.instance.Attributes() // Locating it has read them.
			add(t.instance.Address, t.instance.Type, resource.Inputs{Object: t.object, State: attributes, Change: s.changeOf(t.instance.Address)})
		}
	}
	// A pull request may bring a repository its first policy.
	types, changes := map[string]string{}, map[string]*terraform.Change{}
	if s.config != nil {
		uncreated, undecided := s.config.Uncreated(code.SetsPolicy)
		for _, configured := range uncreated {
			types[configured.Address] = configured.Type
		}
		policies.Undecided = len(undecided) > 0
	}
	if s.plan != nil {
		for _, change := range s.plan.Changes {
			if change.Action == terraform.Create && code.SetsPolicy(change.Type) {
				types[change.Address], changes[change.Address] = change.Type, change
			}
		}
	}
	for _, address := range slices.Sorted(maps.Keys(types)) {
		add(address, types[address], resource.Inputs{Change: changes[address]})
	}
	return policies
}

// placeOfRepository completes a place from the stack's repository of that name, or else from all its resources.
func (s *stackPass) placeOfRepository(name string, known collectors.Place) (collectors.Place, bool) {
	if known.Account != "" && known.Region != "" {
		return known, true
	}
	near := neighbours{byName: map[string][]collectors.Place{}}
	for _, t := range s.targets {
		if t.object.Kind == collectors.Repository && t.object.Name == name {
			near.add(t.object.Place, name)
		} else {
			near.add(t.object.Place)
		}
	}
	account, severalAccounts := near.agreed(func(p collectors.Place) string { return p.Account }, name)
	region, severalRegions := near.agreed(func(p collectors.Place) string { return p.Region }, name)
	if severalAccounts || severalRegions && known.Region == "" {
		return known, false
	}
	place, err := collectors.Place{Account: account, Region: cmp.Or(known.Region, region)}, error(nil)
	if place.Account == "" || place.Region == "" {
		place, err = s.aws.Resolve(place)
	}
	return place, err == nil
}
