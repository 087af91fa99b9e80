package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfwitness/tfwitness/internal/baseline"
	"github.com/tfwitness/tfwitness/internal/estate"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/report"
)

func acceptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accept [ID...]",
		Short: "Keep findings quiet until a value changes",
		Long: `Audit, and record the findings, or the named ones, with their values in a baseline.
An audit with that baseline leaves them out until a value changes. The file holds
no secret, and is made to be reviewed and committed. With --config, what only the
daemon can see is taken from its data directory.

Exit status: 0 recorded, 1 could not run, 3 recorded from an incomplete audit.`,
		Example: `  tfwitness accept --baseline tfwitness.baseline.yaml --reason "there before we began"
  tfwitness accept --config tfwitness.yaml --reason "load test" --expires 2030-12-31 9f2c41d07ab35e18
  tfwitness accept --baseline tfwitness.baseline.yaml --prune`,
	}
	flags := addAuditFlags(cmd)
	var terms baseline.Terms
	cmd.Flags().StringVar(&terms.Reason, "reason", "", "why they are accepted, as `text` for the reviewer")
	cmd.Flags().StringVar(&terms.Expires, "expires", "", "the last `day` on which they are, as YYYY-MM-DD in UTC")
	prune := cmd.Flags().Bool("prune", false, "drop the entries that are stale or have expired; without --reason, do only that")
	// A pipeline may give accept the very flags that it gives audit.
	cmd.Flags().Lookup("fail-on").Hidden = true
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		request := estate.Request{IDs: ids, Prune: *prune}
		if !*prune || len(ids) > 0 || cmd.Flags().Changed("reason") || cmd.Flags().Changed("expires") {
			if err := checkTerms(cmd, terms); err != nil {
				return err
			}
			request.Terms = &terms
		}
		file, err := flags.file()
		if err != nil {
			return err
		}
		if file.Baseline == "" {
			return errors.New("name the file with --baseline, or with 'baseline:' in the file that --config names")
		}
		all := estate.New(file, flags.inputs.options())
		result, err := flags.inputs.runEstate(cmd.Context(), all, file, flags.options(file))
		if err != nil {
			return err
		}
		if request.Tracked, err = trackedFindings(file); err != nil {
			warn(fmt.Sprintf("what only the daemon can see is left out: %v", err))
		}
		change, err := all.Accept(result, request, time.Now())
		if err != nil {
			return err
		}
		return reportChange(flags, change, result.Summary, file.Baseline, reviewPaths(file, flags.inputs.configPath, result.Summary.Stacks))
	}
	return cmd
}

func checkTerms(cmd *cobra.Command, terms baseline.Terms) error {
	if cmd.Flags().Changed("expires") && terms.Expires == "" {
		return errors.New("--expires is empty")
	}
	if err := terms.Validate(); err != nil {
		return fmt.Errorf("--%w", err)
	}
	if terms.Expired(time.Now()) {
		warn("--expires is in the past, so these findings stay as loud as they are")
	}
	return nil
}

// reportChange shows what was recorded, since that is what the reviewer is to vouch for.
func reportChange(flags *auditFlags, change *estate.Change, summary finding.Summary, path string, paths func(stack, file string) string) error {
	for _, refusal := range change.Refused {
		warn(refusal.Error())
	}
	complete := summary.Complete
	summary.Count(change.Recorded)
	// These were taken before the change.
	summary.Complete, summary.BaselineCounts, summary.StaleIDs, summary.ExpiredIDs, summary.Warnings = complete, nil, nil, nil, nil
	err := flags.reports.write(func(w io.Writer, o report.Options) error {
		o.Path = paths
		return report.WriteAccepted(w, o, change.Recorded, summary, change.Pruned, path)
	})
	if err == nil && !complete {
		warn("the audit is incomplete, and what it could not read is not accepted; 'tfwitness audit' says what that is")
		return exitIncomplete
	}
	return err
}

// requireBaseline keeps a mistyped --baseline from passing for an empty one.
func requireBaseline(path string) error {
	if _, err := os.Stat(path); path != "" && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the baseline %s does not exist; 'tfwitness accept' makes one, and an empty file will do", path)
	}
	return nil
}
