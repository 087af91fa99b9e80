//go:build e2e

package e2e

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	terraformRegistry = "registry.terraform.io"
	tofuRegistry      = "registry.opentofu.org"
)

// providerIn gives the one AWS provider in the plugin directory that a variable names.
func providerIn(t *testing.T, variable string) string {
	t.Helper()
	binaries, _ := filepath.Glob(filepath.Join(installed(t, variable), terraformRegistry, "hashicorp/aws/*/*/terraform-provider-aws*"))
	if len(binaries) != 1 {
		t.Fatalf("%s holds %d providers, want one", variable, len(binaries))
	}
	return binaries[0]
}

// mirror offers a provider under OpenTofu's registry, so that the state and the
// lock file name it as they do for OpenTofu's users.
func mirror(t *testing.T, provider string) string {
	t.Helper()
	dir := t.TempDir()
	_, below, _ := strings.Cut(provider, terraformRegistry)
	link := filepath.Join(dir, tofuRegistry, below)
	check(t, os.MkdirAll(filepath.Dir(link), 0o755))
	check(t, os.Symlink(provider, link))
	return dir
}

// attach starts the provider once, for all of the stack's commands. Otherwise
// each would hash a file of over a gigabyte, and start it up to three times.
func (s *stack) attach(t *testing.T, provider string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), provider, "-debug")
	cmd.Dir, cmd.Env = s.dir, append(slices.Clone(s.env), "TF_LOG_SDK=off", "TF_LOG_PROVIDER_AWS=off", "TMPDIR="+t.TempDir())
	output, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // It is killed when the test ends.
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if setting := strings.TrimSpace(lines.Text()); strings.HasPrefix(setting, "TF_REATTACH_PROVIDERS=") {
			s.env = append(slices.Clone(s.env), strings.NewReplacer("'", "", terraformRegistry, tofuRegistry).Replace(setting))
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return
		}
	}
	t.Fatalf("%s did not say how to attach to it", provider)
}
