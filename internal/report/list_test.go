package report

import (
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/internal/finding"
)

func TestAnEmptyListDoesNotPassForACleanAudit(t *testing.T) {
	for want, summary := range map[string]*finding.Summary{
		"no record of a pass":          nil,
		"It was incomplete":            {},
		"2 findings not yet confirmed": {Complete: true, Tracking: &finding.Tracking{Unconfirmed: 2}},
	} {
		for _, format := range []Format{Text, Markdown, HTML, SARIF} {
			if out := listed(t, List, Options{Format: format, Width: maxWidth, Stored: Stored{Summary: summary}}, nil); !strings.Contains(out, want) {
				t.Errorf("%s does not say %q", format, want)
			}
		}
	}
	if out := listed(t, List, Options{Format: SARIF}, nil); !strings.Contains(out, `"executionSuccessful": false`) {
		t.Errorf("with no pass, SARIF is\n%s", out)
	}
}
