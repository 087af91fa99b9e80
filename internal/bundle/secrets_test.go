package bundle_test

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
)

const (
	stateFile = "terraform.tfstate"
	liveFile  = "live.json"
)

// function is a case of one function, whose code has drifted.
func function(t *testing.T) *story {
	t.Parallel()
	return load(t, "lambda-code-replaced")
}

func (s *story) variables(stated, live string) {
	s.edit(stateFile, `"environment": \[\]`, `"environment": [{"variables": {`+stated+`}}]`)
	s.addToReply(`"Environment": {"Variables": {` + live + `}}`)
}

func (s *story) addToReply(members string) {
	s.edit(liveFile, `"Timeout": 3,`, `"Timeout": 3, `+members+",")
}

func (s *story) describe(stated, live string) {
	s.edit(stateFile, `"description": ""`, `"description": "`+stated+`"`)
	s.edit(liveFile, `"Description": ""`, `"Description": "`+live+`"`)
}

func (s *story) mark(attributes ...string) {
	for i, name := range attributes {
		attributes[i] = `[{"type": "get_attr", "value": "` + name + `"}]`
	}
	s.edit(stateFile, `"sensitive_attributes": \[\]`, `"sensitive_attributes": [`+strings.Join(attributes, ",")+"]")
}

// wantKept checks that the bundle gives these paths' findings and the code's, with their ids, and has none of the secrets.
func (s *story) wantKept(mode int, paths []string, secrets ...string) (evidence string) {
	s.t.Helper()
	audited, saved := s.record(mode)
	var found []string
	for _, f := range audited {
		found = append(found, f.Path)
	}
	if slices.Sort(found); !slices.Equal(found, slices.Sorted(slices.Values(append(paths, "code_sha256")))) {
		s.t.Errorf("the audit found %q", found)
	}
	if got := outline(replay(s.t, saved.Zip)); !slices.Equal(got, outline(audited)) || saved.Differences != nil {
		s.t.Errorf("%q; a replay gives %q, want %q", saved.Differences, got, outline(audited))
	}
	wantNone(s.t, saved.Zip, secrets...)
	return unpack(s.t, saved.Zip)["evidence.json"]
}

func TestStandInsKeepEqualAndUnequalApartAndNothingElse(t *testing.T) {
	s, long := function(t), strings.Repeat("very-long-", 40)
	s.variables(`"A": "q!", "B": "`+long+`", "C": "was-4417", "D": "true", "PORT": "48151"`, `"A": "q!", "B": "`+long+`", "C": "now-9921", "D": "false", "PORT": "48151"`)
	s.edit("main.tf", `runtime `, `environment { variables = { A = "q!", B = "`+long+`", C = "was-4417", D = true, PORT = 48151 } }`+"\nruntime ")
	standIns := func() map[string]bool {
		evidence := s.wantKept(withConfig, []string{"environment.variables.C", "environment.variables.D"}, "q!", "very-long", "was-4417", "now-9921", `"48151"`)
		all := map[string]bool{}
		for _, match := range regexp.MustCompile(`"(?:A|B|C|D|PORT)": "?([^",\n]*)`).FindAllStringSubmatch(evidence, -1) {
			if all[match[1]] = true; !regexp.MustCompile(`^stand-in-\w{12}$`).MatchString(match[1]) {
				t.Errorf("%s is no stand-in", match[0])
			}
		}
		return all
	}
	first, second := standIns(), standIns()
	if len(first) != 7 {
		t.Errorf("%d stand-ins for 7 values", len(first))
	}
	for standIn := range first {
		if second[standIn] {
			t.Errorf("%s is in two bundles, so it follows from its secret", standIn)
		}
	}
}

func TestASecretGoesWhereverItIsQuoted(t *testing.T) {
	s := function(t)
	const secret, word = "tok/5e+c7 et", "correcthorse"
	variables := `"TOKEN": "` + secret + `", "WORD": "` + word + `", "SERVICE": "refunds", "REGION": "us-east-1", "PACKAGE": "Active"`
	s.variables(variables, variables)
	quoted := "uses " + secret + " and " + word + ", ?t=tok%2F5e%2Bc7+et, " + base64.StdEncoding.EncodeToString([]byte("x="+secret+";")) +
		" https://b.s3.invalid/k?X-Amz-Signature=link-secret postgres://app:url-secret@db/x AKIAIOSFODNN7EXAMPLE"
	s.describe("", quoted)
	s.addToReply(`"Novelty": {"Key": "unknown-secret", "List": ["k9!"]}, "ConfigSha256": "hash-of-variables"`)
	s.wantKept(stateOnly, []string{"description"},
		secret, word, "tok%2F5e", "link-secret", "url-secret", "AKIAIOSFODNN7EXAMPLE", "unknown-secret", "k9!", "hash-of-variables")
}

func TestAWordThatACheckNeedsIsReplacedOnlyWhereItIsSecret(t *testing.T) {
	s := function(t)
	const variables = `"ON_ERROR": "Failed", "WORD": "correcthorse"`
	s.variables(variables, variables)
	s.describe("correcthorse", "correcthorse")
	s.edit(liveFile, `"LastUpdateStatus": "Successful"`, `"LastUpdateStatus": "Failed"`)
	s.wantKept(stateOnly, []string{"last_update_status"}, "correcthorse", `"ON_ERROR": "Failed"`)
}

func TestAMarkCoversAWSsSideAndThePast(t *testing.T) {
	s := function(t)
	s.describe("old!", "new!")
	s.edit(stateFile, `"memory_size": 128`, `"memory_size": 3071`)
	s.edit(liveFile, `"MemorySize": 128`, `"MemorySize": 3071`)
	s.edit(stateFile, `"tags": null,\s+"tags_all": \{\}`, `"tags": {"heron": "x!"}, "tags_all": {"heron": "x!"}`)
	s.edit(liveFile, `"Code": \{`, `"Tags": {"heron": "y!", "egret": "z!"}, "Code": {`)
	s.mark("description", "memory_size", "tags")
	for _, description := range []string{"earlier-secret", "new!"} {
		s.calls = append(s.calls, fakeaws.Call{
			Action: "lambda:UpdateFunctionConfiguration20150331v2", Principal: "arn:aws:iam::123456789012:user/oncall",
			Request:  `{"functionName": "refunds", "description": "` + description + `"}`,
			Response: `{"environment": {"variables": {"GONE": "trail-secret"}}}`,
		})
	}
	evidence := s.wantKept(stateOnly, []string{"description", "tags"},
		"old!", "new!", ": 3071", `"3071"`, "heron", "egret", "x!", "y!", "z!", "earlier-secret", "trail-secret")
	if !strings.Contains(evidence, "user/oncall") {
		t.Error("the calls are not in the evidence")
	}
}

func TestAnEarlierValueOfASensitiveTagGoes(t *testing.T) {
	s := function(t)
	s.variables(`"TIMEOUT": "5"`, `"TIMEOUT": "5"`)
	s.edit(stateFile, `"timeout": 3`, `"timeout": 4`)
	s.edit(stateFile, `"tags": null,\s+"tags_all": \{\}`, `"tags": {"Timeout": "x!"}, "tags_all": {"Timeout": "x!"}`)
	s.edit(liveFile, `"Code": \{`, `"Tags": {"Timeout": "x!"}, "Code": {`)
	s.edit(stateFile, `"sensitive_attributes": \[\]`,
		`"sensitive_attributes": [[{"type": "get_attr", "value": "tags"}, {"type": "index", "value": {"value": "Timeout", "type": "string"}}]]`)
	const oncall, function = "arn:aws:iam::123456789012:user/oncall", "arn:aws:lambda:us-east-1:123456789012:function:refunds"
	s.calls = []fakeaws.Call{
		{Action: "lambda:TagResource20170331v2", Principal: oncall, Request: `{"resource": "` + function + `", "tags": {"Timeout": "w!", "Team": "open"}}`},
		{Action: "lambda:UpdateFunctionConfiguration20150331v2", Principal: oncall, Request: `{"functionName": "refunds", "timeout": 3}`},
	}
	evidence := s.wantKept(stateOnly, []string{"timeout"}, "x!", "w!")
	if !strings.Contains(evidence, `"Team": "open"`) {
		t.Error("the tag that is no secret is gone too")
	}
}

func TestASensitiveNameGoesFromARNsAndLinks(t *testing.T) {
	s := function(t)
	s.edit(stateFile, `"function_name": "refunds"`, `"function_name": "k7x"`)
	s.edit(stateFile, `"id": "refunds"`, `"id": "k7x"`)
	s.edit(stateFile, `(function:|/aws/lambda/)refunds`, "${1}k7x")
	s.edit(liveFile, `("|function:|/aws/lambda/)refunds`, "${1}k7x")
	s.mark("function_name")
	s.wantKept(stateOnly, nil, `"k7x`, ":k7x", "/k7x")
}

func TestASensitiveDocumentIsStillComparedByMeaning(t *testing.T) {
	t.Parallel()
	s := load(t, "ecr-count-number-console")
	s.mark("policy")
	audited, saved := s.record(stateOnly)
	if got := outline(replay(t, saved.Zip)); len(got) == 0 || !slices.Equal(got, outline(audited)) {
		t.Errorf("a replay gives %q, want %q", got, outline(audited))
	}
	wantNone(t, saved.Zip, "sinceImagePushed", "expire")
}

func TestASensitiveHashGoesFromTheLocalPackagesDigestToo(t *testing.T) {
	s := function(t)
	hash := regexp.MustCompile(`"source_code_hash": "([^"]+)"`).FindSubmatch(s.files[stateFile].Data)[1]
	s.mark("source_code_hash")
	s.wantKept(withConfig, nil, string(hash))
}

func TestAShortSensitiveKeyStillNamesItsObject(t *testing.T) {
	t.Parallel()
	s := load(t, "code-s3-overwritten")
	key := regexp.QuoteMeta(string(regexp.MustCompile(`"s3_key": "([^"]+)"`).FindSubmatch(s.files[stateFile].Data)[1]))
	for _, name := range []string{stateFile, liveFile, "main.tf"} {
		s.edit(name, key, "k!7")
	}
	s.mark("s3_key")
	s.wantKept(withConfig, nil, "k!7")
}

func TestUserDataGoes(t *testing.T) {
	t.Parallel()
	s, data := load(t, "imagebuilder-clean-everything"), regexp.MustCompile(`"userDataOverride": "([^"]+)"`)
	stated := string(data.FindSubmatch(s.files[liveFile].Data)[1])
	s.edit(liveFile, data.String(), `"userDataOverride": "`+base64.StdEncoding.EncodeToString([]byte("#!/bin/sh\necho boot-secret"))+`"`)
	audited, saved := s.record(withPlan)
	if got := spell(t, replay(t, saved.Zip)); len(audited) == 0 || got != spell(t, audited) {
		t.Errorf("a replay gives\n%s\nwant\n%s", got, spell(t, audited))
	}
	wantNone(t, saved.Zip, stated, "boot-secret")
}

func TestWhatAWSReadsOutOfASensitiveDocumentGoes(t *testing.T) {
	t.Parallel()
	s := load(t, "imagebuilder-clean-minimal")
	s.edit(liveFile, `"data": "`, `"parameters": [{"name": "Token", "type": "string", "defaultValue": ["default-secret"], "description": "or other-secret"}], `+
		`"changeDescription": "by hand", "data": "# default-secret or other-secret\n`)
	s.mark("data")
	audited, saved := s.record(stateOnly)
	if len(audited) == 0 || saved.Differences != nil {
		t.Errorf("%d findings, and the differences %q", len(audited), saved.Differences)
	}
	wantNone(t, saved.Zip, "default-secret", "other-secret")
}

func TestEachBrokerOfASensitiveListGoes(t *testing.T) {
	t.Parallel()
	s := load(t, "field-lambda-kafka-new-defaults")
	s.edit(stateFile, `"self_managed_event_source": \[\]`, `"self_managed_event_source": [{"endpoints": {"KAFKA_BOOTSTRAP_SERVERS": "heron:9092,egret:9092"}}]`)
	s.edit(liveFile, `"BatchSize": \d+`, `"BatchSize": 7, "SelfManagedEventSource": {"Endpoints": {"KAFKA_BOOTSTRAP_SERVERS": ["egret:9092", "heron:9092"]}}`)
	s.mark("self_managed_event_source")
	audited, saved := s.record(stateOnly)
	if len(audited) != 1 || saved.Differences != nil {
		t.Errorf("%d findings, and the differences %q", len(audited), saved.Differences)
	}
	wantNone(t, saved.Zip, "heron", "egret")
}
