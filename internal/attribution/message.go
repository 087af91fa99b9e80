package attribution

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/resource"
)

// envelope is an event as EventBridge delivers it.
type envelope struct {
	Source, Account, Region, Time string
	DetailType                    string `json:"detail-type"`
	Detail                        json.RawMessage
}

// Message is word of a change.
type Message struct {
	// Families are those to look at.
	Families []Family
	Time     time.Time
	// Call is nil unless the event has a record.
	Call *Call
}

// ParseMessage reads an event from the queue. Anything that tells of no change has no families.
func ParseMessage(body []byte) Message {
	var e envelope
	if json.Unmarshal(body, &e) != nil {
		return Message{}
	}
	if e.DetailType == "ECR Image Action" && e.Source == "aws.ecr" {
		var action struct {
			Repository string `json:"repository-name"`
			Result     string
		}
		if json.Unmarshal(e.Detail, &action) != nil || action.Repository == "" || action.Result == "FAILURE" {
			return Message{}
		}
		return Message{Families: []Family{{e.Account, e.Region, "ecr", action.Repository}}, Time: resource.ParseMoment(e.Time)}
	}
	// EventBridge lets nobody but AWS put an event whose source starts so.
	call := Parse(e.Detail, collectors.Place{Account: e.Account, Region: e.Region})
	if call == nil || !strings.HasPrefix(e.Source, "aws.") {
		return Message{}
	}
	return Message{call.Families(), call.Author.Time, call}
}
