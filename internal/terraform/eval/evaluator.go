package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfwitness/tfwitness/internal/terraform/eval/funcs"
)

// Limits on one question to a Config. What lies beyond them is unknown.
const (
	maxDepth           = 5_000
	maxSteps           = 5_000_000
	maxText            = 16 << 20
	bytesPerStep       = 64
	stepsPerCollection = 10
)

// evaluator holds what all module instances share.
type evaluator struct {
	functions      map[string]function.Function
	functionReason string // what the function being called gave as the reason for an unknown
	free           map[hclsyntax.Expression][]string
	workspace      value
	ambient        ambientTags
	variables      map[string]value // of the root module
	state          *stateIndex
	depth, steps   int
}

func newEvaluator(options Options) *evaluator {
	e := &evaluator{free: map[hclsyntax.Expression][]string{}}
	e.functions = funcs.Table(funcs.Env{
		FS:      options.FS,
		Dir:     options.Dir,
		Unknown: func(reason string) { e.functionReason = reason },
	})
	return e
}

// begin gives a new question its own allowance of steps.
func (e *evaluator) begin() { e.steps = 0 }

func (e *evaluator) spend(steps int) bool {
	e.steps += steps
	return e.steps <= maxSteps
}

// enter goes one level deeper. If it succeeds, leave must follow.
func (e *evaluator) enter(steps int) bool {
	if e.depth >= maxDepth || !e.spend(steps) {
		return false
	}
	e.depth++
	return true
}

func (e *evaluator) leave() { e.depth-- }

// constant evaluates an expression that may use neither references nor functions.
func (e *evaluator) constant(expr hclsyntax.Expression) value {
	return scope{evaluator: e}.settle(expr)
}
