package main

import (
	"github.com/spf13/cobra"

	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/report"
)

func auditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Compare Terraform with AWS, once",
		Long: `Compare the state, and the configuration and plan if given, with what AWS holds.

Exit status: 0 clean, 1 could not run, 2 findings, 3 incomplete.`,
		Example: `  tfwitness audit
  tfwitness audit --state terraform.tfstate --dir . --plan plan.json --format json`,
		Args: cobra.NoArgs,
	}
	inputs, format := addInputFlags(cmd), addFormatFlag(cmd, report.Formats()...)
	unmanaged := cmd.Flags().Bool("unmanaged", false, "also look for what was attached to managed objects by hand")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var options audit.Options
		if *unmanaged {
			options.Sweeps = func(string, string) bool { return true }
		}
		result, err := inputs.run(cmd.Context(), options)
		if err != nil {
			return err
		}
		if err := report.Write(cmd.OutOrStdout(), format.options(), result.Findings, result.Summary); err != nil {
			return err
		}
		return outcome(result.Findings)
	}
	return cmd
}

func outcome(findings []finding.Finding) error {
	var status error
	for _, f := range findings {
		if f.Kind == finding.Unverified {
			return exitIncomplete
		}
		status = exitFindings
	}
	return status
}
