package audit_test

import (
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/internal/resource/resourcetest"
)

// example is a resource that is clean against live, and an edit of that which must be found.
type example struct {
	written
	live, old, replacement, want string
}

const (
	lambdaARN   = "arn:aws:lambda:us-east-1:123456789012:"
	functionARN = lambdaARN + "function:"
	builderARN  = "arn:aws:imagebuilder:us-east-1:123456789012:"
	roleARN     = "arn:aws:iam::123456789012:role/"
	keyARN      = "arn:aws:kms:us-east-1:123456789012:key/6f1c2a9e-3b7d-4c55-9a10-2e8d7b6c5a41"

	uploads = `"function_name":"render","action":"lambda:InvokeFunction","principal":"s3.amazonaws.com",` +
		`"source_account":"123456789012","source_arn":"arn:aws:s3:::shop-uploads"`
	invokesRender      = `"Effect":"Allow","Action":["lambda:InvokeFunction"],"Resource":"` + functionARN + `render"`
	openToOrganisation = `{"Sid":"organisation-20261225104936938900000001","Principal":"*",` + invokesRender +
		`,"Condition":{"StringEquals":{"aws:PrincipalOrgID":"o-a1b2c3d4e5"}}}`
	openToUploads = `{"Sid":"uploads","Principal":{"Service":"s3.amazonaws.com"},` + invokesRender +
		`,"Condition":{"StringEquals":{"AWS:SourceAccount":"123456789012"},"ArnLike":{"AWS:SourceArn":"arn:aws:s3:::shop-uploads"}}}`
)

func inRegion(tables string) string { return `{"123456789012/us-east-1":{` + tables + `}}` }

// identified spells an attribute that is also the primary identifier.
func identified(attribute, id string) string {
	return `"id":"` + id + `","` + attribute + `":"` + id + `"`
}

func resourcePolicy(function string, statements ...string) written {
	policy := resourcetest.Quoted(`{"Version":"2012-10-17","Statement":[` + strings.Join(statements, ",") + `]}`)
	return written{"aws_lambda_resource_policy", `"resource_arn":"` + functionARN + function + `","policy":` + policy, `"region":"us-east-1","revision_id":"r"`}
}

func renderPolicy(statements ...string) written { return resourcePolicy("render", statements...) }

var (
	awsccAlias = written{"awscc_lambda_alias", `"function_name":"` + functionARN + `orders","name":"live","function_version":"1",` +
		`"description":"Customer traffic","routing_config":{"additional_version_weights":[{"function_version":"2","function_weight":0.1}]}`,
		identified("alias_arn", functionARN+"orders:live")}
	awsccPermission      = written{"awscc_lambda_permission", uploads, `"id":"render|uploads","permission_id":"uploads"`}
	awsccAliasPermission = written{"awscc_lambda_permission", `"function_name":"` + functionARN + `orders:live","action":"lambda:InvokeFunction",` +
		`"principal":"arn:aws:iam::210987654321:role/storefront","invoked_via_function_url":true`,
		`"id":"` + functionARN + `orders:live|storefront-invoke","permission_id":"storefront-invoke"`}
)

func lambdaExamples(t *testing.T) []example {
	t.Helper()
	const (
		signing  = lambdaARN + "code-signing-config:csc-95738791377b4e1b8"
		profiles = "arn:aws:signer:us-east-1:123456789012:/signing-profiles/"
		stream   = "479ac4b0-e09d-46b1-9904-5e4642932f2a"
		tags     = `{"key":"Team","value":"platform"},{"key":"Environment","value":"production"}`
		scaling  = `"function_name":"f","qualifier":"$LATEST.PUBLISHED","function_scaling_config":`
	)
	live := recordedWorld(t, "lambda")
	scaled := func(reply string) string {
		return inRegion(`"functions":{"f":{"Configuration":{"FunctionName":"f"},"ScalingConfigs":{"$LATEST.PUBLISHED":{` + reply + `}}}}`)
	}
	warm := written{awsccAlias.of, awsccAlias.config + `,"provisioned_concurrency_config":{"provisioned_concurrent_executions":4}`, awsccAlias.state}
	return []example{
		{renderPolicy(openToUploads, openToOrganisation), live, `"s3.amazonaws.com"`, `"sns.amazonaws.com"`,
			"drift r0 policy.Statement[Sid=uploads].Principal.Service"},
		{written{"aws_lambda_function_scaling_config", scaling + `[{"min_execution_environments":0,"max_execution_environments":0}]`, `"function_state":"Active"`},
			scaled(`"RequestedFunctionScalingConfig":null,"AppliedFunctionScalingConfig":{"MinExecutionEnvironments":0,"MaxExecutionEnvironments":0}`),
			`"MaxExecutionEnvironments":0`, `"MaxExecutionEnvironments":9`, "drift r0 function_scaling_config.max_execution_environments"},
		{written{"aws_lambda_function_scaling_config", scaling + `[{"max_execution_environments":8}]`, `"function_state":"Pending"`},
			scaled(`"RequestedFunctionScalingConfig":{"MinExecutionEnvironments":3,"MaxExecutionEnvironments":8},"AppliedFunctionScalingConfig":{"MaxExecutionEnvironments":4}`),
			`"MaxExecutionEnvironments":8`, `"MaxExecutionEnvironments":9`, "drift r0 function_scaling_config.max_execution_environments"},
		{written{"aws_lambda_function_scaling_config", scaling + `[{"min_execution_environments":5}]`, `"function_state":"Active"`},
			scaled(`"AppliedFunctionScalingConfig":{"MinExecutionEnvironments":5}`),
			`:5}`, `:5,"MaxExecutionEnvironments":6}`, "drift r0 function_scaling_config.max_execution_environments"},

		{warm, live, `"2":0.1`, `"2":0.5`, `drift r0 routing_config.additional_version_weights["2"]`},
		{warm, live, `"RequestedProvisionedConcurrentExecutions":4`, `"RequestedProvisionedConcurrentExecutions":40`,
			"drift r0 provisioned_concurrency_config.provisioned_concurrent_executions"},
		{written{"awscc_lambda_alias", `"function_name":"pricing","name":"current","function_version":"1"`, identified("alias_arn", functionARN+"pricing:current")},
			live, `"FunctionVersion":"1"`, `"FunctionVersion":"2"`, "drift r0 function_version"},
		{written{"awscc_lambda_capacity_provider", `"permissions_config":{"capacity_provider_operator_role_arn":"r"},` +
			`"vpc_config":{"subnet_ids":["b","a"],"security_group_ids":["g"]},"capacity_provider_scaling_config":{"max_v_cpu_count":30},` +
			`"propagate_tags":{"mode":"Explicit","explicit_tags":[{"key":"k","value":"v"}]}`,
			identified("capacity_provider_name", "made-up") + `,"arn":"` + lambdaARN + `capacity-provider:made-up","state":"Active"`},
			inRegion(`"capacityProviders":{"made-up":{"State":"Active","PermissionsConfig":{"CapacityProviderOperatorRoleArn":"r"},` +
				`"VpcConfig":{"SubnetIds":["a","b"],"SecurityGroupIds":["g"]},"InstanceRequirements":{"Architectures":["x86_64"]},` +
				`"CapacityProviderScalingConfig":{"MaxVCpuCount":30,"ScalingMode":"Auto"},"PropagateTags":{"Mode":"Explicit","ExplicitTags":{"k":"v"}}}}`),
			`"MaxVCpuCount":30`, `"MaxVCpuCount":300`, "drift r0 capacity_provider_scaling_config.max_v_cpu_count"},
		{written{"awscc_lambda_code_signing_config", `"description":"Release builds","tags":[{"key":"Purpose","value":"signing"},` + tags + `],` +
			`"allowed_publishers":{"signing_profile_version_arns":["` + profiles + `hotfix/AbCdEf1234","` + profiles + `release/ZyXwVu9876"]}`,
			identified("code_signing_config_arn", signing) + `,"code_signing_policies":{"untrusted_artifact_on_deployment":"Warn"}`},
			live, `"Warn"`, `"Enforce"`, "drift r0 code_signing_policies.untrusted_artifact_on_deployment"},
		{written{"awscc_lambda_event_invoke_config", `"function_name":"orders","qualifier":"live","maximum_retry_attempts":0,"maximum_event_age_in_seconds":900,` +
			`"destination_config":{"on_success":{"destination":"arn:aws:events:us-east-1:123456789012:event-bus/shop"},` +
			`"on_failure":{"destination":"arn:aws:sqs:us-east-1:123456789012:orders-failed"}}`, `"id":"orders|live"`},
			live, `"MaximumRetryAttempts":0`, `"MaximumRetryAttempts":2`, "drift r0 maximum_retry_attempts"},
		{written{"awscc_lambda_event_source_mapping", `"function_name":"render","enabled":false,"batch_size":200,"bisect_batch_on_function_error":true,` +
			`"destination_config":{"on_failure":{"destination":"arn:aws:sqs:us-east-1:123456789012:receipts-failed"}},"tags":[` + tags + `],` +
			`"maximum_record_age_in_seconds":3600,"maximum_retry_attempts":0,"parallelization_factor":4,"tumbling_window_in_seconds":30,` +
			`"event_source_arn":"arn:aws:kinesis:us-east-1:123456789012:stream/receipts","starting_position":"AT_TIMESTAMP","starting_position_timestamp":1772352000,` +
			`"filter_criteria":{"filters":[{"pattern":"{\"data\":{\"paper\":[\"letter\",\"a4\"]}}"}]}`,
			identified("event_source_mapping_id", stream) + `,"event_source_mapping_arn":"` + lambdaARN + "event-source-mapping:" + stream + `",` +
				`"starting_position_timestamp":1772352000000,"maximum_batching_window_in_seconds":0,"function_response_types":[]`},
			live, `"State":"Disabled"`, `"State":"Enabled"`, "drift r0 enabled"},
		{written{"awscc_lambda_event_source_mapping", `"function_name":"f","topics":["t"],"source_access_configurations":[{"type":"BASIC_AUTH","uri":"s"}],` +
			`"self_managed_event_source":{"endpoints":{"kafka_bootstrap_servers":["b:9092","a:9092"]}}`, identified("event_source_mapping_id", "u")},
			inRegion(`"eventSourceMappings":{"u":{"UUID":"u","State":"Enabled","FunctionArn":"` + functionARN + `f","BatchSize":100,"Topics":["t"],` +
				`"SourceAccessConfigurations":[{"Type":"BASIC_AUTH","URI":"s"}],"SelfManagedKafkaEventSourceConfig":{"ConsumerGroupId":"u"},` +
				`"SelfManagedEventSource":{"Endpoints":{"KAFKA_BOOTSTRAP_SERVERS":["a:9092","b:9092"]}}}}`),
			`"a:9092",`, "", "drift r0 self_managed_event_source.endpoints.kafka_bootstrap_servers"},
		{written{"awscc_lambda_layer_version", `"content":{"s3_bucket":"b","s3_key":"k"},"description":"Shared common code","license_info":"MIT",` +
			`"compatible_runtimes":["python3.13","python3.12"],"compatible_architectures":["arm64","x86_64"]`,
			identified("layer_version_arn", lambdaARN+"layer:common:1") + `,"layer_name":"common"`},
			live, `"common":{"1"`, `"common":{"2"`, "missing r0"},
		{written{"awscc_lambda_layer_version_permission", `"layer_version_arn":"` + lambdaARN + `layer:telemetry:1","action":"lambda:GetLayerVersion","principal":"210987654321"`,
			identified("layer_version_permission_id", lambdaARN+"layer:telemetry:1#partner") + `,"principal":"{\"AWS\":\"arn:aws:iam::210987654321:root\"}"`},
			live, "210987654321:root", "444455556666:root", "drift r0 principal"},
		{awsccPermission, live, "shop-uploads", "theirs", "drift r0 source_arn"},
		{awsccAliasPermission, live, `"lambda:InvokedViaFunctionUrl":"true"`, "", "drift r0 invoked_via_function_url"},
		{written{"awscc_lambda_url", `"target_function_arn":"` + functionARN + `orders:live","auth_type":"AWS_IAM","invoke_mode":"RESPONSE_STREAM",` +
			`"cors":{"allow_credentials":true,"allow_headers":["Content-Type","X-Request-Id"],"allow_methods":["GET","POST"],"expose_headers":["etag"],` +
			`"allow_origins":["https://admin.shop.example","https://www.shop.example"],"max_age":600}`,
			identified("function_arn", functionARN+"orders:live") + `,"function_url":"https://1ad0b29ab30d4c6a8850817b34f894c5.lambda-url.us-east-1.on.aws/"`},
			live, `"AuthType":"AWS_IAM"`, `"AuthType":"NONE"`, "drift r0 auth_type"},
	}
}

func ecrExamples(t *testing.T) []example {
	t.Helper()
	live, registry := recordedWorld(t, "ecr"), identified("registry_id", "123456789012")
	wildcard := func(filter string) string { return `{"filter":"` + filter + `","filter_type":"WILDCARD"}` }
	const partner = "arn:aws:iam::210987654321:role/scanner"
	return []example{
		{written{"awscc_ecr_pull_through_cache_rule", `"ecr_repository_prefix":"hub","upstream_registry":"docker-hub",` +
			`"credential_arn":"arn:aws:secretsmanager:us-east-1:123456789012:secret:ecr-pullthroughcache/hub-Ab12Cd"`,
			`"id":"hub","upstream_registry_url":"registry-1.docker.io","upstream_repository_prefix":"ROOT"`},
			live, "hub-Ab12Cd", "theirs", "drift r0 credential_arn"},
		{written{"awscc_ecr_pull_time_update_exclusion", `"principal_arn":"` + partner + `"`, `"id":"` + partner + `"`},
			inRegion(`"pullTimeUpdateExclusions":{"` + partner + `":{}}`), "scanner", "other", "missing r0"},
		{written{"awscc_ecr_registry_policy", `"policy_text":` + resourcetest.Quoted(`{"Version":"2012-10-17","Statement":[{"Sid":"ReplicateFromBuild",`+
			`"Effect":"Allow","Principal":{"AWS":"210987654321"},"Action":["ecr:ReplicateImage","ecr:CreateRepository"],`+
			`"Resource":"arn:aws:ecr:us-east-1:123456789012:repository/*"}]}`), registry},
			live, `\"Allow\"`, `\"Deny\"`, "drift r0 policy_text.Statement[Sid=ReplicateFromBuild].Effect"},
		{written{"awscc_ecr_registry_scanning_configuration", `"scan_type":"ENHANCED","rules":[{"scan_frequency":"SCAN_ON_PUSH","repository_filters":[` + wildcard("*") + `]},` +
			`{"scan_frequency":"CONTINUOUS_SCAN","repository_filters":[` + wildcard("shop/*") + "," + wildcard("base/*") + `]}]`, registry},
			live, `"ENHANCED"`, `"BASIC"`, "drift r0 scan_type"},
		{written{"awscc_ecr_registry_scanning_configuration", `"scan_type":"ENHANCED","rules":[]`, registry},
			inRegion(`"registry":{"scanningConfiguration":{"scanType":"ENHANCED","rules":[{"scanFrequency":"CONTINUOUS_SCAN","repositoryFilters":[{"filter":"*","filterType":"WILDCARD"}]}]}}`),
			"CONTINUOUS_SCAN", "SCAN_ON_PUSH", "drift r0 rules[scan_frequency=SCAN_ON_PUSH]"},
		{written{"awscc_ecr_replication_configuration", `"replication_configuration":{"rules":[{"destinations":[{"region":"eu-west-1","registry_id":"123456789012"},` +
			`{"region":"us-west-2","registry_id":"123456789012"}],"repository_filters":[{"filter":"shop","filter_type":"PREFIX_MATCH"}]},` +
			`{"destinations":[{"region":"us-east-1","registry_id":"345678901234"}]}]}`, registry},
			live, "345678901234", "444455556666", "drift r0 replication_configuration.rules[1].destinations[0].registry_id"},
		{written{"awscc_ecr_repository_creation_template", `"prefix":"hub/","applied_for":["REPLICATION"],"resource_tags":[{"key":"k","value":"v"}],` +
			`"image_tag_mutability":"MUTABLE_WITH_EXCLUSION","image_tag_mutability_exclusion_filters":[` +
			`{"image_tag_mutability_exclusion_filter_type":"WILDCARD","image_tag_mutability_exclusion_filter_value":"v*"}]`, `"id":"hub/","created_at":"2026-01-01T00:00:00Z"`},
			inRegion(`"repositoryCreationTemplates":{"hub":{"prefix":"hub","appliedFor":["REPLICATION"],"resourceTags":[{"Key":"k","Value":"v"}],` +
				`"encryptionConfiguration":{"encryptionType":"AES256"},"imageTagMutability":"MUTABLE_WITH_EXCLUSION",` +
				`"imageTagMutabilityExclusionFilters":[{"filter":"v*","filterType":"WILDCARD"}]}}`),
			`"v*"`, `"*"`, "drift r0 image_tag_mutability_exclusion_filters[0].image_tag_mutability_exclusion_filter_value"},
	}
}

func imageBuilderExamples(t *testing.T) []example {
	t.Helper()
	live := recordedWorld(t, "imagebuilder")
	at := func(resource string) string { return identified("arn", builderARN+resource) }
	only := func(resource, members string) string {
		return inRegion(`"imagebuilder":{"` + builderARN + resource + `":{` + members + `}}`)
	}
	const (
		tags     = `"tags":{"team":"images","layer":"web"}`
		bootTest = `"workflow_arn":"` + builderARN + `workflow/test/boot-test/1.x.x","parameters":[{"name":"waitFor","value":["ssmAgent"]}]`
		build    = `"infrastructure_configuration_arn":"` + builderARN + `infrastructure-configuration/build-hosts","enhanced_image_metadata_enabled":false,` +
			`"distribution_configuration_arn":"` + builderARN + `distribution-configuration/amis","execution_role":"` + roleARN + `image-builds"`
	)
	return []example{
		{written{"awscc_imagebuilder_distribution_configuration", `"name":"d","distributions":[{"region":"us-east-1",` +
			`"ami_distribution_configuration":{"ami_tags":{"k":"v"},"launch_permission_configuration":{"user_ids":["210987654321"]}},` +
			`"launch_template_configurations":[{"launch_template_id":"a"},{"launch_template_id":"b","set_default_version":false}]}]`, at("distribution-configuration/d")},
			only("distribution-configuration/d", `"name":"d","distributions":[{"region":"us-east-1",`+
				`"amiDistributionConfiguration":{"amiTags":{"k":"v"},"launchPermission":{"userIds":["210987654321"]}},`+
				`"launchTemplateConfigurations":[{"launchTemplateId":"a","setDefaultVersion":true},{"launchTemplateId":"b","setDefaultVersion":false}]}]`),
			`"userIds"`, `"userGroups":["all"],"userIds"`,
			"drift r0 distributions[region=us-east-1].ami_distribution_configuration.launch_permission_configuration.user_groups"},
		{written{"awscc_imagebuilder_image", build + `,"image_recipe_arn":"` + builderARN + `image-recipe/web/x.x.x","tags":{"build":"first","team":"images"},` +
			`"image_tests_configuration":{"timeout_minutes":60},"image_scanning_configuration":{"image_scanning_enabled":true},` +
			`"logging_configuration":{"log_group_name":"/aws/imagebuilder/web-first"},"workflows":[{` + bootTest + `}]`, at("image/web/2.0.1/1") + `,"name":"web"`},
			live, `"AVAILABLE"`, `"DELETED"`, "drift r0 status"},
		{written{"awscc_imagebuilder_image", `"image_pipeline_execution_settings":{"deployment_id":"d"},"execution_role":"` + roleARN + `image-builds"`, at("image/web/2.0.1/1")},
			live, "role/image-builds", "role/theirs", "drift r0 execution_role"},
		{written{"awscc_imagebuilder_image_pipeline", build + "," + tags + `,"name":"p","image_recipe_arn":"r","image_tags":{"k":"v"},` +
			`"schedule":{"schedule_expression":"rate(1 day)","auto_disable_policy":{"failure_count":2}}`, at("image-pipeline/p") + `,"status":"ENABLED","deployment_id":"d"`},
			only("image-pipeline/p", tags+`,"name":"p","status":"ENABLED","imageRecipeArn":"r","imageTags":{"k":"v"},"enhancedImageMetadataEnabled":false,`+
				`"infrastructureConfigurationArn":"`+builderARN+`infrastructure-configuration/build-hosts","executionRole":"`+roleARN+`image-builds",`+
				`"distributionConfigurationArn":"`+builderARN+`distribution-configuration/amis","imageTestsConfiguration":{"imageTestsEnabled":true,"timeoutMinutes":720},`+
				`"schedule":{"scheduleExpression":"rate(1 day)","autoDisablePolicy":{"failureCount":2}}`),
			`"failureCount":2`, `"failureCount":5`, "drift r0 schedule.auto_disable_policy.failure_count"},
		{written{"awscc_imagebuilder_image_recipe", tags + `,"name":"web","version":"2.0.x","description":"Web hosts","working_directory":"/var/tmp","ami_tags":{"role":"web"},` +
			`"parent_image":"arn:aws:imagebuilder:us-east-1:aws:image/amazon-linux-2023-x86/x.x.x",` +
			`"additional_instance_configuration":{"systems_manager_agent":{"uninstall_after_build":true},"user_data_override":"IyEvYmluL3NoCmVjaG8gcmVhZHkK"},` +
			`"block_device_mappings":[{"device_name":"/dev/sdb","no_device":""},{"device_name":"/dev/sdc","virtual_name":"ephemeral0"},{"device_name":"/dev/xvda",` +
			`"ebs":{"delete_on_termination":true,"encrypted":true,"iops":4000,"kms_key_id":"` + keyARN + `","throughput":250,"volume_size":30,"volume_type":"gp3"}}],` +
			`"components":[{"component_arn":"arn:aws:imagebuilder:us-east-1:aws:component/update-linux/x.x.x"},{"component_arn":"` + builderARN + `component/web-server/1.2.0/1",` +
			`"parameters":[{"name":"Port","value":["8080"]},{"name":"User","value":["nginx"]}]},{"component_arn":"` + builderARN + `component/smoke/1.0.0"}]`, at("image-recipe/web/2.0.1")},
			live, "IyEvYmluL3NoCmVjaG8gcmVhZHkK", "dGhlaXJz", "drift r0 additional_instance_configuration.user_data_override"},
		{written{"awscc_imagebuilder_infrastructure_configuration", `"name":"i","instance_profile_name":"p"`,
			at("infrastructure-configuration/i") + `,"terminate_instance_on_failure":true,"instance_types":[],"logging":{"s3_logs":{}}`},
			only("infrastructure-configuration/i", `"name":"i","instanceProfileName":"p","terminateInstanceOnFailure":true,"logging":{"s3Logs":{}}`),
			`"name"`, `"keyPair":"theirs","name"`, "drift r0 key_pair"},
		{written{"awscc_imagebuilder_lifecycle_policy", tags + `,"name":"old-amis","description":"Retire old hosts","resource_type":"AMI_IMAGE",` +
			`"execution_role":"` + roleARN + `image-builds","resource_selection":{"recipes":[{"name":"web","semantic_version":"2.0.1"}]},` +
			`"policy_details":[{"action":{"type":"DEPRECATE"},"filter":{"type":"AGE","unit":"WEEKS","value":8}},` +
			`{"action":{"type":"DELETE","include_resources":{"amis":true,"snapshots":true}},"filter":{"type":"AGE","unit":"MONTHS","value":6,"retain_at_least":3},` +
			`"exclusion_rules":{"tag_map":{"keep":"yes"},"amis":{"is_public":true,"last_launched":{"unit":"DAYS","value":30},"regions":["eu-west-1","us-east-1"],` +
			`"shared_accounts":["210987654321"],"tag_map":{"pinned":"yes"}}}}]`, at("lifecycle-policy/old-amis")},
			live, `"retainAtLeast":3`, `"retainAtLeast":1`, "drift r0 policy_details[0].filter.retain_at_least"},
		{written{"awscc_imagebuilder_workflow", `"name":"w","version":"1.0.0","type":"TEST","data":"steps: []"`, at("workflow/test/w/1.0.0/1")},
			only("workflow/test/w/1.0.0/1", `"name":"w","version":"1.0.0","type":"TEST","data":"steps: []","tags":{"aws:cloudformation:logical-id":"w"}`),
			"aws:cloudformation:logical-id", "owner", "drift r0 tags.owner"},
	}
}
