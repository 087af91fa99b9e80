package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/estate"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/store"
)

// runFile fails if no stack can be read, and then still gives the result that says so.
func (in *inputFlags) runFile(ctx context.Context, file *config.File, options audit.Options) (*estate.Result, error) {
	return in.runEstate(ctx, estate.New(file, in.options()), file, options)
}

func (in *inputFlags) runEstate(ctx context.Context, all *estate.Estate, file *config.File, options audit.Options) (*estate.Result, error) {
	if err := all.ReadBaseline(); err != nil {
		return nil, err
	}
	update, erase := progressBar()
	options.Progress = update
	result, err := all.Audit(ctx, options)
	erase()
	if err != nil {
		return nil, err
	}
	if len(result.Broken) > 0 && len(result.Broken) == len(result.Summary.Stacks) {
		return result, namedFailures(file, result.Summary.Stacks, errors.Join(result.Broken...))
	}
	if len(result.Summary.Stacks) == 0 {
		warn("no state of a root module with Lambda, ECR or Image Builder was found; 'tfwitness discover' shows what was")
	}
	if len(in.picked) > 0 && options.Sweeps != nil && options.Tap != nil {
		warn("in a bundle, --stack leaves other states unread, so what one of them owns may be called unmanaged")
	}
	if len(in.stack.Variables) > 0 && in.stack.Repo == "" && result.Summary.Configuration == nil && result.Summary.Complete {
		warn("--var and --var-file have no effect without a configuration; add --dir")
	}
	return result, nil
}

// trackedFindings gives the findings of the daemon that runs on a file, if one does.
func trackedFindings(file *config.File) ([]finding.Finding, error) {
	if file.DataDir == "" {
		return nil, nil
	}
	findings, err := store.Tracked(file.DataDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return findings, err
}

// namedFailures adds the names of a configuration file's stacks, which their errors lack. It tells each cause once.
func namedFailures(file *config.File, stacks []finding.StackSummary, failure error) error {
	if file.Stacks[0].Name == "" && file.Stacks[0].Repo == "" {
		return failure
	}
	var causes []string
	names := map[string][]string{}
	for _, stack := range stacks {
		if names[stack.Error] = append(names[stack.Error], stack.Name); len(names[stack.Error]) == 1 {
			causes = append(causes, stack.Error)
		}
	}
	var errs []error
	for _, cause := range causes {
		name := names[cause][0]
		if more := len(names[cause]) - 1; more > 0 {
			name += fmt.Sprintf(" and %d more", more)
		}
		errs = append(errs, fmt.Errorf("stack %s: %s", name, cause))
	}
	return errors.Join(errs...)
}
