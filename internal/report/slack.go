package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/internal/finding"
)

// Slack's limits. It counts characters, so counting bytes is safe.
const (
	slackBlocks  = 50
	slackSection = 3000
	// slackBytes is not documented: messages have been refused from about 13,000.
	slackBytes = 12000
)

// The most that each part of a finding takes. With a heading, they fit one section.
const (
	slackName    = 200
	slackProse   = 350
	slackValue   = 100
	slackCommand = 900
)

type slackMessage struct {
	// Text is what a notification shows.
	Text   string       `json:"text"`
	Blocks []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// Verbatim keeps Slack from making links and mentions of foreign text.
	Verbatim bool `json:"verbatim"`
}

// Slack gives the body of one message to a Slack webhook, with as many of the
// first events as fit, and their number. Whatever has not resolved reads as opened.
func Slack(o Options, events []finding.Event) (body []byte, taken int) {
	for i, event := range events {
		// Grouping would lose the order of two steps of one finding.
		if slices.ContainsFunc(events[:i], func(e finding.Event) bool { return e.ID == event.ID }) {
			break
		}
		message := composeSlack(o, events[:i+1])
		var encoded bytes.Buffer
		_ = newValueEncoder(&encoded).Encode(message) // Strings always encode.
		if i > 0 && (len(message.Blocks) > slackBlocks || encoded.Len() > slackBytes) {
			break
		}
		body, taken = encoded.Bytes(), i+1
	}
	return body, taken
}

func composeSlack(o Options, events []finding.Event) slackMessage {
	var opened, resolved []finding.Finding
	resolutions := map[string]finding.Resolution{}
	for _, event := range events {
		if event.Status == finding.Resolved {
			resolved, resolutions[event.ID] = append(resolved, event.Finding), event.Resolution
		} else {
			opened = append(opened, event.Finding)
		}
	}
	var counts, sections []string
	for i, g := range Groups(opened) {
		if i == 0 {
			counts = append(counts, fmt.Sprintf("%s opened, the worst %s", count(len(opened), "finding"), g[0].Severity))
		}
		heading := slackHeading("Opened", g) + "\n" + slackSentences(g[0].Message)
		sections = append(sections, slackSections(heading, g, func(i int) string { return slackDetails(g, i) })...)
	}
	for i, g := range Groups(resolved) {
		if i == 0 {
			counts = append(counts, count(len(resolved), "finding")+" resolved")
		}
		sections = append(sections, slackSections(slackHeading("Resolved", g), g, func(i int) string {
			return ": " + strings.ReplaceAll(string(resolutions[g[i].ID]), "_", " ")
		})...)
	}
	message := slackMessage{Text: product + ": " + strings.Join(counts, "; ")}
	lead := "*" + message.Text + "*"
	if o.Host != "" {
		lead += " · " + slackCode(o.Host, slackName)
	}
	for _, text := range slices.Insert(sections, 0, lead) {
		message.Blocks = append(message.Blocks, slackBlock{"section", slackText{"mrkdwn", text, true}})
	}
	return message
}

func slackHeading(step string, g Group) string {
	heading := fmt.Sprintf("*%s: %s* %s", step, g[0].Severity, Headline(g[0]))
	if path := g.Path(); path != "" {
		heading += " · " + slackCode(path, slackName)
	}
	return heading
}

// slackSections lists every finding of a group under its heading, which is repeated when a section is full.
func slackSections(heading string, g Group, details func(i int) string) []string {
	sections, shared := []string{heading}, g.Path()
	for i, f := range g {
		item := "\n• " + slackCode(f.Stack, slackValue)
		if f.Address != "" {
			item += " › " + slackCode(f.Address, slackName)
		}
		if pathOf(f) != shared {
			item += " " + slackCode(pathOf(f), slackName)
		}
		item += " (" + slackEscaped(f.ID, slackValue) + ")" + details(i)
		if len(sections[len(sections)-1])+len(item) > slackSection {
			sections = append(sections, heading)
		}
		sections[len(sections)-1] += item
	}
	return sections
}

// slackDetails gives a finding's values, author and fix. Advice that the next finding shares is left to that.
func slackDetails(g Group, i int) (text string) {
	f, separator := g[i], ": "
	for _, t := range consulted(valuesOf(f)...) {
		text, separator = text+separator+t.witness+" "+slackCode(nearParting(f, t.value), slackValue), ", "
	}
	if author := Author(f); author != "" {
		text += "\nChanged by: " + slackSentences(author)
	}
	switch {
	case f.Fix != nil && showsWhole(f.Fix.Command):
		text += "\nFix: ```" + slackEscaper.Replace(f.Fix.Command) + "```"
	case f.Fix != nil:
		text += "\nFix: " + slackCode(product+" findings "+f.ID, slackValue) + " shows the command."
	case f.Advice != "" && (i == len(g)-1 || g[i+1].Advice != f.Advice || g[i+1].Fix != nil):
		text += "\nFix: " + slackSentences(f.Advice)
	}
	return text
}

// nearParting gives the part of a long value where it departs from the others.
func nearParting(f finding.Finding, v value) string {
	if inline := v.inline(); len(inline) <= slackValue-len(ellipsis) {
		return inline
	}
	return excerpt(v.unquoted(), max(parting(f)-leadIn, 0), slackValue-3*len(ellipsis))
}

// showsWhole reports whether a command can be shown as it is. One that is cut or altered must not be pasted.
func showsWhole(command string) bool {
	return len(slackEscaper.Replace(command)) <= slackCommand && Printable(command) == command && !strings.Contains(command, "`")
}

var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// slackEscaped makes foreign text harmless, in at most size bytes.
func slackEscaped(text string, size int) string {
	var escaped strings.Builder
	for _, character := range Printable(text) {
		piece := slackEscaper.Replace(string(character))
		if escaped.Len()+len(piece) > size-len(ellipsis) {
			return escaped.String() + ellipsis
		}
		escaped.WriteString(piece)
	}
	return escaped.String()
}

// slackSentences sets as code each word that Slack could take for markup, for which it has no escape.
func slackSentences(text string) string {
	words := proseWords(clip(text, slackProse), func(word string) string { return slackCode(word, slackName) })
	for len(words) > 1 && len(strings.Join(words, " ")) > slackProse {
		words = append(words[:len(words)-2], ellipsis)
	}
	return strings.Join(words, " ")
}

// slackCode spells out backticks, for which Slack has no escape.
func slackCode(text string, size int) string {
	return "`" + slackEscaped(strings.ReplaceAll(text, "`", `\x60`), size) + "`"
}
