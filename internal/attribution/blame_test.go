package attribution

import (
	"testing"
	"time"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/resource/types"
)

// function has a timeout of 60, one variable and one tag in AWS. Its state and AWS date it so long after noon.
func function(t *testing.T, stated, modified time.Duration) *resource.Witnesses {
	t.Helper()
	date := func(after time.Duration) string { return noon.Add(after).Format("2006-01-02T15:04:05.000-0700") }
	declared, _ := types.Lookup("aws_lambda_function")
	inputs := resource.Inputs{Object: object(collectors.Function, "", ""), State: decoded(t, `{"function_name":"f",`+member("last_modified", date(stated))+"}")}
	w, err := declared.Project(inputs, func(ref collectors.Ref) collectors.Reply {
		if ref.Kind != collectors.Function {
			return collectors.Reply{Status: collectors.Absent}
		}
		return collectors.Reply{Status: collectors.Found, Body: []byte(`{"Tags":{"team":"a"},"Configuration":{"FunctionName":"f","Timeout":60,` +
			`"Environment":{"Variables":{"KEY":"x"}},` + member("LastModified", date(modified)) + "}}")}
	})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func edit(who, request string) write {
	return onFunction(who, "UpdateFunctionConfiguration20150331v2", request, "")
}

func TestWhoBroughtAValue(t *testing.T) {
	const tagged = `{"resource":"arn:aws:lambda:us-east-1:123456789012:function:f",`
	tag := func(who, tags string) write {
		return write{who, "lambda:TagResource", tagged + `"tags":{` + tags + "}}", "null"}
	}
	untag := func(who, key string) write {
		return write{who, "lambda:UntagResource", tagged + `"tagKeys":["` + key + `"]}`, "null"}
	}
	timeout, team, gone := compare.Keys("timeout"), compare.Keys("tags", "team"), compare.Keys("tags", "gone")
	for name, c := range map[string]struct {
		path   compare.Path
		writes []write
		want   string
	}{
		"no record":              {timeout, nil, "nobody"},
		"an edit beside it":      {timeout, []write{edit("ann", `"timeout":60`), edit("bob", `"memorySize":256`)}, "ann"},
		"the same value again":   {timeout, []write{edit("ann", `"timeout":60`), edit("bob", `"timeout":60`)}, "ann"},
		"a broken run":           {timeout, []write{edit("ann", `"timeout":60`), edit("bob", `"timeout":9`), edit("cy", `"timeout":60`)}, "cy"},
		"a record that is late":  {timeout, []write{edit("ann", `"timeout":60`), edit("bob", `"timeout":9`)}, "nobody"},
		"a function made again":  {timeout, []write{edit("ann", `"timeout":60`), onFunction("bob", "DeleteFunction", "", ""), onFunction("cy", "CreateFunction", `"timeout":60`, "")}, "cy"},
		"a value that stood":     {timeout, []write{onFunction("ann", "UpdateFunctionCode", "", `"timeout":60`), edit("bob", `"timeout":60`)}, "nobody"},
		"a tag":                  {team, []write{tag("ann", `"team":"a"`), tag("bob", `"other":"b"`), untag("cy", "other")}, "ann"},
		"a tag that was removed": {gone, []write{tag("ann", `"gone":"a"`), untag("bob", "gone"), untag("cy", "gone")}, "bob"},
	} {
		if got := spell(historyOf(t, c.writes...).Value(function(t, 0, 0), c.path, noon.Add(time.Hour))); got != c.want {
			t.Errorf("%s is blamed on %q, want %q", name, got, c.want)
		}
	}
}

func TestWhoCouldHaveBroughtAWithheldValue(t *testing.T) {
	const variables = `"environment":{}`
	created := onFunction("tf", "CreateFunction", variables, "")
	for name, c := range map[string]struct {
		writes           []write
		stated, modified time.Duration
		want             string
	}{
		"everyone since its creation":      {[]write{created, edit("ann", variables), edit("bob", variables)}, 0, 2 * time.Minute, "bob? ann"},
		"not Terraform for creating it":    {[]write{created}, 0, 0, "nobody"},
		"everyone since an apply":          {[]write{edit("ann", variables), edit("tf", variables), edit("bob", variables)}, time.Minute, 2 * time.Minute, "bob?"},
		"an apply that the state lacks":    {[]write{edit("tf", variables), edit("tforger", variables), edit("bob", variables)}, 0, 2 * time.Minute, "bob? tforger"},
		"nobody while the record may come": {[]write{edit("ann", variables)}, 0, 55 * time.Minute, "nobody"},
	} {
		w := function(t, c.stated, c.modified)
		if got := spell(historyOf(t, c.writes...).Value(w, compare.Keys("environment", "variables", "KEY"), noon.Add(time.Hour))); got != c.want {
			t.Errorf("%s: it is blamed on %q, want %q", name, got, c.want)
		}
	}
}

func TestWhoDeletedAnObject(t *testing.T) {
	statement, alias := object(collectors.FunctionPolicy, "", "s"), object(collectors.Alias, "live", "")
	const own = `"statementId":"s"`
	removed, deleted := onFunction("ann", "RemovePermission", own, ""), onFunction("bob", "DeleteFunction", "", "")
	for name, c := range map[string]struct {
		object resource.Object
		writes []write
		want   string
	}{
		"before its function went": {statement, []write{removed, deleted}, "ann"},
		"with its function":        {alias, []write{deleted}, "bob"},
		"another statement":        {statement, []write{onFunction("ann", "RemovePermission", `"statementId":"t"`, "")}, "nobody"},
		"another alias":            {alias, []write{onFunction("ann", "DeleteAlias", `"name":"trial"`, "")}, "nobody"},
		"a version":                {alias, []write{onFunction("ann", "DeleteFunction", `"qualifier":"3"`, "")}, "nobody"},
		"added again since":        {statement, []write{removed, onFunction("cy", "AddPermission", own, "")}, "nobody"},
		"a policy without it":      {statement, []write{wholePolicy("cy", `{"Sid":"t"}`), wholePolicy("dan", `{"Sid":"u"}`)}, "cy"},
	} {
		if got := spell(historyOf(t, c.writes...).Absence(c.object)); got != c.want {
			t.Errorf("%s: it is blamed on %q, want %q", name, got, c.want)
		}
	}
}

func TestWhoUploadedTheCode(t *testing.T) {
	upload := func(who, digest string) write {
		return onFunction(who, "UpdateFunctionCode", "", member("codeSha256", digest))
	}
	for name, c := range map[string]struct {
		writes   []write
		want     string
		isUpload bool
	}{
		"the first of a run":        {[]write{upload("ann", "old"), upload("bob", "new"), upload("cy", "new")}, "bob", true},
		"its first package again":   {[]write{onFunction("ann", "CreateFunction", "", member("codeSha256", "new")), upload("bob", "new")}, "ann", false},
		"other code since":          {[]write{upload("ann", "new"), upload("bob", "old")}, "nobody", false},
		"a record with no response": {[]write{onFunction("ann", "UpdateFunctionCode", "", "")}, "ann?", false},
	} {
		if b := historyOf(t, c.writes...).Code(object(collectors.Function, "", ""), "new"); spell(b) != c.want || IsUpload(b.Author) != c.isUpload {
			t.Errorf("%s: it is blamed on %q, and IsUpload is %t", name, spell(b), IsUpload(b.Author))
		}
	}
}
