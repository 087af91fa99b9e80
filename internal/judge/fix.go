package judge

import (
	"slices"
	"strings"
	"sync"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/awscli"
	"github.com/tfwitness/tfwitness/internal/code"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/resource/types"
)

// longestArgument keeps a whole script or document out of the advice.
const longestArgument = 200

// prescriber gives one resource's differences their way to be mended.
type prescriber struct {
	Subject
	repairs        *resource.Repairs
	shared         map[*resource.Repair]*finding.Prescription
	unmet, drifted func() []compare.Path
}

// prescribe adds the commands and the Terraform way to a resource's differences.
func (s Subject) prescribe(findings []finding.Finding) {
	if len(findings) == 0 {
		return
	}
	p := &prescriber{
		Subject: s, repairs: &resource.Repairs{Witnesses: s.Witnesses, Writers: types.Writers(), Secret: s.secretAt},
		shared:  map[*resource.Repair]*finding.Prescription{},
		unmet:   sync.OnceValue(func() []compare.Path { return s.Differences(s.Wanted) }),
		drifted: sync.OnceValue(func() []compare.Path { return s.Differences(s.Stated) }),
	}
	_, renamed := s.ConfiguredObject()
	for i := range findings {
		f := &findings[i]
		if f.Facts.Check != finding.CheckState && f.Facts.Check != finding.CheckConfig || f.Facts.Accepted {
			continue
		}
		s.adviseTerraform(f)
		// An edit that the plan is about to make should go through its review.
		pending := f.Facts.Check == finding.CheckConfig && f.Verdict == finding.Visible
		if !pending && !renamed && !s.restsOnDefault(f) && !s.hasSecretName() && !s.secretAt(f.Facts.Path) {
			f.Facts.Prescription = p.prescription(f)
		}
	}
}

// restsOnDefault holds where only a variable's default speaks for the configured
// value. A pipeline may have overridden it, and a command would then undo that.
func (s Subject) restsOnDefault(f *finding.Finding) bool {
	wanted := s.Wanted.At(f.Facts.Path)
	return len(f.Assumes) > 0 && !f.Verdict.Overlooked() && wanted.Known() && !compare.Equal(wanted, s.Stated.At(f.Facts.Path))
}

func (s Subject) hasSecretName() bool {
	return s.Type.HasSecretName(s.State) || s.Config != nil && s.Type.HasSecretName(s.Config.Values)
}

// prescription aims at the configured value, or else the state's.
func (p *prescriber) prescription(f *finding.Finding) *finding.Prescription {
	witness, differences := p.Wanted, p.unmet
	if f.Facts.Check == finding.CheckState && !p.Wanted.At(f.Facts.Path).Known() {
		witness, differences = p.Stated, p.drifted
	}
	// The configuration may differ from AWS higher up than the state does, or further down.
	paths := slices.DeleteFunc(slices.Clone(differences()), func(path compare.Path) bool { return !path.Overlaps(f.Facts.Path) })
	if len(paths) == 0 {
		return nil
	}
	repair := p.repairs.Plan(f.ID, witness, paths)
	if repair != nil && p.shared[repair] == nil {
		p.shared[repair] = &finding.Prescription{Command: repair.Command}
	}
	return p.shared[repair]
}

// adviseTerraform fills in the resource's address, and adds the line that keeps AWS's value.
func (s Subject) adviseTerraform(f *finding.Finding) {
	address := s.Instance.Address
	if s.Config != nil {
		address = s.Config.Address
	}
	f.Advice = strings.Replace(f.Advice, "-replace on this resource", "-replace="+awscli.Quote(address), 1)
	path := f.Facts.Path
	if s.secretAt(path) {
		return
	}
	if line := s.Argument(path); line != "" && len(line) <= longestArgument {
		if len(path) > 1 {
			line += " in " + path[:len(path)-1].String()
		}
		f.Advice += " To keep AWS's value, write " + line + "."
	}
}

// prescribeRemoval adds the two ways to deal with an attachment that nothing owns.
func (all owners) prescribeRemoval(a attachment, inUse func() map[collectors.Ref]bool) finding.Finding {
	f, writer := a.finding, types.Writers()[a.object.Kind]
	// A finding has no ARN where the name is a secret.
	if f.Kind != finding.Unmanaged || f.ARN == "" || writer == nil || writer.Import == nil {
		return f
	}
	resourceType, id := writer.Import(a.object)
	f.Advice += " To keep it, declare it and run terraform import " + resourceType + ".NAME " + awscli.Quote(id) + "."
	if a.object.Kind == collectors.Alias && inUse()[a.object.Ref] {
		return f
	}
	along := slices.DeleteFunc(slices.Clone(a.along), all.own)
	command := types.Writers().Removal(string(f.Live), append([]resource.Object{a.object}, along...))
	f.Facts.Prescription = &finding.Prescription{Command: func([]string) string { return command }}
	return f
}

// aliasesInUse gives the aliases whose removal would take an owned object along, or break a trigger.
func (all owners) aliasesInUse(results []*Result) map[collectors.Ref]bool {
	used := map[collectors.Ref]bool{}
	for _, r := range results {
		for _, a := range r.attachments {
			used[a.target] = true
		}
	}
	for object := range all {
		if object.Qualifier != "" {
			used[object.Sibling(collectors.Alias, object.Qualifier)] = true
		}
	}
	return used
}

// withholdCommands takes back those on an object whose owners may want different
// things, and on a lifecycle policy that would expire an image in use, or might.
func (all owners) withholdCommands(results []*Result) {
	// atRisk has an entry for each repository in use.
	atRisk := map[code.Repository]bool{}
	for _, r := range results {
		for _, use := range r.repositories {
			atRisk[use.Repository] = atRisk[use.Repository] || use.AtRisk
		}
	}
	for object, claimants := range all {
		risky, inUse := atRisk[code.Repository{Account: object.Account, Region: object.Region, Name: object.Name}]
		for _, c := range claimants {
			rival := func(other claimant) bool { return other.Result != c.Result && !other.passive }
			for i, f := range c.findings {
				// Only a configured policy is tried against the images, and not the state's.
				mayExpire := object.Kind == collectors.LifecyclePolicy && inUse && (risky || f.Config == nil)
				if c.covers(f) && (mayExpire || slices.ContainsFunc(claimants, rival)) {
					c.findings[i].Facts.Prescription = nil
				}
			}
		}
	}
}
