package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/source"
)

// The values of --status.
const (
	statusOpen     = "open"
	statusResolved = "resolved"
	statusAll      = "all"
)

// filter narrows a list of the daemon's findings.
type filter struct {
	status   string
	since    time.Time
	stacks   []string
	severity finding.Severity
	// given holds the flags, for a report to say what it leaves out.
	given []string
}

func addFilterFlags(cmd *cobra.Command) *filter {
	f := &filter{status: statusOpen}
	add := func(name, usage string, set func(string) error) {
		cmd.Flags().Func(name, usage, func(value string) error {
			f.given = append(f.given, "--"+name+" "+value)
			return set(value)
		})
	}
	add("status", "list the findings of this `status`: open (the default), resolved or all", func(value string) error {
		if f.status = strings.ToLower(value); !slices.Contains([]string{statusOpen, statusResolved, statusAll}, f.status) {
			return errors.New("it must be open, resolved or all")
		}
		return nil
	})
	add("since", "list what has opened, changed or resolved since a `time`: 36h, 7d, 2030-12-31 or RFC 3339", func(value string) (err error) {
		f.since, err = parseSince(value, time.Now())
		return err
	})
	add("stack", "list only the stacks that a `name` or a glob matches; may be repeated", func(value string) error {
		if f.stacks = append(f.stacks, value); value == "" || !doublestar.ValidatePattern(value) {
			return errors.New("it must be a stack's name, or a glob with each [ and { closed")
		}
		return nil
	})
	add("severity", fmt.Sprintf("list this `severity` and the worse ones: one of %v", finding.Severities), func(value string) error {
		if f.severity = finding.Severity(strings.ToLower(value)); f.severity.Rank() == 0 {
			return fmt.Errorf("it must be one of %v; the worse ones are listed too", finding.Severities)
		}
		return nil
	})
	return f
}

func parseSince(value string, now time.Time) (time.Time, error) {
	if number, inDays := strings.CutSuffix(value, "d"); inDays {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(days)), nil
		}
	}
	if age, err := time.ParseDuration(value); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, value); err == nil {
			return at, nil
		}
	}
	return time.Time{}, errors.New("it must be an age such as 36h or 7d, a day in UTC such as 2030-12-31, or a time such as 2030-12-31T09:00:00Z")
}

func (f *filter) String() string { return strings.Join(f.given, " ") }

func (f *filter) hasStatus(e finding.Event) bool {
	return f.status == statusAll || (e.Status == finding.Resolved) == (f.status == statusResolved)
}

func (f *filter) covers(e finding.Event) bool {
	return !e.Time.Before(f.since) && f.concerns(e.Finding)
}

// concerns takes a contest for any of its claimants' stacks.
func (f *filter) concerns(one finding.Finding) bool {
	return one.Severity.Rank() >= f.severity.Rank() && (f.stacks == nil || slices.ContainsFunc(f.stacks, func(pattern string) bool {
		return slices.ContainsFunc(one.Claimants(), func(c finding.Claimant) bool { return source.Picks(pattern, c.Stack) })
	}))
}

// warnOfStrangers keeps a mistyped name from passing for a stack with no findings.
func (f *filter) warnOfStrangers(audited []finding.StackSummary, listed []finding.Event) {
	for _, pattern := range f.stacks {
		if !slices.ContainsFunc(audited, func(s finding.StackSummary) bool { return source.Picks(pattern, s.Name) }) &&
			!slices.ContainsFunc(listed, func(e finding.Event) bool { return source.Picks(pattern, e.Stack) }) {
			warn(fmt.Sprintf("--stack %s matches no stack of the daemon's last pass", pattern))
		}
	}
}
