package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/doctor"
	"github.com/tfwitness/tfwitness/internal/report"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the configuration, states, accounts and permissions",
		Long: `Check the configuration file, each state, each account's identity, and each
permission that these stacks need, by reading a few objects of every kind.
It takes the inputs of audit. With none, it checks the root module or Terragrunt
unit in this directory, or else ` + defaultConfig + `.

With --as-service, and as root, it checks a configuration file with the user, sandbox,
environment and credentials of tfwitness.service.

Exit status: 0 all is well, 1 something fails.`,
		Example: "  tfwitness doctor --repo .\n  tfwitness doctor --config tfwitness.yaml\n  sudo tfwitness doctor --as-service",
		Args:    cobra.NoArgs,
	}
	inputs := addInputFlags(cmd)
	asService := cmd.Flags().Bool("as-service", false, "check as the systemd service would, and not as you; it needs root")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *asService {
			return doctorAsService(cmd, inputs)
		}
		modules, _ := doublestar.FilepathGlob("{*.tf,*.tofu,*.tf.json,terragrunt.hcl}") // The pattern is sound.
		if !inputs.flags.Changed("config") && !slices.ContainsFunc(stackFlags, inputs.flags.Changed) && len(modules) == 0 {
			inputs.configPath = defaultConfig
		}
		file, err := inputs.file()
		if err != nil {
			return err
		}
		return examine(cmd, inputs, file)
	}
	return cmd
}

// examine writes the checks that are already made, and then those of the file.
func examine(cmd *cobra.Command, inputs *inputFlags, file *config.File, made ...doctor.Check) error {
	// A file is checked for the daemon, which assumes no role unasked.
	options := inputs.options()
	options.AssumeRoles = inputs.configPath == ""
	checks, err := doctor.Examine(cmd.Context(), file, options)
	if err != nil {
		return err
	}
	if inputs.configPath != "" {
		made = slices.Insert(made, 0, doctor.Check{Subject: "configuration " + inputs.configPath})
	}
	return writeChecks(cmd.OutOrStdout(), append(made, checks...))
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
