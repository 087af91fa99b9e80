package main

import (
	"strings"
	"testing"
)

func TestASensitiveTagKeyStaysOutOfThePath(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "plan-already-applied")
	w.write("variables.tf", "variable \"project\" {\n  sensitive = true\n  default = \"codename-heron\"\n}")
	w.edit("main.tf", "= 1024", "= 1024\n  tags = { (var.project) = \"yes\" }")
	out := w.audit(withConfig...)
	out.want(t, 2, "unapplied unknown low aws_lambda_function.orders tags")
	if printed := out.stdout + w.run("explain", "aws_lambda_function.orders").stdout; strings.Contains(printed, "heron") {
		t.Errorf("the key is printed:\n%s", printed)
	}
}
