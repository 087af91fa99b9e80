package daemon

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/store"
)

func drift(seal string, verdict finding.Verdict) finding.Finding {
	return finding.Finding{ID: "d", Kind: finding.Drift, Verdict: verdict, Address: "a", Seal: seal}
}

func unread(addresses ...string) (findings []finding.Finding) {
	for _, address := range addresses {
		findings = append(findings, finding.Finding{ID: address, Kind: finding.Unverified, Verdict: finding.Unknown, Address: address})
	}
	return findings
}

func TestLifecycle(t *testing.T) {
	type pass struct {
		findings, ignored []finding.Finding
		blind             bool
		want              string
	}
	one := func(f finding.Finding) []finding.Finding { return []finding.Finding{f} }
	hidden := one(drift("1", finding.Hidden))
	for name, passes := range map[string][]pass{
		"seen once": {{findings: hidden}, {}, {findings: hidden}},
		"whole life": {
			{findings: hidden}, {findings: hidden, want: "opened a"}, {findings: hidden},
			{findings: one(drift("2", finding.Hidden)), want: "changed a"}, {findings: one(drift("2", finding.Visible)), want: "changed a"},
			{want: "resolved a mended"}, {},
		},
		"blind passes": {{findings: hidden}, {blind: true}, {findings: hidden, want: "opened a"}, {blind: true}, {findings: hidden}},
		"stale plan":   {{findings: hidden}, {findings: hidden, want: "opened a"}, {findings: one(drift("1", finding.Unknown))}, {findings: hidden}},
		"ignored":      {{findings: hidden}, {findings: hidden, want: "opened a"}, {ignored: hidden, want: "resolved a ignored"}},
		"outage": {
			{findings: unread("x", "y", "z")}, {findings: unread("x", "y", "z"), want: "opened"}, {findings: unread("y")},
			{want: "resolved mended"},
		},
		"outage beside a lone failure": {
			{findings: unread("x")}, {findings: unread("x"), want: "opened x"},
			{findings: unread("x", "y", "z")}, {findings: unread("x", "y", "z"), want: "opened"}, {findings: unread("x"), want: "resolved mended"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			records, began := map[string]store.Record{}, time.Unix(0, 0)
			for i, p := range passes {
				var got []string
				for _, e := range advance(records, sighting{
					time: began.Add(time.Duration(i) * time.Minute), findings: p.findings, ignored: p.ignored,
					unread: func(string) bool { return false },
					ended: func(finding.Finding) finding.Resolution {
						return map[bool]finding.Resolution{false: finding.Mended}[p.blind]
					},
				}) {
					got = append(got, strings.Fields(fmt.Sprint(e.Status, " ", e.Address, " ", e.Resolution))...)
					if !e.FirstSeen.Before(e.Time) || e.LastSeen.Equal(e.Time) == (e.Status == finding.Resolved) {
						t.Errorf("pass %d: first seen %v and last seen %v, at %v", i, e.FirstSeen, e.LastSeen, e.Time)
					}
				}
				if strings.Join(got, " ") != p.want {
					t.Errorf("pass %d gives %q, want %q", i, got, p.want)
				}
			}
		})
	}
}

func TestASpreadSweepVisitsEachResourceOnceAndKnownFindingsAlways(t *testing.T) {
	records := map[string]store.Record{"u": {Event: finding.Event{Finding: finding.Finding{Kind: finding.Unmanaged, Stack: "s", Address: "0"}}}}
	const passes, resources = 4, 400
	visits := make([]int, resources)
	for pass := range passes {
		turn, swept := sweepTurn(records, pass, passes), 0
		for i := range visits {
			if turn("s", fmt.Sprint(i)) {
				visits[i]++
				swept++
			}
		}
		if swept > 2*resources/passes {
			t.Errorf("pass %d sweeps %d of %d", pass, swept, resources)
		}
	}
	for i, got := range visits {
		if want := map[bool]int{true: passes, false: 1}[i == 0]; got != want {
			t.Errorf("resource %d is swept %d times, want %d", i, got, want)
		}
	}
}
