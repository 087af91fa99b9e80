package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/applied"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
	"github.com/tfwitness/tfwitness/internal/terraform/eval/budget"
)

// Stack says where one stack's witnesses come from.
type Stack struct {
	Name string
	// Named is set when the user chose the name, so that ids may rest on it.
	Named bool
	// State reads the state. Its errors name the source.
	State func(context.Context) (*terraform.State, error)
	// Reread, if set, reads it once more, to tell whether an apply has run meanwhile.
	Reread func(context.Context) (*terraform.State, error)
	// Config locates the configuration, unless its FS is nil. The pass fills in
	// what comes from the state and the plan.
	Config eval.Options
	// ConfigErr says why a configuration that was asked for cannot be located.
	ConfigErr error
	// Locate, if set, gives both in their place, for a configuration that takes time to find.
	Locate func() (eval.Options, error)
	// Unpaired is set if it has no configuration only because there is no telling which
	// is its own. A finding that rested on one then stays open.
	Unpaired bool
	// Pinned is set if its configuration is a commit that was chosen when State was read.
	Pinned bool
	// Stale, if set, says why the configuration is an old copy. The stack is then
	// unverified, and resolves nothing.
	Stale error
	// Evidence, if set, says what may show that the configuration has been applied. It
	// may add to the options what only the state tells, or even supply the configuration.
	// Its warnings say what it could not read.
	Evidence func(context.Context, *terraform.State, *eval.Options) (evidence applied.Evidence, warnings []string)
	// Warnings go into the summary.
	Warnings []string
	// Plan, if set, reads the file that PlanName names.
	Plan     func() ([]byte, error)
	PlanName string

	// snapshot, if set, takes the place of the files.
	snapshot *Snapshot
}

// witnesses are a stack's files, read.
type witnesses struct {
	state    *terraform.State
	config   Configuration
	versions terraform.Versions
	plan     *terraform.Plan
	prover   Prover
	warnings []string
	// configErr says why config is nil though one was asked for.
	configErr error
	// unasked is set for a configuration that the user did not name, whose gaps make nothing unverified.
	unasked bool
	// runUnread is set when none was named, and that of the run which wrote the state could not be read.
	runUnread bool
	// stateIsNewer is set when a scoped pass has a later state than the one that a pinned configuration goes with.
	stateIsNewer bool
	// homes is set for a snapshot, whose resources have been located.
	homes map[string]*collectors.Place
}

func (w *witnesses) load(ctx context.Context, s Stack) (err error) {
	if w.state, err = s.State(ctx); err != nil {
		return err
	}
	if s.Locate != nil {
		s.Config, s.ConfigErr = s.Locate()
	}
	options := s.Config
	if s.Plan != nil {
		if err := w.loadPlan(s, &options); err != nil {
			return fmt.Errorf("plan %s: %w", s.PlanName, err)
		}
	}
	if w.configErr = s.ConfigErr; w.configErr == nil {
		w.loadConfigured(ctx, s, options)
	}
	return nil
}

// loadConfigured takes the configuration that was asked for, or else one that the evidence supplies.
func (w *witnesses) loadConfigured(ctx context.Context, s Stack, options eval.Options) {
	asked := options.FS != nil
	if w.loadEvidence(ctx, s, &options); asked {
		w.configErr = w.loadConfig(ctx, options)
	} else if options.FS != nil {
		w.loadUnasked(ctx, options)
	}
}

func (w *witnesses) loadConfig(ctx context.Context, options eval.Options) error {
	options.State, options.Tofu, options.Budget = w.state, w.state.ByOpenTofu(), budget.New(ctx)
	config, err := eval.Load(options)
	if err != nil {
		return fmt.Errorf("configuration: %w", err)
	}
	if w.versions, err = terraform.ReadLockFile(options.FS, options.Dir); err != nil {
		return fmt.Errorf("configuration in %s: %w", options.Label, err)
	}
	w.config, w.versions = config, w.versions.Narrow(config.Constraints(), w.state)
	return nil
}

func (w *witnesses) loadPlan(s Stack, options *eval.Options) error {
	data, err := s.Plan()
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	} else if err != nil {
		return err
	}
	plan, err := terraform.ReadPlan(bytes.NewReader(data))
	if errors.Is(err, terraform.ErrSavedPlan) {
		return w.loadSavedPlan(s.PlanName, data, options)
	} else if err != nil {
		return err
	}
	// The variables say how the pipeline runs Terraform, even if the state has moved on.
	options.PlanVariables = plan.Variables
	if err := plan.StartsFrom(w.state); err != nil {
		w.warnings = append(w.warnings, fmt.Sprintf("plan %s is dropped: %v", s.PlanName, err))
		return nil
	}
	if plan.Errored {
		w.warnings = append(w.warnings, fmt.Sprintf("plan %s ended in an error, so it may leave resources out", s.PlanName))
	}
	w.plan = plan
	return nil
}

// loadSavedPlan takes the configuration from a binary plan, unless a directory
// is given, which has the variable files and packages too.
func (w *witnesses) loadSavedPlan(name string, data []byte, options *eval.Options) error {
	files, dir, err := terraform.OpenSavedPlan(data)
	if err != nil {
		return err
	}
	use := "it is not used"
	if options.FS == nil {
		options.FS, options.Dir, options.Label, options.FromSavedPlan = files, dir, "", true
		use = "only its configuration and lock file are used"
	}
	w.warnings = append(w.warnings,
		fmt.Sprintf("%s is a saved binary plan, so %s; verdicts from the plan need `terraform show -json %s`", name, use, name))
	return nil
}

func (w *witnesses) names() []string {
	names := []string{"live", "state"}
	if w.config != nil {
		names = append(names, "config")
	}
	if w.plan != nil {
		names = append(names, "plan")
	}
	return names
}
