package eval_test

import (
	"slices"
	"strings"
	"testing"
)

const prelude = `
variable "unset" { type = string }
variable "loose" {}
variable "secret" {
  default   = "hunter2"
  sensitive = true
}
variable "memory" { default = 128 }
variable "on" { default = true }
locals {
  both   = { memory = var.memory, plain = 1, unset = var.unset }
  broken = {}.missing
  ping   = local.pong
  pong   = "${local.ping}!"
}
resource "aws_thing" "one" {}
resource "aws_thing" "new" {}
resource "aws_thing" "none" { count = 0 }
resource "aws_thing" "counted" { count = 2 }
resource "aws_thing" "keyed" { for_each = toset(["a", "new"]) }
resource "terraform_data" "kept" {}
data "aws_ssm_parameter" "key" {}
data "external" "archive" { count = 1 }
`

var preludeState = []string{
	"aws_thing.one", `{"id":"1","tags":{"team":"a"},"none":null,"sorted":["a","b"],"listed":["b","a"],"empty":[],"block":[{"size":"3"}]}`,
	"aws_thing.none[0]", `{"id":"left"}`,
	"aws_thing.counted[0]", `{"id":"c0"}`,
	"aws_thing.counted[1]", `{"id":"c1"}`,
	"aws_thing.counted[2]", `{"id":"left"}`,
	`aws_thing.keyed["a"]`, `{"id":"ka"}`,
	`aws_thing.keyed["left"]`, `{"id":"left"}`,
	"terraform_data.kept", `{"output":{"value":{"names":["x"]},"type":["object",{"names":["set","string"]}]}}`,
	"data.aws_ssm_parameter.key", `{"value":"s3cret"}`,
	"data.external.archive[0]", `{"result":{"filename":"a.zip"}}`,
}

func evaluate(t testing.TB, expr string) (tree any, assumes []string) {
	t.Helper()
	config := load(t, options(files{"main.tf": prelude + `resource "aws_probe" "p" {` + "\nv = " + expr + "\n}"}), preludeState...)
	resource := configured(t, config, "aws_probe.p")
	return resource.Values["v"], resource.Sources["v"].Assumes
}

func TestExpressions(t *testing.T) {
	for expr, want := range map[string]string{
		// The instances follow the configuration, their attributes the state.
		`aws_thing.counted[*].id`:                          `["c0","c1"]`,
		`aws_thing.counted.*.id`:                           `["c0","c1"]`,
		`{ for k, t in aws_thing.keyed : k => t.id }`:      `{"a":"ka","new":"?"}`,
		`values(aws_thing.keyed)[*].id`:                    `["ka","?"]`,
		`keys(aws_thing.keyed)`:                            `["a","new"]`,
		`try(aws_thing.none[0].id, "")`:                    `""`,
		`one(aws_thing.none[*].id)`:                        `null`,
		`try(aws_thing.keyed["left"].id, "gone")`:          `"gone"`,
		`try(aws_thing.new.id, "fallback")`:                `"?"`,
		`resource.aws_thing.one.id`:                        `"1"`,
		`element(aws_thing.counted[*].id, 3)`:              `"c1"`,
		`terraform_data.kept.output.names == toset(["x"])`: `true`,

		// A state has no types.
		`try(aws_thing.one.added_later, "fallback")`:                       `"?"`,
		`lookup(aws_thing.one, "added_later", "fallback")`:                 `"?"`,
		`try(aws_thing.one.block[0].added_later, "fallback")`:              `"?"`,
		`try(one([aws_thing.one]).added_later, "fallback")`:                `"?"`,
		`try(merge(aws_thing.one, {}).added_later, "fallback")`:            `"?"`,
		`try(merge({ a = aws_thing.one.sorted }).b, "fallback")`:           `"fallback"`,
		`concat(aws_thing.none, aws_thing.counted, [aws_thing.one])[*].id`: `["c0","c1","1"]`,
		`values(merge(aws_thing.keyed, { new = aws_thing.one }))[*].id`:    `["ka","1"]`,
		`try(aws_thing.one.block[1].size, "fallback")`:                     `"fallback"`,
		`try(aws_thing.one.tags.owner, "nobody")`:                          `"nobody"`,
		`lookup(aws_thing.one.tags, "owner", 5)`:                           `"5"`,
		`try(data.external.archive[0].result.filename, null)`:              `"a.zip"`,
		`aws_thing.one.none == null`:                                       `true`,
		`coalesce(aws_thing.one.none, "x")`:                                `"x"`,
		`aws_thing.one.sorted == ["a", "b"]`:                               `"?"`,
		`aws_thing.one.sorted != toset(["a", "b"])`:                        `"?"`,
		`aws_thing.one.empty == []`:                                        `"?"`,
		`aws_thing.one.sorted == []`:                                       `false`,
		`[for k, v in aws_thing.one.sorted : k]`:                           `["?","?"]`,
		`[for k, v in aws_thing.one.listed : k]`:                           `[0,1]`,
		`[for k, v in tolist(aws_thing.one.sorted) : k]`:                   `[0,1]`,
		`[for k, v in (true ? aws_thing.one.sorted : []) : k]`:             `["?","?"]`,
		`[for v in aws_thing.one.sorted : upper(v)]`:                       `["A","B"]`,
		`merge(aws_thing.one.tags, { b = "c" })`:                           `{"b":"c","team":"a"}`,
		`(var.on ? aws_thing.one : aws_thing.counted[0]).id`:               `"1"`,

		// What is unknown is neither null nor a failure.
		`try(var.unset, "fallback")`:                           `"?"`,
		`try(var.loose.a.b, "fallback")`:                       `"?"`,
		`try({ a = var.loose.a }, {})`:                         `"?"`,
		`try(local.both, {})`:                                  `{"memory":128,"plain":1,"unset":"?"}`,
		`try(provider::aws::arn_parse("x"), "no")`:             `"?"`,
		`can(future_function())`:                               `"?"`,
		`try(local.undeclared, "fallback")`:                    `"?"`,
		`try(local.broken, "fallback")`:                        `"?"`,
		`try(local.ping, "fallback")`:                          `"?"`,
		`try(file("absent"), "fallback")`:                      `"?"`,
		`try(ephemeral.aws_secret.s.value, "no")`:              `"?"`,
		`try(var.loose && {}.missing, "fallback")`:             `"?"`,
		`var.unset == null`:                                    `"?"`,
		`true ? 1 : var.loose`:                                 `"?"`,
		`true ? "a" : var.loose`:                               `"a"`,
		`true ? { n = 1, s = "a" } : { n = 2, s = var.loose }`: `{"n":1,"s":"a"}`,
		`try(false && {}.missing, "fallback")`:                 `false`,
		`try(coalesce("a", var.loose.b), "fallback")`:          `"?"`,
		`try(length([var.loose.b]), "fallback")`:               `"?"`,
		`try(true ? "a" : var.loose.b, "fallback")`:            `"a"`,
		`try(local.both.plain, "fallback")`:                    `1`,
		`var.loose && false`:                                   `false`,
		`true ? 1 : var.unset`:                                 `"1"`,
		`length(toset([var.unset, "a"]))`:                      `"?"`,
		`[for s in toset([var.unset, "a"]) : 1]`:               `"?"`,
		`[for s in ["a"] : s if s != var.unset]`:               `"?"`,
		`{ (var.unset) = 1, a = 2 }`:                           `"?"`,
		`{ a = 1, b = {}.missing }`:                            `{"a":1,"b":"?"}`,
		`1e999999 * 2`:                                         `"?"`,
		`[path.module, terraform.workspace, path.cwd]`:         `[".","default","?"]`,

		// Sensitivity follows the value, as deep as it can.
		`{ a = "x-${var.secret}", b = 1 }`:         `{"a":{"secret":"x-hunter2"},"b":1}`,
		`merge({ a = var.secret }, { b = 1 })`:     `{"a":{"secret":"hunter2"},"b":1}`,
		`jsonencode({ a = var.secret })`:           `{"secret":"{\"a\":\"hunter2\"}"}`,
		`{ (var.secret) = 1 }`:                     `{"secret":{"hunter2":1}}`,
		`var.secret == "x" ? 1 : 2`:                `{"secret":2}`,
		`[for s in split("t", var.secret) : s][0]`: `{"secret":"hun"}`,
		`try(var.secret, "")`:                      `{"secret":"hunter2"}`,
		`lookup({ a = var.secret }, "a", "")`:      `{"secret":"hunter2"}`,
		`toset([var.secret])`:                      `{"secret":["hunter2"]}`,
		`format("%s", [var.secret]...)`:            `{"secret":"hunter2"}`,
		`nonsensitive(var.secret)`:                 `"hunter2"`,
		`data.aws_ssm_parameter.key.value`:         `{"secret":"s3cret"}`,

		`[for i in range(9) : contains(["1", "7"], tostring(i))][7]`:                  `true`,
		`[for i in range(9) : contains(["1", "7"], i)][7]`:                            `false`,
		`[for i in range(9) : contains(["1", "7"], "x${i}")][7]`:                      `false`,
		`[for i in range(9) : [for i in [5] : abs(i)][0] + i][2]`:                     `7`,
		`[for s in ["Z", "a", "é", "b"] : contains(toset(["é", null, "a", "Z"]), s)]`: `[true,true,true,false]`,
		`[0.1 + 0.2, 12345678901234567890, 1e3]`:                                      `[0.3,12345678901234567890,1000]`,
	} {
		tree, _ := evaluate(t, expr)
		wantTree(t, expr, tree, want)
	}
}

func TestAssumesNamesOnlyTheDefaultsThatMatter(t *testing.T) {
	for expr, want := range map[string]string{
		`local.both.plain`:                   "",
		`local.both.memory * 2`:              "var.memory",
		`var.on ? var.memory : 1`:            "var.memory var.on",
		`var.on ? 1 : var.memory`:            "var.on",
		`try([1][var.memory], 2)`:            "var.memory",
		`try([{ a = [1][var.memory] }], [])`: "var.memory",
		`terraform.workspace`:                "terraform.workspace",
		`[for n in [1] : n if !var.on]`:      "var.on",
		`lookup({ a = 1 }, "a", var.memory)`: "",
	} {
		if _, assumes := evaluate(t, expr); strings.Join(assumes, " ") != want {
			t.Errorf("%s assumes %q, want %q", expr, assumes, want)
		}
	}
}

func TestEachUnknownHasItsOwnReason(t *testing.T) {
	tree, _ := evaluate(t, `[upper("a${var.unset}"), timestamp(), aws_thing.keyed["new"].id, local.ping, local.broken, nope(var.secret), join("", [local.both.plain, uuid()])]`)
	want := []string{
		"variable `unset` has no value: pass --var",
		"timestamp() reads the clock",
		"`aws_thing.keyed` has an instance that is not in the state: apply first",
		"cycle at main.tf:13: run terraform validate",
		"invalid expression at main.tf:12: run terraform validate",
		"function `nope` is not evaluated offline",
		"uuid() is random",
	}
	if got := reasons(tree); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestNoReasonShowsASecret(t *testing.T) {
	tree, _ := evaluate(t, `[file(var.secret), filesha256("${var.secret}.zip"), templatefile(var.secret, {}), {}[var.secret], tonumber(var.secret)]`)
	if got := reasons(tree); len(got) != 5 || strings.Contains(strings.Join(got, " "), "hunter2") {
		t.Errorf("reasons: %q", got)
	}
}

func TestBlocks(t *testing.T) {
	config := load(t, options(files{"main.tf": prelude + `
resource "aws_probe" "p" {
  for_each   = aws_thing.one.sorted
  depends_on = [aws_thing.one]
  rule { n = "first" }
  dynamic "rule" {
    for_each = { x = [1, 2] }
    iterator = outer
    content {
      dynamic "inner" {
        for_each = outer.value
        content { n = "${each.value}${outer.key}${inner.key}${inner.value}" }
      }
    }
  }
  known { n = 1 }
  dynamic "known" {
    for_each = var.loose
    content {}
  }
  dynamic "empty" {
    for_each = var.on ? [] : [1]
    content {}
  }
  provisioner "local-exec" { command = "true" }
  lifecycle { ignore_changes = [environment[0].variables["A.B"], "tags", vpc.0.id] }
}`}), preludeState...)
	resource := configured(t, config, `aws_probe.p["b"]`)
	wantTree(t, "values", resource.Values, `{"empty":[],"known":"?","rule":[{"n":"first"},{"inner":[{"n":"bx01"},{"n":"bx12"}]}]}`)
	wantTree(t, "ignored", resource.IgnoreChanges, `[["environment","0","variables","A.B"],["tags"],["vpc","0","id"]]`)
	wantTree(t, "source", resource.Sources["empty"], `{"File":"main.tf","Line":44,"CallerFile":"","CallerLine":0,"Assumes":["var.on"],"Recorded":false}`)
}

func TestASetInTheStateIsNotTakenForAList(t *testing.T) {
	for expr, want := range map[string]string{
		`try(aws_x.s.sorted[0], "set")`:          `"?"`,
		`can(element(aws_x.s.sorted, 0))`:        `"?"`,
		`aws_x.s.sorted[0]`:                      `"a"`,
		`try(aws_x.s.unsorted[0], "set")`:        `"b"`,
		`try(tolist(aws_x.s.sorted)[0], "none")`: `"a"`,
		`try(aws_x.s.block[0].name, "none")`:     `"?"`,
		`aws_x.s.block[0].name`:                  `"n"`,
		`try(one(aws_x.s.block).name, "none")`:   `"n"`,
		`try(aws_x.s.block[*].name[1], "none")`:  `"none"`,
		`true ? ["b", "a"] : aws_x.s.sorted`:     `"?"`,
		`true ? ["a", "c"] : aws_x.s.sorted`:     `["a","c"]`,
		`true ? ["d", "c"] : aws_x.s.unsorted`:   `["d","c"]`,
		`true ? [1] : aws_x.s.empty`:             `"?"`,
		`true ? 1 : aws_x.s.unset`:               `"?"`,
		`true ? "a" : aws_x.s.unset`:             `"a"`,
	} {
		config := load(t, options(files{"main.tf": "resource \"aws_x\" \"s\" {}\nresource \"aws_x\" \"p\" { v = " + expr + " }"}),
			"aws_x.s", `{"sorted":["a","b"],"unsorted":["b","a"],"block":[{"name":"n"}],"empty":[],"unset":null}`)
		wantTree(t, expr, configured(t, config, "aws_x.p").Values["v"], want)
	}
}
