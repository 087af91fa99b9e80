package attribution

import (
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/resource"
)

var (
	home = collectors.Place{Account: "123456789012", Region: "us-east-1"}
	noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
)

// write is one call. A caller whose name starts with "tf" sends Terraform's user agent.
type write struct{ who, action, request, response string }

// onFunction is a call on the function f, with the members of its request and its response.
func onFunction(who, event, request, response string) write {
	w := write{who, "lambda:" + event, "{" + strings.TrimSuffix(`"functionName":"f",`+request, ",") + "}", "null"}
	if response != "" {
		w.response = "{" + response + "}"
	}
	return w
}

func (w write) call(t *testing.T, at time.Time) *Call {
	t.Helper()
	service, event, _ := strings.Cut(w.action, ":")
	agent := "aws-cli/2"
	if strings.HasPrefix(w.who, "tf") {
		agent = "Terraform/1.11.4"
	}
	call := Parse(fmt.Appendf(nil, `{"eventID":%q,"eventTime":%q,"eventSource":"%s.amazonaws.com","eventName":%q,"userAgent":%q,`+
		`"userIdentity":{"arn":"user/%s"},"requestParameters":%s,"responseElements":%s}`,
		fmt.Sprint(w, at), at.Format(time.RFC3339), service, event, agent, w.who, w.request, w.response), home)
	if call == nil {
		t.Fatalf("%+v is no call", w)
	}
	return call
}

// historyOf dates the calls a minute apart, from noon on.
func historyOf(t *testing.T, writes ...write) (h History) {
	t.Helper()
	for i, w := range writes {
		h = append(h, w.call(t, noon.Add(time.Duration(i)*time.Minute)))
	}
	return h
}

// spell gives the author, with "?" for a match by object, and then the suspects.
func spell(b Blame) string {
	if b.Author == nil {
		return "nobody"
	}
	text := path.Base(b.Author.Principal)
	if b.Author.Match == finding.MatchObject {
		text += "?"
	}
	for _, suspect := range b.Earlier {
		text += " " + path.Base(suspect.Principal)
	}
	return text
}

func object(kind collectors.Kind, qualifier, part string) resource.Object {
	return resource.Object{Ref: collectors.Ref{Place: home, Kind: kind, Name: "f", Qualifier: qualifier}, Part: part}
}

func member(name, text string) string { return strconv.Quote(name) + ":" + strconv.Quote(text) }

func decoded(t *testing.T, text string) (members map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &members); err != nil {
		t.Fatal(err)
	}
	return members
}
