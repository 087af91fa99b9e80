package report

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tfwitness/tfwitness/internal/finding"
)

func TestSlackGroupsAndNamesTheAuthorAndTheFix(t *testing.T) {
	event := func(status finding.Status, id, address, path string) finding.Event {
		return finding.Event{Status: status, Finding: finding.Finding{
			ID: id, Kind: finding.Drift, Verdict: finding.Hidden, Severity: finding.High, Stack: "shop", Address: address, Path: path, Message: "It moved.", Advice: "Apply.",
		}}
	}
	events := []finding.Event{
		event(finding.Opened, "1", "api", "timeout"), event(finding.Resolved, "2", "api", "tags"),
		event(finding.Opened, "3", "jobs", "role"), event(finding.Opened, "4", "mail", "timeout"), event(finding.Opened, "5", "web", "timeout"),
	}
	events[0].State, events[0].Live, events[0].Fix = []byte("3"), []byte("9"), &finding.Fix{Command: "mend >out"}
	events[0].ChangedBy = &finding.Author{Principal: "user/a", Event: "Update", Via: finding.ViaCLI, Match: finding.MatchObject, Time: time.Unix(0, 0)}
	events[1].Resolution = finding.ResourceRemoved
	events[2].Severity, events[2].Fix = finding.Critical, &finding.Fix{Command: "mend '```'"}

	body, taken := Slack(Options{Host: "watcher"}, events)
	var got []string
	for _, block := range decoded[slackMessage](t, string(body)).Blocks {
		got = append(got, block.Text.Text)
	}
	want := strings.ReplaceAll(`*tfwitness: 4 findings opened, the worst critical; 1 finding resolved* · ~watcher~

*Opened: critical* drift · hidden from Terraform's plan · ~role~
It moved.
• ~shop~ › ~jobs~ (3)
Fix: ~tfwitness findings 3~ shows the command.

*Opened: high* drift · hidden from Terraform's plan · ~timeout~
It moved.
• ~shop~ › ~api~ (1): state ~3~, live ~9~
Changed by: probably user/a via cli, with Update at 1970-01-01 00:00 UTC
Fix: ~~~mend &gt;out~~~
• ~shop~ › ~mail~ (4)
• ~shop~ › ~web~ (5)
Fix: Apply.

*Resolved: high* drift · hidden from Terraform's plan · ~tags~
• ~shop~ › ~api~ (2): resource removed`, "~", "`")
	if text := strings.Join(got, "\n\n"); taken != len(events) || text != want {
		t.Errorf("%d events give\n%s\nwant\n%s", taken, text, want)
	}
}

func TestSlackKeepsItsLimitsAndLeavesNothingOut(t *testing.T) {
	for _, text := range []string{"x", "<!channel> `&", strings.Repeat("a", slackCommand), strings.Repeat("<@é\"`", 2000)} {
		for _, causes := range []int{1, 60} {
			var events []finding.Event
			for i := range 55 {
				f := filled[finding.Finding](text[:min(len(text), 1800)])
				f.ID, f.Address = fmt.Sprintf("id%03d", i), fmt.Sprint(i, f.Address)
				f.Path, f.Message = fmt.Sprint(i, f.Path), fmt.Sprint(i%causes, f.Message)
				f.Kind, f.Verdict, f.Severity, f.ChangedBy.Via = finding.Unverified, finding.Ineffective, finding.Critical, finding.ViaCloudFormation
				events = append(events, finding.Event{Status: finding.Opened, Finding: f})
			}
			for len(events) > 0 {
				body, taken := Slack(Options{}, events)
				message := decoded[slackMessage](t, string(body))
				if taken == 0 || len(body) > slackBytes || len(message.Blocks) > slackBlocks || strings.ContainsAny(string(body), "<>") {
					t.Fatalf("%d events in %d blocks and %d bytes: %s", taken, len(message.Blocks), len(body), body)
				}
				for _, block := range message.Blocks {
					if len(block.Text.Text) > slackSection {
						t.Fatalf("a section has %d bytes", len(block.Text.Text))
					}
				}
				for _, e := range events[:taken] {
					if !strings.Contains(string(body), e.ID) {
						t.Fatalf("%s is not in %s", e.ID, body)
					}
				}
				events = events[taken:]
			}
		}
	}
}

func TestSlackShowsWhereValuesPartAndNoForeignMarkup(t *testing.T) {
	same := strings.Repeat("a", 150)
	f := finding.Finding{
		Stack: "shop", Message: "AWS says *urgent* ~no~ :skull:", Advice: "Write [\"*\", \"*\"] or ```sh```.", ChangedBy: &finding.Author{Principal: "role/_root_"},
		State: jsonString(same + "before" + same), Live: jsonString(same + "after" + same),
	}
	body, _ := Slack(Options{}, []finding.Event{{Status: finding.Opened, Finding: f}})
	text := decoded[slackMessage](t, string(body)).Blocks[1].Text.Text
	if !strings.Contains(text, "before") || !strings.Contains(text, "after") {
		t.Errorf("the values look alike in\n%s", text)
	}
	_, belowHeading, _ := strings.Cut(text, "\n")
	if outside := regexp.MustCompile("`[^`]+`").ReplaceAllString(belowHeading, ""); strings.ContainsAny(outside, "*_~`") || strings.Contains(outside, ":skull:") {
		t.Errorf("markup is left in\n%s", text)
	}
}
