package terraform

import (
	"encoding/json"
	"errors"
	"io"
)

// refusal gives the cause and the remedy, and holds no value from the input.
// The caller adds the file's name.
type refusal string

func (r refusal) Error() string { return string(r) }

// ErrSavedPlan is what ReadPlan returns for a plan that `terraform plan -out`
// saved. OpenSavedPlan reads those.
var ErrSavedPlan error = refusal("it is a saved binary plan; convert it with `terraform show -json FILE`")

const (
	getState = "get the state with `terraform state pull`"
	getPlan  = "make one with `terraform plan -out=tfplan` and `terraform show -json tfplan`"

	errEmpty     refusal = "it is empty; check that the command that wrote it succeeded"
	errTruncated refusal = "it ends in the middle of its JSON, so it was cut short; fetch or write it again"
	errNotJSON   refusal = "it is not valid JSON; check that it is the right file, and that nothing else was written into it"
	errTrailing  refusal = "more text follows its JSON; write it again, with nothing else sent to the same file"
	errEncrypted refusal = "OpenTofu encrypted it; decrypt a state with `tofu state pull`, and a plan with `tofu show -json FILE`"

	errNotState     refusal = "it is JSON, but not laid out as a Terraform state; " + getState
	errPlanAsState  refusal = "it is a plan, not a state; pass it as the plan, and " + getState
	errBackendStub  refusal = "it holds only the backend settings that `terraform init` keeps in .terraform; " + getState
	errShowsNothing refusal = "it is what `terraform show -json` prints when it finds no state; check the directory and workspace, or " + getState
	errOldState     refusal = "its state version is below 4, from before Terraform 0.12; upgrade it with `terraform apply -refresh-only` in a newer Terraform"
	errNewState     refusal = "its state version is above 4, the newest that tfwitness reads; upgrade tfwitness, or pass the output of `terraform show -json`"
	errShowFormat   refusal = "its format_version is not one that tfwitness reads (below 2.0); upgrade tfwitness"

	errNotPlan     refusal = "it is JSON, but not laid out as a Terraform plan; " + getPlan
	errStateAsPlan refusal = "it is a state, not a plan; pass it as the state, and for a plan " + getPlan
	errPlanLog     refusal = "it is the log that `terraform plan -json` prints, not a plan; " + getPlan
	errRemotePlan  refusal = "it only points to a run in HCP Terraform; fetch the plan with `terraform show -json FILE`"
)

// unreadable is a failure of the source, as opposed to a fault in its content.
type unreadable struct{ error }

func (u unreadable) Unwrap() error { return u.error }

// explain replaces the errors of JSON decoding, which quote the input.
// Well-formed JSON that does not fit gets wrongShape.
func explain(err error, wrongShape refusal) error {
	var (
		refused refusal
		source  unreadable
		syntax  *json.SyntaxError
	)
	switch {
	case errors.As(err, &refused):
		return refused
	case errors.As(err, &source):
		return source.error
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errTruncated
	case errors.As(err, &syntax):
		return errNotJSON
	default:
		return wrongShape
	}
}
