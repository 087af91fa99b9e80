package eval_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

func unbornAddresses(config *eval.Config) (addresses, undecided []string) {
	instances, undecided := config.Uncreated(func(resourceType string) bool { return resourceType == "aws_x" })
	for _, instance := range instances {
		if instance.Imported {
			instance.Address += " imported"
		}
		addresses = append(addresses, instance.Address)
	}
	return addresses, undecided
}

func TestMoves(t *testing.T) {
	moved := func(from, to string) string { return "moved {\nfrom = " + from + "\nto = " + to + "\n}\n" }
	want := map[string]string{ // "" is NotConfigured
		`aws_x.first["k"]`:            `aws_x.third["k"]`,
		`aws_x.counted`:               `aws_x.counted[0]`,
		`aws_x.single[0]`:             `aws_x.single`,
		`aws_x.single[1]`:             "",
		`aws_x.explicit`:              `aws_x.explicit[1]`,
		`aws_x.taken`:                 `aws_x.taken`,
		`aws_x.late`:                  "",
		`aws_x.removed`:               "",
		`module.old.aws_x.before`:     `module.new["a.b"].aws_x.after[0]`,
		`module.old.aws_x.leaves`:     `aws_x.arrived`,
		`module.gone.aws_x.something`: "",
	}
	var instances []string
	for address := range want {
		instances = append(instances, address, `{"id":`+show(address)+`}`)
	}
	config := load(t, options(files{
		"main.tf": `
resource "aws_x" "third" { for_each = { k = 1 } }
resource "aws_x" "counted" { count = 1 }
resource "aws_x" "single" { ids = [aws_x.third["k"].id, module.new["a.b"].id] }
resource "aws_x" "explicit" { count = 2 }
resource "aws_x" "taken" {}
resource "aws_x" "arrived" {}
removed { from = aws_x.removed }
module "new" {
  source   = "./m"
  for_each = toset(["a.b"])
}
` + moved("aws_x.second", "aws_x.third") + moved("aws_x.first", "aws_x.second") + moved("aws_x.explicit", "aws_x.explicit[1]") +
			moved("aws_x.late", "aws_x.taken") + moved("module.old", `module.new["a.b"]`) + moved("module.old.aws_x.leaves", "aws_x.arrived"),
		"m/main.tf": "resource \"aws_x\" \"after\" { count = 1 }\noutput \"id\" { value = aws_x.after[0].id }\n" + moved("aws_x.before", "aws_x.after"),
	}), instances...)
	for from, to := range want {
		resource, presence := config.Resource(from)
		if to == "" && presence != eval.NotConfigured || to != "" && (presence != eval.Configured || resource.Address != to) {
			t.Errorf("%s is %v at %s, want %q", from, presence, resource.Address, to)
		}
	}
	wantTree(t, "references", configured(t, config, "aws_x.single[0]").Values["ids"], `["aws_x.first[\"k\"]","module.old.aws_x.before"]`)
	uncreated, _ := unbornAddresses(config)
	wantTree(t, "uncreated", uncreated, `["aws_x.explicit[0]"]`)
}

func TestUncreatedAndUndecided(t *testing.T) {
	config := load(t, options(files{
		"main.tf": `
variable "unset" {}
variable "copies" { default = 2 }
resource "aws_x" "a" { for_each = toset(["born", "new", "quo\"te"]) }
resource "aws_x" "secret" { for_each = toset([sensitive("hunter2")]) }
resource "aws_other" "o" { count = var.unset }
data "aws_x" "d" {}
import {
  for_each = { one = "new" }
  to       = aws_x.a[each.value]
  id       = each.key
}
module "m" {
  source = "./m"
  count  = var.copies
  n      = var.unset
}
module "absent" { source = "example/absent/aws" }
module "off" {
  source = "example/absent/aws"
  count  = 0
}`,
		"m/main.tf": "variable \"n\" {}\nresource \"aws_x\" \"open\" { count = var.n }\nresource \"aws_x\" \"b\" {}",
	}), `aws_x.a["born"]`, `{"id":"1"}`, "module.m[0].aws_x.b", `{"id":"2"}`)

	uncreated, undecided := unbornAddresses(config)
	if want := []string{`aws_x.a["new"] imported`, `aws_x.a["quo\"te"]`, "module.m[1].aws_x.b"}; !slices.Equal(uncreated, want) {
		t.Errorf("uncreated: %q", uncreated)
	}
	reasons := []string{"invalid expression at main.tf:5: run terraform validate", "`module.absent` is not installed: run terraform init", "variable `unset` has no value: pass --var"}
	if !slices.Equal(undecided, reasons) {
		t.Errorf("undecided: %q", undecided)
	}
	for i, address := range []string{`aws_x.secret["a"]`, "module.absent.aws_x.any", "module.m[0].aws_x.open[0]"} {
		if resource, presence := config.Resource(address); presence != eval.Undecided || resource.Reason != reasons[i] {
			t.Errorf("%s is %v: %s", address, presence, resource.Reason)
		}
	}
	wantTree(t, "source", configured(t, config, "module.m[0].aws_x.b").Source, `{"File":"m/main.tf","Line":3,"CallerFile":"","CallerLine":0,"Assumes":["var.copies"],"Recorded":false}`)
}

func TestAddressesReadAsTheyPrint(t *testing.T) {
	config := load(t, options(files{
		"main.tf": `module "m" {
  source   = "./m"
  for_each = toset(["", "a.b[0]", "\"]\\", "$${x}%%{y}", "\n\u0001é😀", "0"])
}`,
		"m/main.tf": `resource "aws_x" "data" { count = 11 }`,
	}))
	addresses, _ := unbornAddresses(config)
	if len(addresses) != 66 {
		t.Fatalf("%d instances", len(addresses))
	}
	for _, address := range addresses {
		configured(t, config, address)
	}
	for _, address := range []string{"", "aws_x", "aws_x.a[", `aws_x.a["b"`, "aws_x..a", "aws_x.a[-1]", "aws_x[0].a", `aws_x.a["b"]c`} {
		if _, presence := config.Resource(address); presence != eval.Undecided {
			t.Errorf("%q is %v", address, presence)
		}
	}
}

func TestInstalledModules(t *testing.T) {
	for call, installed := range map[string]bool{
		`source = "acme/fn/aws"` + "\nversion = \"~> 7.0\"": true,
		`source = "acme/fn/aws"` + "\nversion = \"8.0.0\"":  false,
		`source = "acme/other/aws"`:                         false,
	} {
		config := load(t, options(files{
			"main.tf": "variable \"size\" { default = 1 }\nmodule \"fn\" {\nsize = var.size\n" + call + "\n}",
			".terraform/modules/modules.json": `{"Modules":[{"Key":"fn","Source":"registry.terraform.io/acme/fn/aws","Version":"7.2.0","Dir":".terraform/modules/fn"},
				{"Key":"fn.git","Source":"git::https://example.com/acme/x.git?ref=v1","Dir":".terraform/modules/fn.git"}]}`,
			".terraform/modules/fn/main.tf": `variable "size" { type = string }
module "git" { source = "git::https://example.com/acme/x.git?ref=v1" }
resource "aws_x" "x" { v = [var.size, module.git.note] }`,
			".terraform/modules/fn.git/main.tf":  "output \"note\" {\nvalue = file(\"${path.module}/note.txt\")\nsensitive = true\n}",
			".terraform/modules/fn.git/note.txt": "hello",
		}))
		resource, presence := config.Resource("module.fn.aws_x.x")
		if installed {
			wantTree(t, call, []any{resource.Values["v"], resource.Sources["v"].Assumes}, `[["1",{"secret":"hello"}],["var.size"]]`)
		} else if presence != eval.Undecided || !strings.Contains(resource.Reason, "run terraform init") || len(config.Warnings()) != 1 {
			t.Errorf("%s: %v, %q", call, presence, resource.Reason)
		}
	}
}

func TestProviders(t *testing.T) {
	config := load(t, options(files{
		"main.tf": `
variable "unset" {}
variable "europe" { default = "eu-west-1" }
provider "aws" {
  region = "us-east-1"
  default_tags { tags = { a = "1", b = var.unset } }
  ignore_tags {
    keys         = ["k"]
    key_prefixes = ["p:"]
  }
}
provider "aws" {
  alias  = "eu"
  region = var.europe
  dynamic "ignore_tags" {
    for_each = var.unset
    content {}
  }
}
resource "awscc_x" "bare" {}
resource "aws_x" "picked" { provider = aws.by_region[var.unset] }
module "inherits" { source = "./m" }
module "passed" {
  source    = "./m"
  providers = { aws = aws.eu, aws.peer = aws }
}`,
		"m/main.tf": `
provider "aws" { alias = "peer" }
resource "aws_x" "x" {}
resource "aws_x" "peer" { provider = aws.peer }
module "inner" { source = "../n" }`,
		"n/main.tf": `
terraform {
  required_providers {
    amazon = { source = "hashicorp/aws" }
  }
}
resource "aws_x" "x" { provider = amazon }`,
	}))
	const home, europe = `["us-east-1",{"a":"1","b":"?"},["k"],["p:"],false,null]`, `["eu-west-1",null,null,null,true,null]`
	for address, want := range map[string]string{
		"awscc_x.bare":                       `["",null,null,null,false,null]`,
		"aws_x.picked":                       `["","?",null,null,true,null]`,
		"module.inherits.aws_x.x":            home,
		"module.passed.aws_x.peer":           home,
		"module.passed.aws_x.x":              europe,
		"module.passed.module.inner.aws_x.x": europe,
	} {
		p := configured(t, config, address).Provider
		wantTree(t, address, []any{p.Region, p.DefaultTags, p.IgnoreKeys, p.IgnorePrefixes, p.IgnoreUnknown, p.Assumes}, want)
	}
}
