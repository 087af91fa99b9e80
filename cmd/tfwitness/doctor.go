package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/doctor"
	"github.com/tfwitness/tfwitness/internal/estate"
	"github.com/tfwitness/tfwitness/internal/report"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the configuration, states, accounts and permissions",
		Long: `Check the configuration file, each state, each account's identity, and each
permission that these stacks need, by reading a few objects of every kind.

Exit status: 0 all is well, 1 something fails.`,
		Example: "  tfwitness doctor --config /etc/tfwitness/tfwitness.yaml",
		Args:    cobra.NoArgs,
	}
	path := cmd.Flags().String("config", defaultConfig, "the configuration `file`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		file, err := config.Load(*path)
		if err != nil {
			return err
		}
		checks, err := doctor.Examine(cmd.Context(), file, estate.Options{Environ: os.Environ()})
		if err != nil {
			return err
		}
		return writeChecks(cmd.OutOrStdout(), append([]doctor.Check{{Subject: "configuration " + *path}}, checks...))
	}
	return cmd
}

func writeChecks(w io.Writer, checks []doctor.Check) error {
	var text strings.Builder
	failed := 0
	for _, check := range checks {
		outcome, lines := "ok  ", check.Details
		if check.Remedy != "" {
			outcome, lines, failed = "FAIL", append(lines, check.Remedy), failed+1
		}
		fmt.Fprintln(&text, outcome, report.Printable(check.Subject))
		for _, line := range lines {
			fmt.Fprintln(&text, "      ", report.Printable(line))
		}
	}
	fmt.Fprintf(&text, "\n%d of %d checks pass.\n", len(checks)-failed, len(checks))
	if _, err := io.WriteString(w, text.String()); err != nil || failed == 0 {
		return err
	}
	return exitFailed
}
