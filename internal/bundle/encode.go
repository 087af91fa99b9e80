package bundle

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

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

var (
	presences  = map[eval.Presence]string{eval.Configured: "configured", eval.NotConfigured: "absent", eval.Undecided: "undecided"}
	bases      = map[judge.Basis]string{judge.ByHistory: "history", judge.ByRun: "run", judge.ByUser: "user"}
	statuses   = map[collectors.Status]string{collectors.Found: "found", collectors.Absent: "absent", collectors.Failed: "failed"}
	fileCauses = map[error]string{fs.ErrPermission: "denied", fs.ErrNotExist: "absent"}
)

const causeApply = "apply"

// document shares trees and lists with the pass, and still has its secrets.
func (r *Recorder) document() (*document, error) {
	d := &document{Time: r.now, Unmanaged: r.swept != nil, Authors: r.authors, Stacks: []*savedStack{}}
	for _, s := range r.stacks {
		saved, err := r.saveStack(s)
		if err != nil {
			return nil, err
		}
		d.Stacks = append(d.Stacks, saved)
	}
	for _, asked := range r.aws.places.sorted() {
		answer := r.aws.places.all[asked]
		d.Places = append(d.Places, &savedPlace{location(asked), location(answer.Place), saveAWSError(answer.err)})
	}
	unrelated := r.unrelated()
	d.Searches = r.saveSearches(unrelated)
	for _, ref := range r.aws.replies.sorted() {
		reply := r.aws.replies.all[ref]
		body := treeOf(reply.Body)
		if items, isListing := body.value.([]any); isListing && ref.Name == "" {
			body.value = slices.DeleteFunc(items, unrelated)
		}
		d.Replies = append(d.Replies, &savedReply{
			saveObject(resource.Object{Ref: ref}), statuses[reply.Status], body, saveAWSError(reply.Err), saveAWSError(reply.NotOffered),
		})
	}
	for _, family := range r.aws.recent.sorted() {
		d.Trail = append(d.Trail, r.saveFamily(family))
	}
	return d, nil
}

// unrelated gives a test of whether an item of a whole region's listing names no object of the pass.
func (r *Recorder) unrelated() func(item any) bool {
	names := map[string]bool{}
	for ref := range r.aws.replies.all {
		names[ref.Name] = true
	}
	return func(item any) bool {
		words := strings.FieldsFunc(string(tree{item}.plain()), func(c rune) bool { return c == ':' || c == '"' })
		return !slices.ContainsFunc(words, func(word string) bool { return names[word] })
	}
}

func (r *Recorder) saveSearches(unrelated func(any) bool) (searches []*savedSearch) {
	// A first page has no token, and so sorts before the others.
	for _, asked := range r.aws.events.sorted() {
		if asked.token == "" || searches == nil {
			searches = append(searches, &savedSearch{location: location(asked.Place), Event: asked.name})
		}
		search, page := searches[len(searches)-1], r.aws.events.all[asked]
		for _, text := range page.Records {
			if record := treeOf(text); !unrelated(record.value) {
				search.Records = append(search.Records, record)
			}
		}
		search.Error = cmp.Or(search.Error, saveAWSError(page.err))
	}
	return searches
}

func (r *Recorder) saveStack(s *audit.Snapshot) (*savedStack, error) {
	saved := &savedStack{
		Name: s.Name, Identity: s.Identity, Error: saveFileError(s.Err), ConfigError: saveFileError(s.ConfigErr), Stale: saveFileError(s.Stale),
		Foreign: s.Foreign, Unasked: s.Unasked,
	}
	if s.Err != nil {
		if s.Applying {
			saved.Error.Cause = causeApply
		}
		return saved, nil
	}
	saved.Terraform, saved.Serial = s.State.Writer, s.State.Serial
	planned := map[string]bool{}
	if s.Plan != nil {
		saved.Plan = &savedPlan{Time: s.Plan.Timestamp}
		for _, c := range s.Plan.Changes {
			planned[c.Block()], planned[(&terraform.Instance{Address: c.StateAddress}).Block()] = true, true
			saved.Plan.Changes = append(saved.Plan.Changes, &savedChange{
				c.Address, c.StateAddress, c.Type, c.Action, c.Reason, c.Importing, treeOfObject(c.Before), treeOfObject(c.After), c.ReplacePaths, c.Arguments,
			})
		}
	}
	for _, i := range s.State.Instances {
		attributes, err := i.Attributes()
		if err != nil {
			return nil, err
		}
		versions := s.Versions.Range(i.Provider)
		saved.Instances = append(saved.Instances, &savedInstance{
			Address: i.Address, Module: i.Module, Type: i.Type, Tainted: i.Tainted, Deposed: i.Deposed, Attributes: treeOfObject(attributes),
			Provider:     savedProvider{i.Provider.Host, i.Provider.Namespace, i.Provider.Type, spellVersion(versions.From), spellVersion(versions.Before)},
			Dependencies: slices.DeleteFunc(slices.Clone(i.Dependencies), func(block string) bool { return !planned[block] }),
			Home:         (*location)(s.Homes[i.Address]), Swept: r.swept[finding.Claimant{Stack: s.Name, Address: i.Address}],
		})
	}
	if s.Config != nil {
		saved.Config = saveConfig(r.configs.all[s.Name])
	}
	return saved, nil
}

func spellVersion(v *version.Version) string {
	if v == nil {
		return ""
	}
	return v.String()
}

func saveConfig(c *configAnswers) *savedConfig {
	saved := &savedConfig{}
	for _, address := range c.resources.sorted() {
		r, missing := saveResource(c.resources.all[address]), c.modules.all[address]
		r.For, r.MissingModule, r.ModuleReason = address, missing.module, missing.reason
		saved.Resources = append(saved.Resources, r)
	}
	for _, address := range c.uncreated.sorted() {
		saved.Uncreated = append(saved.Uncreated, saveResource(configured{c.uncreated.all[address], eval.Configured}))
	}
	for _, name := range c.digests.sorted() {
		saved.Files = append(saved.Files, &savedFile{name, c.digests.all[name]})
	}
	for _, e := range c.proofs.sorted() {
		p := c.proofs.all[e]
		saved.Proofs = append(saved.Proofs, &savedProof{e.address, pathOf(p.path), bases[p.Basis], p.Commit, p.Run, p.Witness})
	}
	return saved
}

func saveResource(c configured) *savedResource {
	p := c.Provider
	saved := &savedResource{
		Address: c.Address, Type: c.Type, Presence: presences[c.presence], Reason: c.Reason,
		Source: savedSource(c.Source), Sources: map[string]*savedSource{}, Values: treeOfObject(c.Values),
		IgnoreChanges: c.IgnoreChanges, IgnoreAll: c.IgnoreAll, Imported: c.Imported, Triggered: c.Triggered, Untrusted: c.Untrusted,
		Provider: providerBlock{p.Region, tree{p.DefaultTags}, p.IgnoreKeys, p.IgnorePrefixes, p.IgnoreUnknown, p.Assumes},
	}
	for name, source := range c.Sources {
		saved.Sources[name] = new(savedSource(source))
	}
	return saved
}

func (r *Recorder) saveFamily(family attribution.Family) *savedFamily {
	saved := &savedFamily{Account: family.Account, Region: family.Region, Service: family.Service, Name: family.Name}
	calls := r.aws.recent.all[family]
	if deeper := r.aws.deeper.all[family]; len(deeper) > len(calls) {
		calls, saved.Older = deeper, len(deeper)-len(calls)
	}
	for _, call := range calls {
		c := call.Save()
		saved.Calls = append(saved.Calls, &savedCall{c.Action, c.Author, saveObject(c.Object), c.Function, treeOf(c.Request), treeOf(c.Response), c.Isolated})
	}
	return saved
}

func saveObject(o resource.Object) savedObject {
	return savedObject{location(o.Place), string(o.Kind), o.Name, o.Qualifier, o.Part}
}

func saveAWSError(err error) *awsError {
	if err == nil {
		return nil
	}
	return new(awsError(collectors.SaveError(err)))
}

func saveFileError(err error) *fileError {
	if err == nil {
		return nil
	}
	saved := &fileError{Text: err.Error()}
	for known, cause := range fileCauses {
		if errors.Is(err, known) {
			saved.Cause = cause
		}
	}
	return saved
}
