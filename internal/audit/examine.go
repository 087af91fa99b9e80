package audit

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/code"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/judge"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/backend"
)

// stackPass is one stack's part of a pass.
type stackPass struct {
	witnesses
	run    *run
	stack  Stack
	judged *judge.Stack
	aws    *reader
	code   *code.Checker
	// shared is set when the pass has the stack's lifecycle policies.
	shared bool
	// readers holds aws, after any that an apply made useless.
	readers []*reader
	// tracked holds the findings of earlier passes, by address.
	tracked map[string][]finding.Finding
	// err says why the stack cannot be audited.
	err error

	targets []*target
	wanted  []collectors.Ref
	places  []collectors.Place
	// presumed holds the instances of the three services that are not audited.
	presumed []resource.PresumedOwner

	tally     *tally
	uncreated []finding.Finding
	// notes are warnings for the summary.
	notes []string
	// foreignConfig is set when the configuration was another state's, and
	// missingModules says why each module that the state needs is not at hand.
	foreignConfig  bool
	missingModules map[string]string
	// copyOf names the stack with a newer copy of the state. With wholeCopy, that has all of its objects.
	copyOf    string
	wholeCopy bool
	// recalled is set when a scoped pass has read nothing of the stack, and knows only what it owned.
	recalled bool
}

var errCopy = errors.New("a copy does not stand in for it")

// prepare reads the stack's files and finds its objects.
func (s *stackPass) prepare() {
	if s.recall() {
		return
	}
	defer s.run.series.Index.note(s)
	if s.stack.snapshot != nil {
		s.resume(s.stack.snapshot)
	} else if s.err = s.load(s.run.ctx, s.stack); s.err == nil && s.run.strict {
		s.err = s.configErr
	}
	if s.err != nil {
		return
	}
	if tap := s.run.options.Tap; tap != nil && s.config != nil {
		s.config, s.prover = tap.Configuration(s.judged.Name, s.config, s.prover)
	}
	if s.err = s.locate(); s.err == nil {
		s.takeWitnesses()
	}
}

func (s *stackPass) takeWitnesses() {
	s.judged.Plan, s.judged.Serial, s.missingModules = s.plan, s.state.Serial, map[string]string{}
	s.dropForeignConfiguration()
}

// cause is that of err, and "" if no finding is to tell it.
func (s *stackPass) cause() finding.Cause {
	switch {
	case errors.Is(s.err, ErrLate), errors.Is(s.err, errCopy):
		return ""
	case errors.Is(s.err, backend.ErrLocked), errors.Is(s.err, errApplying):
		return finding.CauseApply
	}
	return finding.CauseState
}

// stackFindings gives the findings that are about no resource of the state.
func (s *stackPass) stackFindings() []finding.Finding {
	switch {
	case s.err != nil && s.cause() != "":
		unread := judge.Unread(s.judged, s.cause(), s.err)
		unread.Advice = cmp.Or(unread.Advice, remedy(s.err))
		return []finding.Finding{unread}
	case s.err != nil, s.wholeCopy && s.configErr == nil:
		return nil
	}
	return append(s.unconfigured(), s.uncreated...)
}

// results gives those of the resources that are audited here.
func (s *stackPass) results() []*judge.Result {
	if s.err != nil {
		return nil
	}
	results := make([]*judge.Result, 0, len(s.targets))
	for _, t := range s.targets {
		if t.result != nil && !t.elsewhere {
			results = append(results, t.result)
		}
	}
	return results
}

// counted completes the tally.
func (s *stackPass) counted() *tally {
	if s.wholeCopy {
		return newTally()
	}
	total := *s.tally
	for _, r := range s.results() {
		if r.Verified() {
			total.resources.Checked++
		} else {
			total.resources.Unverified++
		}
	}
	return &total
}

// examine judges the resources one at a time, so that only one's trees are in
// memory. AWS is read meanwhile, in about the same order.
func (s *stackPass) examine() {
	if s.err != nil {
		return
	}
	s.aws.Want(s.wanted...)
	s.wanted = nil
	s.takePolicies()
	defer s.code.Release()
	options := s.run.options
	for _, t := range s.selected() {
		if s.run.ctx.Err() != nil {
			return
		}
		subject := s.subject(t)
		if t.result = judge.Examine(subject); options.Tap != nil {
			options.Tap.Examined(subject, t.result)
		}
		if s.run.steps.Add(1); options.Judged != nil {
			options.Judged()
		}
	}
	s.uncreated = s.findUncreated()
}

// selected narrows the targets to the scope, or to those that bear on the findings of Options.Only.
func (s *stackPass) selected() []*target {
	only := s.run.options.Only
	if only == "" {
		return slices.DeleteFunc(slices.Clone(s.targets), func(t *target) bool { return !s.inScope(t) })
	}
	chosen := slices.DeleteFunc(slices.Clone(s.targets), func(t *target) bool { return !t.goesBy(only) })
	return slices.DeleteFunc(slices.Clone(s.targets), func(t *target) bool {
		change := s.changeOf(t.instance.Address)
		return !slices.ContainsFunc(chosen, func(c *target) bool {
			upstream := change != nil && change.Action != terraform.NoOp && slices.Contains(c.instance.Dependencies, t.instance.Block())
			return upstream || t.object.Family() == c.object.Family()
		})
	})
}

func (s *stackPass) changeOf(address string) *terraform.Change {
	if s.plan == nil {
		return nil
	}
	return s.plan.For(address)
}

// subject gathers all that the witnesses say of one resource.
func (s *stackPass) subject(t *target) judge.Subject {
	read := resource.Reader(s.aws.Get)
	attributes, err := t.instance.Attributes()
	if err == nil {
		err = t.err
	}
	if err != nil {
		read = func(collectors.Ref) collectors.Reply { return collectors.Reply{Err: err} }
	}
	subject := judge.Subject{Stack: s.judged, Instance: t.instance, Version: s.versions.Range(t.instance.Provider), Tracked: s.tracked[t.instance.Address]}
	inputs := resource.Inputs{Object: t.object, State: attributes, Change: s.changeOf(t.instance.Address)}
	inputs.Config, subject.Undecided = s.configured(t)
	subject.Witnesses, subject.Err = t.of.Project(inputs, read)
	s.tally.projected(subject.Witnesses)
	if subject.Err != nil {
		return subject
	}
	subject.Prove = s.prove(t, subject.Witnesses, read)
	s.checkCode(&subject)
	if other, differs := subject.ConfiguredObject(); differs {
		inputs.Object = other
		if intended, err := t.of.Project(inputs, read); err == nil {
			subject.Intended = intended
		}
	}
	if subject.Swept = t.swept; t.swept {
		subject.Attached = s.aws.sweep.Attached(subject.Witnesses)
	}
	if series, publishes := t.of.Series(t.object, attributes); publishes && s.run.options.Series != nil && s.run.options.Scope == nil {
		subject.Published = &judge.Published{Series: series}
		subject.Published.Versions, subject.Published.Err = series.Read(read)
	}
	return subject
}
