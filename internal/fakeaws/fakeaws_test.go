package fakeaws_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/ecr"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
)

// The Lambda, ECR and Image Builder reads are exercised by the tests of collectors.
const world = `{
	"123456789012/us-east-1": {"objects": {
		"states/env/a b.tfstate": {"content": "b25l"}, "states/env/c.tfstate": {"content": "dHdv"},
		"states/top.tfstate": {"content": ""}, "states-2/env/other": {"content": ""}}},
	"210987654321/eu-west-1": {"functions": {"api": {"Configuration": {"FunctionName": "api", "MemorySize": 512}}}}
}`

func standIn(t *testing.T, options fakeaws.Options) *fakeaws.AWS {
	t.Helper()
	a, err := fakeaws.New([]byte(world), options)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func code(err error) string {
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		return api.ErrorCode()
	}
	return ""
}

func TestEveryCaseLoads(t *testing.T) {
	files, _ := filepath.Glob("../../testdata/cases/*/live.json")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	a := standIn(t, fakeaws.Options{})
	for _, file := range files {
		live, err := os.ReadFile(file)
		if err := errors.Join(err, a.SetWorld(live)); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
	if a.SetWorld([]byte(`{"x":`)) == nil {
		t.Error("a torn file was accepted")
	}
}

func TestAssumedRoleLandsInItsAccount(t *testing.T) {
	a := standIn(t, fakeaws.Options{})
	cfg, input := a.Config(), &lambda.GetFunctionInput{FunctionName: new("api")}
	cfg.Region = "eu-west-1"
	if _, err := lambda.NewFromConfig(cfg).GetFunction(t.Context(), input); code(err) != "ResourceNotFoundException" {
		t.Errorf("in the default account: %v", err)
	}
	cfg.Credentials = stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), "arn:aws:iam::210987654321:role/audit",
		func(o *stscreds.AssumeRoleOptions) { o.ExternalID = new("handshake") })
	reply, err := lambda.NewFromConfig(cfg).GetFunction(t.Context(), input)
	if err != nil || *reply.Configuration.MemorySize != 512 {
		t.Fatalf("in the role's account: %v", err)
	}
	if ids := a.Stats().ExternalIDs; !slices.Equal(ids, []string{"handshake"}) {
		t.Errorf("external ids: %v", ids)
	}
}

func TestS3Objects(t *testing.T) {
	client, ctx := s3.NewFromConfig(standIn(t, fakeaws.Options{}).Config()), t.Context()
	bucket, key := new("states"), new("env/a b.tfstate")
	got, err := client.GetObject(ctx, &s3.GetObjectInput{Bucket: bucket, Key: key})
	if err != nil {
		t.Fatal(err)
	}
	if content, _ := io.ReadAll(got.Body); string(content) != "one" {
		t.Errorf("content: %q", content)
	}
	if _, err := client.GetObject(ctx, &s3.GetObjectInput{Bucket: bucket, Key: key, IfNoneMatch: got.ETag}); code(err) != "NotModified" {
		t.Errorf("unchanged: %v", err)
	}
	if _, err := client.GetObject(ctx, &s3.GetObjectInput{Bucket: bucket, Key: new("gone")}); code(err) != "NoSuchKey" {
		t.Errorf("missing: %v", err)
	}
	if head, err := client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: bucket, Key: key}); err != nil || *head.ETag != *got.ETag || *head.ContentLength != 3 {
		t.Errorf("head: %+v, %v", head, err)
	}
	if head, err := client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: bucket}); err != nil || *head.BucketRegion != "us-east-1" {
		t.Errorf("bucket: %+v, %v", head, err)
	}
}

func TestS3Listing(t *testing.T) {
	client := s3.NewFromConfig(standIn(t, fakeaws.Options{PageCap: 1}).Config())
	for _, test := range []struct {
		prefix, delimiter string
		want              []string
	}{
		{"", "", []string{"env/a b.tfstate", "env/c.tfstate", "top.tfstate"}},
		{"env/", "/", []string{"env/a b.tfstate", "env/c.tfstate"}},
		{"", "/", []string{"env/", "top.tfstate"}},
	} {
		var got []string
		pages := s3.NewListObjectsV2Paginator(client, &s3.ListObjectsV2Input{Bucket: new("states"), Prefix: &test.prefix, Delimiter: &test.delimiter})
		for pages.HasMorePages() {
			page, err := pages.NextPage(t.Context())
			if err != nil || *page.KeyCount != 1 {
				t.Fatalf("page %+v, %v", page, err)
			}
			for _, object := range page.Contents {
				got = append(got, *object.Key)
			}
			for _, common := range page.CommonPrefixes {
				got = append(got, *common.Prefix)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("prefix %q, delimiter %q: %v", test.prefix, test.delimiter, got)
		}
	}
}

func TestWritesAreRefusedAndRecorded(t *testing.T) {
	a, ctx := standIn(t, fakeaws.Options{}), t.Context()
	_, first := lambda.NewFromConfig(a.Config()).DeleteFunction(ctx, &lambda.DeleteFunctionInput{FunctionName: new("api")})
	_, second := ecr.NewFromConfig(a.Config()).DeleteRegistryPolicy(ctx, nil)
	_, third := s3.NewFromConfig(a.Config()).DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: new("states"), Key: new("top.tfstate")})
	want := []string{"lambda DELETE /2015-03-31/functions/api", "ecr DeleteRegistryPolicy", "s3 DELETE /states/top.tfstate"}
	if got := a.Stats().Unknown; first == nil || second == nil || third == nil || !slices.Equal(got, want) {
		t.Errorf("recorded %q; errors %v, %v, %v", got, first, second, third)
	}
}

// STS names its operation in the body, and tests kill the daemon at any moment.
func TestACallThatIsCutOffIsNoWrite(t *testing.T) {
	const body = "Action=GetSessionToken"
	a := standIn(t, fakeaws.Options{})
	for _, arrived := range []string{"", body[:10], body} {
		call, reply := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(arrived)), httptest.NewRecorder()
		call.ContentLength = int64(len(body))
		call.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=KEY/20260101/us-east-1/sts/aws4_request")
		if a.ServeHTTP(reply, call); reply.Code != http.StatusBadRequest {
			t.Errorf("status %d", reply.Code)
		}
	}
	if got := a.Stats().Unknown; !slices.Equal(got, []string{"sts GetSessionToken"}) {
		t.Errorf("recorded %q", got)
	}
}

func TestQuotaBuckets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := standIn(t, fakeaws.Options{Quotas: true})
		client := lambda.NewFromConfig(a.Config(), func(o *lambda.Options) { o.Retryer = aws.NopRetryer{} })
		for range 2 {
			for range 20 {
				_, _ = client.GetFunction(t.Context(), &lambda.GetFunctionInput{FunctionName: new("api")})
				_, _ = client.GetPolicy(t.Context(), &lambda.GetPolicyInput{FunctionName: new("api")})
				_, _ = client.ListFunctions(t.Context(), nil)
				_, _ = client.ListCodeSigningConfigs(t.Context(), nil)
			}
			time.Sleep(time.Second)
		}
		// Each second, 5 over GetPolicy's 15 and 25 over the shared 15.
		if stats := a.Stats(); stats.Total != 160 || stats.Throttled != 60 {
			t.Errorf("%d of %d calls were throttled", stats.Throttled, stats.Total)
		}
	})
}

func TestInjectedFailuresSpareTheFifthAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := standIn(t, fakeaws.Options{FailEvery: 1})
		client := ecr.NewFromConfig(a.Config(), func(o *ecr.Options) { o.RetryMaxAttempts = 8 })
		if _, err := client.DescribeRegistry(t.Context(), nil); err != nil || a.Stats().Total != 5 {
			t.Errorf("%v after %d attempts", err, a.Stats().Total)
		}
	})
}
