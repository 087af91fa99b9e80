package terraform

import "github.com/tfwitness/tfwitness/compare"

// sensitivePath is one entry of a raw state's sensitive_attributes.
type sensitivePath []struct {
	// Value is an attribute's name, or an object that holds an index as "value".
	Value any `json:"value"`
}

func (p sensitivePath) mark(attributes map[string]any) {
	if len(p) == 0 {
		markAttributes(attributes, true, markSensitive)
		return
	}
	if _, whole := p.follow(attributes).(compare.Sensitive); whole {
		markAttributes(attributes, true, markSensitive)
	}
}

// follow marks the end of the path. Where a step does not fit the value, as
// with an element of a set, it marks all that the path might have meant.
func (p sensitivePath) follow(value any) any {
	if len(p) == 0 {
		return markSensitive(value)
	}
	step := p[0].Value
	if index, ok := step.(map[string]any); ok {
		step = index["value"]
	}
	switch container := value.(type) {
	case nil:
		return nil
	case map[string]any:
		// A user's map may have the same shape, so the path is tried both ways.
		if isDynamic(container) {
			container["value"] = p.follow(container["value"])
		}
		if key, ok := step.(string); ok {
			if child, present := container[key]; present {
				container[key] = p[1:].follow(child)
			}
			return container
		}
	case []any:
		if index, ok := step.(float64); ok && index >= 0 && index < float64(len(container)) {
			container[int(index)] = p[1:].follow(container[int(index)])
			return container
		}
	}
	return markSensitive(value)
}

func markSensitive(value any) any {
	switch value.(type) {
	case compare.Sensitive, compare.Unknown:
		return value
	default:
		return compare.Sensitive{Value: value}
	}
}

func markUnknown(any) any {
	return compare.Unknown{Reason: "known only after apply"}
}

// markAttributes is applyMask for a whole resource, which must stay a map.
func markAttributes(attributes map[string]any, mask any, mark func(any) any) {
	if _, marked := applyMask(attributes, mask, mark).(map[string]any); marked {
		return
	}
	for name, value := range attributes {
		attributes[name] = mark(value)
	}
}

// applyMask marks value, in place, wherever mask has true. A mask mirrors the
// value's shape; where it does not, the whole of that part is marked.
func applyMask(value, mask any, mark func(any) any) any {
	if !marksAnything(mask) {
		return value
	}
	switch mask := mask.(type) {
	case map[string]any:
		if object, ok := value.(map[string]any); ok && object != nil {
			for key, inner := range mask {
				// An unknown value is absent from its object, so this adds it.
				if marksAnything(inner) {
					object[key] = applyMask(object[key], inner, mark)
				}
			}
			return object
		}
	case []any:
		if list, ok := value.([]any); ok && len(list) == len(mask) {
			for i := range list {
				list[i] = applyMask(list[i], mask[i], mark)
			}
			return list
		}
	}
	return mark(value)
}

func marksAnything(mask any) bool {
	return anyLeaf(mask, func(leaf any) bool { return leaf == true })
}

func anyLeaf(tree any, matches func(leaf any) bool) bool {
	switch tree := tree.(type) {
	case map[string]any:
		for _, child := range tree {
			if anyLeaf(child, matches) {
				return true
			}
		}
		return false
	case []any:
		for _, child := range tree {
			if anyLeaf(child, matches) {
				return true
			}
		}
		return false
	case compare.Sensitive:
		return anyLeaf(tree.Value, matches)
	default:
		return matches(tree)
	}
}
