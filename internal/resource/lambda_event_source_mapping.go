package resource

import (
	"slices"
	"strings"
	"time"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/rule"
)

var lambdaEventSourceMapping = &Type{
	Name:       "aws_lambda_event_source_mapping",
	identity:   identity{kind: collectors.Mapping, name: "uuid", arn: mappingARN},
	companions: tagsCompanion(mappingARN),
	layout: newLayout(region(), tags("@tags.Tags"),
		text("function_name").from("FunctionArn").guarded().byScope(func(s *scope) compare.Rule {
			return rule.QualifiedFunction(s.object.Account, s.object.arn("lambda", "function:"))
		}),
		flag("enabled").from("State").decoded(isEnabled).or(true),
		text("event_source_arn", "kms_key_arn", "starting_position"),
		text("starting_position_timestamp").decoded(asTimestamp).by(rule.Instant()),
		number("batch_size").orElse(usualBatchSize),
		number("maximum_batching_window_in_seconds", "tumbling_window_in_seconds"),
		streamSetting("maximum_record_age_in_seconds", -1),
		streamSetting("maximum_retry_attempts", -1),
		streamSetting("parallelization_factor", 1),
		flag("bisect_batch_on_function_error"),
		set("function_response_types", "queues", "topics"),
		block("amazon_managed_kafka_event_source_config", kafkaConsumer()),
		block("self_managed_kafka_event_source_config", kafkaConsumer(),
			text("consumption_mode").or("Stream").noAttribute()),
		block("self_managed_event_source", dictionary("endpoints").decoded(joinEndpoints).by(compare.Each(rule.CommaSet()))),
		block("destination_config",
			block("on_failure", text("destination_arn").from("Destination")),
			block("on_success", text("destination_arn").from("Destination")).noAttribute()),
		block("document_db_event_source_config", text("collection_name", "database_name"), text("full_document").or("Default")),
		block("filter_criteria", blocks("filter", document("pattern", rule.EventPattern())).unordered()),
		block("metrics_config", set("metrics")),
		block("provisioned_poller_config",
			number("maximum_pollers", "minimum_pollers").generated(), text("poller_group_name").generated()),
		block("scaling_config", number("maximum_concurrency")),
		blocks("source_access_configuration", text("type", "uri")).unordered().guarded(),
		block("logging_config", text("system_log_level")).noAttribute(),
		refusals("FilterCriteriaError"),
		output("arn", "function_arn", "state"),
		echoed("uuid", "last_modified", "last_processing_result", "state_transition_reason"),
		moving("EventSourceMappingArn"),
	),
}

func mappingARN(o Object) string { return o.arn("lambda", "event-source-mapping:"+o.Name) }

func isEnabled(state any) any {
	switch state {
	case "Enabled":
		return true
	case "Disabled":
		return false
	}
	return state
}

func asTimestamp(seconds any) any {
	if moment := parseMoment(seconds); !moment.IsZero() {
		return moment.UTC().Format(time.RFC3339)
	}
	return seconds
}

func usualBatchSize(s *scope) any {
	if strings.Contains(s.state.Text("event_source_arn"), ":sqs:") {
		return 10
	}
	return 100
}

// streamSetting declares a number that only some sources have. For the others
// AWS leaves it out, and the state holds a zero that means nothing.
func streamSetting(name string, usual int) fields {
	declared := number(name).or(usual)
	return declared.zeroCountsIf(func(s *scope) bool { return lookup(s.reply, declared[0].api...) != nil })
}

func kafkaConsumer() fields {
	return slices.Concat(
		text("consumer_group_id").orElse(func(s *scope) any { return s.object.Name }),
		block("schema_registry_config",
			text("event_record_format", "schema_registry_uri"),
			blocks("access_config", text("type", "uri")).unordered().guarded(),
			blocks("schema_validation_config", text("attribute")).unordered()),
	)
}

// joinEndpoints spells each list of brokers as the provider does.
func joinEndpoints(value any) any {
	endpoints, ok := value.(map[string]any)
	if !ok {
		return value
	}
	joined := map[string]any{}
	for name, brokers := range endpoints {
		list, _ := brokers.([]any)
		texts := make([]string, len(list))
		for i, broker := range list {
			texts[i] = lookupText(broker)
		}
		joined[name] = strings.Join(texts, ",")
	}
	return joined
}
