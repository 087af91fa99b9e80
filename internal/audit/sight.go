package audit

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/defect"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/judge"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// stackSight records what a pass could see of one stack, so that a finding it
// did not repeat can be told from one it could not have seen.
type stackSight struct {
	resources map[string]resourceSight
	// Each says whether the stack is set up to use that witness or sweep.
	configured, planned, sweeps bool
	// undecided is set when some of the configuration's resources are unknown.
	undecided bool
	// config can tell which they are. It is nil if the state has nothing to audit.
	config *eval.Config
}

type resourceSight struct {
	account, region string
	// unread holds the paths that AWS would not tell, and unknown those that the
	// configuration could not; "" stands for all.
	unread, unknown []string
	// unknownInputs are the attributes that could not be evaluated, and suspects
	// those whose phantom a real change may hide.
	unknownInputs, suspects []string
	// unheardOf holds the paths of the API fields that tfwitness does not know.
	unheardOf []string

	planSpoke, swept, versioned bool
}

// watch compares a resource with its earlier self, and records what could be seen of it.
func (s *stackPass) watch(t *target, h judge.Hearing) {
	sight := sightOf(h, t)
	if h.Err == nil {
		s.remember(func(b judge.Baselines) []finding.Finding { return b.Novelties(h) })
		if ref, published := t.of.VersionsRead(t.object, h.State); published {
			versions, err := resource.ReadVersions(s.aws.Get, ref)
			if err != nil {
				sight.unread = append(sight.unread, judge.VersionPath)
			}
			s.remember(func(b judge.Baselines) []finding.Finding { return b.Churn(h, versions, err) })
		}
	}
	s.sight.resources[t.instance.Address], s.sight.config = sight, s.config
}

func (s *stackPass) remember(judgeBy func(judge.Baselines) []finding.Finding) {
	s.remembering.Lock()
	defer s.remembering.Unlock()
	s.overTime = append(s.overTime, judgeBy(s.options.Baselines)...)
}

func sightOf(h judge.Hearing, t *target) resourceSight {
	sight := resourceSight{
		account: h.Object.Account, region: h.Object.Region, planSpoke: h.PlanSpeaks(), swept: t.swept, versioned: h.Version != nil,
	}
	if h.Err != nil && !errors.Is(h.Err, resource.ErrMissing) {
		sight.unread = []string{""}
		return sight
	}
	sight.unread = pathsWhere(h.Live, nil, func(n compare.Node) bool {
		_, unreadable := n.Unreadable()
		return unreadable
	})
	for _, a := range h.Attached {
		if a.Err != nil {
			sight.unread = append(sight.unread, a.Path.String())
		}
	}
	if h.Err == nil {
		sight.suspects, sight.unheardOf = h.Suspects(), slices.Collect(maps.Keys(h.UnheardOf))
	}
	if t.undecided {
		sight.unknown, sight.unknownInputs = []string{""}, []string{""}
	} else if h.Config != nil {
		sight.unknown = unknownPaths(h.Witnesses)
		for name, value := range h.Config.Values {
			if !compare.Parse(value).Known() {
				sight.unknownInputs = append(sight.unknownInputs, name)
			}
		}
	}
	return sight
}

func unknownPaths(w *resource.Witnesses) []string {
	paths := pathsWhere(w.Wanted, nil, func(n compare.Node) bool {
		_, unknown := n.Unknown()
		return unknown && n.Written()
	})
	for segment := range w.Wanted.Children() {
		if path := (compare.Path{segment}); slices.ContainsFunc(w.Traits(path).Via, func(input string) bool {
			return resource.Attributes(w.Config.Values).Unknown(input)
		}) {
			paths = append(paths, path.String())
		}
	}
	return paths
}

func pathsWhere(n compare.Node, path compare.Path, holds func(compare.Node) bool) []string {
	if holds(n) {
		return []string{path.String()}
	}
	var paths []string
	for segment, child := range n.Children() {
		if !child.Known() {
			paths = append(paths, pathsWhere(child, append(slices.Clip(path), segment), holds)...)
		}
	}
	return paths
}

// touches reports whether path is at, above or below one of paths.
func touches(paths []string, path string) bool {
	below := func(inner, outer string) bool {
		rest, found := strings.CutPrefix(inner, outer)
		return found && (outer == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
	}
	return slices.ContainsFunc(paths, func(other string) bool { return below(path, other) || below(other, path) })
}

// HasStack reports whether the pass tried a stack, and whether it could read it.
func (r *Result) HasStack(name string) (tried, read bool) {
	sight, tried := r.sights[name]
	return tried, sight != nil
}

// HasResource reports whether the pass read a state that has the address.
func (r *Result) HasResource(stack, address string) bool {
	if r.sights[stack] == nil {
		return false
	}
	_, has := r.sights[stack].resources[address]
	return has
}

// Ended says why an earlier finding is not in this pass. It is "" unless the
// pass saw enough to tell. It needs Options.Baselines, and leaves it to the
// caller to know whether a related stack that is not in the pass still exists.
func (r *Result) Ended(f finding.Finding) finding.Resolution {
	stack := r.sights[f.Stack]
	if stack == nil || r.rivalUnread(f) {
		return ""
	}
	sight, inState := stack.resources[f.Address]
	unborn := f.Kind == finding.Unapplied && f.Path == ""
	switch {
	case unborn && !stack.configured:
		return finding.NoLongerChecked
	case unborn && !inState && stack.mayConfigure(f.Address):
		return ""
	case unborn, f.Address == "":
		return finding.Mended
	case !inState:
		return finding.ResourceRemoved
	case touches(sight.unread, f.Path) && (f.Path != "" || slices.Contains(sight.unread, "")):
		return ""
	case f.Kind != finding.Unverified && (f.Account != sight.account || f.Region != sight.region):
		// The address now stands for an object somewhere else, and the old one was not read.
		return finding.ResourceRemoved
	}
	return stack.ended(f, sight, len(r.Broken) == 0)
}

// rivalUnread reports whether AWS would not tell of one of a contest's other claimants.
func (r *Result) rivalUnread(f finding.Finding) bool {
	for i, name := range f.RelatedStacks {
		if stack := r.sights[name]; stack != nil && slices.Contains(stack.resources[f.Related[i]].unread, "") {
			return true
		}
	}
	return false
}

func (s *stackSight) mayConfigure(address string) bool {
	if !s.undecided || s.config == nil {
		return s.undecided
	}
	_, presence := s.config.Resource(address)
	return presence == eval.Undecided
}

func (s *stackSight) ended(f finding.Finding, sight resourceSight, allStatesRead bool) finding.Resolution {
	var available, saw bool
	switch {
	case f.Kind == finding.Unmanaged:
		available, saw = s.sweeps, sight.swept && allStatesRead
	case f.Kind == finding.Unverified:
		// It may have come from a sweep, which does not visit every resource in every pass.
		available, saw = true, sight.swept || !s.sweeps
	case f.Kind == finding.Phantom && f.Path != judge.VersionPath:
		foreseeable := f.Defect != nil && s.configured
		available = s.planned || foreseeable
		saw = len(sight.unread) == 0 && !slices.Contains(sight.suspects, f.Attribute) && (sight.planSpoke || foreseeable && sight.foresees(f))
	case f.Kind == finding.Unapplied, f.Kind == finding.Undeclared && f.Config != nil:
		available, saw = s.configured, !touches(sight.unknown, f.Path)
	case f.Kind == finding.Undeclared && f.State == nil:
		// An unknown field that is gone may belong to a read that failed.
		available, saw = true, len(sight.unread) == 0 || slices.Contains(sight.unheardOf, f.Path)
	default:
		return finding.Mended
	}
	switch {
	case !available:
		return finding.NoLongerChecked
	case saw:
		return finding.Mended
	}
	return ""
}

// foresees reports whether the catalogue had all that it needs to find a phantom's defect again.
func (sight resourceSight) foresees(f finding.Finding) bool {
	needsVersion := slices.ContainsFunc(defect.Catalogue(), func(d *defect.Defect) bool { return d.ID == f.Defect.ID && d.Since+d.Fixed != "" })
	return (sight.versioned || !needsVersion) && !touches(sight.unknownInputs, f.Attribute)
}
