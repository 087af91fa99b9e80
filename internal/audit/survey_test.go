package audit_test

import (
	"context"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/fakeaws"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// withholding refuses one file, as the system would to another user than root.
type withholding struct {
	fs.FS
	name string
}

func (w withholding) Open(name string) (fs.File, error) {
	if name == w.name {
		return nil, fs.ErrPermission
	}
	return w.FS.Open(name)
}

func TestASurveyNamesATemplateThatMayNotBeRead(t *testing.T) {
	c := caseNamed("config-templates-and-functions")
	standIn, err := fakeaws.New([]byte(c.read(t, "live.json")), fakeaws.Options{})
	if err != nil {
		t.Fatal(err)
	}
	collector := collectors.New(collectors.Options{AWS: func(context.Context, string) (aws.Config, error) { return standIn.Config(), nil }})
	for name, want := range map[string]int{"templates/lifecycle.json.tftpl": 1, "unused.txt": 0} {
		stack := c.stack(t)
		stack.Config = eval.Options{FS: withholding{os.DirFS(string(c)), name}, Dir: "."}
		survey, err := audit.Inspect(t.Context(), collector, []audit.Stack{stack}, audit.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := survey.Unconfigured; len(got) != want || want > 0 && !strings.Contains(got[0].Message, name) {
			t.Errorf("without %s, the survey has %+v", name, got)
		}
	}
}
