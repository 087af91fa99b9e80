package daemon

import (
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/store"
)

// sighting is what one pass saw.
type sighting struct {
	time              time.Time
	findings, ignored []finding.Finding
	// ended says why an earlier finding is in neither list, or "" if the pass
	// could not have seen it.
	ended func(finding.Finding) finding.Resolution
	// unread reports whether a stack is still there, but could not be read.
	unread func(stack string) bool
}

// advance moves the records on by one pass, and gives the events that this makes.
func advance(records map[string]store.Record, seen sighting) []finding.Event {
	var events []finding.Event
	announce := func(record *store.Record, status finding.Status) {
		record.Event.Status, record.Event.Time, record.Event.EventID = status, seen.time, rand.Text()
		events = append(events, record.Event)
	}

	present := map[string]bool{}
	for _, f := range gatherOutages(followContests(seen, records), records) {
		if present[f.ID] {
			continue // It must not confirm itself.
		}
		present[f.ID] = true
		record, tracked := records[f.ID]
		was := record
		if tracked && lostOnlyItsPlan(was, f) {
			old := was.Event.Finding
			f.Verdict, f.Severity, f.Why, f.Advice, f.Defect = old.Verdict, old.Severity, old.Why, old.Advice, old.Defect
		}
		record.Seal, record.Event.Finding, record.Event.LastSeen = f.Seal, f, seen.time
		record.Event.Documents = nil
		switch {
		case !tracked:
			// The next pass reads the state and the object again: this may be an apply in progress.
			record.Event.FirstSeen = seen.time
		case !was.Confirmed():
			announce(&record, finding.Opened)
		case hasChanged(was, f):
			announce(&record, finding.Changed)
		}
		records[f.ID] = record
	}

	end := endings(seen)
	for _, id := range slices.Sorted(maps.Keys(records)) {
		if present[id] {
			continue
		}
		record := records[id]
		record.Event.Resolution = end(record.Event.Finding)
		if record.Event.Resolution == "" {
			continue
		}
		if record.Confirmed() {
			announce(&record, finding.Resolved)
		}
		delete(records, id)
	}
	return events
}

// endings says why a finding that the pass lacks has ended, or "" if it has not.
func endings(seen sighting) func(finding.Finding) finding.Resolution {
	ignored, ignoredOutages := map[string]bool{}, map[string][]finding.Finding{}
	for _, f := range seen.ignored {
		if ignored[f.ID] = true; f.Kind == finding.Unverified {
			ignoredOutages[outageID(f)] = append(ignoredOutages[outageID(f)], f)
		}
	}
	fought, foughtUnheard := claimsOf(seen.findings), claimsOf(seen.ignored)
	return func(f finding.Finding) finding.Resolution {
		switch {
		case ignored[f.ID], slices.ContainsFunc(ignoredOutages[f.ID], func(member finding.Finding) bool { return leads(member, f) }):
			return finding.Ignored
		case fought.explain(f):
			// The contest is reported in its place, so the pass does not say whether it is gone.
			return ""
		case foughtUnheard.explain(f), f.Kind == finding.Contested && foughtUnheard.cover(f):
			return finding.Ignored
		}
		return seen.ended(f)
	}
}

func sameValues(was store.Record, f finding.Finding) bool {
	return was.Seal == "" || was.Seal == f.Seal
}

// lostOnlyItsPlan holds when a plan has gone stale, which takes nothing back.
func lostOnlyItsPlan(was store.Record, f finding.Finding) bool {
	old := was.Event.Finding
	// Drift is low only where the configuration accepts it, which needs no plan.
	acceptanceMoved := f.Kind == finding.Drift && (old.Severity == finding.Low) != (f.Severity == finding.Low)
	return f.Verdict == finding.Unknown && old.Verdict != finding.Unknown && sameValues(was, f) && !acceptanceMoved
}

func hasChanged(was store.Record, f finding.Finding) bool {
	old := was.Event.Finding
	return !sameValues(was, f) || old.Verdict != f.Verdict || old.Severity != f.Severity || old.CausedBy != f.CausedBy ||
		old.Stack != f.Stack || old.Address != f.Address ||
		!slices.Equal(old.Related, f.Related) || !slices.Equal(old.RelatedStacks, f.RelatedStacks)
}

func track(records map[string]store.Record, events []finding.Event) *finding.Tracking {
	t := &finding.Tracking{}
	for _, record := range records {
		if record.Confirmed() {
			t.Open++
		} else {
			t.Unconfirmed++
		}
	}
	counts := map[finding.Status]*int{finding.Opened: &t.Opened, finding.Changed: &t.Changed, finding.Resolved: &t.Resolved}
	for _, event := range events {
		*counts[event.Status]++
	}
	return t
}
