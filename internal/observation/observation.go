// Package observation says what a pass saw, beyond what is wrong. Every zero
// value means "could not tell", so whatever a pass leaves out ends nothing.
package observation

import (
	"encoding/json"
	"time"

	"github.com/tfwitness/tfwitness/internal/finding"
)

// Tracked holds the findings that are being followed, by stack and then by the
// address of each claimant. A pass observes these resources only.
type Tracked map[string]map[string][]finding.Finding

// Stack is what a pass saw of one stack.
type Stack struct {
	// Started is when the pass began on it.
	Started time.Time
	// Read is set when its state was, and Whole when every resource was then in scope.
	Read, Whole bool
	// OutOfScope is set when a scoped pass had no reason to read it.
	OutOfScope bool
	// Complete is set when nothing of it is unverified, ignored or not.
	Complete bool
	// Stale is set when its files are an old copy, which can vouch for nothing.
	Stale   bool
	Lineage string
	Serial  uint64
	// Config is Absent, Unread or Present.
	Config Presence
	// Judged holds the addresses that a scoped pass has read in full, or found a difference on.
	Judged []string
	// Resources is by address.
	Resources map[string]*Resource
}

// Presence says whether something is there.
type Presence uint8

// The presences.
const (
	Unread Presence = iota
	Present
	// Absent is said of a resource whose object AWS does not have.
	Absent
	// NotInState is a resource that the state does not have.
	NotInState
	// Elsewhere is a resource that is audited under a newer copy of its state.
	Elsewhere
)

// Resource is what a pass saw of one resource.
type Resource struct {
	Presence        Presence
	Account, Region string
	// Readings holds one for each tracked finding, by id.
	Readings map[string]Reading
}

// Outcome is what a finding's check gave, when it did not give that finding.
type Outcome uint8

// The outcomes.
const (
	// Untold means that the check could not see enough.
	Untold Outcome = iota
	// Off means that the witness or sweep that it needs is no longer there.
	Off
	// Clear means that AWS no longer shows it.
	Clear
	// ClearByInputs means that Terraform's files no longer show it.
	ClearByInputs
	// Compared means that the Reading has the witnesses' values, for the tracker to weigh.
	Compared
)

// Stance is what the configuration says of the value that AWS holds at one path.
type Stance uint8

// The stances.
const (
	// Unknown is a value that is set, but cannot be evaluated.
	Unknown Stance = iota
	Agrees
	Disagrees
	// Indifferent is a value that is left to AWS, or that an excuse covers.
	Indifferent
	// Ignores is a value under ignore_changes.
	Ignores
	// Gone means that there is no configuration, or that it lacks the resource.
	Gone
)

// Reading is what a pass saw at the place of one tracked finding.
type Reading struct {
	Outcome Outcome
	// ReplacedBy is the id of the contest that is reported in the finding's place.
	ReplacedBy string

	// The rest is set when the Outcome is Compared.
	finding.Digests
	// Shown is AWS's value, masked.
	Shown       json.RawMessage
	StateAgrees bool
	// Released is set for code that is known to be Terraform's own upload.
	Released bool
	Stance   Stance
	About    finding.Concern
}
