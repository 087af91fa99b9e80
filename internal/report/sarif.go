package report

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/internal/finding"
)

const (
	sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	// maxSARIFResults is as many as GitHub takes in one run.
	maxSARIFResults = 25_000
)

var sarifLevels = map[finding.Severity]string{
	finding.Low: "note", finding.Medium: "warning", finding.High: "error", finding.Critical: "error",
}

// sarifEscapes keep foreign text from becoming a placeholder or a link.
var sarifEscapes = strings.NewReplacer("{", "{{", "}", "}}", "](", `]\(`)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID               string    `json:"id"`
	ShortDescription sarifText `json:"shortDescription"`
	FullDescription  sarifText `json:"fullDescription"`
	Help             sarifText `json:"help"`
}

type sarifInvocation struct {
	ExecutionSuccessful bool                `json:"executionSuccessful"`
	Notifications       []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotification struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifResult struct {
	RuleID              string            `json:"ruleId"`
	RuleIndex           int               `json:"ruleIndex"`
	Level               string            `json:"level"`
	BaselineState       string            `json:"baselineState,omitempty"`
	Message             sarifText         `json:"message"`
	Locations           []sarifLocation   `json:"locations"`
	RelatedLocations    []sarifLocation   `json:"relatedLocations,omitempty"`
	PartialFingerprints map[string]string `json:"partialFingerprints"`
	Properties          sarifProperties   `json:"properties"`
}

type sarifProperties struct {
	ID        string           `json:"id"`
	Verdict   finding.Verdict  `json:"verdict"`
	Severity  finding.Severity `json:"severity"`
	Stack     string           `json:"stack"`
	Address   string           `json:"address,omitempty"`
	Path      string           `json:"path,omitempty"`
	ARN       string           `json:"arn,omitempty"`
	Defect    *finding.Defect  `json:"defect,omitempty"`
	ChangedBy *finding.Author  `json:"changed_by,omitempty"`
	Fix       *finding.Fix     `json:"fix,omitempty"`
}

type sarifLocation struct {
	PhysicalLocation struct {
		ArtifactLocation struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

type sarifText struct {
	Text string `json:"text"`
}

func sarifMessage(text string) sarifText { return sarifText{sarifEscapes.Replace(text)} }

func sarifAt(at finding.Position) []sarifLocation {
	var l sarifLocation
	l.PhysicalLocation.ArtifactLocation.URI = (&url.URL{Path: at.File}).String()
	l.PhysicalLocation.Region.StartLine = max(at.Line, 1)
	return []sarifLocation{l}
}

// writeSARIF writes one run with no category, which the upload then gives.
func writeSARIF(w io.Writer, v *view) error {
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: product, Version: v.Version}
	for _, kind := range finding.Kinds {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, ruleOf(kind))
	}
	alerts := v.alerts()
	for _, a := range alerts[:min(len(alerts), maxSARIFResults)] {
		run.Results = append(run.Results, v.sarifResult(a))
	}

	// A reader must not take what is missing from an incomplete run for mended.
	invocation := sarifInvocation{ExecutionSuccessful: v.summary != nil && v.summary.Complete}
	remarks := slices.Clone(v.conclusion)
	if left := len(alerts) - len(run.Results); left > 0 {
		remarks = append(remarks, remark{Text: fmt.Sprintf("The %d mildest findings are left out, to fit the limit on results.", left), Tone: caution})
	}
	for _, r := range remarks {
		level := "note"
		if r.Tone == caution {
			level = "warning"
		}
		invocation.Notifications = append(invocation.Notifications, sarifNotification{level, sarifMessage(Printable(r.Text))})
	}
	run.Invocations = []sarifInvocation{invocation}
	return writeJSON(w, sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}})
}

func ruleOf(kind finding.Kind) sarifRule {
	meaning := string(kind) + ": " + kindMeanings[kind]
	return sarifRule{
		ID: string(kind), ShortDescription: sarifText{meaning},
		FullDescription: sarifText{meaning + ". tfwitness compared Terraform's state, configuration and plan with what AWS holds."},
		Help:            sarifText{"The message says how to mend it. 'tfwitness explain ID' shows every witness, and 'tfwitness accept ID' keeps it quiet until a value changes."},
	}
}

func (v *view) sarifResult(a alert) sarifResult {
	worded := a
	if a.Fix != nil && strings.Contains(a.Fix.Command, "](") {
		// Escaped, it would set another value. The properties have it as it is.
		worded.Fix = nil
	}
	r := sarifResult{
		RuleID: string(a.Kind), RuleIndex: slices.Index(finding.Kinds, a.Kind), Level: cmp.Or(sarifLevels[a.Severity], "warning"),
		Message: sarifMessage(strings.Join(worded.sentences(v.severalStacks), "\n")), Locations: sarifAt(v.anchor(a.Finding)),
		// GitHub reads no other key. Its own hash would be one for all the instances of a block.
		PartialFingerprints: map[string]string{"primaryLocationLineHash": a.ID + ":1"},
		Properties:          sarifProperties{a.ID, a.Verdict, a.Severity, a.Stack, a.Address, a.Path, a.ARN, a.Defect, a.ChangedBy, a.Fix},
	}
	if a.Caller != nil {
		r.RelatedLocations = sarifAt(finding.Position{File: a.File, Line: a.Line})
	}
	if a.resolution != "" {
		r.Level, r.BaselineState = "none", "absent"
	}
	return r
}
