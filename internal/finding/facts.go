package finding

import "github.com/tfwitness/tfwitness/compare"

// Check names the comparison that shows a finding. Only the same one can show
// that it has ended.
type Check string

// The checks.
const (
	// CheckRead is whether a witness could be read at all.
	CheckRead Check = "read"
	// CheckState and CheckConfig compare one value in AWS with that witness's.
	CheckState  Check = "state"
	CheckConfig Check = "config"
	// CheckField compares an API field that has no declaration with its first value.
	CheckField Check = "field"
	// CheckExists looks for a state's object in AWS.
	CheckExists Check = "exists"
	// CheckCreated looks for a configured resource in the state.
	CheckCreated Check = "created"
	// CheckOwners counts the resources that write an object.
	CheckOwners Check = "owners"
	// CheckPlan looks for a planned change that nothing calls for.
	CheckPlan Check = "plan"
	// CheckVersions looks for published versions that repeat each other.
	CheckVersions Check = "versions"
	// CheckAttachments looks for what hangs on an object and has no owner.
	CheckAttachments Check = "attachments"
	// CheckTrail asks CloudTrail who uploaded the code that runs.
	CheckTrail Check = "trail"
	// CheckAltered compares what the provider attached for a resource with what it wrote.
	CheckAltered Check = "altered"
	// CheckCode compares the code that runs with the code that the configuration names.
	CheckCode Check = "code"
	// CheckHealth asks Lambda whether code can run, and CheckImage looks for its image.
	CheckHealth Check = "health"
	CheckImage  Check = "image"
	// CheckRetention evaluates on that image the lifecycle policy that AWS holds,
	// and CheckIntendedRetention those that are configured or planned.
	CheckRetention         Check = "retention"
	CheckIntendedRetention Check = "intended_retention"
)

// HoldsInScope reports whether a pass over some objects sees all that the check needs.
func (c Check) HoldsInScope() bool {
	return c != "" && c != CheckRead && c != CheckField && c != CheckCreated && c != CheckPlan && c != CheckVersions
}

// RestsOnConfig reports whether only a configuration can show its findings.
func (c Check) RestsOnConfig() bool {
	return c == CheckConfig || c == CheckCreated || c == CheckCode || c == CheckIntendedRetention
}

// Concern says what a finding decides, where that raises its stakes.
type Concern string

// The concerns.
const (
	Access Concern = "access"
	Code   Concern = "code"
)

// Cause says what kept something from being verified.
type Cause string

// The causes.
const (
	CauseAWS           Cause = "aws"
	CauseState         Cause = "state"
	CauseConfiguration Cause = "configuration"
	// CauseApply is a state that is locked, or that keeps changing.
	CauseApply Cause = "apply"
)

// Facts are what the daemon needs to follow a finding. No report shows them.
type Facts struct {
	Check Check `json:"check"`
	// Path is the finding's own, as segments.
	Path compare.Path `json:"-"`
	// Accepted is set for drift that the configuration asks for or ignores.
	Accepted bool `json:"accepted,omitempty"`
	// Lead is the resource by which an outage of several is described.
	Lead  string `json:"lead,omitempty"`
	Blame Blame  `json:"blame,omitzero"`
	// Prescription lasts for one pass.
	Prescription *Prescription `json:"-"`
	Digests
}

// Digests are keyed digests of unmasked values, so that a change to a secret
// shows. Each is empty where it could not be told, or the pass had no key.
type Digests struct {
	// Object stands for the AWS object that the resource names.
	Object string `json:"object,omitempty"`
	Live   string `json:"live,omitempty"`
	// State stands, in a finding that has no value, for the deploy that might explain it.
	State  string `json:"state,omitempty"`
	Config string `json:"config,omitempty"`
	// Inputs stands for the state's attributes that make Terraform upload the value.
	Inputs string `json:"inputs,omitempty"`
	// Element stands for the elements without a name that hold AWS's value, since their places may change.
	Element string `json:"element,omitempty"`
	// Fingerprints need no key, so every pass has them.
	Fingerprints Fingerprints `json:"-"`
}

// Fingerprints are fast hashes of unmasked values, the same on every machine.
// A secret can be guessed from one, so they never leave memory as they are.
type Fingerprints struct {
	Config, State, Live string
	// Unordered is set when no list in AWS's value has an order that matters.
	Unordered bool
}
