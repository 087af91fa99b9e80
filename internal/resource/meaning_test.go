package resource_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/resource"
	. "github.com/tfwitness/tfwitness/internal/resource/resourcetest" //nolint:revive // The tables read better without the prefix.
	"github.com/tfwitness/tfwitness/internal/resource/types"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// seen is an example, and where AWS differs from each witness: "state tags.a, config timeout".
type seen struct {
	name    string
	example Example
	want    string
}

func check(t *testing.T, table []seen) {
	t.Helper()
	for _, c := range table {
		t.Run(c.name, func(t *testing.T) {
			w := c.example.Project(t)
			var got []string
			drifted := w.Differences(w.Stated)
			for _, path := range drifted {
				got = append(got, "state "+path.String())
			}
			for _, path := range w.Differences(w.Wanted) {
				if !slices.ContainsFunc(drifted, path.HasPrefix) {
					got = append(got, "config "+path.String())
				}
			}
			for segment, node := range w.Live.Children() {
				if _, is := node.First(compare.Node.Unreadable); is {
					got = append(got, "unreadable "+segment.Key)
				}
			}
			for _, a := range w.Altered {
				got = append(got, "altered "+a.Path.String())
			}
			if strings.Join(got, ", ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAbsentIsNotZero(t *testing.T) {
	const (
		window, liveWindow = `"maximum_batching_window_in_seconds":0`, `"MaximumBatchingWindowInSeconds":0`
		keep, liveKeep     = `"systems_manager_agent":[{"uninstall_after_build":false}]`, `"additionalInstanceConfiguration":{"systemsManagerAgent":{"uninstallAfterBuild":false}}`
		notViaURL          = `"Condition":{"Bool":{"lambda:InvokedViaFunctionUrl":"false"}}`
	)
	template := func(members string) string {
		return `"distribution":[{"region":"r","launch_template_configuration":[{"launch_template_id":"lt"` + members + `}]}]`
	}
	distribution := Builder("distribution_configuration").
		With(`"distributions":[{"region":"r","launchTemplateConfigurations":[{"launchTemplateId":"lt"}]}]`, "", "")
	recipe := Builder("image_recipe")
	check(t, []seen{
		{"a queue's window is 0", Mapping("sqs").With("", window, window), ""},
		{"Kafka's window is stored as 0", Mapping("kafka").With("", window, Nothing), ""},
		{"Kafka's window is not 0", Mapping("kafka").With("", window, window), "config maximum_batching_window_in_seconds"},
		{"Kafka's window was set to 0", Mapping("kafka").With(liveWindow, window, Nothing), "config maximum_batching_window_in_seconds"},
		{"a broker's window is not 0", Mapping("mq").With("", window, window), "config maximum_batching_window_in_seconds"},
		{"a broker may show 0", Mapping("mq").With(liveWindow, window, Nothing), ""},
		{"but not 1", Mapping("mq").With(`"MaximumBatchingWindowInSeconds":1`, window, Nothing), "state maximum_batching_window_in_seconds"},

		{"the agent is stored as kept", recipe.With("", keep, Nothing), ""},
		{"the agent is not kept", recipe.With("", keep, keep), "config systems_manager_agent.uninstall_after_build"},
		{"AWS chose to keep the agent", recipe.With(liveKeep, keep, Nothing), ""},
		{"nobody chose to remove it", recipe.With(strings.Replace(liveKeep, "false", "true", 1), strings.Replace(keep, "false", "true", 1), Nothing),
			"config systems_manager_agent.uninstall_after_build"},

		{"a launch template becomes the default", distribution.With("", template(`,"default":true`), template("")), ""},
		{"though the provider stores false", distribution.With("", template(`,"default":false`), template("")), ""},
		{"though the configuration says false", distribution.With("", template(`,"default":false`), template(`,"default":false`)),
			"state distribution[region=r].launch_template_configuration[launch_template_id=lt].default"},
		{"even where it should not", distribution.With("", template(`,"default":false`), ""),
			"state distribution[region=r].launch_template_configuration[launch_template_id=lt].default"},

		{"false asks for no condition", Permission("").With("", `"invoked_via_function_url":false`, `"invoked_via_function_url":false`), ""},
		{"a false condition is one", Permission(notViaURL), "state invoked_via_function_url"},
		{"a true condition is gone", Permission("").With("", `"invoked_via_function_url":true`, ""), "state invoked_via_function_url"},

		{"no limit is stored as 0", Mapping("sqs").With("", `"scaling_config":[{"maximum_concurrency":0}]`, Nothing), ""},
	})
}

func TestDefaultsDependOnTheObject(t *testing.T) {
	const (
		json, liveJSON  = `"logging_config":[{"log_format":"JSON"}]`, `"LoggingConfig":{"LogFormat":"JSON"}`
		durable         = `"durable_config":[{"execution_timeout":9}]`
		unread, noLimit = `"maximum_record_age_in_seconds":0,"maximum_retry_attempts":0`, `"MaximumRecordAgeInSeconds":-1,"MaximumRetryAttempts":-1`
		noRetries       = `"maximum_record_age_in_seconds":-1,"maximum_retry_attempts":0`
		all             = `{"scanFrequency":"CONTINUOUS_SCAN","repositoryFilters":[{"filter":"*","filterType":"WILDCARD"}]}`
		pollers         = `"ProvisionedPollerConfig":{"MinimumPollers":2,"MaximumPollers":200}`
	)
	statedPollers, most := `"provisioned_poller_config":[{"minimum_pollers":2,"maximum_pollers":200}]`, `"provisioned_poller_config":[{"maximum_pollers":200}]`
	recipe := Builder("image_recipe")
	check(t, []seen{
		{"a durable function logs JSON", Function.With(liveJSON+`,"DurableConfig":{"ExecutionTimeout":9}`, json+","+durable, durable), ""},
		{"any other logs text", Function.With(liveJSON+`,"DurableConfig":null`, json, Nothing), "config logging_config.log_format"},

		{"Kafka's limits arrive", Mapping("kafka").With(noLimit, unread, Nothing), ""},
		{"Kafka's retries were limited by hand", Mapping("kafka").With(`"MaximumRecordAgeInSeconds":-1,"MaximumRetryAttempts":0`, unread, ""),
			"state maximum_retry_attempts"},
		{"Kafka returns only the limit that is set", Mapping("kafka").With(`"MaximumRetryAttempts":0`, unread, `"maximum_retry_attempts":0`), ""},
		{"and that one was not asked for", Mapping("kafka").With(`"MaximumRetryAttempts":0`, unread, Nothing), "config maximum_retry_attempts"},
		{"Kafka's limit was lifted by hand", Mapping("kafka").With(noLimit, noRetries, ""), "state maximum_retry_attempts"},
		{"Kafka's limit never arrived", Mapping("kafka").With("", unread, `"maximum_retry_attempts":0`), "config maximum_retry_attempts"},
		{"a stream's limit is gone", Mapping("kinesis").With("", noRetries, ""), "state maximum_retry_attempts"},
		{"a queue has no limit", Mapping("sqs").With("", unread, unread), ""},

		{"a queue has two pollers", Mapping("sqs").With(pollers, statedPollers, most), ""},
		{"Kafka has one", Mapping("kafka").With(pollers, statedPollers, most), "config provisioned_poller_config.minimum_pollers"},
		{"pollers are off unless asked for", Mapping("sqs").With(pollers, "", ""),
			"state provisioned_poller_config.maximum_pollers, state provisioned_poller_config.minimum_pollers"},

		{"enhanced scanning covers all", Scanning.With(`"rules":[`+all+`]`, "", Nothing), ""},
		{"or shows no rule", Scanning.With(`"rules":[]`, "", Nothing), ""},
		{"a narrower rule is somebody's", Scanning.With(`"rules":[`+strings.Replace(all, "*", "a*", 1)+`]`, "", ""), "state rule[scan_frequency=CONTINUOUS_SCAN]"},

		{"a build works in /tmp", recipe.With(`"workingDirectory":"/tmp"`, "", Nothing), ""},
		{"but not on Windows", recipe.With(`"workingDirectory":"/tmp","platform":"Windows"`, "", ""), "state working_directory"},
		{"a pipeline's log groups", Builder("image_pipeline").With(`"imageRecipeArn":"r/web/1.0.0","loggingConfiguration":`+
			`{"imageLogGroupName":"/aws/imagebuilder/web","pipelineLogGroupName":"/aws/imagebuilder/pipeline/b"}`, `"image_recipe_arn":"r/web/1.0.0"`, ""), ""},
	})
}

func TestAFeatureThatIsNotOfferedMattersOnlyWhereItIsSet(t *testing.T) {
	lacking := collectors.Reply{Status: collectors.Found, Body: []byte("{}"), NotOffered: errors.New("not here")}
	mapping := Mapping("sqs").With("", `"tags_all":{}`, "").Reading(collectors.LambdaTags, "", lacking)
	awscc := Example{Type: "awscc_lambda_function", Both: `"function_name":"f"`, Live: `"FunctionName":"f"`}.Reading(collectors.Recursion, "", lacking)
	check(t, []seen{
		{"no tags", mapping.With("", "", Nothing), ""},
		{"tags in the state", mapping.With("", `"tags_all":{"a":"b"}`, ""), "unreadable tags"},
		{"tags in the configuration", mapping.With("", "", `"tags":{"a":"b"}`), "unreadable tags"},
		{"a denial", mapping.Reading(collectors.LambdaTags, "", collectors.Reply{Err: errors.New("denied")}), "unreadable tags"},
		{"a signed function", Function.With("", `"code_signing_config_arn":"c"`, "").Reading(collectors.FunctionSigning, "", lacking),
			"unreadable code_signing_config_arn"},
		{"a default", awscc.With("", `"recursive_loop":"Terminate"`, ""), ""},
		{"another value", awscc.With("", `"recursive_loop":"Allow"`, ""), "unreadable recursive_loop"},
	})

	declared, _ := types.Lookup("aws_lambda_function_recursion_config")
	_, err := declared.Project(resource.Inputs{}, func(collectors.Ref) collectors.Reply { return lacking })
	if err == nil || errors.Is(err, resource.ErrMissing) {
		t.Errorf("a resource that its region does not offer gives %v", err)
	}
}

func TestAnAliasAwaitsItsProvisionedConcurrency(t *testing.T) {
	declared, _ := types.Lookup("aws_lambda_alias")
	busy := collectors.Reply{Err: errors.New("still IN_PROGRESS")}
	for _, c := range []struct {
		weight      string
		concurrency collectors.Reply
		want        error
	}{{"1.0", busy, busy.Err}, {"0.5", busy, nil}, {"1.0", collectors.Reply{Status: collectors.Absent}, nil}} {
		_, err := declared.Project(resource.Inputs{}, func(ref collectors.Ref) collectors.Reply {
			if ref.Kind == collectors.ProvisionedConcurrency {
				return c.concurrency
			}
			return Found(`"RoutingConfig":{"AdditionalVersionWeights":{"1":` + c.weight + `}}`)
		})
		if !errors.Is(err, c.want) {
			t.Errorf("the weight %s gives %v, want %v", c.weight, err, c.want)
		}
	}
}

func TestWhatServesCallsIsCompared(t *testing.T) {
	const (
		pool     = `"capacity_provider_config":[{"lambda_managed_instances_capacity_provider_config":[{"capacity_provider_arn":"p"}]}]`
		livePool = `"CapacityProviderConfig":{"LambdaManagedInstancesCapacityProviderConfig":{"CapacityProviderArn":"p"}}`
	)
	managed := Function.With(livePool, pool, pool)
	publishing := func(e Example, members string) Example {
		return e.Reading(collectors.Function, "$LATEST.PUBLISHED",
			Found(`"Configuration":{"Version":"$LATEST.PUBLISHED","CodeSha256":"ours",`+livePool+members+`}`))
	}
	awscc := managed
	awscc.Type, awscc.State = "awscc_lambda_function", pool
	const problem = `"LastProcessingResult":"PROBLEM: Function call failed"`
	check(t, []seen{
		{"nothing is published", managed, ""},
		{"though Terraform publishes", managed.With("", `"publish":true,"publish_to":"LATEST_PUBLISHED"`, ""), "state latest_published.version"},
		{"the same", publishing(managed, `,"Description":"its own"`), ""},
		{"other code", publishing(managed, `,"CodeSha256":"theirs"`), "state latest_published.code_sha256"},
		{"other code, for awscc", publishing(awscc, `,"CodeSha256":"theirs"`), "state latest_published.code_sha256"},
		{"other variables", publishing(managed, `,"Environment":{"Variables":{"A":"b"}}`), "state latest_published.environment.variables.A"},
		{"unreadable variables", publishing(managed, `,"Environment":{"Error":{"ErrorCode":"Denied"}}`), "unreadable latest_published"},
		{"both changed", publishing(managed.With(`"Role":"admin"`, "", ""), `,"Role":"admin"`), "state role"},
		{"each changed", publishing(managed.With(`"Role":"other"`, "", ""), `,"Role":"admin"`), "state latest_published.role, state role"},
		{"failed", publishing(managed, `,"State":"Failed","LastUpdateStatus":"Failed"`), "state latest_published.state"},

		{"a mapping's problem", Mapping("kinesis").With(problem, `"last_processing_result":"OK"`, ""), "state last_processing_result"},
		{"after a refresh", Mapping("kinesis").With(problem, `"last_processing_result":"PROBLEM: Function call failed"`, ""), "state last_processing_result"},
		{"since mended", Mapping("kinesis").With(`"LastProcessingResult":"OK"`, `"last_processing_result":"PROBLEM: x"`, ""), ""},
		{"since disabled", Mapping("kinesis").With(problem+`,"State":"Disabled"`, `"enabled":false`, ""), ""},
	})
}

const opensURL = `{"Sid":"FunctionURLAllowPublicAccess","Effect":"Allow","Principal":"*","Action":"lambda:InvokeFunctionUrl",` +
	`"Resource":"` + FunctionARN + `","Condition":{"StringEquals":{"lambda:FunctionUrlAuthType":"NONE"}}}`

func TestAPublicURLNeedsAStatementAndKeepsItsOwn(t *testing.T) {
	with := func(oldNew ...string) Example {
		return URL.With("", "", Nothing).
			Reading(collectors.FunctionPolicy, "", Found(`"Policy":`+Policy(strings.NewReplacer(oldNew...).Replace(opensURL))))
	}
	const sid, closed, altered = "FunctionURLAllowPublicAccess", "config public_access", "altered policy[Sid=FunctionURLAllowPublicAccess]"
	check(t, []seen{
		{"no policy", URL.With("", "", Nothing), closed},
		{"no configuration", URL, ""},
		{"being closed", URL.With("", "", `"authorization_type":"AWS_IAM"`), "config authorization_type"},
		{"a denial", URL.Reading(collectors.FunctionPolicy, "", collectors.Reply{Err: errors.New("denied")}), "unreadable public_access"},
		{"the provider's", with(), ""},
		{"respelled", with(`"*"`, `{"AWS":["*"]}`), ""},
		{"anybody's", with(sid, "own", "InvokeFunctionUrl", "Invoke*"), ""},
		{"for one account", with(sid, "own", `"*"`, `{"AWS":"444455556666"}`), closed},
		{"for signed calls", with(sid, "own", "NONE", "AWS_IAM"), closed},
		{"for another action", with(sid, "own", "InvokeFunctionUrl", "InvokeFunction"), closed},
		{"a denying one", with(sid, "own", "Allow", "Deny"), closed},
		{"more actions", with("InvokeFunctionUrl", "*"), altered},
		{"more resources", with(FunctionARN, "*"), altered},
		{"no condition", with(`{"StringEquals":{"lambda:FunctionUrlAuthType":"NONE"}}`, "{}"), altered},
	})
}

func TestAnIDNamesEveryType(t *testing.T) {
	const layer = "arn:aws:lambda:eu-west-1:111122223333:layer:n"
	special := map[string][2]string{
		"aws_lambda_alias":                          {`"id":"` + FunctionARN + `:q"`, "f q "},
		"aws_lambda_function_url":                   {`"id":"f/q"`, "f q "},
		"aws_lambda_function_event_invoke_config":   {`"id":"f:q"`, "f q "},
		"aws_lambda_provisioned_concurrency_config": {`"id":"f,q"`, "f q "},
		"aws_lambda_permission":                     {`"id":"s","function_name":"f","statement_id":null`, "f  s"},
		"aws_lambda_layer_version":                  {`"id":"` + layer + `:3"`, "n 3 "},
		"aws_lambda_layer_version_permission":       {`"id":"` + layer + `,3","statement_id":"s"`, "n 3 s"},
		"aws_lambda_resource_policy":                {`"resource_arn":"` + FunctionARN + `:q"`, "f q "},
		"awscc_lambda_event_invoke_config":          {`"id":"f|q"`, "f q "},
		"awscc_lambda_permission":                   {`"id":"f:q|s","function_name":"f:q"`, "f q s"},
		"awscc_lambda_layer_version_permission":     {`"id":"` + layer + `:3#s","layer_version_arn":"` + layer + `:3"`, "n 3 s"},
	}
	for _, declared := range types.All() {
		c, is := special[declared.Name]
		if !is && declared.Identity.Name == "" {
			c = [2]string{`"id":"111122223333"`, "  "}
		} else if !is {
			c = [2]string{`"id":"n"`, "n  "}
		}
		if o, named := declared.Identify(Object(t, c[0]), Place); !named || o.Name+" "+o.Qualifier+" "+o.Part != c[1] {
			t.Errorf("%s: %s names %+v", declared.Name, c[0], o)
		}
	}

	const signed = `"SigningJobArn":"j","Tags":{"a":"b"}`
	check(t, []seen{
		{"never read back", Function.With(signed, `"arn":null,"signing_job_arn":null,"tags_all":null`, ""), ""},
		{"what it knows still counts", Function.With(`"Timeout":9`, `"arn":null,"timeout":3`, ""), "state timeout"},
		{"read back", Function.With(signed, `"arn":"a","signing_job_arn":null,"tags_all":null`, ""), "state signing_job_arn, state tags.a"},
	})
}

const retrieval = `{"Sid":"LambdaECRImageRetrievalPolicy","Effect":"Allow","Principal":{"Service":"lambda.amazonaws.com"},` +
	`"Action":["ecr:BatchGetImage","ecr:GetDownloadUrlForLayer","ecr:SetRepositoryPolicy"]` + ownFunctions + `}`

const ownFunctions = `,"Condition":{"StringLike":{"aws:sourceArn":"arn:aws:lambda:eu-west-1:111122223333:function:*"}}`

func TestOnlyWhatLambdaWritesIsExcused(t *testing.T) {
	const ours = `{"Sid":"ours"}`
	for name, c := range map[string]struct {
		oldNew  []string
		excused bool
	}{
		"as it is":             {nil, true},
		"pulls alone":          {[]string{ownFunctions, "", `,"ecr:SetRepositoryPolicy"`, ""}, true},
		"without the account":  {[]string{ownFunctions, ""}, false},
		"every action":         {[]string{"SetRepositoryPolicy", "*"}, false},
		"pushes":               {[]string{"SetRepositoryPolicy", "PutImage"}, false},
		"all but some actions": {[]string{`"Action"`, `"NotAction"`}, false},
		"a foreign account":    {[]string{"111122223333", "444455556666"}, false},
		"any account":          {[]string{"111122223333", "*"}, false},
		"a second account":     {[]string{`"arn:`, `["arn:aws:lambda:eu-west-1:444455556666:function:*","arn:`, `*"}`, `*"]}`}, false},
		"all but the account":  {[]string{"StringLike", "StringNotLike"}, false},
		"another key":          {[]string{"sourceArn", "referer"}, false},
		"a second principal":   {[]string{`{"Service"`, `{"AWS":"*","Service"`}, false},
		"another service":      {[]string{"lambda.amazonaws", "ec2.amazonaws"}, false},
		"a denial":             {[]string{"Allow", "Deny"}, false},
		"one more member":      {[]string{`"Effect"`, `"Resource":"*","Effect"`}, false},
	} {
		t.Run(name, func(t *testing.T) {
			statement := strings.NewReplacer(c.oldNew...).Replace(retrieval)
			w := RepositoryPolicy.With(`"policyText":`+Policy(ours+","+statement), `"policy":`+Policy(ours), "").Project(t)
			if found := w.Differences(w.Stated); (len(found) == 0) != c.excused {
				t.Errorf("in a managed policy it gives %v", found)
			}
			alone := func(ref collectors.Ref) collectors.Reply {
				if ref.Kind == collectors.RepositoryPolicy {
					return Found(`"policyText":` + Policy(statement))
				}
				return collectors.Reply{Status: collectors.Absent}
			}
			if found := resource.NewSweep(alone).Attached(Repository.Project(t)); (len(found) == 0) != c.excused {
				t.Errorf("as the whole policy it gives %v", found)
			}
		})
	}

	both := `"policy":` + Policy(ours+","+retrieval)
	gone := RepositoryPolicy.With(`"policyText":`+Policy(ours), both, both)
	check(t, []seen{{"declared and gone", gone, "state policy.Statement[Sid=LambdaECRImageRetrievalPolicy]"}})
}

func TestExcusesStopAtTheirEdge(t *testing.T) {
	tagged := func(key string, provider eval.Provider, state, config string) Example {
		e := Repository.With("", state, config).Reading(collectors.RepositoryTags, "", Found(`"tags":[{"Key":"`+key+`","Value":"v"}]`))
		e.Provider = provider
		return e
	}
	ignoring := eval.Provider{IgnoreKeys: []string{"cost"}, IgnorePrefixes: []string{"scan:"}}
	unseen := eval.Provider{DefaultTags: compare.Unknown{Reason: "no provider block"}, IgnoreUnknown: true}
	planned := tagged("a", unseen, `"tags_all":{"a":"v"}`, Nothing)
	planned.Action = terraform.NoOp
	w := planned.Project(t)
	if found := w.Differences(Repository.Project(t).Stated); len(found) != 1 {
		t.Errorf("a tag that the plan has read gives %v", found)
	}

	version := func(live, state, config string) Example {
		return Builder("image_recipe").With(`"version":"`+live+`"`, `"version":"`+state+`"`, `"version":"`+config+`"`)
	}
	const pinned, newest = `"` + BuilderARN + `image-recipe/r/1.2.3"`, `"` + BuilderARN + `image-recipe/r/1.x.x"`
	check(t, []seen{
		{"AWS's tag", tagged("aws:x", ignoring, "", Nothing), ""},
		{"a tag that looks like it", tagged("aws-x", ignoring, "", Nothing), "state tags.aws-x"},
		{"an ignored key", tagged("cost", ignoring, "", Nothing), ""},
		{"a longer key", tagged("costs", ignoring, "", Nothing), "state tags.costs"},
		{"an ignored prefix", tagged("scan:a", ignoring, "", Nothing), ""},
		{"an ignored key that is set", tagged("cost", ignoring, "", `"tags":{"cost":"w"}`), "config tags.cost"},

		{"perhaps a default tag", tagged("a", unseen, `"tags_all":{"a":"v"}`, Nothing), ""},
		{"perhaps an ignored tag", tagged("a", unseen, "", Nothing), ""},
		{"the resource's own", tagged("a", unseen, `"tags_all":{"a":"v"}`, `"tags":{"a":"w"}`), "config tags.a"},
		{"a default tag that changed", tagged("a", unseen, `"tags_all":{"a":"w"}`, Nothing), "state tags.a"},

		{"a resolved version", version("1.0.7", "1.0.7", "1.0.x"), ""},
		{"another line of versions", version("1.0.7", "1.0.7", "1.1.x"), "config version"},
		{"an image's recipe", Builder("image").With(`"imageRecipe":{"arn":`+pinned+`}`, `"image_recipe_arn":`+pinned, `"image_recipe_arn":`+newest), ""},
		{"a pipeline that is to follow its recipe",
			Builder("image_pipeline").With(`"imageRecipeArn":`+pinned, `"image_recipe_arn":`+pinned, `"image_recipe_arn":`+newest), "config image_recipe_arn"},

		{"an empty filter", Mapping("sqs").With("", "", `"filter_criteria":[{"filter":[{"pattern":null}]}]`), ""},
		{"a filter", Mapping("sqs").With("", "", `"filter_criteria":[{"filter":[{"pattern":"{\"a\":[1]}"}]}]`), "config filter_criteria.filter[0]"},
	})
}

func TestWhatCannotBeComparedIsAGap(t *testing.T) {
	e := Function.With("", `"tags_all":{}`, `"s3_key":"k","timeout":3,"tags":{"a":"b"},"s3_bucket":null`)
	e.Provider.DefaultTags = compare.Unknown{Reason: "no provider block"}
	w := e.Project(t)
	for attribute, want := range map[string]string{"s3_key": "AWS never returns it", "tags": "no provider block", "timeout": "", "s3_bucket": ""} {
		if reason, is := w.Gap(attribute); is != (want != "") || is && reason != want {
			t.Errorf("%s: %q, %v", attribute, reason, is)
		}
	}
	e.Config = Nothing
	if names := e.Project(t).ConfiguredAttributes(); !slices.Contains(names, "tags") {
		t.Errorf("default tags that are not in sight are not among %q", names)
	}
	w = Example{Type: "awscc_lambda_function", Both: `"function_name":"f"`, Config: `"code":{"s3_key":"k"}`, Live: `"FunctionName":"f"`}.Project(t)
	if _, is := w.Gap("code"); !is {
		t.Error("an input inside a block is no gap")
	}
}
