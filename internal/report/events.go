package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/tfwitness/tfwitness/internal/finding"
)

func writeEvents(events eventWriter, findings []finding.Finding, s finding.Summary) error {
	for i := range findings {
		if err := events.write("finding", &findings[i]); err != nil {
			return err
		}
	}
	// A consumer's schema should not see null where it usually sees a collection.
	if s.ByKind == nil {
		s.ByKind = map[finding.Kind]int{}
	}
	if s.BySeverity == nil {
		s.BySeverity = map[finding.Severity]int{}
	}
	if s.Stacks == nil {
		s.Stacks = []finding.StackSummary{}
	}
	return events.write("summary", s)
}

// eventWriter writes one JSON object per line, each in a single Write. It uses
// a zap core directly, because a zap.Logger would swallow write errors.
type eventWriter struct {
	core zapcore.Core
	now  func() time.Time
}

func newEventWriter(w io.Writer, o Options) eventWriter {
	encoder := zapcore.NewJSONEncoder(zapcore.EncoderConfig{
		MessageKey: "event",
		EncodeTime: zapcore.TimeEncoderOfLayout("2006-01-02T15:04:05.000Z07:00"),
	})
	return eventWriter{core: zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(w)), zapcore.InfoLevel), now: o.now}
}

// write emits an event whose fields are those of each body in turn. A body is
// a struct with JSON tags.
func (e eventWriter) write(event string, bodies ...any) error {
	fields := []zap.Field{zap.Time("time", e.now())}
	for _, body := range bodies {
		members, err := fieldsOf(body)
		if err != nil {
			return fmt.Errorf("encode the %s: %w", event, err)
		}
		fields = append(fields, members...)
	}
	return e.core.Write(zapcore.Entry{Message: event}, fields)
}

// fieldsOf takes names and order from the JSON tags, their one definition.
func fieldsOf(body any) ([]zap.Field, error) {
	var encoded bytes.Buffer
	if err := newValueEncoder(&encoded).Encode(body); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(&encoded)
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	var fields []zap.Field
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		fields = append(fields, zap.Reflect(fmt.Sprint(name), json.RawMessage(printableJSON(string(value)))))
	}
	return fields, nil
}

// newValueEncoder leaves <, > and & as they are, so that they can be searched for.
func newValueEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
