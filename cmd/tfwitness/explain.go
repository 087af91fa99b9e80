package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/report"
)

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain ADDRESS",
		Short: "Show one resource under every witness",
		Long: `Show every attribute of one resource under every witness, the rule that made two
spellings equal, and why a value is unknown. ADDRESS is the one in the state.`,
		Example: `  tfwitness explain 'aws_lambda_function.api["orders"]'`,
		Args:    cobra.ExactArgs(1),
	}
	inputs, format := addInputFlags(cmd), addFormatFlag(cmd, report.Text, report.JSON)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		missing := fmt.Errorf("no state has a Lambda, ECR or Image Builder resource at %s; 'terraform state list' gives the addresses", args[0])
		if args[0] == "" {
			return missing
		}
		result, err := inputs.run(cmd.Context(), audit.Options{Only: args[0]})
		if err != nil {
			return err
		}
		if len(result.Explanations) == 0 {
			return missing
		}
		for _, explanation := range result.Explanations {
			if err := report.Explain(cmd.OutOrStdout(), format.options(), explanation); err != nil {
				return err
			}
		}
		if !result.Summary.Complete {
			return exitIncomplete
		}
		return nil
	}
	return cmd
}
