package attribution

import (
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/finding"
)

func recordWith(members string) []byte {
	return []byte(`{"eventID":"1","eventTime":"2026-03-04T05:01:44Z","eventSource":"lambda.amazonaws.com",` +
		`"eventName":"DeleteFunction20150331","requestParameters":{"functionName":"f"},` + members + "}")
}

func TestVia(t *testing.T) {
	const user = `"userIdentity":{"type":"IAMUser","arn":"a"},`
	for members, want := range map[string]finding.Via{
		user + `"userAgent":"APN/1.0 HashiCorp/1.0 Terraform/1.11.4 aws-sdk-go-v2/1.30"`:                       finding.ViaTerraform,
		user + `"userAgent":"aws-cli/2.32.3 md/Botocore#2","sessionCredentialFromConsole":"true"`:              finding.ViaCLI,
		user + `"userAgent":"aws-sdk-js/2","sessionCredentialFromConsole":"true"`:                              finding.ViaConsole,
		user + `"userAgent":"Boto3/1.34"`:                                                                      finding.ViaSDK,
		user + `"userAgent":"cloudformation.amazonaws.com"`:                                                    finding.ViaUnknown,
		`"userIdentity":{"arn":"a","invokedBy":"cloudformation.amazonaws.com"},"userAgent":"Terraform/1.11.4"`: finding.ViaCloudFormation,
		`"userIdentity":{"type":"AWSService","invokedBy":"lambda.amazonaws.com"}`:                              finding.ViaAWS,
		`"userIdentity":null`: finding.ViaAWS,
	} {
		if call := Parse(recordWith(members), collectors.Place{}); call == nil || call.Author.Via != want || call.Author.Principal == "" {
			t.Errorf("%s gives %+v, want %s", members, call, want)
		}
	}
}

func TestWhichMessagesAreHints(t *testing.T) {
	wrapped := func(source, members string) string {
		return `{"source":"` + source + `","account":"1","region":"r","detail":` + string(recordWith(members)) + "}"
	}
	const action = `{"source":"aws.ecr","detail-type":"ECR Image Action","account":"1","region":"r","detail":{"repository-name":"shop/app","result":"SUCCESS"}}`
	for body, want := range map[string]string{
		wrapped("aws.lambda", `"readOnly":false`):                                                               "f",
		wrapped("mine", `"readOnly":false`):                                                                     "",
		wrapped("aws.lambda", `"errorCode":"AccessDenied"`):                                                     "",
		wrapped("aws.lambda", `"eventName":"GetFunction"`):                                                      "",
		wrapped("aws.lambda", `"requestParameters":[1]`):                                                        "",
		wrapped("aws.lambda", `"eventName":"CreateEventSourceMapping20150331","responseElements":{"uUID":"u"}`): "u f",
		action: "shop/app", "[": "", "null": "",
	} {
		var names []string
		for _, family := range ParseMessage([]byte(body)).Families {
			names = append(names, family.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s is about %q, want %q", body, got, want)
		}
	}
}
