package archive_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/tfwitness/tfwitness/internal/archive"
	"github.com/tfwitness/tfwitness/internal/archive/archivetest"
)

func TestLinksStayInside(t *testing.T) {
	for _, format := range []string{"zip", "tar.gz"} {
		files, err := archive.Read(archivetest.Make(format, map[string]string{
			"./common/a.tf": "a", "m/file": "-> ../common/a.tf", "m/dir": "-> ../common", "again": "-> m/file",
			"absolute": "-> /common/a.tf", "up": "-> ../common/a.tf", "loop": "-> loop", "m/self": "-> .",
		}), format)
		if err != nil {
			t.Fatal(err)
		}
		for name, want := range map[string]string{"m/file": "a", "m/dir/a.tf": "a", "again": "a", "absolute": "", "up": "", "loop": ""} {
			if text, _ := fs.ReadFile(files, name); string(text) != want {
				t.Errorf("%s: %s holds %q", format, name, text)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	many := map[string]string{}
	for i := range 20_001 {
		many[fmt.Sprint(i)] = ""
	}
	var huge bytes.Buffer
	if err := tar.NewWriter(&huge).WriteHeader(&tar.Header{Name: "a", Size: archive.MaxBytes + 1}); err != nil {
		t.Fatal(err)
	}
	whole := archivetest.Make("tar.gz", map[string]string{"a": strings.Repeat("text", 1000), "b": "b"})
	for _, c := range []struct {
		format string
		data   []byte
		want   string
	}{
		{"zip", archivetest.Make("zip", map[string]string{"../a": "a"}), "leads out"},
		{"tgz", archivetest.Make("tar.gz", many), "larger than the limit"},
		{"tar", huge.Bytes(), "larger than the limit"},
		{"tgz", whole[:len(whole)/2], "not a whole tgz"},
		{"zip", []byte("<html>"), "not a whole zip"},
	} {
		_, err := archive.Read(c.data, c.format)
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, archive.ErrTooLarge) != strings.Contains(c.want, "limit") {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
}
