package resource

import "github.com/tfwitness/tfwitness/compare"

// RunningCode is the code that an object runs, where that can be replaced in place.
type RunningCode struct {
	// Path is where its digest is reported, and Governs what ignore_changes names to give it up.
	Path, Governs compare.Path
	Digest        string
	// Packaged is set when Terraform's own package is known to have that digest.
	Packaged bool
}

// RunningCode tells what code the object runs.
func (w *Witnesses) RunningCode() (RunningCode, bool) {
	if w.Type.Runs == nil {
		return RunningCode{}, false
	}
	code := w.Type.Runs(w.scope)
	return code, code.Digest != ""
}
