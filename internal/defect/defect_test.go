package defect_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-version"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/defect"
	"github.com/tfwitness/tfwitness/internal/finding"
	. "github.com/tfwitness/tfwitness/internal/resource/resourcetest" //nolint:revive // The tables read better without the prefix.
	"github.com/tfwitness/tfwitness/internal/resource/types"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// sample is a resource that has a defect, and one that narrowly does not.
type sample struct {
	version       string
	hit, nearMiss Example
}

func lifecycle(live, wanted string) Example {
	rules := func(selection string) string {
		return Quoted(`{"rules":[{"rulePriority":1,"selection":{` + selection + `}}]}`)
	}
	return LifecyclePolicy.With(`"lifecyclePolicyText":`+rules(live), `"policy":`+rules(live), `"policy":`+rules(wanted))
}

func as(name string, e Example) Example {
	e.Type = name
	return e
}

func samples() map[string]sample {
	old := as("aws_lambda_function", Example{Both: Function.Both, Live: Function.Live, State: `"source_code_hash":"ours"`})
	logging := func(members string) string {
		return `"publish":true,"logging_config":[{"log_format":"JSON"` + members + `}]`
	}
	const access, key = `"source_access_configuration":[{"type":"t"}]`, `"encryption_configuration":[{"kms_key":"`
	window := Mapping("kafka").With("", `"maximum_batching_window_in_seconds":0`, "")
	account := Permission(`"Principal":"arn:aws:iam::444455556666:root"`).With("", `"principal":"arn:aws:iam::444455556666:root"`, "")
	conditions := `"source_account":"1","principal_org_id":"o"`
	layer := func(stated string) Example {
		e := as("aws_lambda_layer_version_permission", Permission(""))
		e.Both, e.Action = `"layer_name":"l","version_number":1,"statement_id":"s"`, terraform.Replace
		e.State = stated
		return e
	}
	awscc := as("awscc_lambda_function", Example{Both: Function.Both, Live: `"FunctionName":"f","Code":{"ImageUri":"theirs"}`, State: `"code":{"image_uri":"ours"}`})
	credential := CacheRule.With(`"credentialArn":"c"`, `"credential_arn":"c"`, "")
	encrypted := Repository.With(`"encryptionConfiguration":{"kmsKey":"`+KeyARN+`k"}`, key+KeyARN+`k"}]`, "")
	awsccRepository := Example{Type: "awscc_ecr_repository", Both: `"repository_name":"r"`, Live: Repository.Live}
	immutable := awsccRepository.With(`"imageTagMutability":"IMMUTABLE"`, `"image_tag_mutability":"IMMUTABLE"`, "")
	target := Builder("container_recipe").With(`"targetRepository":{"repositoryName":"a"}`, `"target_repository":[{"repository_name":"a"}]`,
		`"target_repository":[{"repository_name":"b"}]`)
	versioned := Builder("image_recipe").With(`"version":"1.0.7"`, `"version":"1.0.7"`, "")
	keep := Builder("image_recipe").With("", "", `"systems_manager_agent":[{"uninstall_after_build":false}]`)
	untested := Builder("image_pipeline").With(`"imageTestsConfiguration":{"imageTestsEnabled":false}`, "", "")
	excluding := func(members string) Example {
		return Builder("lifecycle_policy").With("", "", `"policy_detail":[{"exclusion_rules":[{"amis":[{"regions":["r"]`+members+`}]}]}]`)
	}
	const pool = `"capacity_provider_config":[{"lambda_managed_instances_capacity_provider_config":[{"capacity_provider_arn":"p"}]}]`
	republished := Function.With("", pool, pool).Reading(collectors.Function, "$LATEST.PUBLISHED", Found(`"Configuration":{"Role":"admin"}`))
	limited := Mapping("kinesis").With(`"MaximumRetryAttempts":3`, `"maximum_retry_attempts":3`, Nothing)
	zoned := Builder("image_pipeline").With(`"schedule":{"scheduleExpression":"e","timezone":"Europe/Lisbon"}`, "", Nothing)
	scripted := Builder("image_recipe").With(`"additionalInstanceConfiguration":{"userDataOverride":"YQ=="}`, `"user_data_base64":"YQ=="`, Nothing)
	return map[string]sample{
		"lambda-published-unwatched": {"", republished, republished.With("", "", `"timeout":9`)},
		"lambda-hash-never-matches":  {"5.21.0", old.With("", "", `"source_code_hash":"v2"`), old.With("", "", `"source_code_hash":"ours"`)},
		"lambda-code-unwatched": {"5.51.0", Function.With(`"CodeSha256":"theirs"`, "", Nothing),
			Function.With(`"CodeSha256":"theirs"`, "", `"s3_key":"next"`)},
		"lambda-json-logging-publish": {"6.1.0", Function.With("", "", logging("")),
			Function.With("", "", logging(`,"application_log_level":"INFO","system_log_level":"INFO"`))},
		"lambda-empty-environment-publish": {"", Function.With("", "", `"publish":true,"environment":[{"variables":{}}]`),
			Function.With("", `"environment":[{"variables":{"A":"b"}}]`, `"publish":true,"environment":[{"variables":{}}]`)},
		"lambda-omitted-stays-on": {"", Function.With(`"TracingConfig":{"Mode":"Active"}`, "", Nothing),
			Function.With(`"TracingConfig":{"Mode":"Active"}`, "", `"tracing_config":[{"mode":"PassThrough"}]`)},
		"lambda-permission-condition-kept": {"", Permission("").With("", conditions, conditions),
			Permission(`"Condition":{"StringEquals":{"aws:PrincipalOrgID":"o"}}`).With("", conditions, conditions)},
		"lambda-permission-spelling":      {"", account.With("", "", `"principal":"444455556666"`), account.With("", "", `"principal":"777788889999"`)},
		"lambda-layer-first-statement":    {"", layer(`"statement_id":"s"`), layer("")},
		"lambda-url-statements-left":      {"", Function, Function},
		"lambda-url-statements-unwatched": {"", URL, URL},
		"lambda-url-never-opened":         {"", URL.With("", "", Nothing), URL.With("", "", `"authorization_type":"AWS_IAM"`)},
		"lambda-mapping-zero-never-sent": {"", window.With("", "", `"maximum_batching_window_in_seconds":0`),
			window.With("", "", `"maximum_batching_window_in_seconds":1`)},
		"lambda-mapping-omitted-stays": {"", limited, limited.With("", "", `"starting_position":"TRIM_HORIZON"`)},
		"lambda-source-access-never-cleared": {"", Mapping("mq").With(`"SourceAccessConfigurations":[{"Type":"t"}]`, access, Nothing),
			Mapping("mq").With(`"SourceAccessConfigurations":[{"Type":"t"}]`, access, strings.Replace(access, `"t"`, `"u"`, 1))},
		"awscc-write-only-copied": {"", awscc.With("", "", `"code":{"image_uri":"ours"}`), awscc.With("", "", `"code":{"image_uri":"next"}`)},
		"awscc-omitted-stays": {"1.96.0", immutable.With("", "", Nothing),
			immutable.With("", "", `"encryption_configuration":{"encryption_type":"KMS"}`)},

		"ecr-lifecycle-count-number": {"3.71.0", lifecycle(`"countNumber":1`, `"countNumber":2`), lifecycle(`"countNumber":1`, `"countNumber":2,"countUnit":"days"`)},
		"ecr-lifecycle-tag-pattern": {"5.21.0", lifecycle(`"tagPatternList":["a"]`, `"tagPatternList":["b"]`),
			lifecycle(`"tagPatternList":["a"]`, `"tagPatternList":["b"],"countNumber":2`)},
		"ecr-lifecycle-unknown-key":      {"6.46.0", lifecycle(`"new":1`, `"new":2`), lifecycle(`"new":1`, `"new":2,"tagPatternList":["b"]`)},
		"ecr-pull-through-never-cleared": {"", credential.With("", "", Nothing), credential.With("", "", `"credential_arn":"d"`)},
		"ecr-kms-key-id":                 {"", encrypted.With("", "", key+`k"}]`), encrypted.With("", "", key+`other"}]`)},
		"ecr-template-trailing-slash":    {"", Template.With("", "", `"prefix":"p/"`), Template.With("", "", `"prefix":"q/"`)},
		"awscc-ecr-default-encryption": {"1.10.0", awsccRepository.With("", "", Nothing),
			awsccRepository.With("", "", `"encryption_configuration":{"encryption_type":"AES256"}`)},

		"imagebuilder-recipe-in-place":        {"5.72.1", target, target.With("", "", `"version":"2.0.0"`)},
		"imagebuilder-wildcard-version":       {"", versioned.With("", "", `"version":"1.0.x"`), versioned.With("", "", `"version":"1.0.x","description":"new"`)},
		"imagebuilder-agent-false-never-sent": {"", keep.With("", `"systems_manager_agent":[{"uninstall_after_build":null}]`, ""), keep},
		"imagebuilder-omitted-tests": {"", untested.With("", "", Nothing),
			untested.With("", "", `"image_tests_configuration":[{"image_tests_enabled":true}]`)},
		"imagebuilder-omitted-timezone":  {"", zoned.With("", "", `"schedule":[{"schedule_expression":"e"}]`), zoned},
		"imagebuilder-omitted-user-data": {"", scripted, scripted.With("", "", `"version":"2.0.0"`)},
		"imagebuilder-omitted-is-public": {"6.7.0", excluding(""), excluding(`,"is_public":false`)},
	}
}

func caseOf(t *testing.T, d *defect.Defect, e Example, providerVersion string) defect.Case {
	t.Helper()
	c := defect.Case{Witnesses: e.Project(t), Tainted: d.Taints}
	if providerVersion != "" {
		c.Version = terraform.Exactly(version.Must(version.NewVersion(providerVersion)))
	}
	return c
}

// shows reports whether the catalogue blames a defect for a phantom, or for any difference.
func shows(d *defect.Defect, c defect.Case, attachment compare.Path) bool {
	if fabricating, _ := defect.Fabricating(c); fabricating == d {
		return true
	}
	paths := slices.Concat(c.Differences(c.Stated), c.Differences(c.Wanted), []compare.Path{attachment})
	return slices.ContainsFunc(paths, func(path compare.Path) bool { return defect.Hiding(c, path) == d })
}

func statement(sid string) compare.Path {
	return compare.Path{{Key: "policy"}, {Element: true, Label: "Sid=" + sid}}
}

func TestEachDefectIsToldFromANearMiss(t *testing.T) {
	all := samples()
	for _, d := range defect.Catalogue() {
		t.Run(d.ID, func(t *testing.T) {
			s, given := all[d.ID]
			if !given {
				t.Fatal("it has no sample")
			}
			hit := func(providerVersion string) defect.Case {
				c := caseOf(t, d, s.hit, providerVersion)
				if c.Change != nil {
					// The refresh read another statement.
					c.Change.Before = Object(t, s.hit.Both, `"statement_id":"first"`)
				}
				return c
			}
			left := statement("FunctionURLAllowPublicAccess")
			if !shows(d, hit(s.version), left) {
				t.Error("its sample does not show it")
			}
			if shows(d, caseOf(t, d, s.nearMiss, s.version), statement("other")) {
				t.Error("its near miss shows it")
			}
			if d.Fixed != "" && shows(d, hit(d.Fixed), left) {
				t.Error("it shows in the version that fixed it")
			}
			if d.Since != "" && (shows(d, hit("0.1.0"), left) || !shows(d, hit(d.Since+"-beta1"), left)) {
				t.Error("it does not begin with its first version")
			}
			if (d.Since != "" || d.Fixed != "") && shows(d, hit(""), left) {
				t.Error("it shows though the version is unknown")
			}
		})
	}
}

func TestAReplacementMendsWhatADefectHides(t *testing.T) {
	e, path := samples()["lambda-omitted-stays-on"].hit, compare.Keys("tracing_config", "mode")
	replaced := e
	replaced.Action = terraform.Replace
	for name, c := range map[string]defect.Case{
		"planned": {Witnesses: replaced.Project(t)},
		"tainted": {Witnesses: e.Project(t), Tainted: true},
		"renamed": {Witnesses: e.With("", "", `"function_name":"g"`).Project(t)},
	} {
		if d := defect.Hiding(c, path); d != nil {
			t.Errorf("%s: %s hides it", name, d.ID)
		}
	}
}

func TestIgnoreChangesStopsAFabrication(t *testing.T) {
	c := defect.Case{Witnesses: samples()["imagebuilder-wildcard-version"].hit.Project(t)}
	c.Config.IgnoreChanges = [][]string{{"version"}}
	if d, _ := defect.Fabricating(c); d != nil {
		t.Errorf("%s fabricates a change", d.ID)
	}
}

func TestEachEntryIsComplete(t *testing.T) {
	ids := map[string]bool{}
	for _, d := range defect.Catalogue() {
		if ids[d.ID] || d.Summary == "" || d.Remedy == "" || len(d.Types) == 0 || d.Replaces && d.Verdict != finding.Fabricated {
			t.Errorf("%s is repeated or incomplete", d.ID)
		}
		ids[d.ID] = true
		for _, name := range d.Types {
			if _, standing := types.Lookup(name); standing != types.Audited {
				t.Errorf("%s names the undeclared %s", d.ID, name)
			}
		}
	}
}
