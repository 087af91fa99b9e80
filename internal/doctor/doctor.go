// Package doctor says whether a configuration can be audited, and how to mend it if not.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/code"
	"github.com/tfwitness/tfwitness/internal/estate"
	"github.com/tfwitness/tfwitness/internal/source"
)

// Check is one thing that was tried.
type Check struct {
	Subject string
	// Details say what was found, or what failed.
	Details []string
	// Remedy is empty unless it failed.
	Remedy string
}

// Examine tries each state, each account's identity and each permission that the stacks need.
func Examine(ctx context.Context, file *config.File, options source.Options) ([]Check, error) {
	all := estate.New(file, options)
	// As one of a series, the pass wants what the daemon's would.
	pass := audit.Options{Series: &audit.Series{}}
	if file.Unmanaged {
		pass.Sweeps = func(string, string) bool { return true }
	}
	found := all.Find(ctx)
	if found.Refusal != nil {
		return nil, found.Refusal
	}
	survey, err := audit.Inspect(ctx, all.Collector(), found.Stacks, pass)
	if err != nil {
		return nil, err
	}
	return slices.Concat(baselineChecks(all, file), stackChecks(survey, found), accountChecks(survey, file), permissionChecks(survey), withheldChecks(survey),
		trailChecks(ctx, all.Collector(), survey, file), webhookChecks(file)), nil
}

func baselineChecks(all *estate.Estate, file *config.File) []Check {
	if file.Baseline == "" {
		return nil
	}
	check := Check{Subject: "baseline " + file.Baseline}
	if err := all.ReadBaseline(); err != nil {
		check.Details, check.Remedy = []string{err.Error()}, "Mend the file, or take it from an earlier commit, and let this user read it."
	} else if warning := all.BaselineWarning(); warning != "" {
		check.Details = []string{warning}
	}
	return []Check{check}
}

func stackChecks(survey *audit.Survey, sources *source.Found) (checks []Check) {
	if len(sources.Warnings) > 0 {
		checks = append(checks, Check{Subject: "search for stacks", Details: sources.Warnings})
	}
	for _, name := range sources.WithoutState {
		checks = append(checks, Check{Subject: "stack " + name, Details: []string{"no state yet; if a script knows its backend, give the states with --state"}})
	}
	for _, stack := range survey.Stacks {
		found := fmt.Sprintf("resources: %d; witnesses: %s", stack.Resources, strings.Join(stack.Witnesses, ", "))
		if origin := sources.Origins[stack.Name]; origin.State != "" {
			found += "; state: " + origin.State
			if len(origin.VarFiles) > 0 {
				found += "; variables: " + strings.Join(origin.VarFiles, ", ")
			}
		}
		check := Check{Subject: "stack " + stack.Name, Details: append([]string{found}, stack.Warnings...)}
		if stack.Error != "" {
			check.Details = []string{stack.Error}
			check.Remedy = "Check the stack's state, dir and plan in the configuration, and that this user may read them: the service sees nothing in /home, /root or /tmp. " +
				"For a state in S3, 'tfwitness iam-policy --state-bucket NAME' prints the permissions."
		}
		for _, f := range survey.Unconfigured {
			if f.Stack != stack.Name {
				continue
			}
			if check.Remedy = f.Advice; stack.Error == "" {
				check.Details = append(check.Details, f.Message)
			}
		}
		checks = append(checks, check)
	}
	return checks
}

func accountChecks(survey *audit.Survey, file *config.File) (checks []Check) {
	for _, account := range slices.Sorted(maps.Keys(survey.Accounts)) {
		check := Check{Subject: "account " + cmp.Or(account, "of the default credentials"), Details: []string{"the credentials are this account's"}}
		if err := survey.Accounts[account]; err != nil {
			check.Details = []string{err.Error()}
			check.Remedy = "List the account under accounts, with a profile or a role_arn that reaches it, or give one role_name for all. " +
				"With --config, a provider block's role is tried only under assume_provider_roles, as in the daemon. " +
				"A role must trust these credentials, and they need sts:AssumeRole on it."
			if collectors.Cause(err) == "no region" {
				check.Remedy = "Set AWS_REGION, or give the stack a dir whose provider block has the region."
			}
		}
		checks = append(checks, check)
	}
	for _, account := range file.Accounts {
		if _, used := survey.Accounts[account.ID]; !used {
			checks = append(checks, Check{Subject: "account " + account.ID, Details: []string{"not tried: no state that was read has a resource in it"}})
		}
	}
	return checks
}

func permissionChecks(survey *audit.Survey) (checks []Check) {
	allowed, failures := map[string][]string{}, map[string]Check{}
	for ref, reply := range survey.Reads {
		place, cause := "permissions in "+ref.Account+" "+ref.Region, collectors.Cause(reply.Err)
		if reply.Status != collectors.Failed || collectors.MidUpdate(reply.Err) {
			kind := string(ref.Kind)
			if reply.NotOffered != nil {
				kind += " (not offered here)"
			}
			allowed[place] = append(allowed[place], kind)
			continue
		}
		// The error starts with the action.
		action, _, _ := strings.Cut(reply.Err.Error(), ": ")
		check := Check{Subject: place, Details: []string{action + " fails: " + cause}}
		check.Remedy = "Check that this host reaches the service's endpoint, and try again."
		if collectors.Refusal(reply.Err) != "" {
			check.Remedy = "Allow " + action + " for these credentials; 'tfwitness iam-policy' prints the whole policy."
		}
		if code.IsOptional(ref) && collectors.Refusal(reply.Err) != "" {
			// An audit is sound without it, so it fails nothing.
			check.Subject, check.Remedy = "optional "+place, ""
			check.Details = append(check.Details, "Some checks of code are left out. Allow "+action+"; 'tfwitness iam-policy --package-bucket NAME' prints the policy.")
		}
		failures[place+" "+action] = check
	}
	for _, place := range slices.Sorted(maps.Keys(allowed)) {
		kinds := slices.Compact(slices.Sorted(slices.Values(allowed[place])))
		checks = append(checks, Check{Subject: place, Details: []string{"can read " + strings.Join(kinds, ", ")}})
	}
	for _, key := range slices.Sorted(maps.Keys(failures)) {
		checks = append(checks, failures[key])
	}
	return checks
}

func withheldChecks(survey *audit.Survey) (checks []Check) {
	remedies := map[string]string{
		"":     "Refresh the state, and give it raw: 'terraform show -json' does not tell provider aliases apart.",
		"tags": "Allow lambda:ListTags for these credentials.",
	}
	for _, w := range survey.Withheld {
		checks = append(checks, Check{
			Subject: strings.TrimSpace(w.Stack + " " + w.Address + " " + w.Attribute), Details: []string{w.Reason},
			Remedy: cmp.Or(remedies[w.Attribute], "Allow kms:Decrypt on the object's key for these credentials, and check that the key is enabled."),
		})
	}
	return checks
}
