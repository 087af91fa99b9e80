package daemon

import (
	"fmt"
	"strings"

	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/store"
)

func outageID(f finding.Finding) string { return finding.Identify("outage", f.Stack, f.Account) }

func lead(f finding.Finding) string { return "The first is for " + f.Address + ". " }

// leads reports whether an outage was last described by this failed read.
func leads(f, outage finding.Finding) bool { return strings.Contains(outage.Message, lead(f)) }

// gatherOutages makes one finding of all the unverified resources that a stack
// has in an account. A lone one stays as it is, and so does one that is already
// open by itself, so that nothing resolves merely by being regrouped.
func gatherOutages(findings []finding.Finding, records map[string]store.Record) []finding.Finding {
	var gathered []finding.Finding
	var order []string
	outages := map[string][]finding.Finding{}
	for _, f := range findings {
		if f.Kind != finding.Unverified || f.Address == "" || records[f.ID].Confirmed() {
			gathered = append(gathered, f)
			continue
		}
		id := outageID(f)
		if outages[id] == nil {
			order = append(order, id)
		}
		outages[id] = append(outages[id], f)
	}
	for _, id := range order {
		first := outages[id][0]
		if _, tracked := records[id]; len(outages[id]) == 1 && !tracked {
			gathered = append(gathered, first)
			continue
		}
		gathered = append(gathered, finding.Finding{
			ID: id, Kind: first.Kind, Verdict: first.Verdict, Severity: first.Severity, Stack: first.Stack, Account: first.Account,
			Message: fmt.Sprintf("Failed reads in this account: %d. %s%s", len(outages[id]), lead(first), first.Message),
			Advice:  first.Advice,
		})
	}
	return gathered
}
