//go:build trial

package trials

import (
	"fmt"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v3"
)

// wantRulesToNeedNoTemplate tries each condition of the Sigma rules as a converter writes it for Lucene. With no
// template, text is split into words, and a condition may then find more than it names.
func wantRulesToNeedNoTemplate(t *testing.T, templated, bare string) {
	t.Helper()
	files, err := filepath.Glob("../siem/sigma/*.yml")
	must(t, err)
	for _, file := range files {
		var rule struct {
			Detection struct{ Selection map[string]string }
		}
		must(t, yaml.Unmarshal(read(t, file), &rule))
		for field, value := range rule.Detection.Selection {
			query := fmt.Sprintf(`{"query_string":{"query":"%s:%s"}}`, field, value)
			if exact, split := count(t, templated, query), count(t, bare, query); exact == 0 || split != exact {
				t.Errorf("%s: %s:%s finds %d lines with the template, and %d with none", file, field, value, exact, split)
			}
		}
	}
}
