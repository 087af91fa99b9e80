package code

import (
	"fmt"
	"time"

	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/retention"
	"github.com/tfwitness/tfwitness/internal/rule"
)

const (
	whyUnwatched   = "Terraform never looks at the image or the package behind a function."
	adviceRedeploy = "Deploy an image that exists: pushing the tag again repairs nothing until the function is updated."
)

func (v version) subject() string {
	switch v.number {
	case "":
		return "the function"
	case rule.LatestPublished:
		return "version " + v.number
	}
	return "version " + v.number + " behind the alias"
}

func date(moment time.Time) string { return moment.UTC().Format(time.DateOnly) }

func isDown(v version) Danger {
	return Danger{
		Check: finding.CheckHealth, Message: fmt.Sprintf("Lambda cannot run %s: it is %s, with the reason %s.", v.subject(), v.state, v.reason),
		Why: "Terraform does not look at a function's state.", Advice: "Mend what the reason names, and deploy again.",
	}
}

func isLost(v version, archived bool) Danger {
	d := Danger{Check: finding.CheckImage, Message: "The image of " + v.subject() + " is deleted.", Why: whyUnwatched, Advice: adviceRedeploy}
	if archived {
		d.Message, d.Advice = "The image of "+v.subject()+" is archived, so Lambda cannot pull it.", "Restore it with aws ecr update-image-storage-class, or deploy another."
	}
	if v.number != "" && v.number != rule.LatestPublished && !archived {
		d.Advice = "Point the alias at a version whose image exists."
	}
	return d
}

// isSelected words a fate under the policy that AWS holds or, with an intent, under that.
func isSelected(v version, fate retention.Fate, i *intent, now time.Time) Danger {
	d := Danger{
		Check: finding.CheckRetention, from: fate.From, Why: "Use by Lambda protects no image, and Terraform does not look at what a policy selects.",
		Advice: "Give the image a tag that an earlier rule keeps, loosen the rule, or deploy a newer image. ECR acts within a day.",
	}
	policy, verb := "the lifecycle policy", "will"
	if i != nil {
		d.Check, policy, verb = finding.CheckIntendedRetention, "the configured lifecycle policy", "would"
		if d.Advice = "Before you apply it, loosen the rule, or give the image a tag that an earlier rule keeps."; i.planned {
			policy = "the planned lifecycle policy"
		}
	}
	if fate.Archives {
		verb += " archive"
	} else {
		verb += " delete"
	}
	when := "on " + date(fate.From)
	switch past := !fate.From.After(now); {
	case fate.NextPush && past:
		when, d.from = "with the next push, as of "+date(now), now
	case fate.NextPush:
		when = "with the next push, from " + date(fate.From)
	case past:
		when = "now: it is due since " + date(fate.From)
	}
	d.Message = fmt.Sprintf("Rule %d of %s %s the image of %s %s.", fate.Rule, policy, verb, v.subject(), when)
	return d
}

// Words gives the message, reason and advice for a difference that no apply will mend.
func (c Cause) Words() (message, why, advice string) {
	switch c {
	case Rebuilt:
		return "The local package is not the code that runs. It may only have been built again.",
			"Nothing ties source_code_hash to the package, so Terraform does not see it change.",
			"Set source_code_hash to filebase64sha256 of the package, and apply."
	case Undelivered:
		return "The tag or the object that the configuration names has newer code, which was never deployed.",
			"Terraform compares the name of the code, and that has not changed.",
			"Name each release by its digest, its own key or its object version, and apply."
	}
	return "The code that runs was changed after the package that the configuration names.",
		"Terraform compares the name of the code, and a refresh takes whatever runs for the right one.",
		"Find out who deployed it, and deploy the named package again."
}
