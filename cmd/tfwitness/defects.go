package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/tfwitness/tfwitness/internal/defect"
	"github.com/tfwitness/tfwitness/internal/report"
)

func defectsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "defects",
		Short:   "List the known provider defects",
		Example: "  tfwitness defects\n  tfwitness defects --format json",
		Args:    cobra.NoArgs,
	}
	format := addFormatFlag(cmd, report.Text, report.JSON)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		for _, d := range defect.Catalogue() {
			if err := writeDefect(cmd.OutOrStdout(), format.options(), d); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}

func writeDefect(w io.Writer, options report.Options, d *defect.Defect) error {
	if options.Format == report.JSON {
		return json.NewEncoder(w).Encode(d)
	}
	about := strings.Join([]string{strings.Join(d.Types, ", "), d.Summary, d.Remedy, d.URL}, "\n")
	wrapped := ansi.Wordwrap(strings.TrimSpace(about), max(cmp.Or(options.Width, 80), 40)-2, "")
	_, err := fmt.Fprintf(w, "%s: %s, %s\n  %s\n\n", d.ID, d.Verdict, d.Versions(), strings.ReplaceAll(wrapped, "\n", "\n  "))
	return err
}
