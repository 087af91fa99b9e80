package terraform

import (
	"time"

	"github.com/tfwitness/tfwitness/compare"
)

// Plan is what the provider claims must change.
type Plan struct {
	// Timestamp is zero for a Terraform older than 1.5.
	Timestamp time.Time
	// Variables are the root module's. They carry no marks, even if sensitive.
	Variables map[string]any
	// Errored is set when planning failed part way, so that changes are missing.
	Errored bool
	// Changes leaves out those of deposed objects.
	Changes []*Change

	byStateAddress map[string]*Change
	// refreshed holds the addresses of prior_state. It is nil when the plan
	// does not tell what else its state held.
	refreshed map[string]bool
}

// For returns the change to the object that the state has at stateAddress, or
// nil if the plan leaves it out.
func (p *Plan) For(stateAddress string) *Change {
	return p.byStateAddress[stateAddress]
}

// Action is what a plan does to a resource.
type Action string

// The actions.
const (
	NoOp    Action = "no-op"
	Create  Action = "create"
	Read    Action = "read"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	// Forget drops a resource from the state and leaves AWS alone: it is in a
	// `removed` block, or is gone from AWS and not to be created again.
	Forget Action = "forget"
)

// Change is the plan for one resource instance.
type Change struct {
	Address string
	// StateAddress differs from Address while a move is pending. It is "" for a
	// new resource at an address that another is moving away from.
	StateAddress string
	Type         string
	Data         bool
	Action       Action
	// Reason is Terraform's action_reason, such as "replace_because_tainted".
	Reason    string
	Importing bool
	// Before is the refreshed value and After the planned one; each is nil where
	// there is no object. Both hold compare.Sensitive, and After compare.Unknown.
	Before, After map[string]any
	// ReplacePaths lead to the values that force a replacement.
	ReplacePaths [][]string
	// Arguments names the top-level arguments and blocks that the configuration
	// writes. Terraform leaves dynamic blocks out. Instances share the map.
	Arguments map[string]bool

	// stored is the value before the refresh: what the plan's state held.
	stored map[string]any
	// schemaVersion is that of the provider that planned, if the plan tells.
	schemaVersion *uint64
}

// Block is the address without instance keys.
func (c *Change) Block() string { return withoutKeys(c.Address) }

// HasUnknown reports whether any part of After is known only after apply.
func (c *Change) HasUnknown() bool {
	return anyLeaf(c.After, func(leaf any) bool {
		_, unknown := leaf.(compare.Unknown)
		return unknown
	})
}
