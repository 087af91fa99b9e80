package doctor

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/config"
)

func TestTheCheckGetsTheUnitsSandboxAndItsDropIns(t *testing.T) {
	packaged, err := os.ReadFile("../../systemd/tfwitness.service")
	if err != nil {
		t.Fatal(err)
	}
	const dropIn = "\n# /etc/systemd/system/tfwitness.service.d/a.conf\n[Service]\nSupplementaryGroups=infra\nExecStart=\nExecStart=/opt/tfwitness \\\n daemon\n"
	args, err := transientUnit(append(packaged, dropIn...), "check.service")
	if err != nil || args[len(args)-1] != "/opt/tfwitness" {
		t.Fatalf("got %q, %v", args, err)
	}
	for _, want := range []string{"User=tfwitness", "ProtectHome=yes", "SupplementaryGroups=infra", "EnvironmentFile=-/etc/tfwitness/environment"} {
		if !slices.Contains(args, "--property="+want) {
			t.Errorf("%s is not in %q", want, args)
		}
	}
	all := strings.Join(args, "\n")
	if !strings.Contains(all, "=/run/credentials/check.service/aws-config") {
		t.Errorf("the credentials are not the check's own in\n%s", all)
	}
	for _, unwanted := range []string{"RuntimeDirectory", "ExecReload", "Watchdog", "Restart=", "WantedBy"} {
		if strings.Contains(all, unwanted) {
			t.Errorf("%s is in\n%s", unwanted, all)
		}
	}
}

func TestHiddenPaths(t *testing.T) {
	file := &config.File{Baseline: "/root/baseline.yaml", Output: "/tmp/events.jsonl", DataDir: "/var/lib/tfwitness", Stacks: []config.Stack{
		{Name: "seen", State: "s3://home/tmp", Dir: "/homestead/shop"},
		{Name: "cloned", Repo: "git@git.example:acme/infra", Variables: []config.Variable{{File: "prod.tfvars"}}},
		{Name: "home", Dir: "/home/ci/shop"},
		{Name: "variables", Dir: "/srv/shop", Variables: []config.Variable{{Name: "a"}, {File: "/var/tmp/a.tfvars"}}},
	}}
	var got []string
	for _, check := range HiddenPaths("/etc/tfwitness/tfwitness.yaml", file) {
		got = append(got, check.Subject)
	}
	if want := []string{"the place of the baseline", "the place of the output", "the place of stack home", "the place of stack variables"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
