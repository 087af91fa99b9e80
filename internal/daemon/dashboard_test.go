package daemon

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tfwitness/tfwitness/internal/finding"
)

func TestTheDashboardAndTheAlertsNameRealMetrics(t *testing.T) {
	descriptions := make(chan *prometheus.Desc, 1000)
	newRig(t, "ecr-clean-minimal", shopStack).daemon.metrics.registry.Describe(descriptions)
	close(descriptions)
	labelsOf := map[string][]string{}
	for description := range descriptions {
		parts := regexp.MustCompile(`fqName: "(\w+)".*variableLabels: \{(.*)\}\}`).FindStringSubmatch(description.String())
		// Prometheus adds the first two.
		labelsOf[parts[1]] = append([]string{"instance", "job"}, strings.Split(parts[2], ",")...)
	}
	values := map[string]string{"kind": fmt.Sprint(finding.Kinds), "verdict": fmt.Sprint(finding.Verdicts), "severity": fmt.Sprint(finding.Severities)}
	var (
		metric = regexp.MustCompile(`tfwitness_\w+`)
		word   = regexp.MustCompile(`\w+`)
		// A label is matched with values, grouped by, or put in a legend.
		label = regexp.MustCompile(`(\w+)=~?\\?"([^"\\]*)|(?:by \(|\{\{)(\w+)`)
	)
	for _, path := range []string{"../../siem/grafana-dashboard.json", "../../systemd/alerts.yaml"} {
		text, err := os.ReadFile(path)
		if !metric.Match(text) {
			t.Errorf("%s names no metric: %v", path, err)
		}
		for line := range strings.Lines(string(text)) {
			for _, name := range metric.FindAllString(line, -1) {
				if labelsOf[name] == nil {
					t.Errorf("%s names %s, which the daemon does not export", path, name)
				}
				for _, use := range label.FindAllStringSubmatch(line, -1) {
					if !slices.Contains(labelsOf[name], use[1]+use[3]) {
						t.Errorf("%s: %s has no label %s", path, name, use[1]+use[3])
					}
					known := word.FindAllString(values[use[1]], -1)
					if known != nil && slices.ContainsFunc(strings.Split(use[2], "|"), func(value string) bool { return !slices.Contains(known, value) }) {
						t.Errorf("%s: %s is never %s", path, use[1], use[2])
					}
				}
			}
		}
	}
}
