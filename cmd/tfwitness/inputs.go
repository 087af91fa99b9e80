package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// inputFlags say what to audit.
type inputFlags struct {
	state, dir, plan string
	variables        []eval.Assignment
	quotaShare       float64
}

func addInputFlags(cmd *cobra.Command) *inputFlags {
	in, flags := &inputFlags{}, cmd.Flags()
	flags.StringVar(&in.state, "state", "", "the state `file`")
	flags.StringVar(&in.dir, "dir", "", "the root module's `directory` (default: this one, unless --state is given)")
	flags.StringVar(&in.plan, "plan", "", "a `file` with the output of 'terraform show -json' for a plan")
	flags.Func("var", "set a variable, as `NAME=VALUE`", func(assignment string) error {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok {
			name = ""
		}
		in.variables = append(in.variables, eval.Assignment{Name: name, Value: value})
		return nil
	})
	flags.Func("var-file", "read variables from a `file`", func(file string) error {
		in.variables = append(in.variables, eval.Assignment{File: file})
		return nil
	})
	flags.Float64Var(&in.quotaShare, "quota-share", 0.5, "the `part` of each AWS request quota to use; 0 turns pacing off")
	return in
}

func (in *inputFlags) run(ctx context.Context, options audit.Options) (*audit.Result, error) {
	if !(in.quotaShare >= 0 && in.quotaShare <= 1) {
		return nil, errors.New("--quota-share must be from 0 to 1")
	}
	if in.state == "" {
		if in.dir == "" {
			in.dir = "."
		}
		in.state = filepath.Join(in.dir, "terraform.tfstate")
	}
	stack := audit.Stack{Name: in.state, PlanName: in.plan, State: func(context.Context) (*terraform.State, error) {
		file, err := os.Open(in.state)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		state, err := terraform.ReadState(file)
		if err != nil {
			return nil, fmt.Errorf("state %s: %w", in.state, err)
		}
		return state, nil
	}}
	stack.Config = eval.Options{Variables: in.variables, Environ: os.Environ()}
	if in.dir != "" {
		absolute, err := filepath.Abs(in.dir)
		if err != nil {
			return nil, err
		}
		stack.Config.FS, stack.Config.Dir, stack.Config.Label = os.DirFS("/"), absolute[1:], in.dir
	}
	if in.plan != "" {
		stack.Plan = func() ([]byte, error) { return os.ReadFile(in.plan) }
	}
	update, erase := progressBar()
	defer erase()
	options.Progress = update
	result, err := audit.Run(ctx, collectors.New(collectors.Options{QuotaShare: in.quotaShare}), []audit.Stack{stack}, options)
	if err == nil && len(result.Broken) > 0 {
		return nil, errors.Join(result.Broken...)
	}
	return result, err
}
