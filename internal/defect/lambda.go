package defect

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/rule"
)

var lambdaDefects = []*Defect{
	{
		ID: "lambda-hash-never-matches", Types: []string{"aws_lambda_function", "aws_lambda_layer_version"},
		Fixed: "5.51.0", Verdict: finding.Fabricated,
		Summary: "The provider overwrites source_code_hash with AWS's digest, which this value can never equal, so every apply uploads the same code again.",
		Remedy:  "Upgrade the aws provider to 5.51.0 or later, or remove source_code_hash.",
		URL:     awsReports + "17989",
		cause:   func(c Case) string { return when(hashNeverMatches(c), "source_code_hash") },
	},
	{
		ID: "lambda-code-unwatched", Types: []string{"aws_lambda_function"}, Since: "5.51.0", Verdict: finding.Hidden,
		Summary: "The provider compares source_code_hash only with itself, so code replaced outside Terraform gives an empty plan.",
		Remedy:  "Find out who deployed it. Set code_sha256 (aws provider 6.27.0 or later) to have Terraform put your code back.",
		URL:     awsReports + "41092",
		covers: func(c Case, path compare.Path) bool {
			releasing := slices.ContainsFunc(c.Traits(path).Via, func(input string) bool { return c.edited(input) })
			// Until its next apply, an upgraded state has the digest in source_code_hash.
			return passes(path[:1], "code_sha256", "source_code_hash") && c.omits("code_sha256") && !releasing
		},
	},
	{
		ID: "lambda-published-unwatched", Types: []string{"aws_lambda_function", "awscc_lambda_function"}, Verdict: finding.Hidden,
		Summary: "Unqualified calls run $LATEST.PUBLISHED, but the provider reads only $LATEST.",
		Remedy:  "Find out who published it. Publish $LATEST again: aws lambda publish-version --publish-to LATEST_PUBLISHED.",
		covers: func(c Case, path compare.Path) bool {
			// Any pending change may publish again.
			return path[0].Key == "latest_published" && !c.Traits(path).Status && compare.Equal(c.Wanted, c.Stated)
		},
	},
	{
		ID: "lambda-json-logging-publish", Types: []string{"aws_lambda_function"}, Fixed: "6.2.0", Verdict: finding.Fabricated,
		Summary: "The provider hides the log levels that AWS fills in, but still counts them as a reason to publish.",
		Remedy:  "Set application_log_level and system_log_level, or upgrade the aws provider to 6.2.0 or later.",
		URL:     awsReports + "42181",
		cause: func(c Case) string {
			omitsLevel := c.omits("logging_config", "application_log_level") || c.omits("logging_config", "system_log_level")
			return when(omitsLevel && c.configured().Text("publish") == "true" && c.configured().Text("logging_config", "log_format") == "JSON",
				"logging_config")
		},
	},
	{
		ID: "lambda-empty-environment-publish", Types: []string{"aws_lambda_function"}, Verdict: finding.Fabricated,
		Summary: "AWS keeps no empty map of variables, and the provider counts its absence as a reason to publish.",
		Remedy:  "Leave the environment block out when there are no variables, for instance with a dynamic block.",
		URL:     awsReports + "43763",
		cause: func(c Case) string {
			variables, isMap := c.configured().Get("environment", "variables").(map[string]any)
			return when(isMap && len(variables) == 0 && c.configured().Text("publish") == "true" && c.State.Get("environment", "variables") == nil,
				"environment")
		},
	},
	{
		ID: "lambda-omitted-stays-on", Types: []string{"aws_lambda_function"}, Verdict: finding.Hidden,
		Summary: "The provider takes an omitted log setting, tracing mode, architecture or storage size to mean whatever AWS holds.",
		Remedy:  "Write the value that you want into the configuration.",
		covers: func(c Case, path compare.Path) bool {
			if passes(path, "application_log_level", "system_log_level") {
				format := compare.Keys("logging_config", "log_format")
				return c.omits("logging_config", path[len(path)-1].Key) &&
					(c.omits("logging_config") || compare.Equal(c.Wanted.At(format), c.Live.At(format)))
			}
			return c.omitsOneOf(path, "tracing_config", "architectures", "ephemeral_storage", "logging_config") ||
				passes(path, "log_group") && c.omits("logging_config", "log_group")
		},
	},
	{
		ID: "lambda-permission-condition-kept", Types: []string{"aws_lambda_permission"}, Verdict: finding.Hidden,
		Summary: "When a condition vanishes from the statement, the provider keeps it in the state.",
		Remedy:  "Apply with -replace on this resource.",
		covers:  conditionVanished,
	},
	{
		ID: "lambda-permission-spelling", Types: []string{"aws_lambda_permission"}, Verdict: finding.Fabricated, Replaces: true,
		Summary: "The provider reads an account id or a qualified ARN back in another spelling, and replaces the permission over it.",
		Remedy:  "Give principal as the account's root ARN, and an alias or version in qualifier.",
		URL:     awsReports + "30722",
		cause: func(c Case) string {
			if principal := c.configured().Text("principal"); principal != "" && strings.HasSuffix(c.State.Text("principal"), "::"+principal+":root") {
				return "principal"
			}
			_, qualifier := rule.SplitLambdaName(c.configured().Text("function_name"))
			return when(qualifier != "" && c.edited("function_name"), "function_name")
		},
	},
	{
		ID: "lambda-layer-first-statement", Types: []string{"aws_lambda_layer_version_permission"}, Verdict: finding.Fabricated, Replaces: true,
		Summary: "The provider reads the first statement of a layer's policy for every permission on that layer.",
		Remedy:  "Keep one permission per layer version, or put statement_id and principal under ignore_changes.",
		URL:     awsReports + "21917",
		cause: func(c Case) string {
			read := c.State
			if c.Change != nil {
				read = c.Change.Before
			}
			return when(read.Text("statement_id") != "" && read.Text("statement_id") != c.Object.Part, "statement_id")
		},
	},
	{
		ID: "lambda-url-statements-left", Types: []string{"aws_lambda_function", "aws_lambda_alias"}, Verdict: finding.Hidden,
		Summary: "The provider adds this statement along with a public URL, records it nowhere, and never removes it.",
		Remedy:  "Remove it with aws lambda remove-permission.",
		URL:     awsReports + "35920",
		covers:  isURLStatement,
	},
	{
		ID: "lambda-url-never-opened", Types: []string{"aws_lambda_function_url"}, Verdict: finding.Hidden,
		Summary: "The provider adds the statements that let the public in only when it creates a URL, and never looks at them again.",
		Remedy:  `Add an aws_lambda_permission for lambda:InvokeFunctionUrl with principal "*", and one for lambda:InvokeFunction with invoked_via_function_url.`,
		URL:     awsReports + "28817",
		covers:  func(_ Case, path compare.Path) bool { return path[0].Key == "public_access" },
	},
	{
		ID: "lambda-url-statements-unwatched", Types: []string{"aws_lambda_function_url"}, Verdict: finding.Hidden,
		Summary: "The provider adds this statement along with a public URL, records it nowhere, and never reads it back.",
		Remedy:  "Find out who changed it. Remove it with aws lambda remove-permission, and declare what the URL needs as aws_lambda_permission.",
		URL:     awsReports + "38260",
		covers:  isURLStatement,
	},
	{
		ID: "lambda-mapping-zero-never-sent", Types: []string{"aws_lambda_event_source_mapping"}, Verdict: finding.Hidden,
		Summary: "The provider stores 0 for a setting that AWS leaves out, so it sees no change when the configuration asks for 0.",
		Remedy:  "Set it with aws lambda update-event-source-mapping, or apply another value first and then 0.",
		covers: func(c Case, path compare.Path) bool {
			return c.configured().Text(path[0].Key) == "0" && c.State.Text(path[0].Key) == "0" && !c.Live.At(path).Written()
		},
	},
	{
		ID: "lambda-mapping-omitted-stays", Types: []string{"aws_lambda_event_source_mapping"}, Verdict: finding.Hidden,
		Summary: "The provider takes an omitted retry limit, record age or parallelization factor to mean whatever AWS holds.",
		Remedy:  "Write the value that you want into the configuration: -1 is no limit.",
		covers: func(c Case, path compare.Path) bool {
			return c.omittedAlone(path, "maximum_retry_attempts", "maximum_record_age_in_seconds", "parallelization_factor")
		},
	},
	{
		ID: "lambda-source-access-never-cleared", Types: []string{"aws_lambda_event_source_mapping"}, Verdict: finding.Ineffective,
		Summary: "The provider's update sends nothing that would clear the last source_access_configuration.",
		Remedy:  "Apply with -replace on this resource.",
		covers: func(c Case, path compare.Path) bool {
			return c.omitsOneOf(path, "source_access_configuration")
		},
	},
}

func isURLStatement(_ Case, path compare.Path) bool {
	return path[0].Key == "policy" && strings.HasPrefix(path[len(path)-1].Label, "Sid=FunctionURLAllow")
}

func hashNeverMatches(c Case) bool {
	hash, isSet := c.configured().Get("source_code_hash").(string)
	live := c.Live.At(compare.Keys("source_code_hash")).Value()
	if !isSet || live == nil || hash == live || live != c.State.Text("source_code_hash") {
		return false
	}
	if filename := c.configured().Text("filename"); filename != "" {
		if local, readable := c.Config.Digest(filename); readable && local != live {
			// The upload is of other code, whatever sets it off.
			return false
		}
	}
	if digest, err := base64.StdEncoding.DecodeString(hash); err != nil || len(digest) != sha256.Size {
		// An image's digest is hex, so there another hex digest is a release.
		return c.State.Text("package_type") != "Image" || len(hash) != 2*sha256.Size
	}
	// Signing changes the package, so a digest of the source never matches. A
	// local file is uploaded as it is, signed or not.
	return c.State.Text("signing_job_arn") != "" && c.omits("filename") && !c.edited("s3_key") && !c.edited("s3_object_version")
}

// conditionOperators groups a permission's attributes by the operator that holds them.
var conditionOperators = map[string][]string{
	"ArnLike":      {"source_arn"},
	"Bool":         {"invoked_via_function_url"},
	"StringEquals": {"source_account", "principal_org_id", "event_source_token", "function_url_auth_type"},
}

// conditionVanished holds when the provider sees none of what differs, since any
// change that it does see replaces the permission.
func conditionVanished(c Case, path compare.Path) bool {
	seen := func(other compare.Path) bool { return !operatorGone(c, other) && !c.Traits(other).Inexpressible }
	return operatorGone(c, path) && compare.Equal(c.Wanted, c.Stated) && !slices.ContainsFunc(c.Differences(c.Stated), seen)
}

// operatorGone holds when an attribute's whole operator is gone: while that has
// any key, the provider reads all its attributes.
func operatorGone(c Case, path compare.Path) bool {
	isHeld := func(attribute string) bool { return c.Live.At(compare.Keys(attribute)).Written() }
	for operator, attributes := range conditionOperators {
		if slices.Contains(attributes, path[0].Key) {
			return !slices.ContainsFunc(attributes, isHeld) && !c.Live.At(compare.Keys("condition", operator)).Written()
		}
	}
	return false
}
