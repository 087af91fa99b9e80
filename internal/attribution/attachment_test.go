package attribution

import (
	"testing"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/resource"
)

func wholePolicy(who, statement string) write {
	return write{who, "lambda:PutResourcePolicy", `{"resourceArn":"arn:aws:lambda:us-east-1:123456789012:function:f",` +
		member("policy", `{"Statement":[`+statement+`]}`) + "}", "null"}
}

func TestWhoMadeAnAttachmentAsItIs(t *testing.T) {
	const (
		private, public, cors = `"authType":"AWS_IAM"`, `"authType":"NONE"`, `"cors":{"allowOrigins":["*"]}`
		link                  = `"functionUrl":"https://u"`
		shownURL              = `{"AuthType":"NONE","FunctionUrl":"https://u","Cors":{"AllowOrigins":["*"]}}`
		narrow, wide          = `{"Sid":"s","Principal":{"AWS":"1"}}`, `{"Sid":"s","Principal":"*"}`
		withToken             = `{"Sid":"s","Condition":{"StringEquals":{"lambda:EventSourceToken":`
		keepOne, keepTwo      = `{"rules":[{"countNumber":1}]}`, `{"rules":[{"countNumber":2}]}`
	)
	url, statement := object(collectors.FunctionURL, "", ""), object(collectors.FunctionPolicy, "", "s")
	create := func(who, sent string) write { return onFunction(who, "CreateFunctionUrlConfig", sent, sent+","+link) }
	update := func(who, sent string) write { return onFunction(who, "UpdateFunctionUrlConfig", sent, "") }
	add := func(who, text string) write {
		return onFunction(who, "AddPermission", `"statementId":"s"`, member("statement", text))
	}
	lifecycle := func(who, text string) write {
		return write{who, "ecr:PutLifecyclePolicy", `{"repositoryName":"f",` + member("lifecyclePolicyText", text) + "}", "null"}
	}
	for name, c := range map[string]struct {
		object resource.Object
		shown  string
		writes []write
		want   string
	}{
		"made in one call":            {url, shownURL, []write{create("ann", public+","+cors), update("bob", public+","+cors)}, "ann"},
		"a member is added":           {url, shownURL, []write{create("ann", public), update("bob", cors)}, "bob ann"},
		"and no response tells":       {url, shownURL, []write{onFunction("ann", "CreateFunctionUrlConfig", public, ""), update("bob", cors)}, "bob ann"},
		"and its record is late":      {url, shownURL, []write{create("ann", public)}, "nobody"},
		"an edit between two others":  {url, shownURL, []write{create("ann", private), update("bob", public), update("ann", cors)}, "ann bob ann"},
		"its creation is not read":    {url, shownURL, []write{update("bob", public)}, "bob"},
		"an edit of nothing shown":    {url, shownURL, []write{create("ann", public+","+cors), update("bob", `"invokeMode":"BUFFERED"`)}, "ann"},
		"a statement":                 {statement, wide, []write{add("ann", wide), wholePolicy("bob", wide)}, "ann"},
		"a statement is widened":      {statement, wide, []write{add("ann", narrow), wholePolicy("bob", wide)}, "bob"},
		"a statement's record lags":   {statement, wide, []write{add("ann", narrow)}, "nobody"},
		"a statement with a secret":   {statement, withToken + `"(sensitive)"}}}`, []write{add("ann", withToken+`"t"}}}`)}, "ann"},
		"a document":                  {object(collectors.LifecyclePolicy, "", ""), keepTwo, []write{lifecycle("ann", keepOne), lifecycle("bob", keepTwo)}, "bob"},
		"a document's record is late": {object(collectors.LifecyclePolicy, "", ""), keepTwo, []write{lifecycle("ann", keepTwo), lifecycle("bob", keepOne)}, "nobody"},
		"a setting": {object(collectors.Recursion, "", ""), `"Allow"`,
			[]write{onFunction("ann", "PutFunctionRecursionConfig", `"recursiveLoop":"Allow"`, "")}, "ann"},
	} {
		if got := spell(historyOf(t, c.writes...).Attachment(c.object, []byte(c.shown))); got != c.want {
			t.Errorf("%s: it is blamed on %q, want %q", name, got, c.want)
		}
	}
}
