package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/report"
)

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain ADDRESS|ARN|ID",
		Short: "Show one resource under every witness",
		Long: `Show every attribute of one resource under every witness, the rule that made two
spellings equal, and why a value is unknown. ADDRESS is the one in the state; without
its index it stands for every instance. ID is a finding's.`,
		Example: `  tfwitness explain 'aws_lambda_function.api["orders"]'
  tfwitness explain 9f2c41d07ab35e18`,
		Args: cobra.ExactArgs(1),
	}
	inputs, format := addInputFlags(cmd), addFormatFlag(cmd, report.Text, report.JSON)
	// The flags of an audit can be pasted. An explanation has every finding, accepted or not.
	unmanaged := cmd.Flags().Bool("unmanaged", false, "")
	cmd.Flags().String("baseline", "", "")
	cmd.Flags().String("fail-on", "", "")
	for _, name := range []string{"unmanaged", "baseline", "fail-on"} {
		cmd.Flags().Lookup(name).Hidden = true
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if args[0] == "" {
			return errors.New("name an address, an ARN or a finding's id")
		}
		file, err := inputs.file()
		if err != nil {
			return err
		}
		// An explanation shows what is accepted too.
		file.Baseline = ""
		find := explainResource
		if findingID.MatchString(args[0]) {
			find = explainFinding
		} else if *unmanaged {
			warn("what was attached by hand is explained only by its finding's id")
		}
		explanations, complete, err := find(cmd.Context(), inputs, file, args[0])
		if err != nil {
			return err
		}
		for i, explanation := range explanations {
			if i > 0 && format.chosen == report.Text {
				fmt.Fprintln(cmd.OutOrStdout())
			}
			if err := report.Explain(cmd.OutOrStdout(), format.options(), explanation); err != nil {
				return err
			}
		}
		if !complete {
			return exitIncomplete
		}
		return nil
	}
	return cmd
}

// findingID fits no address, which has a dot.
var findingID = regexp.MustCompile(`^[0-9a-f]{16}$`)

func explainResource(ctx context.Context, inputs *inputFlags, file *config.File, name string) (_ []finding.Explanation, complete bool, _ error) {
	result, err := inputs.runFile(ctx, file, audit.Options{Only: name})
	if err != nil {
		return nil, false, err
	}
	if len(result.Explanations) == 0 {
		return nil, false, notFound(result.Summary, "no state has a Lambda, ECR or Image Builder resource at "+name, "'terraform state list' gives the addresses")
	}
	return result.Explanations, result.Summary.Complete, nil
}

// explainFinding has to find the finding again, since an id does not say where it is.
func explainFinding(ctx context.Context, inputs *inputFlags, file *config.File, id string) (_ []finding.Explanation, complete bool, _ error) {
	tracked, _ := trackedFindings(file) // The audit finds all but a few without it.
	if i := slices.IndexFunc(tracked, func(f finding.Finding) bool { return f.ID == id && f.Address != "" }); i >= 0 {
		if explanations, complete, err := explainResource(ctx, inputs, file, tracked[i].Address); err == nil {
			explanations = slices.DeleteFunc(explanations, func(e finding.Explanation) bool { return e.Stack != tracked[i].Stack })
			if len(explanations) > 0 {
				if e := &explanations[0]; !slices.ContainsFunc(e.Findings, func(f finding.Finding) bool { return f.ID == id }) {
					e.Findings = append(e.Findings, tracked[i])
				}
				return explanations, complete, nil
			}
		}
	}
	// The search for attachments costs the most, so it comes last, unless the state can be read only once.
	searches := []func(stack, address string) bool{nil, everywhere}
	if slices.Contains(inputs.states, "-") {
		searches = searches[1:]
	}
	var summary finding.Summary
	for _, sweeps := range searches {
		result, err := inputs.runFile(ctx, file, audit.Options{Finding: id, Sweeps: sweeps})
		if err != nil {
			return nil, false, err
		}
		if summary = result.Summary; len(result.Explanations) > 0 {
			return result.Explanations, !errors.Is(outcome(result.Explanations[0].Findings, finding.Low), exitIncomplete), nil
		}
	}
	return nil, false, notFound(summary, "no finding has the id "+id+" now", "give explain the flags of the audit that showed it")
}

// notFound does not speak for what a pass could not read.
func notFound(summary finding.Summary, claim, remedy string) error {
	if !summary.Complete {
		return fmt.Errorf("%s, unless it is in what could not be read; 'tfwitness audit' says what that is", claim)
	}
	return fmt.Errorf("%s; %s", claim, remedy)
}
