package daemon

import (
	"strings"
	"testing"
)

func TestAnIgnoredContestThatKeptItsIDIsNotMended(t *testing.T) {
	const contest = ` contested s1 aws_ecr_lifecycle_policy.keep["1"]`
	r := newRig(t, "ecr-policies-fight", shopStack)
	stacks := r.split()
	r.configure(stacks[1] + stacks[2])
	r.settle()
	r.configure(strings.Join(stacks, ""))
	r.want("changed" + contest)
	r.configure(strings.Join(stacks, "") + "ignores: [{kind: contested, reason: known}]\n")
	r.want("resolved" + contest + " ignored")
}
