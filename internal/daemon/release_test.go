package daemon

import (
	"strings"
	"testing"
	"time"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
	"github.com/tfwitness/tfwitness/internal/source/git/gittest"
)

const terraformAgent = "HashiCorp/1.0 Terraform/1.11.4"

func TestAReleaseThatWritesItsStateLateIsMended(t *testing.T) {
	const (
		former, released = "4WqhWqQtIaOIKo1PbeErbVbAfzbc3iScxJ0SHemkcq4=", "PgsvB8zclKZS04IWW5bnR2cwzqd+iUnNKuPNXuuG/ys="
		drift            = " drift shop aws_lambda_function.refunds code_sha256"
	)
	for name, c := range map[string]struct{ agent, hash, want string }{
		"the state's hash is the code's":    {"", released, "resolved" + drift + " mended"},
		"Terraform uploaded it":             {terraformAgent, "trigger", "resolved" + drift + " mended"},
		"someone else did":                  {"aws-cli/2.32.3", "trigger", "changed" + drift},
		"nobody is known to have":           {"", "trigger", "changed" + drift},
		"the state's inputs have not moved": {terraformAgent, former, "changed" + drift},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "lambda-code-replaced", stateOnly)
			if c.agent != "" {
				r.must(r.aws.Log(fakeaws.Call{
					Action: "lambda:UpdateFunctionCode20150331v2", Principal: oncall, UserAgent: c.agent,
					Request: `{"functionName":"refunds"}`, Response: `{"codeSha256":"` + released + `"}`,
				}.Record()))
			}
			r.want("opened" + drift)
			r.edit("terraform.tfstate", `"code_sha256": "`+former, `"code_sha256": "`+released)
			r.edit("terraform.tfstate", `"source_code_hash": "`+former, `"source_code_hash": "`+c.hash)
			r.want(c.want)
		})
	}
}

func TestALookHoldsNoApplyAgainstAnEarlierCommit(t *testing.T) {
	r, repo := newFunctionRig(t, stateOnly), gittest.New(t)
	repo.Commit(map[string]string{"main.tf": r.read("main.tf")})
	r.configure("  - {name: shop, repo: " + repo.Dir + ", ref: HEAD, state: " + r.dir + "/terraform.tfstate}\n")
	if r.want(); !strings.Contains(strings.Join(r.summary.Stacks[0].Witnesses, " "), "config") {
		t.Fatalf("the stack is %+v", r.summary.Stacks[0])
	}
	repo.Commit(map[string]string{"main.tf": strings.Replace(r.read("main.tf"), "app.handler", "app.main", 1)})
	r.edit("live.json", "app.handler", "app.main")
	r.edit("terraform.tfstate", "app.handler", "app.main")
	r.edit("terraform.tfstate", `"serial": `, `"serial": 1`)
	apply := editOf("refunds", pipeline, 10*time.Minute, `"handler":"app.main"`)
	apply.UserAgent = terraformAgent
	if r.receive(fakeaws.Envelope(apply.Record())); len(r.daemon.memory.Records) > 0 {
		t.Errorf("it tracks %+v", r.daemon.memory.Records)
	}
	r.edit("live.json", `"Timeout": 3`, `"Timeout": 60`)
	if r.receive(fakeaws.Envelope(editOf("refunds", oncall, 0, `"timeout":60`).Record())); r.countOpen() != 1 {
		t.Errorf("%d findings are open after an edit by hand", r.countOpen())
	}
}
