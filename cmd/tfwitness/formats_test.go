package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tfwitness/tfwitness/internal/finding"
)

// lineSchemas has the published schema, and what ECS and OCSF require of a line.
var lineSchemas = map[string]string{
	"json": "../../docs/event.schema.json",
	"ecs":  "testdata/ecs.schema.json",
	"ocsf": "testdata/ocsf.schema.json",
}

// nativeValue matches the only fields that may be of any type.
var nativeValue = regexp.MustCompile(`^(\.rows\[]|\.findings\[])?\.(config|state|plan|live)$`)

// lineChecker holds the lines of one format to its schema, and each field to one type.
type lineChecker struct {
	t      *testing.T
	schema *jsonschema.Schema
	types  map[string]string
}

func newLineChecker(t *testing.T, format string) *lineChecker {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(lineSchemas[format])
	must(t, err)
	return &lineChecker{t: t, schema: schema, types: map[string]string{}}
}

func (c *lineChecker) parse(line string) any {
	c.t.Helper()
	tree, err := jsonschema.UnmarshalJSON(strings.NewReader(line))
	must(c.t, err)
	return tree
}

func (c *lineChecker) check(output string) {
	c.t.Helper()
	for line := range strings.SplitSeq(strings.TrimSpace(output), "\n") {
		tree := c.parse(line)
		if err := c.schema.Validate(tree); err != nil {
			c.t.Errorf("%v\nin %s", err, line)
		}
		c.checkTypes("", tree)
	}
}

func (c *lineChecker) checkTypes(path string, tree any) {
	c.t.Helper()
	if nativeValue.MatchString(path) {
		return
	}
	got := fmt.Sprintf("%T", tree)
	if before, seen := c.types[path]; tree == nil || seen && before != got {
		c.t.Errorf("%s is %s, and was %q before", path, got, before)
	}
	c.types[path] = got
	switch tree := tree.(type) {
	case map[string]any:
		for key, member := range tree {
			c.checkTypes(path+"."+key, member)
		}
	case []any:
		for _, item := range tree {
			c.checkTypes(path+"[]", item)
		}
	}
}

func TestEveryKindFitsEveryFormat(t *testing.T) {
	t.Parallel()
	for format := range lineSchemas {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			checker, all := newLineChecker(t, format), ""
			for _, name := range []string{
				"ecr-policies-fight", "lambda-added-by-hand", "lambda-console-edits", "lambda-function-deleted",
				"lambda-environment-unreadable", "imagebuilder-pipeline-undeclared", "config-clean-unknowable",
			} {
				w := caseWorkspace(t, name)
				all += w.run(append([]string{"audit", "--format", format, "--quota-share", "0", "--unmanaged"}, withPlan...)...).stdout
			}
			w := caseWorkspace(t, "ecr-clean-minimal")
			w.write("broken.tfstate", "{")
			all += w.run("audit", "--format", format, "--state", "terraform.tfstate", "--state", "broken.tfstate").stdout
			all += w.run("demo", "--format", format).stdout
			checker.check(all)
			for _, kind := range finding.Kinds {
				if !strings.Contains(all, `"kind":"`+string(kind)+`"`) {
					t.Errorf("no finding of the kind %s was checked", kind)
				}
			}
		})
	}
}

func TestExplanationsFitTheSchema(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "lambda-console-edits")
	for _, flags := range [][]string{stateOnly, withPlan} {
		address := w.audit(flags...).findings[0].Address
		newLineChecker(t, "json").check(w.run(append([]string{"explain", address, "--format", "json", "--quota-share", "0"}, flags...)...).stdout)
	}
}

func TestALifeFitsEveryFormat(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "ecr-clean-minimal")
	w.write("tfwitness.yaml", oneStack)
	d, native := w.startDaemon(), newLineChecker(t, "json")
	until := func(text string) (line string) {
		for !strings.Contains(line, text) {
			line = d.next()
			d.event(line)
			native.check(line)
		}
		return line
	}
	w.edit("live.json", `"MUTABLE"`, `"IMMUTABLE"`)
	opened, _ := d.event(until(`"status":"opened"`))
	w.edit("live.json", `"IMMUTABLE"`, `"IMMUTABLE_WITH_EXCLUSION"`)
	until(`"status":"changed"`)
	w.edit("live.json", `"IMMUTABLE_WITH_EXCLUSION"`, `"MUTABLE"`)
	until(`"status":"resolved"`)
	until(`"tracking"`)
	d.stop(syscall.SIGTERM)

	for format := range lineSchemas {
		history := w.run("findings", "--data-dir", "data", "--format", format, opened.ID).stdout
		if newLineChecker(t, format).check(history); strings.Count(history, "\n") != 3 {
			t.Errorf("want three events as %s:\n%s", format, history)
		}
	}
}

func TestTheSchemaRefusesWhatItDoesNotDeclare(t *testing.T) {
	t.Parallel()
	w, checker := caseWorkspace(t, "ecr-tag-pattern-edit"), newLineChecker(t, "json")
	audit := w.audit(withPlan...)
	explained := w.run(append([]string{"explain", audit.findings[0].Address, "--format", "json"}, withPlan...)...)
	for line := range strings.Lines(audit.stdout + explained.stdout) {
		tree := checker.parse(line)
		must(t, checker.schema.Validate(tree))
		eachObject(tree, func(object map[string]any) {
			object["surprise"] = checker.parse("1")
			if checker.schema.Validate(tree) == nil {
				t.Errorf("a new field passes among %q", slices.Sorted(maps.Keys(object)))
			}
			delete(object, "surprise")
		})
	}
}

// eachObject visits the objects of a line, other than those within a witness's value.
func eachObject(tree any, visit func(map[string]any)) {
	switch tree := tree.(type) {
	case map[string]any:
		for key, member := range tree {
			if !slices.Contains([]string{"config", "state", "plan", "live"}, key) {
				eachObject(member, visit)
			}
		}
		visit(tree)
	case []any:
		for _, item := range tree {
			eachObject(item, visit)
		}
	}
}
