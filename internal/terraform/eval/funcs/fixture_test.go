package funcs

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// moduleDir has glob syntax in its name, which fileset must take literally.
const moduleDir = "work/root[1]"

// fixtureFiles are written out here so that no checkout changes their bytes.
func fixtureFiles(t testing.TB) fstest.MapFS {
	t.Helper()
	key, err := os.ReadFile("testdata/throwaway.pem")
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{"work/outside.txt": {Data: []byte("outside")}}
	for name, content := range map[string]string{
		"main.tf":           "locals {\n  greeting = \"Hi $${name}\"\n  value = \"$${v}\"\n}\n",
		"key.pem":           string(key),
		"a.txt":             "héllo\n",
		"bom.txt":           "\ufeffa,b\r\n1,2\r\n",
		"empty.txt":         "",
		"decomposed.txt":    "e\u0301",
		"binary.bin":        "\x00\xff\xfe",
		"sub/b.py":          "b",
		"sub/c.js":          "c",
		"sub/.hidden":       "h",
		"sub/deep/d.py":     "d",
		"sub/deep/er/e.txt": "e",
		"hello.tpl":         "Hello, ${name}!\r\n",
		"loop.tpl":          "%{ for i, v in items ~}\n${i}=${upper(v)} $${kept}\n%{ endfor ~}\n",
		"value.tpl":         "${v}",
		"untaken.tpl":       "%{ if false }${absent}%{ endif }",
		"reads.tpl":         `${file("a.txt")}${try([][0], "fallback")}`,
		"broken.tpl":        "${",
		"nested.tpl":        `<${templatefile("hello.tpl", {name = "in"})}>`,
		"endless.tpl":       `x${templatefile("endless.tpl", {})}`,
		"provider.tpl":      `x${provider::aws::trim_iam_role_path("x")}`,
	} {
		files[moduleDir+"/"+name] = &fstest.MapFile{Data: []byte(content)}
	}
	return files
}

// console evaluates expressions over the fixture, and keeps the reasons for the last.
type console struct {
	ctx     *hcl.EvalContext
	reasons []string
}

func newConsole(env Env) *console {
	c := &console{}
	env.Unknown = func(reason string) { c.reasons = append(c.reasons, reason) }
	c.ctx = &hcl.EvalContext{Functions: Table(env), Variables: map[string]cty.Value{
		"local": cty.ObjectVal(map[string]cty.Value{"greeting": cty.StringVal("Hi ${name}"), "value": cty.StringVal("${v}")}),
	}}
	return c
}

func fixtureConsole(t testing.TB) *console {
	return newConsole(Env{FS: fixtureFiles(t), Dir: moduleDir})
}

func parse(t testing.TB, source string) hclsyntax.Expression {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(source), "test", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%s: %v", source, diags)
	}
	return expr
}

func (c *console) eval(t testing.TB, source string) (cty.Value, hcl.Diagnostics) {
	t.Helper()
	c.reasons = nil
	return parse(t, source).Value(c.ctx)
}
