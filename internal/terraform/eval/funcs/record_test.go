package funcs

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var record = flag.Bool("record", false, "ask terraform and tofu, from PATH, for new answers")

// recordAnswers rewrites the answers file from the real programs' consoles.
func recordAnswers(t *testing.T, samples []sample) {
	root := t.TempDir()
	if err := os.CopyFS(root, fixtureFiles(t)); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for _, program := range []string{"terraform", "tofu"} {
		var asked []sample
		for _, s := range samples {
			if s.program == program {
				asked = append(asked, s)
			}
		}
		for _, a := range (realProgram{t, program, filepath.Join(root, moduleDir)}).answers(asked) {
			if err := encoder.Encode(a); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := os.WriteFile(answersFile, out.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
}

type realProgram struct {
	t         *testing.T
	name, dir string
}

func (p realProgram) run(subcommand, input string) string {
	var stderr strings.Builder
	cmd := exec.CommandContext(p.t.Context(), p.name, subcommand)
	cmd.Dir, cmd.Stdin, cmd.Stderr = p.dir, strings.NewReader(input), &stderr
	cmd.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE="+os.DevNull)
	out, err := cmd.Output()
	if err != nil {
		p.t.Fatalf("%s %s: %v\n%s", p.name, subcommand, err, &stderr)
	}
	return string(out)
}

// evaluate asks for many expressions in one run, since a console stops at the
// first error and prints only the last result. It returns their values, then
// their types, with no white space.
func (p realProgram) evaluate(expressions []string) (values, types []string) {
	// Locals, because the console reads no line longer than 64 KiB.
	config := "locals {\nall = [\n" + strings.Join(expressions, ",\n") + "\n]\n}\n"
	if err := os.WriteFile(filepath.Join(p.dir, "questions.tf"), []byte(config), 0o644); err != nil {
		p.t.Fatal(err)
	}
	printed := p.run("console", "[for v in local.all : nonsensitive(base64encode(jsonencode(v)))]")
	for _, line := range regexp.MustCompile(`(?m)^  "?(.*?)"?,$`).FindAllStringSubmatch(printed, -1) {
		value, err := decodeBase64(line[1])
		if err != nil {
			value = line[1] // "(known after apply)"
		}
		values = append(values, value)
	}
	// An element of the outer tuple starts at the first level of indentation.
	listing := strings.TrimSuffix(p.run("console", "type(local.all)"), "])\n")
	listing = regexp.MustCompile(`(?m)^ {4}([a-z])`).ReplaceAllString(listing, "|$1")
	for _, ty := range strings.Split(listing, "|")[1:] {
		ty = strings.ReplaceAll(strings.Join(strings.Fields(ty), ""), ",)", ")")
		types = append(types, strings.TrimSuffix(ty, ","))
	}
	if len(values) != len(expressions) || len(types) != len(expressions) {
		p.t.Fatalf("%d values and %d types for %d expressions", len(values), len(types), len(expressions))
	}
	return values, types
}

func (p realProgram) answers(samples []sample) []answer {
	version, _, _ := strings.Cut(p.run("version", ""), "\n")
	const perSample = 3
	var questions []string
	for _, s := range samples {
		// A value that is unknown here may differ from run to run, or be unknown there.
		subject := s.expression
		if s.unknown {
			subject = fmt.Sprintf("[%s, null][1]", subject)
		}
		questions = append(questions,
			fmt.Sprintf("can(%s)", subject),
			fmt.Sprintf("try(%s, null)", subject),
			fmt.Sprintf("issensitive(jsonencode(try(%s, null)))", subject))
	}
	values, types := p.evaluate(questions)
	answers := make([]answer, len(samples))
	for i, s := range samples {
		at := i * perSample
		answers[i] = answer{Expression: s.expression, From: version, Fails: values[at] == "false"}
		if !answers[i].Fails && !s.unknown {
			answers[i].Value, answers[i].Type, answers[i].Sensitive = values[at+1], types[at+1], values[at+2] == "true"
		}
	}
	return answers
}
