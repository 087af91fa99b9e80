// Package track gives findings their life: it alone opens, changes and resolves
// them. It does no I/O. A finding ends on evidence, and by default stays open.
package track

import (
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/observation"
)

const (
	// returnsToOpen is how often an unconfirmed finding may go and come back before that opens it.
	returnsToOpen = 2
	// intervalsRemembered is how long an unconfirmed finding is kept after it has gone.
	intervalsRemembered = 2
)

// Standing says what has become of a stack that a pass does not have.
type Standing uint8

// The standings.
const (
	// Configured is a stack that may still be there.
	Configured Standing = iota
	// Removed is one that is known to be audited no more.
	Removed
	// Expanded is a pattern, which its matches now stand for.
	Expanded
	// Stateless is one whose state has vanished, which shows nothing of its objects.
	Stateless
)

func (s Standing) gone() bool { return s == Removed || s == Expanded }

// Pass is what one pass saw. What it does not mention is left as it is.
type Pass struct {
	// Started is when it began, and Time when it ended.
	Started, Time time.Time
	// Interval is how long an opening, or an end that rests on inputs alone, waits for its confirmation.
	Interval          time.Duration
	Findings, Ignored []finding.Finding
	Stacks            map[string]*observation.Stack
	Standing          func(stack string) Standing
	// Ignores reports whether an ignore names a finding, which the pass need not have.
	Ignores func(finding.Finding) bool
	// MayIgnore, if set, reports whether an ignore would name a finding, given the right author.
	MayIgnore func(finding.Finding) bool
	// Prompt is set for a scoped pass that follows word of a change, which stands for the confirmation.
	Prompt bool
	// Looked holds when a scoped pass last began to read each resource. An older pass says nothing of it.
	Looked map[finding.Claimant]time.Time
}

// startedOn is earlier than Started for a stack that the pass took over from the one before.
func (p *Pass) startedOn(stack string) time.Time {
	if seen := p.Stacks[stack]; seen != nil && !seen.Started.IsZero() {
		return seen.Started
	}
	return p.Started
}

// step is one pass's work on the memory.
type step struct {
	Memory
	*Pass
	events []finding.Event
}

// Advance moves the memory on by one pass, and gives the events that this makes.
func (m Memory) Advance(pass Pass) []finding.Event {
	s := &step{Memory: m, Pass: &pass}
	s.checkStates()
	s.Findings, s.Ignored = slices.DeleteFunc(slices.Clone(s.Findings), s.outdated), slices.DeleteFunc(slices.Clone(s.Ignored), s.outdated)
	present := map[string]bool{}
	for _, f := range s.gatherOutages(s.keepIDs(s.withoutPartialContests(s.Findings))) {
		if !present[f.ID] {
			present[f.ID] = true
			s.see(f)
		}
	}
	ignored := s.ignored()
	for _, id := range slices.Sorted(maps.Keys(m.Records)) {
		if !present[id] && !s.outdated(m.Records[id].Finding()) {
			s.miss(m.Records[id], s.ending(m.Records[id], ignored))
		}
	}
	s.rememberAuthors()
	return s.events
}

func (s *step) announce(r *Record, status finding.Status) {
	r.Event.Status, r.Event.Time, r.Event.EventID = status, s.Time, rand.Text()
	s.events = append(s.events, r.Event)
}

// see takes a finding that the pass has.
func (s *step) see(f finding.Finding) {
	was, tracked := s.Records[f.ID]
	now, r := s.startedOn(f.Stack), was
	if was.Open() && s.Prompt && f.Facts.Blame.Applying && !sameValues(was, f) {
		// Its apply has yet to write the state.
		return
	}
	// Another value in the state means another deploy, and two applies in progress confirm nothing.
	if !tracked || !was.Open() && (differs(was.Facts.State, f.Facts.State) || was.Event.FirstSeen.After(now)) {
		r, tracked = Record{Event: finding.Event{FirstSeen: now}, Since: now}, false
	}
	if tracked && s.lostOnlyAWitness(was, f) {
		old := was.Event.Finding
		f.Verdict, f.Severity, f.Why, f.Advice, f.Defect, f.Facts.Accepted = old.Verdict, old.Severity, old.Why, old.Advice, old.Defect, was.Facts.Accepted
		f.Commit = old.Commit
		if !sameCommand(old, f) {
			// It would aim at the state's value, for want of the configuration's.
			f.Fix = nil
		}
	}
	if r.Ending != "" && !r.Open() {
		r.Since, r.Returns = now, r.Returns+1
	}
	r.update(f, s.Time)
	if !r.Open() {
		r.Hinted = r.Hinted || s.scoped(f.Stack)
		r.Wait = s.wait(r, f)
	}
	switch {
	case r.Open():
		if r.Since = (time.Time{}); hasChanged(was, f) {
			s.announce(&r, finding.Changed)
		}
	case r.Wait == 0, tracked && (now.Sub(r.Since) >= r.Wait || r.Returns >= returnsToOpen && now.Sub(r.Event.FirstSeen) >= r.Wait):
		r.Since, r.Wait, r.Hinted = time.Time{}, 0, false
		s.announce(&r, finding.Opened)
	}
	s.Records[f.ID] = r
}

func (s *step) waited(since, now time.Time) bool { return now.Sub(since) >= s.Interval }

// miss takes a tracked finding that the pass does not have.
func (s *step) miss(r Record, end ending) {
	id, now := r.Event.ID, s.startedOn(r.Event.Stack)
	if stack := s.Stacks[r.Event.Stack]; end != (ending{}) || stack != nil && !stack.Read && !stack.OutOfScope {
		// A command carries settings as the last pass saw them, and this one cannot renew it.
		r.Event.Fix = nil
	}
	if end.copied != nil && !r.Open() {
		// So does every apply that a pass has overlapped.
		end = ending{resolution: finding.Absorbed}
	}
	switch {
	case end.copied != nil:
		if news := r.noteCopy(*end.copied, s.Time); news {
			s.announce(&r, finding.Changed)
		}
	case end.resolution == "":
		if r.Open() && end.looked {
			r.Ending, r.Since = "", time.Time{}
		}
	case !r.Open():
		if r.Ending == "" {
			r.Ending, r.Since = end.resolution, now
		}
		if end.resolution == finding.Ignored || now.Sub(r.Since) >= intervalsRemembered*s.Interval {
			delete(s.Records, id)
			return
		}
	default:
		if r.Ending != end.resolution || r.Since.After(now) {
			r.Ending, r.Since = end.resolution, now
		}
		// One that opened by coming and going has to stay away.
		if wait := end.onInputs || r.Returns >= returnsToOpen && end.resolution == finding.Mended; !wait || s.waited(r.Since, now) {
			r.Event.Resolution = end.resolution
			s.announce(&r, finding.Resolved)
			delete(s.Records, id)
			return
		}
	}
	s.Records[id] = r
}

// lostOnlyAWitness holds when a plan has gone stale or the configuration cannot
// be read, which takes nothing back.
func (s *step) lostOnlyAWitness(was Record, f finding.Finding) bool {
	if !sameValues(was, f) {
		return false
	}
	if stack := s.Stacks[f.Stack]; stack != nil && stack.Config == observation.Unread && f.Kind != finding.Unverified {
		return true
	}
	return f.Verdict == finding.Unknown && was.Event.Verdict != finding.Unknown && was.Facts.Accepted == f.Facts.Accepted
}

// differs is false where either digest is not known.
func differs(a, b string) bool { return a != "" && b != "" && a != b }

func sameValues(was Record, f finding.Finding) bool {
	if f.Facts.Live == "" {
		return true
	}
	// Drift holds without the configuration.
	sameConfig := f.Facts.Check == finding.CheckState || !differs(was.Facts.Config, f.Facts.Config)
	return was.holds(f.Facts.Live, f.Live) && !differs(was.Facts.State, f.Facts.State) && sameConfig
}

func sameCommand(a, b finding.Finding) bool { return a.Fix != nil && b.Fix != nil && *a.Fix == *b.Fix }

func hasChanged(was Record, f finding.Finding) bool {
	old := was.Event.Finding
	return !sameValues(was, f) || old.Kind != f.Kind || old.Verdict != f.Verdict || old.Severity != f.Severity || old.CausedBy != f.CausedBy ||
		old.Fix != nil && f.Fix != nil && !sameCommand(old, f) || old.Copied != f.Copied || gainedAuthor(old, f) || !slices.Equal(old.Claimants(), f.Claimants())
}
