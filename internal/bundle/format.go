package bundle

import (
	"time"

	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// formatVersion rises when an older release would misread a bundle. Every
// earlier version stays readable, so no JSON name below may change.
const formatVersion = 1

// The entries. A replay reads only the first two.
const (
	manifestEntry = "manifest.json"
	evidenceEntry = "evidence.json"
	findingsEntry = "findings.jsonl"
	reportEntry   = "report.md"
)

// Manifest says how a bundle was made.
type Manifest struct {
	Format int `json:"format"`
	// Release is that of tfwitness, and SDK that of the AWS SDK in it.
	Release    string           `json:"tfwitness"`
	SDK        string           `json:"aws_sdk"`
	FailOn     finding.Severity `json:"fail_on"`
	Anonymized bool             `json:"anonymized"`
	// Differences are those between the audit and a replay by the same release.
	Differences []string `json:"differences,omitempty"`
}

// document is the evidence as it is stored.
type document struct {
	Time      time.Time      `json:"time"`
	Unmanaged bool           `json:"unmanaged"`
	Authors   bool           `json:"authors"`
	Stacks    []*savedStack  `json:"stacks"`
	Places    []*savedPlace  `json:"places,omitempty"`
	Replies   []*savedReply  `json:"replies,omitempty"`
	Trail     []*savedFamily `json:"trail,omitempty"`
	Searches  []*savedSearch `json:"trail_searches,omitempty"`
	SetAside  []*mention     `json:"set_aside,omitempty"`
}

type savedStack struct {
	Name     string     `json:"name"`
	Identity string     `json:"identity"`
	Error    *fileError `json:"error,omitempty"`
	// Terraform is the version that wrote the state.
	Terraform   string           `json:"terraform,omitempty"`
	Serial      uint64           `json:"serial,omitempty"`
	Instances   []*savedInstance `json:"state,omitempty"`
	Config      *savedConfig     `json:"config,omitempty"`
	ConfigError *fileError       `json:"config_error,omitempty"`
	Stale       *fileError       `json:"stale,omitempty"`
	Foreign     string           `json:"foreign_config,omitempty"`
	Unasked     bool             `json:"unasked_config,omitempty"`
	Plan        *savedPlan       `json:"plan,omitempty"`
}

// fileError is why a witness of Terraform's could not be read.
type fileError struct {
	Text string `json:"text"`
	// Cause is "apply", "denied", "absent" or "".
	Cause string `json:"cause,omitempty"`
}

type savedInstance struct {
	Address      string        `json:"address"`
	Module       string        `json:"module,omitempty"`
	Type         string        `json:"type"`
	Provider     savedProvider `json:"provider"`
	Tainted      bool          `json:"tainted,omitempty"`
	Deposed      bool          `json:"deposed,omitempty"`
	Dependencies []string      `json:"dependencies,omitempty"`
	Home         *location     `json:"home,omitempty"`
	Swept        bool          `json:"swept,omitempty"`
	Attributes   tree          `json:"attributes"`
}

// savedProvider has the first version that it may be, and the first past the last.
type savedProvider struct {
	Host      string `json:"host"`
	Namespace string `json:"namespace"`
	Type      string `json:"type"`
	From      string `json:"from,omitempty"`
	Before    string `json:"before,omitempty"`
}

type location struct {
	Partition string `json:"partition,omitempty"`
	Account   string `json:"account,omitempty"`
	Region    string `json:"region,omitempty"`
}

type savedConfig struct {
	Resources []*savedResource `json:"resources,omitempty"`
	Uncreated []*savedResource `json:"uncreated,omitempty"`
	Files     []*savedFile     `json:"files,omitempty"`
	Proofs    []*savedProof    `json:"proofs,omitempty"`
}

// savedResource is one instance of the configuration, evaluated.
type savedResource struct {
	// For is its address in the state.
	For     string `json:"for,omitempty"`
	Address string `json:"address"`
	Type    string `json:"type"`
	// Presence is "configured", "absent" or "undecided".
	Presence      string                  `json:"presence"`
	Reason        string                  `json:"reason,omitempty"`
	MissingModule string                  `json:"missing_module,omitempty"`
	ModuleReason  string                  `json:"module_reason,omitempty"`
	Source        savedSource             `json:"source"`
	Sources       map[string]*savedSource `json:"sources,omitempty"`
	Values        tree                    `json:"values"`
	IgnoreChanges [][]string              `json:"ignore_changes,omitempty"`
	IgnoreAll     bool                    `json:"ignore_all,omitempty"`
	Imported      bool                    `json:"imported,omitempty"`
	Triggered     bool                    `json:"triggered,omitempty"`
	Untrusted     bool                    `json:"untrusted,omitempty"`
	Provider      providerBlock           `json:"provider"`
}

type savedSource struct {
	File       string   `json:"file,omitempty"`
	Line       int      `json:"line,omitempty"`
	CallerFile string   `json:"caller_file,omitempty"`
	CallerLine int      `json:"caller_line,omitempty"`
	Assumes    []string `json:"assumes,omitempty"`
	Recorded   bool     `json:"recorded,omitempty"`
}

type providerBlock struct {
	Region         string   `json:"region,omitempty"`
	DefaultTags    tree     `json:"default_tags"`
	IgnoreKeys     []string `json:"ignore_keys,omitempty"`
	IgnorePrefixes []string `json:"ignore_prefixes,omitempty"`
	IgnoreUnknown  bool     `json:"ignore_unknown,omitempty"`
	Assumes        []string `json:"assumes,omitempty"`
}

type savedFile struct {
	Name string `json:"name"`
	// SHA256 is empty for one that could not be read.
	SHA256 string `json:"sha256,omitempty"`
}

type savedProof struct {
	Address string `json:"address"`
	Path    path   `json:"path"`
	// Basis is "history", "run" or "user".
	Basis   string `json:"basis"`
	Commit  string `json:"commit,omitempty"`
	Run     string `json:"run,omitempty"`
	Witness string `json:"witness,omitempty"`
}

type savedPlan struct {
	Time    time.Time      `json:"time"`
	Changes []*savedChange `json:"changes,omitempty"`
}

type savedChange struct {
	Address      string           `json:"address"`
	StateAddress string           `json:"state_address,omitempty"`
	Type         string           `json:"type"`
	Action       terraform.Action `json:"action"`
	Reason       string           `json:"reason,omitempty"`
	Importing    bool             `json:"importing,omitempty"`
	Before       tree             `json:"before"`
	After        tree             `json:"after"`
	ReplacePaths [][]string       `json:"replace_paths,omitempty"`
	Arguments    map[string]bool  `json:"arguments,omitempty"`
}

// savedPlace is what the credentials made of an account and a region.
type savedPlace struct {
	Asked location  `json:"asked"`
	Found location  `json:"found"`
	Error *awsError `json:"error,omitempty"`
}

type savedObject struct {
	location
	Kind      string `json:"kind"`
	Name      string `json:"name,omitempty"`
	Qualifier string `json:"qualifier,omitempty"`
	Part      string `json:"part,omitempty"`
}

type savedReply struct {
	savedObject
	// Status is "found", "absent" or "failed".
	Status     string    `json:"status"`
	Body       tree      `json:"body"`
	Error      *awsError `json:"error,omitempty"`
	NotOffered *awsError `json:"not_offered,omitempty"`
}

type awsError struct {
	Action  string `json:"action,omitempty"`
	Cause   string `json:"cause,omitempty"`
	Detail  string `json:"detail,omitempty"`
	Refused bool   `json:"refused,omitempty"`
}

// savedFamily has CloudTrail's records of a function or repository, oldest first.
type savedFamily struct {
	Account string       `json:"account"`
	Region  string       `json:"region"`
	Service string       `json:"service"`
	Name    string       `json:"name"`
	Calls   []*savedCall `json:"calls,omitempty"`
	// Older counts those that only a look further back gave.
	Older int `json:"older,omitempty"`
}

// savedSearch has all pages of a search of CloudTrail for the events of one name.
type savedSearch struct {
	location
	Event   string    `json:"event"`
	Records []tree    `json:"records,omitempty"`
	Error   *awsError `json:"error,omitempty"`
}

type savedCall struct {
	Action   string         `json:"action"`
	Author   finding.Author `json:"author"`
	Object   savedObject    `json:"object"`
	Function string         `json:"function,omitempty"`
	Request  tree           `json:"request"`
	Response tree           `json:"response"`
	Isolated bool           `json:"isolated,omitempty"`
}
