package track

import (
	"testing"
	"time"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/finding"
)

func TestWhichFindingsKeepAnID(t *testing.T) {
	element := func(id string, index int, digest string) finding.Finding {
		return finding.Finding{ID: id, Kind: finding.Drift, Stack: "shop", Address: "a", Facts: finding.Facts{
			Path: compare.Path{{Key: "policy"}, {Element: true, Index: index}}, Digests: finding.Digests{Live: digest, Element: digest},
		}}
	}
	contest := func(id, first, second string) finding.Finding {
		return finding.Finding{ID: id, Kind: finding.Contested, Stack: "shop", Address: first, Related: []string{second}, RelatedStacks: []string{"shop"}}
	}
	for name, c := range map[string]struct {
		was, is finding.Finding
		kept    bool
	}{
		"an element that has moved":    {element("old", 0, "x"), element("new", 1, "x"), true},
		"another element":              {element("old", 0, "x"), element("new", 1, "y"), false},
		"a contest with a newcomer":    {contest("old", "b", "c"), contest("new", "a", "b"), true},
		"a contest between others":     {contest("old", "b", "c"), contest("new", "a", "d"), false},
		"a contest after a difference": {element("old", 0, "x"), contest("new", "a", "b"), false},
	} {
		m := emptyMemory()
		m.Advance(passAt(0, true, 1, c.was))
		m.Advance(passAt(time.Hour, true, 1, c.is))
		if _, isNew := m.Records["new"]; isNew == c.kept || m.Records["old"].Open() != c.kept {
			t.Errorf("%s leaves %+v", name, m.Records)
		}
	}
}
