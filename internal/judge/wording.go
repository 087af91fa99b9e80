package judge

import (
	"cmp"

	"github.com/tfwitness/tfwitness/internal/finding"
)

const (
	adviceFailed        = "Look up the reason in AWS, mend it, and deploy again."
	adviceHoldsData     = "An ordinary apply will not mend it, and replacing the resource would destroy what it holds. Declare the value that you want, or set it in AWS."
	adviceInexpressible = "Remove it in AWS, or upgrade to a provider that can declare it."
	adviceRefresh       = "Run terraform apply -refresh-only to record it."
)

type words struct{ message, why, advice string }

var byKind = map[finding.Kind]words{
	finding.Drift: {
		message: "AWS differs from the state.",
		advice:  "Find out who changed it. Apply to put it back, or write the new value into the configuration.",
	},
	finding.Missing: {
		message: "The state has an object that AWS does not.",
		advice:  "Apply to create it again, or remove it from the configuration.",
	},
	finding.Contested: {
		message: "Several resources own this one object.",
		why:     "Terraform plans each resource alone, so each apply hands the object to the last writer.",
		advice:  "Merge them into one resource, and drop the others from the state with a removed block: destroying one deletes the object.",
	},
	finding.Unapplied: {
		message: "The configuration asks for something that AWS does not hold.",
		advice:  "Apply it, or take the edit back.",
	},
	finding.Undeclared: {
		message: "AWS holds a setting that the configuration does not declare.",
		advice:  "Write the value that you want into the configuration, and apply.",
	},
	finding.Phantom: {
		message: "Terraform plans a change, though AWS already holds what the configuration asks for.",
		why:     "The provider takes two spellings of one value, or a default, for a change.",
		advice:  "Spell the value like the old one in the plan, or put it under ignore_changes.",
	},
	finding.Unmanaged: {
		message: "Something that no state owns is attached to this object.",
		why:     "Terraform reads only what a state records.",
		advice:  "Remove it in AWS, or import it.",
	},
	finding.Unverified: {
		message: "Not verified: AWS would not tell.",
		advice:  "Mend the cause, and run the audit again. 'tfwitness doctor' checks credentials and permissions.",
	},
}

var byVerdict = map[finding.Verdict]words{
	finding.Hidden: {
		why:    "The plan proposes nothing that would mend it.",
		advice: "An ordinary apply will not mend it. Declare the value that you want, set it in AWS, or apply with -replace on this resource.",
	},
	finding.Ineffective: {
		why:    "The plan proposes an update in place, but AWS has no call that could make it.",
		advice: "Apply with -replace on this resource.",
	},
}

func wording(kind finding.Kind, verdict finding.Verdict) (message, why, advice string) {
	own := byKind[kind]
	if own.why != "" {
		return own.message, own.why, own.advice
	}
	return own.message, byVerdict[verdict].why, cmp.Or(byVerdict[verdict].advice, own.advice)
}
