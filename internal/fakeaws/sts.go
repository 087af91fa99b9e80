package fakeaws

import (
	"cmp"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
)

var stsRoutes = []route{named("GetCallerIdentity", getCallerIdentity), named("AssumeRole", assumeRole)}

func getCallerIdentity(r *request) (response, *fault) {
	caller := arn.ARN{Partition: cmp.Or(r.options.Partition, "aws"), Service: "iam", AccountID: r.account, Resource: "user/stand-in"}
	type result struct{ Account, Arn string }
	return sendXML("GetCallerIdentityResponse", struct{ GetCallerIdentityResult result }{result{r.account, caller.String()}})
}

// assumeRole hands out a key that ends in the role's account, so later calls land there.
func assumeRole(r *request) (response, *fault) {
	role, err := arn.Parse(r.query.Get("RoleArn"))
	if err != nil {
		return response{}, &fault{http.StatusBadRequest, "ValidationError", "RoleArn: " + err.Error()}
	}
	type credentials struct {
		AccessKeyID                               string `xml:"AccessKeyId"`
		SecretAccessKey, SessionToken, Expiration string
	}
	return sendXML("AssumeRoleResponse", struct {
		Credentials credentials `xml:"AssumeRoleResult>Credentials"`
	}{credentials{keyPrefix + role.AccountID, secret, secret, "2100-01-01T00:00:00Z"}})
}
