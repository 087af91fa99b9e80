package finding

import "encoding/json"

// Explanation shows one resource under every witness.
type Explanation struct {
	Stack     string    `json:"stack"`
	Address   string    `json:"address"`
	ARN       string    `json:"arn,omitempty"`
	File      string    `json:"file,omitempty"`
	Line      int       `json:"line,omitempty"`
	Witnesses []string  `json:"witnesses"`
	Rows      []Row     `json:"rows"`
	Findings  []Finding `json:"findings"`
}

// Agreement says how the witnesses stand to each other at one path.
type Agreement string

// The agreements.
const (
	Agree       Agreement = "agree"
	Differ      Agreement = "differ"
	NotCompared Agreement = "not_compared"
)

// Row is one leaf of a resource. Its values are masked like a Finding's.
type Row struct {
	Path      string          `json:"path"`
	Agreement Agreement       `json:"agreement"`
	Config    json.RawMessage `json:"config,omitempty"`
	State     json.RawMessage `json:"state,omitempty"`
	Plan      json.RawMessage `json:"plan,omitempty"`
	Live      json.RawMessage `json:"live,omitempty"`
	// Notes name the rules that made two spellings equal, and say why a value
	// is unknown or not compared.
	Notes []string `json:"notes,omitempty"`
}
