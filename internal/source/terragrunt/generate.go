package terragrunt

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"testing/fstest"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfwitness/tfwitness/internal/terraform/backend"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// hole stands in a generated text for a part that is not known. It ends up as a
// call that the evaluator does not know, so that the rest of the file still counts.
const hole = "known_only_to_terragrunt"

// generatedFile is what a generate block writes.
type generatedFile struct {
	// text is empty if unknown says why it cannot be told.
	text, unknown string
	// doubt says why the text has holes.
	doubt         string
	assumes       []string
	keepsExisting bool
}

var backendBlock = regexp.MustCompile(`\b(backend\s+"|cloud\s*\{)`)

// openSetting matches the argument that a text ends in.
var openSetting = regexp.MustCompile(`(\w+)"?\s*=[^=\n]*$`)

func (f generatedFile) holdsBackend() bool { return backendBlock.MatchString(f.text) }

// generateBlocks gives a file's blocks by label.
func (s *scope) generateBlocks() cty.Value {
	all := map[string]cty.Value{}
	for _, block := range s.blocks("generate") {
		settings := s.object(block.Body, "path", "if_exists", "disable")
		if contents, ok := block.Body.Attributes["contents"]; ok {
			settings["contents"] = s.withHoles(contents.Expr)
		}
		all[label(block)] = cty.ObjectVal(settings)
	}
	return merged(s.argument(s.body, "generate"), cty.ObjectVal(all), 1)
}

// withHoles evaluates a template part by part. A secret is left out too, since text has no marks.
func (s *scope) withHoles(expr hclsyntax.Expression) cty.Value {
	template, ok := expr.(*hclsyntax.TemplateExpr)
	if !ok {
		return s.evaluate(expr)
	}
	var (
		text  strings.Builder
		parts []cty.Value
	)
	for _, part := range template.Parts {
		v := s.evaluate(part)
		piece, known := stringOf(v)
		if !known || !s.locating && (notesOf(v).sensitive || strings.Contains(piece, checkoutSign)) {
			piece, v = hole, unknown(reasonOf(v))
		}
		// A variable of the environment in a provider's tags does not pick the state.
		line := text.String()[max(0, text.Len()-200):]
		if setting := openSetting.FindStringSubmatch(line); !s.locating || setting == nil || backend.Locates(setting[1]) {
			parts = append(parts, v)
		}
		text.WriteString(piece)
	}
	return cty.StringVal(text.String()).WithSameMarks(parts...)
}

// generatedFiles gives the files by their path below the directory where Terraform runs.
func (c *config) generatedFiles() (map[string]generatedFile, error) {
	blocks, files := c.section("generate"), map[string]generatedFile{}
	if !blocks.IsKnown() {
		return nil, fmt.Errorf("%s: the generated files are not known, since %s", c.shown, reasonOf(blocks))
	}
	if name, ok := stringOf(attribute(attribute(c.section("remote_state"), "generate"), "path")); ok && fs.ValidPath(path.Clean(name)) {
		files[path.Clean(name)] = generatedFile{} // It hides the module's file, and Unit.Backend has what it says.
	}
	for label, block := range members(blocks) {
		disable, contents := attribute(block, "disable"), attribute(block, "contents")
		name, named := stringOf(attribute(block, "path"))
		if name = path.Clean(name); isTrue(disable) || named && (name == "." || !fs.ValidPath(name)) {
			continue
		} else if !named {
			return nil, fmt.Errorf("%s: the path of generate %q is not known, since %s", c.shown, label, reasonOf(block))
		}
		ifExists, _ := stringOf(attribute(block, "if_exists"))
		notes := notesOf(block)
		file := generatedFile{doubt: notes.reason, assumes: notes.assumes, keepsExisting: ifExists == "skip"}
		text, known := stringOf(contents)
		if c.locating {
			text = c.fromUnit(text)
		}
		if file.text, known = fillHoles(text, name), known && disable.IsKnown(); !known || file.text == "" && text != "" ||
			!c.locating && (notesOf(contents).sensitive || strings.Contains(text, checkoutSign)) {
			file.text, file.unknown = "", reasonOf(block)
		}
		if file.unknown != "" && strings.HasSuffix(name, ".json") {
			file.text = "{}"
		}
		files[name] = file
	}
	return files, nil
}

// fillHoles makes each hole an expression, and gives "" if one is where none can be.
func fillHoles(text, name string) string {
	if !strings.Contains(text, hole) {
		return text
	}
	var filled strings.Builder
	tokens, _ := hclsyntax.LexConfig([]byte(text), name, hcl.InitialPos) // Parsing repeats the complaints.
	end := 0
	for _, token := range tokens {
		piece := string(token.Bytes)
		if token.Type == hclsyntax.TokenQuotedLit || token.Type == hclsyntax.TokenStringLit {
			piece = strings.ReplaceAll(piece, hole, "${"+hole+"()}")
		} else if piece == hole {
			piece += "()"
		}
		filled.WriteString(text[end:token.Range.Start.Byte] + piece)
		end = token.Range.End.Byte
	}
	if _, err := eval.ParseFile(fstest.MapFS{name: {Data: []byte(filled.String())}}, name, name); err != nil || strings.HasSuffix(name, ".json") {
		return ""
	}
	return filled.String()
}
