package terraform

// unwrapDynamic takes off the {"value": …, "type": …} that a raw state puts
// around an attribute with no fixed type, such as terraform_data's input.
// Plans, sensitive paths and expressions all see the bare value.
func unwrapDynamic(attributes map[string]any) {
	for name, attribute := range attributes {
		object, _ := attribute.(map[string]any)
		if value, ok := object["value"]; ok && len(object) == 2 && isTypeConstraint(object["type"]) {
			attributes[name] = value
		} else {
			unwrapDynamic(object)
		}
	}
}

func isTypeConstraint(encoded any) bool {
	if parts, ok := encoded.([]any); ok && len(parts) >= 2 {
		kind := parts[0]
		return kind == "object" || kind == "tuple" || kind == "map" || kind == "list" || kind == "set"
	}
	return encoded == "string" || encoded == "number" || encoded == "bool"
}
