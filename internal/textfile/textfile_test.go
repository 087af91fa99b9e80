package textfile

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestEveryEncodingGivesUTF8(t *testing.T) {
	for name, saved := range map[string]string{
		"UTF-8":           "é\n",
		"UTF-8 with mark": "\xef\xbb\xbfé\n",
		"UTF-16LE":        "\xff\xfe\xe9\x00\n\x00",
		"UTF-16BE":        "\xfe\xff\x00\xe9\x00\n",
	} {
		if got, err := Decode([]byte(saved)); err != nil || string(got) != "é\n" {
			t.Errorf("Decode of %s = %q, %v", name, got, err)
		}
		if got, err := io.ReadAll(NewReader(iotest.OneByteReader(strings.NewReader(saved)))); err != nil || string(got) != "é\n" {
			t.Errorf("NewReader of %s = %q, %v", name, got, err)
		}
	}
}
