package terraform

// isDynamic recognises the {"value": …, "type": …} that a raw state puts around
// an attribute with no fixed type, such as terraform_data's input. Plans and
// sensitive paths see only the value.
func isDynamic(object map[string]any) bool {
	if _, ok := object["value"]; !ok || len(object) != 2 {
		return false
	}
	kind := object["type"]
	if parts, ok := kind.([]any); ok && len(parts) >= 2 {
		kind = parts[0]
	}
	switch kind {
	case "string", "number", "bool", "object", "tuple", "map", "list", "set":
		return true
	default:
		return false
	}
}
