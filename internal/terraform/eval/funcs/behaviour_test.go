package funcs

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/zclconf/go-cty/cty"
)

func TestReasons(t *testing.T) {
	files := fixtureFiles(t)
	files["big"] = &fstest.MapFile{Data: make([]byte, maxContentBytes+1)}
	files["pipe"] = &fstest.MapFile{Mode: fs.ModeNamedPipe}
	c := newConsole(Env{FS: files, Dir: moduleDir})
	for source, want := range map[string]string{
		`filemd5("dist/a.zip")`:           `file "dist/a.zip" is not on this machine: build it`,
		`fileset("dist", "*.zip")`:        `file "dist/*.zip" is not on this machine`,
		`file("/big")`:                    "larger than the limit of 16 MiB",
		`filebase64("../../big")`:         "larger than the limit of 16 MiB",
		`filesha1("/pipe")`:               "not a regular file",
		`file("../../../big")`:            "outside the files",
		`file("~/a.txt")`:                 "use a path under path.module",
		`try(unbound.name, 1)`:            "a name that is not evaluated",
		`try(provider::aws::f(), 1)`:      "provider::aws::f() is not evaluated",
		`templatefile("endless.tpl", {})`: "nested more than 6 deep",
	} {
		for range 2 { // a remembered answer must give its reason again
			v, diags := c.eval(t, source)
			if diags.HasErrors() || v.IsKnown() || !strings.Contains(strings.Join(c.reasons, "\n"), want) {
				t.Errorf("%s = %#v, %v, reasons %q; want %q", source, v, diags, c.reasons, want)
			}
		}
	}
	if v, _ := c.eval(t, `filemd5("/big")`); !v.IsKnown() {
		t.Errorf("a digest is held to the limit on content: %q", c.reasons)
	}
}

func TestNoMessageShowsASecret(t *testing.T) {
	c := fixtureConsole(t)
	for _, source := range []string{
		`file(sensitive("hunter2"))`,
		`filesha256("${sensitive("hunter2")}.zip")`,
		`fileset(".", sensitive("hunter2"))`,
		`templatefile(sensitive("hunter2"), {})`,
		`templatestring(sensitive("$${file(\"hunter2\")}"), {})`,
		`templatestring(sensitive("$${hunter2()}"), {})`,
		`templatestring("$${file(p)}", {p = sensitive("hunter2")})`,
		`templatestring("$${file(p)}", sensitive({p = "hunter2"}))`,
		`parseint(sensitive("hunter2"), 10)`,
		`regex(sensitive("(hunter2"), "")`,
		`timeadd("2020-01-01T00:00:00Z", sensitive("hunter2"))`,
		`lookup({}, sensitive("hunter2"))`,
	} {
		_, diags := c.eval(t, source)
		if said := fmt.Sprint(c.reasons, diags); strings.Contains(said, "hunter2") || len(c.reasons)+len(diags) == 0 {
			t.Errorf("%s says %s", source, said)
		}
	}
}

func TestAChoiceCarriesTheMarksOfWhatDecidedIt(t *testing.T) {
	const tag = "rests on a default"
	c := fixtureConsole(t)
	c.ctx.Variables["var"] = cty.ObjectVal(map[string]cty.Value{
		"empty":   cty.EmptyObjectVal.Mark(tag),
		"name":    cty.StringVal("a").Mark(tag),
		"pending": cty.DynamicVal.Mark(tag),
		"plain":   cty.EmptyObjectVal,
	})
	for source, want := range map[string]bool{
		`try(var.empty.size, 1)`:               true,
		`try(var.plain[var.name], 1)`:          true,
		`try(var.name, 1)`:                     true,
		`try([var.pending], 1)`:                true,
		`try(var.plain.size, 1)`:               false,
		`try(1, var.name)`:                     false,
		`can(var.empty.size)`:                  true,
		`can([var.pending])`:                   true,
		`lookup(var.empty, "a", 1)`:            true,
		`lookup({}, var.name, 1)`:              true,
		`lookup({}, "a", var.name)`:            true,
		`lookup({a = 1}, "a", var.name)`:       false,
		`lookup({a = 1, b = var.name}, "a")`:   false,
		`merge({a = 1}, {b = var.name}).a`:     false,
		`nonsensitive(sensitive(var.name))`:    true,
		`upper(jsonencode({a = var.pending}))`: true,
	} {
		if v, diags := c.eval(t, source); diags.HasErrors() || v.HasMark(tag) != want {
			t.Errorf("%s = %#v, %v; want marked: %t", source, v, diags, want)
		}
	}
}

type countingFS struct {
	fstest.MapFS
	opened int
}

func (c *countingFS) Open(name string) (fs.File, error) {
	c.opened++
	return c.MapFS.Open(name)
}

func TestAFileIsHashedOncePerTable(t *testing.T) {
	files := &countingFS{MapFS: fixtureFiles(t)}
	for pass := 1; pass <= 2; pass++ {
		v, diags := newConsole(Env{FS: files, Dir: moduleDir}).eval(t, `[for i in range(100) : filebase64sha256("a.txt")]`)
		if diags.HasErrors() || !v.IsWhollyKnown() || files.opened != pass {
			t.Errorf("pass %d: opened %d times in all, %v", pass, files.opened, diags)
		}
	}
}

func BenchmarkAccess(b *testing.B) {
	for _, size := range []int{100, 10_000} {
		list, byName := make([]cty.Value, size), map[string]cty.Value{}
		for i := range list {
			list[i] = cty.StringVal(strconv.Itoa(i))
			byName[strconv.Itoa(i)] = list[i]
		}
		c := fixtureConsole(b)
		c.ctx.Variables = map[string]cty.Value{
			"list": cty.ListVal(list), "tuple": cty.TupleVal(list), "map": cty.MapVal(byName), "object": cty.ObjectVal(byName),
		}
		for _, source := range []string{
			`lookup(map, "7", "")`, `lookup(object, "7", "")`, `element(list, 7)`, `element(tuple, 7)`,
			`length(list)`, `length(object)`, `contains(list, "x")`, `try(map["x"], 1)`, `filebase64sha256("a.txt")`,
		} {
			expr := parse(b, source)
			b.Run(fmt.Sprintf("%s/%d", source, size), func(b *testing.B) {
				for b.Loop() {
					if _, diags := expr.Value(c.ctx); diags.HasErrors() {
						b.Fatal(diags)
					}
				}
			})
		}
	}
}
