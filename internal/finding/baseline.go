package finding

// Baseline is what an earlier pass saw at one place, for the findings that only
// time shows. It is kept under the id that such a finding would have.
type Baseline struct {
	Stack   string `json:"stack"`
	Address string `json:"address"`
	// Seal is that of the first value of a field that tfwitness does not know.
	Seal string `json:"seal,omitempty"`
	// Version is the newest that a function had published when it was first seen.
	Version int `json:"version,omitempty"`
}
