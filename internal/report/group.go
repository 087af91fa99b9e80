package report

import "github.com/tfwitness/tfwitness/internal/finding"

// floodSize is the number of resources from which one refusal is told once.
const floodSize = 4

// group is what goes under one heading: the findings of one resource, or the
// unverified findings of a stack that all say the same.
type group struct {
	findings []finding.Finding
	// flooded lists the resources of a flood, and is nil for a single resource.
	flooded []string
}

type groupKey struct{ stack, address, message string }

// groupFindings orders groups by their first finding, so sorted findings give
// the worst group first.
func groupFindings(findings []finding.Finding) []*group {
	refused := resourcesByRefusal(findings)
	var groups []*group
	byKey := map[groupKey]*group{}
	for _, f := range findings {
		key, flooded := groupKey{stack: f.Stack, address: f.Address}, []string(nil)
		if shared, ok := refusalKey(f); ok && len(refused[shared]) >= floodSize {
			key, flooded = shared, refused[shared]
		}
		if byKey[key] == nil {
			byKey[key] = &group{flooded: flooded}
			groups = append(groups, byKey[key])
		}
		byKey[key].findings = append(byKey[key].findings, f)
	}
	return groups
}

func refusalKey(f finding.Finding) (groupKey, bool) {
	return groupKey{stack: f.Stack, message: f.Message}, f.Kind == finding.Unverified && f.Address != "" && f.Message != ""
}

func resourcesByRefusal(findings []finding.Finding) map[groupKey][]string {
	resources := map[groupKey][]string{}
	listed := map[groupKey]bool{}
	for _, f := range findings {
		key, ok := refusalKey(f)
		if resource := (groupKey{f.Stack, f.Address, f.Message}); ok && !listed[resource] {
			listed[resource] = true
			resources[key] = append(resources[key], f.Address)
		}
	}
	return resources
}
