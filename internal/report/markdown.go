package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/internal/finding"
)

const (
	// maxMarkdown leaves a pipeline room for a few words of its own in a GitHub
	// comment, which takes 65,536 characters. A job summary takes more.
	maxMarkdown = 65_000
	// The overview gets at most a quarter of that, and no text more than maxMarkdownPart.
	maxMarkdownOverview = maxMarkdown / 4
	maxMarkdownPart     = 600
	roomForNotice       = 300
)

// piece is text that is kept or left out whole, and the findings that it accounts for.
type piece struct {
	text     string
	findings int
}

func writeMarkdown(w io.Writer, v *view) error {
	head := "## " + product + "\n\n"
	for _, r := range v.conclusion {
		if text := markdownProse(r.Text); r.Tone == neutral {
			head += text + "\n\n"
		} else {
			head += "**" + text + "**\n\n"
		}
	}
	tail, left := fit(markdownOverview(v.overview), maxMarkdownOverview)
	if len(left) > 0 {
		tail += "- … and more, which does not fit here.\n"
	}
	body, left := fit(v.markdownFindings(), maxMarkdown-len(head)-len(tail)-roomForNotice)
	if len(left) > 0 {
		omitted := 0
		for _, p := range left {
			omitted += p.findings
		}
		body += fmt.Sprintf("\n**This report is cut to fit a comment, and leaves out %s, none worse than those above.** `--format html` has them all.\n\n",
			count(omitted, "more finding"))
	}
	_, err := io.WriteString(w, head+body+tail)
	return err
}

func fit(pieces []piece, room int) (text string, left []piece) {
	var kept strings.Builder
	for i, p := range pieces {
		if kept.Len()+len(p.text) > room {
			return kept.String(), pieces[i:]
		}
		kept.WriteString(p.text)
	}
	return kept.String(), nil
}

func (v *view) markdownFindings() []piece {
	var pieces []piece
	for _, t := range v.groups {
		named, more := t.Sample()
		if v.Verbose {
			named, more = t.Group, 0
		}
		if len(t.Group) == 1 {
			pieces = append(pieces, piece{v.markdownGroup(t) + "\n", 1})
			continue
		}
		lead := v.markdownGroup(t) + "- **Affects:**\n"
		for i, f := range named {
			pieces, lead = append(pieces, piece{lead + v.markdownMember(t, f, i == 0), 1}), ""
		}
		last := &pieces[len(pieces)-1]
		if more > 0 {
			last.text += fmt.Sprintf("  - and %d more, which `--verbose` lists\n", more)
		}
		last.text, last.findings = last.text+"\n", last.findings+more
	}
	lead := "### Resolved\n\n"
	for _, e := range v.resolved {
		line := fmt.Sprintf("- %s (%s): %s, %s UTC\n", markdownPlace(place(e.Finding, true), pathOf(e.Finding)), codeSpan(e.ID),
			markdownProse(string(e.Resolution)), minute(e.Time))
		pieces, lead = append(pieces, piece{lead + line, 1}), ""
	}
	return pieces
}

func (v *view) markdownGroup(t told) string {
	first, subject := t.Group[0], t.Subject()
	if len(t.Group) == 1 {
		subject = place(first, v.severalStacks)
	}
	text := fmt.Sprintf("### %s: %s\n\n**%s** %s\n\n", markdownProse(strings.ToUpper(string(first.Severity))), markdownPlace(subject, t.Path()),
		markdownProse(Headline(first)+"."), markdownProse(first.Message))
	if values := markdownValues(first); t.sameValues && values != "" {
		text += "- **Values:** " + values + "\n"
	}
	if len(t.Group) == 1 {
		text += markdownDiff(documentsOf(first), "")
	}
	return text + markdownDetails(t.common, "")
}

// markdownMember gives what is one finding's own: all of it, or its values and author.
func (v *view) markdownMember(t told, f finding.Finding, inFull bool) string {
	const depth = "    "
	path := ""
	if t.Path() == "" {
		path = pathOf(f)
	}
	text := "  - " + markdownPlace(place(f, v.severalStacks), path) + " (" + codeSpan(f.ID) + ")"
	if values := markdownValues(f); !t.sameValues && values != "" {
		text += ": " + values
	}
	if text += "\n"; inFull {
		text += markdownDiff(documentsOf(f), depth)
	}
	return text + markdownDetails(slices.DeleteFunc(t.own(f), func(d detail) bool {
		return d.Label == idLabel || !inFull && d.Label != authorLabel && d.form != shellLine
	}), depth)
}

func markdownPlace(subject, path string) string {
	if path == "" {
		return codeSpan(subject)
	}
	return codeSpan(subject) + " at " + codeSpan(path)
}

func markdownValues(f finding.Finding) string {
	var parts []string
	for _, t := range shortValues(f, shortValue) {
		parts = append(parts, t.witness+" "+codeSpan(t.value.inline()))
	}
	return strings.Join(parts, ", ")
}

func markdownDetails(details []detail, depth string) (text string) {
	for _, d := range details {
		text += depth + "- **" + d.Label + ":**"
		switch {
		case d.form == shellLine && len(d.Lines[0]) > maxCommand:
			text += " " + longCommand + "\n"
		case d.form == shellLine:
			text += "\n" + codeBlock("sh", []string{Printable(d.Lines[0])}, depth+"  ")
		case d.form == sentences:
			text += " " + markdownProse(strings.Join(d.Lines, " ")) + "\n"
		default:
			shown := painted(slices.Clone(d.Lines[:min(len(d.Lines), few)]), codeSpan)
			if len(d.Lines) > few {
				shown = append(shown, fmt.Sprintf("and %d more", len(d.Lines)-few))
			}
			text += " " + strings.Join(shown, ", ") + "\n"
		}
	}
	return text
}

func markdownDiff(documents *finding.Documents, depth string) string {
	const maxLine = 160
	all := diffOf(documents)
	if all == nil {
		return ""
	}
	var lines []string
	for _, line := range all[:min(len(all), maxDiffLines)] {
		lines = append(lines, line.Sign+" "+clip(line.Text, maxLine))
	}
	if len(all) > maxDiffLines {
		lines = append(lines, fmt.Sprintf("  … %d more lines", len(all)-maxDiffLines))
	}
	return depth + "- **Diff** from " + markdownProse(documents.Witness) + " to live:\n" + codeBlock("diff", lines, depth+"  ")
}

func markdownOverview(topics []topic) (pieces []piece) {
	lead := "### Summary\n\n"
	for _, t := range topics {
		lead += "- **" + t.Label + ":**"
		bullet := " "
		if len(t.Remarks) > 1 {
			lead, bullet = lead+"\n", "  - "
		}
		for _, r := range t.Remarks {
			pieces, lead = append(pieces, piece{text: lead + bullet + markdownProse(r.String()) + "\n"}), ""
		}
	}
	return pieces
}

var (
	// plainWord has no character that Markdown gives a meaning to, and no dot
	// or colon within it, which could make a link or an emoji.
	plainWord = regexp.MustCompile(`^[('"]*([\pL\pN][\pL\pN'%/-]*|[·=]|\d\d:\d\d|\pN+(\.\pN+)+\pL*)[)'",.;:?!]*$`)
	backticks = regexp.MustCompile("`+")
)

// markdownProse sets every word that is not plain as code. Escapes would not
// do: a forge makes mentions and links of the text after it has undone them.
func markdownProse(text string) string {
	return strings.Join(proseWords(clip(text, maxMarkdownPart), codeSpan), " ")
}

// proseWords gives the words of printable text, with those that are not plain set as code.
func proseWords(text string, code func(string) string) []string {
	words := strings.Fields(text)
	for i, word := range words {
		// At the start of a line, "1." or "1)" would open a list.
		if opensList := i == 0 && strings.TrimLeft(word, "0123456789") != word && strings.ContainsAny(word, ".)"); plainWord.MatchString(word) && !opensList {
			continue
		}
		core := strings.TrimRight(word, ",.;:")
		if core == "" {
			core = word
		}
		words[i] = code(core) + word[len(core):]
	}
	return words
}

func codeSpan(text string) string {
	text = clip(text, maxMarkdownPart)
	fence := fenceFor(text, 1)
	if len(fence) > 1 || text != strings.TrimSpace(text) || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

func codeBlock(language string, lines []string, depth string) string {
	fence := depth + fenceFor(strings.Join(lines, "\n"), 3)
	return fence + language + "\n" + depth + strings.Join(lines, "\n"+depth) + "\n" + fence + "\n"
}

// fenceFor is longer than any run of backticks in the text, which therefore cannot close it.
func fenceFor(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
