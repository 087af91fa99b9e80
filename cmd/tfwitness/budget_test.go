package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// capMemory gives the command a gigabyte to write to. The race detector needs more.
func capMemory(cmd *exec.Cmd) *exec.Cmd {
	if !raceDetector {
		cmd.Path, cmd.Args = "/bin/sh", slices.Concat([]string{"sh", "-c", `unset GOGC && ulimit -d 1000000 && exec "$@"`, "sh"}, cmd.Args)
	}
	return cmd
}

func (w *workspace) cappedAudit(args ...string) outcomeOfRun {
	w.t.Helper()
	return w.decoded(w.finish(capMemory(w.command(append([]string{"audit", "--format", "json", "--quota-share", "0"}, args...)...))))
}

// boundless are expressions that take all the memory or time there is, given boundlessFiles.
var boundless = []string{
	`setproduct(range(1000), range(1000), range(1000))`,
	`setproduct(toset(range(1000)), range(500))`,
	`indent(9000000000, "a\nb")`,
	`indent(1000000, local.lines)`,
	`format("%9000000000s", "a")`,
	`format("%.900000000f", 1)`,
	`format("%d", "1e600000000")`,
	`format(replace(local.thousand, " ", "%[1]s%[1]s"), local.megabyte)`,
	`formatlist("%s%s", local.megabyte, local.many)`,
	`join(local.megabyte, local.many)`,
	`replace(local.megabyte, " ", local.megabyte)`,
	`replace(local.megabyte, "/ /", local.megabyte)`,
	`split("", indent(15000000, "\n"))`,
	`regexall("( )( )( )", indent(15000000, "\n"))`,
	`regex(replace(local.thousand, " ", " {1000}"), local.megabyte)`,
	`tonumber(replace(local.megabyte, " ", "111111111"))`,
	`parseint(replace(indent(9000000, "\n"), " ", "z"), 62)`,
	`"1e600000000" % 7`,
	`sum(["1e600000000", 1])`,
	`jsondecode("[1e600000000]")`,
	`jsondecode(replace(local.megabyte, " ", "[[[["))`,
	`yamldecode(replace(local.megabyte, " ", "["))`,
	`yamldecode(file("aliases.yaml"))`,
	`csvdecode("a${replace(local.megabyte, " ", "b\nb\nb\n")}")`,
	`tolist([for i, s in local.many : [true, s][i == 0 ? 0 : 1]])`,
	`matchkeys(local.many, local.many, local.many)`,
	`fileset(".", replace(local.thousand, " ", "{a,b}"))`,
	`templatestring(replace(local.megabyte, " ", "$${("), {})`,
	`templatestring(local.lines, {})`,
	`templatefile("deep.tpl", {})`,
	`templatefile("operator.tpl", {})`,
	`templatefile("doubling.tpl", {})`,
	`templatefile("loops.tpl", { n = range(1000) })`,
	`templatefile("errors.tpl", { n = range(1000) })`,
	`templatefile("itself.tpl", {})`,
	`[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : { a = [a, b, c] }]]]`,
	`[for a in local.many : "${a}${local.megabyte}"]`,
	`[for a in local.many : local.megabyte]`,
	`[for a in local.many : contains(local.many, [a])]`,
	`"${local.type60 == null}${timestamp()}"`,
	`module.wide[*].all`,
	`var.defaults`,
}

func boundlessFiles() map[string]string {
	aliases, doubling, types, nested := "a0: &a0 [x]\n", "a60", "type0 = [1]\n", "1"
	for i := range 60 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		doubling = fmt.Sprintf("[for a%d in [[a%d, a%[2]d]] : %s]", 60-i, 59-i, doubling)
		types += fmt.Sprintf("type%d = true ? null : [local.type%d, local.type%[2]d]\n", i+1, i)
	}
	for range 12 {
		nested = "[for a in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] : " + nested + "]"
	}
	return map[string]string{
		"parts.tf": `
locals {
  thousand = trim(indent(1000, "\n"), "\n")
  megabyte = trimprefix(indent(1000000, "\n"), "\n")
  lines    = replace(indent(200000, "\n"), " ", "\n")
  many     = split("", indent(40000, "\n"))
  ` + types + `
}
variable "defaults" {
  type    = object({ a = optional(any, ` + nested + `) })
  default = {}
}
module "wide" {
  source = "./wide"
  count  = 100000
}`,
		"wide/main.tf":  "module \"wider\" {\n source = \"../wider\"\n count = 100000\n}\noutput \"all\" { value = jsonencode(module.wider[*].one) }",
		"wider/main.tf": `output "one" { value = 1 }`,
		"aliases.yaml":  aliases,
		"deep.tpl":      "${" + strings.Repeat("(", 100_000),
		"operator.tpl":  `${"1e600000000" % 7}`,
		"doubling.tpl":  "${jsonencode([for a0 in [1] : " + doubling + "])}",
		"loops.tpl":     "%{ for a in n }%{ for b in n }%{ for c in n }x%{ endfor }%{ endfor }%{ endfor }",
		"errors.tpl":    "%{ for a in n }%{ for b in n }%{ for c in n }${a.b}%{ endfor }%{ endfor }%{ endfor }",
		"itself.tpl":    `%{ for i in range(1000) }${templatefile("itself.tpl", {})}%{ endfor }`,
	}
}

func TestBoundlessExpressionsAreUnknownAndLeaveTheRestKnown(t *testing.T) {
	t.Parallel()
	var tags strings.Builder
	for i, expression := range boundless {
		fmt.Fprintf(&tags, "t%d = try(%s, \"failed\")\n", i, expression)
	}
	files := boundlessFiles()
	files["main.tf"] = repositoryWith("tags = {\n" + tags.String() + "team = upper(\"a\")\n}\nimage_tag_mutability = upper(\"immutable\")")
	out := repositoryWorkspace(t, `{}`, files).cappedAudit("--state", "terraform.tfstate", "--dir", ".")
	out.want(t, 2, "unapplied unknown low aws_ecr_repository.app image_tag_mutability", "unapplied unknown low aws_ecr_repository.app tags.team")
	if !strings.Contains(out.stdout, "too large") {
		t.Errorf("the summary gives no reason:\n%s", out.stdout)
	}
}

func TestBoundlessBlocksLeaveTheRestKnown(t *testing.T) {
	t.Parallel()
	blocks := "scan_on_push = true"
	for range 3 {
		blocks = "dynamic \"image_scanning_configuration\" {\nfor_each = range(1000)\ncontent {\n" + blocks + "\n}\n}"
	}
	w := repositoryWorkspace(t, `{}`, map[string]string{
		"main.tf":      repositoryWith(blocks+"\ntags = { team = upper(\"a\") }") + "module \"many\" {\nsource = \"./many\"\ncount = 100000\n}",
		"many/main.tf": repositoryWith("count = 100000"),
	})
	w.cappedAudit("--state", "terraform.tfstate", "--dir", ".").want(t, 2, "unapplied unknown low aws_ecr_repository.app tags.team")
}
