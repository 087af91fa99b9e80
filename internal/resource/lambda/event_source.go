package lambda

import (
	"slices"
	"strings"

	. "github.com/tfwitness/tfwitness/internal/resource"
)

// eventSource is the service in a source's ARN. A mapping's defaults depend on it.
type eventSource string

const (
	sqs        eventSource = "sqs"
	kinesis    eventSource = "kinesis"
	dynamoDB   eventSource = "dynamodb"
	kafka      eventSource = "kafka"
	mq         eventSource = "mq"
	documentDB eventSource = "rds"
)

func sourceOf(mapping Attributes) eventSource {
	if parts := strings.Split(mapping.Text("event_source_arn"), ":"); len(parts) > 2 {
		return eventSource(parts[2])
	}
	// Only a self-managed cluster has no ARN.
	return kafka
}

func isFrom(s *Scope, sources ...eventSource) bool {
	return slices.Contains(sources, sourceOf(s.State))
}

func usualBatchSize(s *Scope) any {
	if isFrom(s, sqs) {
		return 10
	}
	return 100
}

// usualWindow is none for the sources that wait 500 ms, which no number of seconds can say.
func usualWindow(s *Scope) any {
	if isFrom(s, kafka, mq, documentDB) {
		return nil
	}
	return 0
}

// unchosenWindow spares two of those, since AWS's sample replies for them show 0 where none was given.
var unchosenWindow = &Excuse{Name: UnchosenZero.Name, Holds: func(c ExcuseCase) bool {
	return isFrom(c.Scope, mq, documentDB) && UnchosenZero.Holds(c)
}}

func usualMinimumPollers(s *Scope) any {
	if isFrom(s, sqs) {
		return 2
	}
	return 1
}

func limitsRetries(s *Scope) bool { return isFrom(s, kinesis, dynamoDB, kafka) }

// withoutUnreadLimits drops the retry limit that the provider stored while Lambda
// returned no limits for Kafka. The record age tells, since its 0 is never legal.
func withoutUnreadLimits(s *Scope, mapping Attributes) Attributes {
	// While Lambda leaves out the record age, it tells nothing of a retry limit that Lambda does return.
	read := s.Reply["MaximumRecordAgeInSeconds"] == nil && LookupText(s.Reply, "MaximumRetryAttempts") == "0"
	if !read && sourceOf(mapping) == kafka && mapping.Text("maximum_record_age_in_seconds") == "0" && mapping.Text("maximum_retry_attempts") == "0" {
		return mapping.With("maximum_retry_attempts", nil)
	}
	return mapping
}
