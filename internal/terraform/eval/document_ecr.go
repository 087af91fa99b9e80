package eval

import (
	"encoding/json"
	"errors"
)

type lifecycleArguments struct {
	Rule oneOrMany[struct {
		Priority    json.Number
		Description *word
		Selection   oneOrMany[struct {
			TagStatus      *word       `json:"tag_status"`
			TagPatternList []word      `json:"tag_pattern_list"`
			TagPrefixList  []word      `json:"tag_prefix_list"`
			StorageClass   *word       `json:"storage_class"`
			CountType      *word       `json:"count_type"`
			CountUnit      *word       `json:"count_unit"`
			CountNumber    json.Number `json:"count_number"`
		}]
		Action oneOrMany[struct {
			TargetStorageClass *word `json:"target_storage_class"`
			Type               *word
		}]
	}]
}

type lifecycleRule struct {
	Priority    json.Number        `json:"rulePriority,omitempty"`
	Description *word              `json:"description,omitempty"`
	Selection   lifecycleSelection `json:"selection"`
	Action      lifecycleAction    `json:"action"`
}

type lifecycleSelection struct {
	TagStatus      *word       `json:"tagStatus,omitempty"`
	TagPatternList []word      `json:"tagPatternList,omitempty"`
	TagPrefixList  []word      `json:"tagPrefixList,omitempty"`
	StorageClass   *word       `json:"storageClass,omitempty"`
	CountType      *word       `json:"countType,omitempty"`
	CountUnit      *word       `json:"countUnit,omitempty"`
	CountNumber    json.Number `json:"countNumber,omitempty"`
}

type lifecycleAction struct {
	TargetStorageClass *word `json:"targetStorageClass,omitempty"`
	Type               *word `json:"type,omitempty"`
}

func buildLifecyclePolicy(encoded []byte) (json.RawMessage, error) {
	var arguments lifecycleArguments
	if err := decodeArguments(encoded, &arguments); err != nil {
		return nil, err
	}
	rules := make([]lifecycleRule, len(arguments.Rule))
	for i, rule := range arguments.Rule {
		if len(rule.Selection) != 1 || len(rule.Action) > 1 {
			return nil, errors.New("a rule has one selection and at most one action")
		}
		rules[i] = lifecycleRule{rule.Priority, rule.Description, lifecycleSelection(rule.Selection[0]), lifecycleAction{Type: new(word("expire"))}}
		if len(rule.Action) == 1 {
			rules[i].Action = lifecycleAction(rule.Action[0])
		}
	}
	return json.Marshal(map[string][]lifecycleRule{"rules": rules})
}
