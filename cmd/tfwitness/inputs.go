package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfwitness/tfwitness/config"
)

// stackFlags describe stacks, as a configuration file does.
var stackFlags = []string{"state", "dir", "plan", "var", "var-file", "workspace", "state-region"}

// inputFlags say what to audit.
type inputFlags struct {
	flags      *pflag.FlagSet
	configPath string
	states     []string
	// stack holds what the states share.
	stack      config.Stack
	quotaShare float64
}

func addInputFlags(cmd *cobra.Command) *inputFlags {
	flags := cmd.Flags()
	in := &inputFlags{flags: flags}
	flags.StringVar(&in.configPath, "config", "", "a YAML `file` of stacks, accounts and ignores")
	flags.StringArrayVar(&in.states, "state", nil, "a state's `location`: a file, a glob, -, s3://, https:// or tfe://; may be repeated")
	flags.StringVar(&in.stack.Workspace, "workspace", "", "the Terraform workspace's `name`")
	flags.StringVar(&in.stack.StateRegion, "state-region", "", "the `region` of the state's S3 bucket")
	flags.StringVar(&in.stack.Dir, "dir", "", "the root module's `directory` (default: this one, unless --state is given)")
	flags.StringVar(&in.stack.Plan, "plan", "", "a `file` with the output of 'terraform show -json' for a plan")
	// These two cannot fail, since the flag library would quote the value in its error.
	flags.Func("var", "set a variable, as `NAME=VALUE`", func(assignment string) error {
		var v config.Variable
		if name, value, ok := strings.Cut(assignment, "="); ok {
			v = config.Variable{Name: name, Value: value}
		}
		in.stack.Variables = append(in.stack.Variables, v)
		return nil
	})
	flags.Func("var-file", "read variables from a `file`", func(file string) error {
		in.stack.Variables = append(in.stack.Variables, config.Variable{File: file})
		return nil
	})
	flags.Float64Var(&in.quotaShare, "quota-share", 0.5, "the `part` of each AWS request quota to use; 0 turns pacing off")
	return in
}

// file gives the configuration file, or one made of the flags.
func (in *inputFlags) file() (*config.File, error) {
	if !(in.quotaShare >= 0 && in.quotaShare <= 1) {
		return nil, errors.New("--quota-share must be from 0 to 1")
	}
	// An unset shell variable must not turn into an audit of something else.
	for name, values := range map[string][]string{"config": {in.configPath}, "state": in.states, "dir": {in.stack.Dir}, "plan": {in.stack.Plan}} {
		if in.flags.Changed(name) && slices.Contains(values, "") {
			return nil, fmt.Errorf("--%s is empty", name)
		}
	}
	if in.configPath == "" {
		return in.fileOfFlags()
	}
	if i := slices.IndexFunc(stackFlags, in.flags.Changed); i >= 0 {
		return nil, fmt.Errorf("--%s cannot go with --config; set it on a stack in the file", stackFlags[i])
	}
	file, err := config.Load(in.configPath)
	if err == nil && in.flags.Changed("quota-share") {
		file.QuotaShare = in.quotaShare
	}
	return file, err
}

func (in *inputFlags) fileOfFlags() (*config.File, error) {
	if slices.ContainsFunc(in.stack.Variables, func(v config.Variable) bool { return v.Name == "" && v.File == "" }) {
		return nil, errors.New("--var takes NAME=VALUE, and --var-file takes a file")
	}
	file, stack := &config.File{QuotaShare: in.quotaShare}, in.stack
	for _, stack.State = range in.states {
		file.Stacks = append(file.Stacks, stack)
	}
	if len(file.Stacks) == 0 {
		if stack.Dir == "" {
			stack.Dir = "."
		}
		file.Stacks = []config.Stack{stack}
	}
	return file, nil
}
