//go:build e2e

package e2e

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/aws/aws-sdk-go-v2/service/ecr"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
)

func TestEndToEnd(t *testing.T) {
	m, tfwitness := startMoto(t), build(t)
	t.Run("changes behind Terraform's back", func(t *testing.T) {
		t.Parallel()
		s := newStack(t, m, tfwitness, "shop", "E2E_CURRENT_PROVIDER")
		s.write(t, "code.zip", zipped(t, "approved"))
		s.createQueue(t, "orders")
		s.tofu(t, "apply", "-auto-approve")
		imageIsMissedUntilPushed(t, s)
		closeURL(t, s)
		freshStackIsClean(t, s)
		sweepMeetsMotosGaps(t, s)
		tamper(t, s)
		verdictsHold(t, s)
	})
	t.Run("the shipped modules", func(t *testing.T) {
		t.Parallel()
		shippedModulesAreValid(t, m)
	})
	t.Run("an edit that provider 5.21.0 swallows", func(t *testing.T) {
		t.Parallel()
		swallowedEditIsHidden(t, newStack(t, m, tfwitness, "retention", "E2E_OLD_PROVIDER"))
	})
}

// imageIsMissedUntilPushed uses that moto, unlike Lambda, makes a function of an image that is not there.
func imageIsMissedUntilPushed(t *testing.T, s *stack) {
	s.audit(t, "", findings, "aws_lambda_function.report image_uri: endangered, hidden", "aws_lambda_alias.live function_version: endangered, hidden",
		// moto makes no condition of either statement's, so both open more than the public URL.
		"aws_lambda_function_url.public policy[Sid=FunctionURLAllowInvokeAction]: drift, hidden lambda-url-statements-unwatched",
		"aws_lambda_function_url.public policy[Sid=FunctionURLAllowPublicAccess]: drift, hidden lambda-url-statements-unwatched")
	function, err := lambda.NewFromConfig(s.config()).GetFunction(t.Context(), &lambda.GetFunctionInput{FunctionName: new("report")})
	check(t, err)
	_, err = ecr.NewFromConfig(s.config()).PutImage(t.Context(), &ecr.PutImageInput{
		RepositoryName: new("shop/app"), ImageTag: new("v1"), ImageDigest: new("sha256:" + *function.Configuration.CodeSha256),
		ImageManifest: new(`{"mediaType":"application/vnd.oci.image.manifest.v1+json","layers":[]}`),
	})
	check(t, err)
}

// closeURL leaves the public URL's two statements behind, as the provider does.
func closeURL(t *testing.T, s *stack) {
	source, err := os.ReadFile(filepath.Join(s.dir, "lambda.tf"))
	check(t, err)
	s.write(t, "lambda.tf", bytes.Replace(source, []byte(`authorization_type = "NONE"`), []byte(`authorization_type = "AWS_IAM"`), 1))
	s.tofu(t, "apply", "-auto-approve")
}

func freshStackIsClean(t *testing.T, s *stack) {
	const resources = 22 // all but the role
	s.plan(t)
	s.run(t, clean, s.tfwitness, "audit")
	for _, flags := range []string{"", "--plan plan.json", "--state s3://states/shop.tfstate"} {
		if checked := s.audit(t, flags, clean).Resources.Checked; checked != resources {
			t.Errorf("audit %s checked %d resources, want %d", flags, checked, resources)
		}
	}
}

// sweepMeetsMotosGaps names where moto departs from AWS's documentation. Each
// finding is right for what moto says, and AWS would give only two of them.
func sweepMeetsMotosGaps(t *testing.T, s *stack) {
	want := []string{
		// moto shows an alias's policy and invoke configuration as the function's own.
		"aws_lambda_function.report policy[Sid=live]: unmanaged, unknown",
		"aws_lambda_function.report event_invoke_config: unmanaged, unknown",
		// These two are the provider's fault, and AWS would give them too.
		"aws_lambda_function.worker policy[Sid=FunctionURLAllowPublicAccess]: unmanaged, hidden lambda-url-statements-left",
		"aws_lambda_function.worker policy[Sid=FunctionURLAllowInvokeAction]: unmanaged, hidden lambda-url-statements-left",
	}
	// moto answers these reads with a bare 404, which must not pass for "nothing attached".
	for _, function := range []string{"api", "worker", "report"} {
		sorts := []string{"url", "provisioned_concurrency", "recursion_config"}
		if function != "report" { // an image brings its own runtime
			sorts = append(sorts, "runtime_management_config")
		}
		for _, sort := range sorts {
			want = append(want, "aws_lambda_function."+function+" "+sort+": unverified, unknown")
		}
	}
	s.audit(t, "--unmanaged", incomplete, want...)
}

func tamper(t *testing.T, s *stack) {
	functions, ctx := lambda.NewFromConfig(s.config()), t.Context()
	_, err := functions.UpdateFunctionCode(ctx, &lambda.UpdateFunctionCodeInput{FunctionName: new("api"), ZipFile: zipped(t, "hotfix")})
	check(t, err)
	_, err = functions.UpdateFunctionConfiguration(ctx, &lambda.UpdateFunctionConfigurationInput{FunctionName: new("worker"), MemorySize: new(int32(1024))})
	check(t, err)
	for _, grant := range []lambda.AddPermissionInput{
		{StatementId: new("events"), Principal: new("events.amazonaws.com"), SourceArn: new("arn:aws:events:us-east-1:123456789012:rule/other")},
		{StatementId: new("uploads"), Principal: new("s3.amazonaws.com")}, // without its source account
	} {
		grant.FunctionName, grant.Action = new("api"), new("lambda:InvokeFunction")
		_, err = functions.RemovePermission(ctx, &lambda.RemovePermissionInput{FunctionName: grant.FunctionName, StatementId: grant.StatementId})
		check(t, err)
		_, err = functions.AddPermission(ctx, &grant)
		check(t, err)
	}
	_, err = ecr.NewFromConfig(s.config()).PutLifecyclePolicy(ctx, &ecr.PutLifecyclePolicyInput{
		RepositoryName: new("shop/app"),
		LifecyclePolicyText: new(`{"rules":[{"rulePriority":1,"action":{"type":"expire"},
			"selection":{"tagStatus":"any","countType":"imageCountMoreThan","countNumber":3}}]}`),
	})
	check(t, err)
}

// verdictsHold checks the catalogue against a plan, and the plan against its apply.
func verdictsHold(t *testing.T, s *stack) {
	const (
		code      = "aws_lambda_function.api code_sha256: drift, hidden lambda-code-unwatched"
		condition = "aws_lambda_permission.uploads source_account: drift, hidden lambda-permission-condition-kept"
		memory    = "aws_lambda_function.worker memory_size: drift, "
		source    = "aws_lambda_permission.events source_arn: drift, "
		lifecycle = "aws_ecr_lifecycle_policy.app policy.rules[rulePriority=1].selection.countNumber: drift, "
	)
	s.audit(t, "", findings, code, condition, memory+"unknown", source+"unknown", lifecycle+"unknown")

	s.plan(t, "aws_lambda_function.worker", "aws_lambda_permission.events", "aws_ecr_lifecycle_policy.app")
	s.audit(t, "--plan plan.json", findings, code, condition, memory+"visible", source+"visible", lifecycle+"visible")

	s.tofu(t, "apply", "tfplan")
	// The apply copies the foreign digest into the state, so only the configuration still objects.
	s.audit(t, "", findings, strings.Replace(code, "drift", "unapplied", 1), condition)
}

func swallowedEditIsHidden(t *testing.T, s *stack) {
	s.tofu(t, "apply", "-auto-approve")
	s.audit(t, "", clean)

	source, err := os.ReadFile(filepath.Join(s.dir, "main.tf"))
	check(t, err)
	s.write(t, "main.tf", bytes.Replace(source, []byte(`["*-rc"]`), []byte(`["*-nightly"]`), 1))
	s.plan(t)

	const pattern = "aws_ecr_lifecycle_policy.builds policy.rules[rulePriority=1].selection.tagPatternList: unapplied, hidden ecr-lifecycle-tag-pattern"
	s.audit(t, "", findings, pattern)
	s.audit(t, "--plan plan.json", findings, pattern)
}

func zipped(t *testing.T, remark string) []byte {
	t.Helper()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	check(t, w.AddFS(fstest.MapFS{"main.py": {Data: []byte("# " + remark)}}))
	check(t, w.Close())
	return archive.Bytes()
}
