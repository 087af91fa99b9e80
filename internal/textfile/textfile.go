// Package textfile reads text as editors and shells save it: UTF-8 with or
// without a byte order mark, or UTF-16 with one.
package textfile

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8 with no byte order mark.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(decoder(), data)
	return text, err
}

// NewReader is Decode for a stream.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, decoder())
}

func decoder() transform.Transformer {
	return unicode.BOMOverride(transform.Nop)
}
