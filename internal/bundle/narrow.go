package bundle

import (
	"context"
	"maps"
	"slices"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/resource/types"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// selection is the part of a pass that bears on its findings. Nil is all of it.
type selection struct {
	stacks map[string]bool
	// resources holds addresses in a state, or else in the configuration.
	resources, swept map[finding.Claimant]bool
	// attached holds what hangs on them, which an instance that is not audited may own.
	attached []resource.Object
	// upstream holds the planned changes that theirs may follow from.
	upstream map[*terraform.Change]bool
}

func (p *selection) has(stack, address string) bool {
	return p == nil || p.resources[finding.Claimant{Stack: stack, Address: address}]
}

// of copies the selected part of a stack, or gives nil if there is none.
func (p *selection) of(whole *audit.Snapshot) *audit.Snapshot {
	s := *whole
	if p != nil && !p.stacks[s.Name] {
		return nil
	} else if p == nil || s.Err != nil {
		return &s
	}
	state := *s.State
	state.Instances = slices.DeleteFunc(slices.Clone(state.Instances), func(i *terraform.Instance) bool {
		if _, standing := types.Lookup(i.Type); i.Deposed || standing != types.Audited {
			return !presumedOwner(i, p.attached)
		}
		return !p.has(s.Name, i.Address)
	})
	if s.State = &state; s.Plan != nil {
		s.Plan = terraform.PlanOf(s.Plan.Timestamp, p.changes(whole))
	}
	return &s
}

func (p *selection) changes(s *audit.Snapshot) (changes []*terraform.Change) {
	for _, change := range s.Plan.Changes {
		_, standing := types.Lookup(change.Type)
		if standing == types.Audited && p.has(s.Name, addressOf(change)) {
			changes = append(changes, change)
		} else if p.upstream[change] {
			// Of another service's resource, only that something is unknown counts.
			changes = append(changes, &terraform.Change{
				Address: change.Address, StateAddress: change.StateAddress, Type: change.Type, Action: change.Action,
				After: map[string]any{"id": compare.Unknown{Reason: "known only after apply"}},
			})
		}
	}
	return changes
}

func addressOf(change *terraform.Change) string {
	if change.StateAddress != "" {
		return change.StateAddress
	}
	return change.Address
}

func presumedOwner(instance *terraform.Instance, attached []resource.Object) bool {
	kind := types.KindOf(instance.Type)
	if kind == "" || instance.Data {
		return false
	}
	attributes, err := instance.Attributes()
	return err == nil && slices.ContainsFunc(attached, resource.Presume(kind, attributes).MayOwn)
}

// narrow replays ever larger parts of the evidence, until one gives the findings.
func (r *Recorder) narrow(ctx context.Context, findings []finding.Finding, setAside []*mention) (*Recorder, error) {
	part := r.named(findings)
	widenings := []func(){
		func() {},
		func() { r.addFamilies(part) },
		func() { r.addEverything(part) },
	}
	var heard *Recorder
	for _, widen := range widenings {
		widen()
		r.addRelated(part)
		var result *audit.Result
		var err error
		if result, heard, err = r.replay(ctx, part, nil); err != nil {
			return nil, err
		}
		if differences(mentionsOf(findings), mentionsOf(without(result.Findings, setAside))) == nil {
			break
		}
	}
	return heard, nil
}

// named selects the resources that the findings name.
func (r *Recorder) named(findings []finding.Finding) *selection {
	p := &selection{
		stacks: map[string]bool{}, resources: map[finding.Claimant]bool{}, swept: map[finding.Claimant]bool{},
		upstream: map[*terraform.Change]bool{},
	}
	for _, f := range findings {
		own := finding.Claimant{Stack: f.Stack, Address: f.Address}
		if f.Cause == finding.CauseConfiguration && f.Address != "" {
			own.Address = r.oneIn(f.Stack, f.Address)
		}
		p.resources[own] = true
		p.swept[own] = p.swept[own] || f.Facts.Check == finding.CheckAttachments || f.Kind == finding.Unverified
		for i, stack := range f.RelatedStacks {
			p.resources[finding.Claimant{Stack: stack, Address: f.Related[i]}] = true
		}
	}
	return p
}

// oneIn gives a resource whose module is not at hand.
func (r *Recorder) oneIn(stack, module string) string {
	if config, has := r.configs.get(stack); has {
		for _, address := range config.modules.sorted() {
			if config.modules.all[address].module == module {
				return address
			}
		}
	}
	return ""
}

// addRelated adds whatever the selected resources are judged against: the other
// owners of their objects, the owners of their attachments, and the changes upstream.
func (r *Recorder) addRelated(p *selection) {
	owners := map[resource.Object][]finding.Claimant{}
	for c, e := range r.examined.all {
		for _, object := range e.claimed {
			owners[object] = append(owners[object], c)
		}
	}
	for size := -1; size != len(p.resources); {
		size, p.attached = len(p.resources), nil
		for c := range maps.Clone(p.resources) {
			e := r.examined.all[c]
			objects := e.claimed
			if !e.swept || p.swept[c] {
				objects, p.attached = slices.Concat(objects, e.attached), append(p.attached, e.attached...)
			}
			for _, object := range objects {
				for _, owner := range owners[object] {
					p.resources[owner] = true
				}
			}
		}
		for _, s := range r.stacks {
			r.addUpstream(p, s)
		}
	}
	for c := range p.resources {
		p.stacks[c.Stack] = true
	}
	for _, s := range r.stacks {
		if s.Err == nil && len(p.attached) > 0 && slices.ContainsFunc(s.State.Instances, func(i *terraform.Instance) bool {
			_, standing := types.Lookup(i.Type)
			return (i.Deposed || standing != types.Audited) && presumedOwner(i, p.attached)
		}) {
			p.stacks[s.Name] = true
		}
	}
}

// addUpstream adds the changes with an unknown that a selected one depends on.
// A state records dependencies by block, so those of the same family come first.
func (r *Recorder) addUpstream(p *selection, s *audit.Snapshot) {
	if s.Plan == nil {
		return
	}
	byBlock := map[string][]*terraform.Change{}
	for _, change := range s.Plan.Changes {
		if !change.Data {
			byBlock[change.Block()] = append(byBlock[change.Block()], change)
		}
	}
	family := func(address string) resource.Object {
		return r.examined.all[finding.Claimant{Stack: s.Name, Address: address}].object.Family()
	}
	for _, instance := range s.State.Instances {
		if own := s.Plan.For(instance.Address); !p.has(s.Name, instance.Address) || own == nil || !own.HasUnknown() {
			continue
		}
		for _, block := range instance.Dependencies {
			meant := slices.DeleteFunc(slices.Clone(byBlock[block]), func(c *terraform.Change) bool { return family(c.StateAddress) != family(instance.Address) })
			if len(meant) == 0 {
				meant = byBlock[block]
			}
			for _, change := range meant {
				if change.Action == terraform.NoOp || !change.HasUnknown() {
					continue
				}
				p.upstream[change] = true
				if c := (finding.Claimant{Stack: s.Name, Address: change.StateAddress}); r.examined.all[c].claimed != nil {
					p.resources[c] = true
				}
			}
		}
	}
}

// addFamilies adds all that hangs on the same functions and repositories.
func (r *Recorder) addFamilies(p *selection) {
	families := map[resource.Object]bool{}
	for c := range p.resources {
		families[r.examined.all[c].object.Family()] = true
	}
	for c, e := range r.examined.all {
		if families[e.object.Family()] {
			p.resources[c] = true
		}
	}
}

func (r *Recorder) addEverything(p *selection) {
	for c := range r.examined.all {
		p.resources[c], p.swept[c] = true, true
	}
}
