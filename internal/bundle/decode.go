package bundle

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-version"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/attribution"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/judge"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// decoder turns a document, which anyone may have written, into evidence.
type decoder struct {
	*evidence
	// err is the first thing that was wrong.
	err error
}

func (d *decoder) require(holds bool, what string) {
	if !holds && d.err == nil {
		d.err = errors.New(what)
	}
}

// present gives a list that has no null in it.
func present[T any](d *decoder, list []*T) []*T {
	if slices.Contains(list, nil) {
		d.require(false, "a list has a null in it")
		return nil
	}
	return list
}

// named gives the constant that a word stands for.
func named[T comparable](d *decoder, words map[T]string, word, field string) (constant T) {
	for constant, spelled := range words {
		if spelled == word {
			return constant
		}
	}
	d.require(false, "a "+field+" is none that is known")
	return constant
}

func (doc *document) evidence() (*evidence, error) {
	d := &decoder{evidence: &evidence{now: doc.Time, authors: doc.Authors}}
	d.require(!doc.Time.IsZero() && doc.Stacks != nil, "it has no time or no stacks")
	present(d, doc.SetAside)
	if doc.Unmanaged {
		d.swept = map[finding.Claimant]bool{}
	}
	names := map[string]bool{}
	for _, s := range present(d, doc.Stacks) {
		d.require(!names[s.Name], "two stacks have one name")
		d.stacks, names[s.Name] = append(d.stacks, d.stack(s)), true
	}
	for _, p := range present(d, doc.Places) {
		d.aws.places.put(collectors.Place(p.Asked), resolution{collectors.Place(p.Found), p.Error.restore()})
	}
	for _, r := range present(d, doc.Replies) {
		reply := collectors.Reply{Status: named(d, statuses, r.Status, "status"), Body: r.Body.plain(), Err: r.Error.restore(), NotOffered: r.NotOffered.restore()}
		d.require(reply.Status != collectors.Failed || reply.Err != nil, "a read that failed has no error")
		d.aws.replies.put(r.object().Ref, reply)
	}
	for _, f := range present(d, doc.Trail) {
		d.family(f)
	}
	for _, s := range present(d, doc.Searches) {
		answer := eventAnswer{err: s.Error.restore()}
		for _, record := range s.Records {
			answer.Records = append(answer.Records, record.plain())
		}
		d.aws.events.put(eventQuestion{Place: collectors.Place(s.location), name: s.Event}, answer)
	}
	if d.err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", evidenceEntry, d.err)
	}
	return d.evidence, nil
}

func (d *decoder) stack(saved *savedStack) *audit.Snapshot {
	s := &audit.Snapshot{
		Name: saved.Name, Identity: saved.Identity, Err: saved.Error.restore(), Applying: saved.Error != nil && saved.Error.Cause == causeApply,
		State: &terraform.State{Serial: saved.Serial, Writer: saved.Terraform}, Homes: map[string]*collectors.Place{},
		ConfigErr: saved.ConfigError.restore(), Stale: saved.Stale.restore(), Foreign: saved.Foreign, Unasked: saved.Unasked,
	}
	ranges := map[string]terraform.VersionRange{}
	for _, i := range present(d, saved.Instances) {
		p := i.Provider
		instance := &terraform.Instance{
			Address: i.Address, Module: i.Module, Type: i.Type, Tainted: i.Tainted, Deposed: i.Deposed, Dependencies: i.Dependencies,
			Provider: terraform.Provider{Host: p.Host, Namespace: p.Namespace, Type: p.Type},
		}
		attributes := i.Attributes.object()
		d.require(i.Address != "" && i.Type != "" && attributes != nil && instance.SetAttributes(attributes) == nil, "a resource has no address, type or attributes")
		s.State.Instances = append(s.State.Instances, instance)
		ranges[p.Namespace+"/"+p.Type] = terraform.VersionRange{From: d.version(p.From), Before: d.version(p.Before)}
		if i.Home != nil {
			s.Homes[i.Address] = (*collectors.Place)(i.Home)
		}
		if i.Swept && d.swept != nil {
			d.swept[finding.Claimant{Stack: s.Name, Address: i.Address}] = true
		}
	}
	if s.Versions = terraform.VersionsOf(ranges); saved.Plan != nil {
		s.Plan = d.plan(saved.Plan)
	}
	if saved.Config != nil {
		s.Config = configPlayer{configAnswers: d.configs.put(s.Name, d.config(saved.Config))}
	}
	return s
}

func (d *decoder) version(number string) *version.Version {
	if number == "" {
		return nil
	}
	v, err := version.NewVersion(number)
	d.require(err == nil, "a provider's version is no version number")
	return v
}

func (d *decoder) paths(paths [][]string) [][]string {
	d.require(!slices.ContainsFunc(paths, func(steps []string) bool { return len(steps) == 0 }), "a path is empty")
	return paths
}

func (d *decoder) plan(saved *savedPlan) *terraform.Plan {
	var changes []*terraform.Change
	for _, c := range present(d, saved.Changes) {
		changes = append(changes, &terraform.Change{
			Address: c.Address, StateAddress: c.StateAddress, Type: c.Type, Action: c.Action, Reason: c.Reason, Importing: c.Importing,
			Before: c.Before.object(), After: c.After.object(), Arguments: c.Arguments,
			ReplacePaths: slices.DeleteFunc(c.ReplacePaths, func(steps []string) bool { return len(steps) == 0 }),
		})
	}
	return terraform.PlanOf(saved.Time, changes)
}

func (d *decoder) config(saved *savedConfig) *configAnswers {
	c := &configAnswers{}
	for _, r := range present(d, saved.Resources) {
		c.resources.put(r.For, configured{d.resource(r), named(d, presences, r.Presence, "presence")})
		c.modules.put(r.For, missingModule{r.MissingModule, r.ModuleReason})
	}
	for _, r := range present(d, saved.Uncreated) {
		c.uncreated.put(r.Address, d.resource(r))
	}
	for _, file := range present(d, saved.Files) {
		c.digests.put(file.Name, file.SHA256)
	}
	for _, p := range present(d, saved.Proofs) {
		at := p.Path.decoded()
		c.proofs.put(edit{p.Address, at.String()}, proof{judge.Proof{Basis: named(d, bases, p.Basis, "basis"), Commit: p.Commit, Run: p.Run, Witness: p.Witness}, at})
	}
	return c
}

func (d *decoder) resource(saved *savedResource) eval.Resource {
	p := saved.Provider
	r := eval.Resource{
		Address: saved.Address, Type: saved.Type, Reason: saved.Reason, Source: eval.Source(saved.Source), Sources: map[string]eval.Source{},
		Values: saved.Values.object(), IgnoreChanges: d.paths(saved.IgnoreChanges), IgnoreAll: saved.IgnoreAll, Imported: saved.Imported,
		Triggered: saved.Triggered, Untrusted: saved.Untrusted,
		Provider: eval.Provider{
			Region: p.Region, DefaultTags: p.DefaultTags.value, IgnoreKeys: p.IgnoreKeys, IgnorePrefixes: p.IgnorePrefixes,
			IgnoreUnknown: p.IgnoreUnknown, Assumes: p.Assumes,
		},
	}
	if r.Values == nil {
		r.Values = map[string]any{}
	}
	for name, source := range saved.Sources {
		if source != nil {
			r.Sources[name] = eval.Source(*source)
		}
	}
	return r
}

func (d *decoder) family(saved *savedFamily) {
	var recent, all attribution.History
	for i, c := range present(d, saved.Calls) {
		call := attribution.Saved{
			Action: c.Action, Author: c.Author, Object: c.Object.object(), Function: c.Function, Request: c.Request.plain(), Response: c.Response.plain(),
			Isolated: c.Isolated,
		}.Restore()
		if call == nil {
			// A later release understood it. This one would have passed over its record too.
			continue
		}
		if all = append(all, call); i >= saved.Older {
			recent = append(recent, call)
		}
	}
	family := attribution.Family{Account: saved.Account, Region: saved.Region, Service: saved.Service, Name: saved.Name}
	d.aws.recent.put(family, recent)
	d.aws.deeper.put(family, all)
}

func (o savedObject) object() resource.Object {
	return resource.Object{
		Ref: collectors.Ref{Place: collectors.Place(o.location), Kind: collectors.Kind(o.Kind), Name: o.Name, Qualifier: o.Qualifier}, Part: o.Part,
	}
}

func (e *awsError) restore() error {
	if e == nil {
		return nil
	}
	return collectors.SavedError(*e).Restore()
}

func (e *fileError) restore() error {
	if e == nil {
		return nil
	}
	return e
}

func (e *fileError) Error() string { return e.Text }

// Is keeps the advice that goes with the cause.
func (e *fileError) Is(target error) bool {
	for known, cause := range fileCauses {
		if known == target && cause == e.Cause {
			return true
		}
	}
	return false
}
