package compare

// Unknown stands in a JSON tree for a value that its source cannot tell.
// It differs from nothing.
type Unknown struct {
	// Reason says why, and how to make the value known.
	Reason string
}

// Unreadable stands in a JSON tree for a value that its source holds but
// refused to give. It differs from nothing, and must not be taken for empty.
type Unreadable struct {
	// Reason is the refusal.
	Reason string
}

// Sensitive wraps a part of a JSON tree that is compared but never shown.
type Sensitive struct {
	// Value is a JSON tree.
	Value any
}
