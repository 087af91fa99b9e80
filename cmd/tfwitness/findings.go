package main

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/report"
	"github.com/tfwitness/tfwitness/internal/store"
)

func findingsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "findings [ID]",
		Short:   "List the daemon's open findings, or one finding's history",
		Example: "  tfwitness findings\n  tfwitness findings --config tfwitness.yaml 9f2c41d07ab35e18",
		Args:    cobra.MaximumNArgs(1),
	}
	path := cmd.Flags().String("config", defaultConfig, "the daemon's configuration `file`")
	dir := cmd.Flags().String("data-dir", "", "the daemon's data `directory`, in place of --config")
	cmd.MarkFlagsMutuallyExclusive("config", "data-dir")
	format := addFormatFlag(cmd, report.Formats()...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *dir == "" {
			file, err := config.Load(*path)
			if err != nil {
				return err
			}
			*dir = file.DataDir
		}
		err := listFindings(cmd, format.options(), *dir, args)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w; no daemon has run with this data directory", err)
		}
		return err
	}
	return cmd
}

func listFindings(cmd *cobra.Command, options report.Options, dir string, ids []string) error {
	if len(ids) == 0 {
		open, err := store.OpenFindings(dir)
		if err != nil {
			return err
		}
		return report.ListOpen(cmd.OutOrStdout(), options, open)
	}
	history, err := store.History(dir, ids[0])
	if err != nil {
		return err
	}
	if len(history) == 0 {
		return fmt.Errorf("no finding has the id %q, or its history has expired", ids[0])
	}
	return report.ListHistory(cmd.OutOrStdout(), options, history)
}
