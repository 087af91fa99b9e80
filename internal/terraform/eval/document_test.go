package eval_test

import (
	"testing"
)

func TestDocumentsAreTheProvidersByteForByte(t *testing.T) {
	var answers map[string]string
	if err := decodeJSON(readFile(t, "testdata/documents/answers.json"), &answers); err != nil || len(answers) == 0 {
		t.Fatal(err)
	}
	for address, want := range answers {
		config := load(t, options(files{
			"main.tf":  string(readFile(t, "testdata/documents/main.tf")),
			"probe.tf": `resource "aws_x" "x" { v = ` + address + `.json }`,
		}))
		if got := configured(t, config, "aws_x.x").Values["v"]; got != want {
			t.Errorf("%s\n got %v\nwant %s", address, got, want)
		}
	}
}

func TestADocumentFollowsItsInputsAndNotTheState(t *testing.T) {
	for argument, want := range map[string]string{
		`sid = "S"`:            `"{\"Version\":\"2012-10-17\",\"Statement\":[{\"Sid\":\"S\",\"Effect\":\"Allow\"}]}"`,
		`sid = sensitive("S")`: `{"secret":"{\"Version\":\"2012-10-17\",\"Statement\":[{\"Sid\":\"S\",\"Effect\":\"Allow\"}]}"}`,
		`actions = [uuid()]`:   `"?"`,
		`actions = [null]`:     `"?"`,
		`added_later = true`:   `"?"`,
	} {
		config := load(t, options(files{"main.tf": `
data "aws_iam_policy_document" "d" {
  count = 1
  statement { ` + argument + ` }
}
resource "aws_x" "x" { v = try(data.aws_iam_policy_document.d[0].minified_json, "") }`,
		}), "data.aws_iam_policy_document.d[0]", `{"minified_json":"stale"}`)
		wantTree(t, argument, configured(t, config, "aws_x.x").Values["v"], want)
	}
}
