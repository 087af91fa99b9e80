package main

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
	"github.com/tfwitness/tfwitness/internal/synthetic"
)

const (
	services = 200
	// floor is one GetPolicy a function, at Lambda's 15 a second.
	floor = services * time.Second / 15
)

func (b *bench) atTheQuota() error {
	s, err := b.newSite(1, services, likeAWS)
	if err != nil {
		return err
	}
	defer s.close()
	ours, err := s.audit("--quota-share", "1")
	if err != nil {
		return err
	}
	b.note("tfwitness, 1,000 resources, `--quota-share 1`", ours.String())
	overFloor, throttled := ours.Wall.Seconds()/floor.Seconds(), 100*float64(ours.throttled)/float64(ours.calls)
	b.check("wall time against the quota's floor", "at most 1.1 times, 1% throttled", overFloor <= 1.1 && throttled <= 1,
		fmt.Sprintf("%.2f times %.1f s, %.1f%% throttled", overFloor, floor.Seconds(), throttled))
	perService := float64(ours.calls) / services
	b.check("calls per service", "at most 5.1", perService <= 5.1, fmt.Sprintf("%.2f", perService))
	return b.besideTerraform(s, ours)
}

func (b *bench) besideTerraform(s *site, ours usage) error {
	const measure = "`terraform plan`, same estate"
	terraform, err := exec.LookPath("terraform")
	if errors.Is(err, exec.ErrNotFound) || b.plugins == "" {
		b.note(measure, "not run: it needs `terraform` on the PATH, and `-plugin-dir`")
		return nil
	}
	plugins, err := filepath.Abs(b.plugins)
	if err != nil {
		return err
	}
	inStack := "-chdir=" + synthetic.SeedAccount
	if output, err := s.command(terraform, inStack, "init", "-plugin-dir="+plugins).CombinedOutput(); err != nil {
		return fmt.Errorf("terraform init: %w\n%s", err, output)
	}
	s.aws.SetOptions(likeAWS) // Terraform starts with full buckets too.
	theirs, _, err := s.measure(2, terraform, inStack, "plan", "-detailed-exitcode", "-lock=false")
	if err != nil {
		return err
	}
	b.note(measure, theirs.String())
	cpu, memory := theirs.CPU.Seconds()/ours.CPU.Seconds(), theirs.Megabytes/ours.Megabytes
	b.check("against `terraform plan`", "1/20 of the CPU, 1/8 of the memory", cpu >= 20 && memory >= 8,
		fmt.Sprintf("1/%.0f of the CPU, 1/%.0f of the memory", cpu, memory))
	return nil
}

func (b *bench) atScale() error {
	small, err := b.auditOnce(1, 1000, fakeaws.Options{}, "--quota-share", "0")
	if err != nil {
		return err
	}
	large, err := b.auditOnce(1, 10_000, fakeaws.Options{}, "--quota-share", "0")
	if err != nil {
		return err
	}
	b.note("5,000 resources, no quotas", small.String())
	b.note("50,000 resources, no quotas", large.String())
	growth := large.CPU.Seconds() / small.CPU.Seconds()
	b.check("ten times the resources", "at most 12 times the CPU, 500 MB", growth <= 12 && large.Megabytes <= 500,
		fmt.Sprintf("%.1f times the CPU, %.0f MB", growth, large.Megabytes))
	return nil
}

func (b *bench) tenAccounts() error {
	one, err := b.auditOnce(1, services, likeAWS, "--quota-share", "1")
	if err != nil {
		return err
	}
	ten, err := b.auditOnce(10, services, likeAWS, "--quota-share", "1")
	if err != nil {
		return err
	}
	b.note("ten accounts of 1,000 resources", ten.String())
	ratio := ten.Wall.Seconds() / one.Wall.Seconds()
	b.check("ten accounts against one", "at most 1.3 times the wall time", ratio <= 1.3, fmt.Sprintf("%.2f times", ratio))
	b.note("each further account", fmt.Sprintf("%.2f s CPU, %.1f MB", (ten.CPU-one.CPU).Seconds()/9, (ten.Megabytes-one.Megabytes)/9))
	return nil
}

func (b *bench) unmanaged() error {
	u, err := b.auditOnce(1, services, likeAWS, "--quota-share", "1", "--unmanaged")
	b.note("1,000 resources with `--unmanaged`", u.String())
	return err
}
