package daemon

import (
	"strings"
	"testing"
	"time"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/fakeaws"
)

const (
	stateOnly      = "  - {name: shop, state: terraform.tfstate}\n"
	ignoreDeploys  = "ignores: [{by: 'arn:aws:iam::123456789012:role/deploy', reason: it deploys}]\n"
	pipeline       = "arn:aws:sts::123456789012:assumed-role/deploy/run-7"
	oncall         = "arn:aws:iam::123456789012:user/oncall"
	openedVariable = "opened drift shop aws_lambda_function.refunds environment.variables.KEY"
	lookups        = "cloudtrail:LookupEvents"
)

// newFunctionRig has one function as it was applied. Its passes are dated before its looks.
func newFunctionRig(t *testing.T, stacks string) *rig {
	t.Helper()
	r := newRig(t, "lambda-code-replaced", stacks)
	r.edit("live.json", "PgsvB8zclKZS04IWW5bnR2cwzqd+iUnNKuPNXuuG/ys=", "4WqhWqQtIaOIKo1PbeErbVbAfzbc3iScxJ0SHemkcq4=")
	r.edit("live.json", `"LastModified": "2026`, `"LastModified": "2020`)
	r.now = r.now.Add(-24 * time.Hour)
	return r
}

func (r *rig) addVariable() {
	r.edit("live.json", `"Timeout": 3`, `"Timeout": 3, "Environment": {"Variables": {"KEY": "x"}}`)
}

func editOf(function, principal string, ago time.Duration, settings string) fakeaws.Call {
	return fakeaws.Call{
		Action: "lambda:UpdateFunctionConfiguration20150331v2", Principal: principal, UserAgent: "aws-cli/2.32.3", Time: time.Now().Add(-ago),
		Request: `{"functionName":"` + function + `",` + settings + "}",
	}
}

func variablesSent(principal string, ago time.Duration) []byte {
	return editOf("refunds", principal, ago, `"environment":{}`).Record()
}

// noise logs writes to another service, of an hour ago.
func (r *rig) noise(count int) {
	records := make([][]byte, count)
	for i := range records {
		records[i] = fakeaws.Call{Action: "logs:CreateLogStream", Principal: oncall, Time: time.Now().Add(-time.Hour + time.Duration(i-count)*time.Second)}.Record()
	}
	r.must(r.aws.Log(records...))
}

// receive follows a message as the last of its tries, and reports whether it is then to be deleted.
func (r *rig) receive(message string) (deleted bool) {
	r.Helper()
	d := r.daemon
	d.feed.receipts, d.hints.waiting = nil, nil
	d.feed.take(collectors.Message{Body: message, ReceiptHandle: "receipt"})
	d.hints.waiting[0].tries = mostTries - 1
	batch, _ := d.hints.take(time.Now().Add(time.Minute))
	r.must((&looker{daemon: d}).follow(r.Context(), batch))
	for len(d.delivery.batches) > 0 {
		r.must(d.delivery.deliver(r.Context(), <-d.delivery.batches))
	}
	return len(d.feed.receipts) > 0
}

func (r *rig) countOpen() int { return r.daemon.memory.Count(nil).Open }

func TestAuthorIgnoreLooksPastTheFirstPage(t *testing.T) {
	r := newFunctionRig(t, stateOnly+ignoreDeploys)
	r.addVariable()
	r.must(r.aws.Log(variablesSent(oncall, 3*time.Hour), variablesSent(pipeline, time.Minute)))
	r.noise(100)
	r.want(openedVariable)
}

func TestAuthorByObjectYieldsToALateRecordOnly(t *testing.T) {
	r := newFunctionRig(t, stateOnly+ignoreDeploys)
	r.addVariable()
	r.must(r.aws.Log(variablesSent(pipeline, time.Hour)))
	r.want()
	r.must(r.aws.Log(variablesSent(oncall, 0)))
	r.want()
	r.must(r.aws.Log(variablesSent(oncall, time.Minute)))
	r.restart()
	if r.want(openedVariable); r.events[0].ChangedBy == nil || r.events[0].ChangedBy.Principal != oncall {
		t.Errorf("the author is %+v", r.events[0].ChangedBy)
	}
}

func TestAuthorByObjectCameBeforeTheValueWasSeen(t *testing.T) {
	r := newFunctionRig(t, stateOnly+ignoreDeploys)
	r.addVariable()
	r.want()
	r.want(openedVariable)
	known := r.daemon.memory.Authors[r.events[0].ID]
	known.Since = known.Since.Add(-time.Minute)
	r.daemon.memory.Authors[r.events[0].ID] = known
	r.must(r.aws.Log(variablesSent(pipeline, 0)))
	r.want()
	r.must(r.aws.Log(variablesSent(oncall, 2*time.Minute)))
	r.restart()
	if r.want("changed" + strings.TrimPrefix(openedVariable, "opened")); r.events[0].ChangedBy.Principal != oncall {
		t.Errorf("the author is %+v", r.events[0].ChangedBy)
	}
}

func TestAuthorIsNotTheCreatorAcrossUnreadRecords(t *testing.T) {
	r := newFunctionRig(t, stateOnly+"attribution_lookups: 4\n")
	r.addVariable()
	creation := editOf("refunds", pipeline, 48*time.Hour, `"environment":{}`)
	creation.Action = "lambda:CreateFunction20150331"
	r.must(r.aws.Log(creation.Record(), variablesSent(oncall, 24*time.Hour)))
	r.noise(1000)
	if r.want(openedVariable); r.events[0].ChangedBy != nil {
		t.Errorf("the author is %+v", r.events[0].ChangedBy)
	}
}

func TestAuthorIgnoreHasOtherCodeWaitForItsRecord(t *testing.T) {
	r := newRig(t, "code-local-package-no-hash", shopStack+ignoreDeploys)
	r.want()
	r.want("opened unapplied shop aws_lambda_function.orders code_sha256")
}

func TestLookAtOtherCodeWaitsForAnApply(t *testing.T) {
	r := newRig(t, "code-local-package-no-hash", shopStack)
	r.now = r.now.Add(-time.Minute - r.daemon.setup.Load().Interval)
	r.run(1)
	upload := editOf("orders", pipeline, 0, `"publish":false`)
	upload.Action, upload.UserAgent = "lambda:UpdateFunctionCode20150331v2", "HashiCorp/1.0 Terraform/1.11.4"
	if deleted := r.receive(fakeaws.Envelope(upload.Record())); !deleted || r.countOpen() != 0 || len(r.daemon.memory.Records) == 0 {
		t.Errorf("deleted is %t, with %+v", deleted, r.daemon.memory.Records)
	}
}

func TestLookAfterTheOutputIsRotated(t *testing.T) {
	r := newFunctionRig(t, stateOnly)
	r.want()
	r.daemon.reload()
	r.edit("live.json", `"Timeout": 3`, `"Timeout": 60`)
	if r.receive(fakeaws.Envelope(editOf("refunds", oncall, 0, `"timeout":60`).Record())); r.countOpen() != 1 {
		t.Errorf("%d findings are open", r.countOpen())
	}
}

func TestLookThatFailsLeavesItsMessageUntilAFullPass(t *testing.T) {
	r := newFunctionRig(t, stateOnly)
	r.want()
	r.aws.SetOptions(fakeaws.Options{Deny: []string{"lambda:GetFunction"}})
	message := fakeaws.Envelope(editOf("refunds", oncall, time.Hour, `"timeout":60`).Record())
	if r.receive(message) {
		t.Error("the message is deleted with nothing saved")
	}
	r.now = clock().Add(-30 * time.Minute)
	if r.run(1); !r.receive(message) {
		t.Error("the message stays after a full pass")
	}
}

func TestLookLeavesTheCommandsOfOtherStacks(t *testing.T) {
	r := newFunctionRig(t, stateOnly)
	r.write("other.tfstate", strings.NewReplacer("refunds", "other", `"lineage": "`, `"lineage": "x`).Replace(r.read("terraform.tfstate")))
	r.configure(stateOnly + "  - {name: other, state: other.tfstate}\n")
	r.edit("live.json", `"Timeout": 3`, `"Timeout": 60`)
	r.want("opened drift shop aws_lambda_function.refunds timeout", "opened missing other aws_lambda_function.other")
	r.receive(fakeaws.Envelope(editOf("other", oncall, 0, `"timeout":60`).Record()))
	for _, record := range r.daemon.memory.Records {
		if record.Event.Stack == "shop" && record.Event.Fix == nil {
			t.Errorf("no command is left in %+v", record.Event)
		}
	}
}

func TestLookAndADisabledSweepAskCloudTrailNothing(t *testing.T) {
	const deletion = `{"source":"aws.ecr","detail-type":"ECR Image Action","account":"123456789012","region":"us-east-1","detail":{"repository-name":"shop/web"}}`
	r := newRig(t, "code-clean-healthy", stateOnly+"feed: {queue_url: "+fakeaws.QueueURL+"}\nattribution: false\n")
	r.now = r.now.Add(-24 * time.Hour)
	r.edit("live.json", "shop/web@sha256:7f", "shop/web@sha256:00")
	r.run(1)
	if r.receive(deletion); r.countOpen() == 0 || r.aws.Stats().Calls[lookups] != 0 {
		t.Errorf("%d findings are open after %d lookups", r.countOpen(), r.aws.Stats().Calls[lookups])
	}
}

func TestLookThatFailsLeavesAnImageActionToo(t *testing.T) {
	r := newRig(t, "code-clean-healthy", stateOnly)
	r.now = r.now.Add(-24 * time.Hour)
	r.run(1)
	r.aws.SetOptions(fakeaws.Options{Deny: []string{"lambda:GetFunction"}})
	if r.receive(`{"source":"aws.ecr","detail-type":"ECR Image Action","account":"123456789012","region":"us-east-1","time":"` +
		time.Now().UTC().Format(time.RFC3339) + `","detail":{"repository-name":"shop/web"}}`) {
		t.Error("the message is deleted with nothing saved")
	}
}
