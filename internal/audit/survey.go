package audit

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/code"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/judge"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/terraform/eval/funcs"
)

// surveySample is how many objects of one kind a survey reads in each place and stack.
const surveySample = 3

// Survey says whether a pass would get what it needs. It judges nothing.
type Survey struct {
	Stacks []finding.StackSummary
	// Unconfigured holds the findings of the configurations that do not cover their states.
	Unconfigured []finding.Finding
	// Accounts holds each account that a state names, and why it cannot be reached.
	Accounts map[string]error
	Reads    map[collectors.Ref]collectors.Reply
	// Withheld holds what AWS left out of a reply that it did give.
	Withheld []Withheld
}

// Withheld is one attribute of one resource that cannot be verified.
type Withheld struct{ Stack, Address, Attribute, Reason string }

// Inspect reads every stack's files, and a sample of each kind of object that they need.
func Inspect(ctx context.Context, collector *collectors.Collector, stacks []Stack, options Options) (*Survey, error) {
	r := begin(ctx, collector, len(stacks), options)
	defer r.end()
	tasks := r.prepare(stacks)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	survey := &Survey{Accounts: map[string]error{}, Reads: map[collectors.Ref]collectors.Reply{}}
	for _, t := range tasks {
		s := t.pass
		survey.Stacks = append(survey.Stacks, s.summary())
		if s.err != nil {
			continue
		}
		for _, t := range s.targets {
			s.noteMissingModule(t)
		}
		survey.Unconfigured = slices.Concat(survey.Unconfigured, s.unconfigured(), s.unreadableFiles())
		sampled := map[collectors.Ref]int{}
		for _, ref := range s.wanted {
			sort := collectors.Ref{Place: ref.Place, Kind: ref.Kind}
			if ref.Qualifier != "" {
				// IAM may allow an object and not its versions and aliases.
				sort.Qualifier = "*"
			}
			if sampled[sort]++; sampled[sort] <= surveySample {
				for _, ref := range append(code.Probes(ref), ref) {
					survey.Reads[ref] = r.aws.Get(ref)
				}
			}
		}
		for _, t := range s.targets {
			survey.visit(s, t)
		}
	}
	return survey, ctx.Err()
}

// unreadableFiles names the templates and packages that this user may not read. A pass only counts their values as unknown.
func (s *stackPass) unreadableFiles() (findings []finding.Finding) {
	if s.config == nil {
		return nil
	}
	reasons := map[string]bool{}
	for _, t := range s.targets {
		configured, _ := s.config.Resource(t.instance.Address)
		reasons[configured.Reason] = true
		compare.Parse(configured.Values).First(func(n compare.Node) (string, bool) {
			reason, _ := n.Unknown()
			reasons[reason] = true
			return "", false
		})
	}
	for _, reason := range slices.Sorted(maps.Keys(reasons)) {
		if strings.HasSuffix(reason, funcs.Unreadable) {
			findings = append(findings, judge.Unconfigured(s.judged, "", reason, AccessRemedy))
		}
	}
	return findings
}

func (v *Survey) visit(s *stackPass, t *target) {
	if errors.Is(t.err, errNoName) || errors.Is(t.err, errNoHome) {
		v.Withheld = append(v.Withheld, Withheld{s.judged.Name, t.instance.Address, "", t.err.Error()})
		return
	}
	if v.Accounts[t.object.Account] == nil {
		v.Accounts[t.object.Account] = t.err
	}
	if v.Reads[t.object.Ref].Status != collectors.Found {
		return
	}
	attributes, err := t.instance.Attributes()
	if err != nil {
		return
	}
	// Failed reads are in Reads already, so only the errors inside this reply show.
	w, _ := t.of.Project(resource.Inputs{Object: t.object, State: attributes}, func(ref collectors.Ref) collectors.Reply {
		if ref == t.object.Ref {
			return v.Reads[ref]
		}
		return collectors.Reply{Status: collectors.Found, Body: []byte("{}")}
	})
	for segment, node := range w.Live.Children() {
		if reason, unreadable := node.Unreadable(); unreadable {
			v.Withheld = append(v.Withheld, Withheld{s.judged.Name, t.instance.Address, compare.Path{segment}.String(), reason})
		}
	}
}
