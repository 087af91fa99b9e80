package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/coreos/go-systemd/v22/unit"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/audit"
)

const (
	serviceUnit = "tfwitness.service"
	serviceUser = "tfwitness"
	nobody      = 65534
)

// lifeSettings start the settings that say how the daemon runs, and not what it may see.
// The runtime directory is among them, since systemd would delete it when the check ends.
var lifeSettings = []string{"Type", "Exec", "Restart", "Watchdog", "Timeout", "Notify", "PIDFile", "Standard", "RuntimeDirectory"}

// hiddenDirs are those that the packaged units hide, or replace with empty ones.
var hiddenDirs = []string{"/home", "/root", "/run/user", "/tmp", "/var/tmp"}

// InService gives a command that runs the service's binary with the service's user,
// sandbox, environment and credentials, drop-ins included. It is nil where no
// running systemd has the unit.
func InService(ctx context.Context, args ...string) (*exec.Cmd, error) {
	if _, err := os.Stat("/run/systemd/system"); err != nil {
		return nil, nil //nolint:nilerr // That is how systemd says that it is not running.
	}
	text, err := exec.CommandContext(ctx, "systemctl", "cat", serviceUnit).Output()
	if err != nil {
		return nil, nil //nolint:nilerr // The unit is not installed.
	}
	transient, err := transientUnit(text, fmt.Sprintf("tfwitness-doctor-%d.service", os.Getpid()))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", serviceUnit, err)
	}
	return exec.CommandContext(ctx, "systemd-run", append(transient, args...)...), nil
}

// transientUnit turns a unit into the arguments of systemd-run, which end with its program.
func transientUnit(text []byte, name string) ([]string, error) {
	settings, err := unit.DeserializeOptions(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	// systemd expands specifiers in files only.
	specifiers := strings.NewReplacer("%%", "%", "%d", "/run/credentials/"+name, "%n", serviceUnit, "%N", serviceUser,
		"%C", "/var/cache", "%E", "/etc", "%L", "/var/log", "%S", "/var/lib", "%t", "/run")
	// What the check fetches goes with its private /tmp.
	args, program := []string{"--quiet", "--wait", "--pipe", "--collect", "--unit=" + name, "--setenv=XDG_CACHE_HOME=/tmp"}, ""
	for _, s := range settings {
		value := specifiers.Replace(strings.ReplaceAll(s.Value, "\\\n", " "))
		switch {
		case s.Section != "Service":
		case s.Name == "ExecStart":
			program, _, _ = strings.Cut(value, " ")
		case !slices.ContainsFunc(lifeSettings, func(start string) bool { return strings.HasPrefix(s.Name, start) }):
			args = append(args, "--property="+s.Name+"="+value)
		}
	}
	if program == "" {
		return nil, errors.New("it has no ExecStart; is it masked?")
	}
	return append(args, "--", program), nil
}

// ImitateService is for a host where [InService] has nothing to go by. It gives up root
// for good, for the service's user or else nobody, and a cache that is the caller's to remove.
func ImitateService() (cache string, note Check, err error) {
	uid, gid, groups := nobody, nobody, []int{}
	if account, err := user.Lookup(serviceUser); err == nil {
		// Ids are numbers on every system that tfwitness runs on.
		uid, _ = strconv.Atoi(account.Uid)
		gid, _ = strconv.Atoi(account.Gid)
		ids, _ := account.GroupIds()
		for _, id := range ids {
			group, _ := strconv.Atoi(id)
			groups = append(groups, group)
		}
	}
	if err := errors.Join(syscall.Setgroups(groups), syscall.Setgid(gid), syscall.Setuid(uid)); err != nil {
		return "", Check{}, fmt.Errorf("become user %d: %w", uid, err)
	}
	cache, err = os.MkdirTemp("/tmp", "tfwitness-doctor")
	return cache, Check{Subject: "the service's view", Details: []string{fmt.Sprintf(
		"no running systemd has %s, so this is user %d with your environment and no drop-ins", serviceUnit, uid)}}, err
}

// HiddenPaths fails each path of a configuration that the packaged units would hide.
func HiddenPaths(configPath string, file *config.File) (checks []Check) {
	look := func(subject string, paths ...string) {
		for _, path := range paths {
			if dir := hiddenBy(path); dir != "" {
				checks = append(checks, Check{Subject: subject, Details: []string{path + ": the service does not see " + dir}, Remedy: audit.AccessRemedy})
				return
			}
		}
	}
	look("the place of the configuration", configPath)
	look("the place of the baseline", file.Baseline)
	look("the place of the output", file.Output)
	look("the place of the data directory", file.DataDir)
	for _, stack := range file.Stacks {
		paths := []string{stack.State, stack.Dir, stack.Plan, stack.Repo}
		for _, v := range slices.Concat(stack.Variables, stack.BackendConfig) {
			// A repository's are looked for within it first.
			if stack.Repo == "" || filepath.IsAbs(v.File) {
				paths = append(paths, v.File)
			}
		}
		look("the place of stack "+stack.Name, paths...)
	}
	return checks
}

func hiddenBy(path string) string {
	if path == "" || strings.Contains(path, "://") || strings.Contains(path, "@") && !filepath.IsAbs(path) {
		return ""
	}
	// Where either fails, the path as written is still looked at.
	written, _ := filepath.Abs(path)
	linked, _ := filepath.EvalSymlinks(written)
	for _, dir := range hiddenDirs {
		if strings.HasPrefix(written+"/", dir+"/") || strings.HasPrefix(linked+"/", dir+"/") {
			return dir
		}
	}
	return ""
}
