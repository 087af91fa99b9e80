package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Printable makes foreign text safe to show on one line of a terminal or a
// log. It spells out as escapes whatever is not visible text: control
// characters, line breaks, bidi overrides, zero-width marks and invalid UTF-8.
func Printable(text string) string {
	return escapeInvisible(text, func(character string) string {
		return strings.Trim(strconv.QuoteToASCII(character), `"`)
	})
}

// printableJSON is Printable for compact JSON, whose meaning it keeps. JSON
// itself requires escapes only for the first 32 characters.
func printableJSON(compact string) string {
	return escapeInvisible(compact, func(character string) (escaped string) {
		for _, unit := range utf16.Encode([]rune(character)) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	})
}

func escapeInvisible(text string, escape func(character string) string) string {
	var escaped strings.Builder
	copied := 0
	for i := 0; i < len(text); {
		if ' ' <= text[i] && text[i] <= '~' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if invalid := r == utf8.RuneError && size == 1; invalid || !unicode.IsGraphic(r) {
			escaped.WriteString(text[copied:i])
			escaped.WriteString(escape(text[i : i+size]))
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return text
	}
	return escaped.String() + text[copied:]
}
