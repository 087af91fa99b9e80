package funcs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/tfwitness/tfwitness/internal/terraform/eval/budget"
)

const (
	maxContentBytes = 16 << 20 // of a file that becomes a value
	maxDigestBytes  = 1 << 30  // of a file that is only hashed; four times Lambda's largest package

	stepsPerFile     = 50
	readBytesPerStep = 1024
)

// host is this machine's files, and what has been worked out from them.
type host struct {
	Env
	files     map[fileQuery]fileAnswer
	templates map[string]parsedTemplate
	tables    map[scope]table
}

// unavailable says why this machine cannot answer for a path, in words that
// follow the path in a sentence. Terraform's machine may have had no such trouble.
type unavailable string

func (u unavailable) Error() string { return string(u) }

// Unreadable ends the reason of a value whose file may be there, for another user to read.
const Unreadable = "cannot be read: check its permissions"

const (
	errMissing    unavailable = "is not on this machine: build it or copy it here"
	errUnreadable unavailable = Unreadable
	errNotRegular unavailable = "is not a regular file"
	errOutside    unavailable = "is outside the files that can be read"
	errPersonal   unavailable = "depends on the machine that ran Terraform: use a path under path.module"
)

func tooLarge(limit int64) unavailable {
	return unavailable(fmt.Sprintf("is larger than the limit of %d MiB", limit>>20))
}

// fileTrouble drops the system's own message, which quotes the path.
func fileTrouble(err error) unavailable {
	if errors.Is(err, fs.ErrNotExist) {
		return errMissing
	}
	return errUnreadable
}

var homeOrDrive = regexp.MustCompile(`^(~|[A-Za-z]:[/\\])`)

// resolve turns a path of the configuration into a name in the FS.
func resolve(dir, written string) (string, error) {
	if homeOrDrive.MatchString(written) {
		return "", errPersonal
	}
	name := path.Join(".", dir, written)
	if path.IsAbs(written) {
		name = path.Clean("." + path.Clean(written))
	}
	if name == ".." || strings.HasPrefix(name, "../") {
		return "", errOutside
	}
	return name, nil
}

// statRegular comes before any read, since opening a named pipe would block.
func (h *host) statRegular(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(h.FS, name)
	if err != nil {
		return nil, fileTrouble(err)
	}
	if !info.Mode().IsRegular() {
		return nil, errNotRegular
	}
	return info, nil
}

// stream copies a file of at most limit bytes to w.
func (h *host) stream(w io.Writer, name string, limit int64) error {
	info, err := h.statRegular(name)
	if err != nil {
		return err
	}
	if info.Size() > limit {
		return tooLarge(limit)
	}
	if !h.Budget.Spend(stepsPerFile + int(info.Size()/readBytesPerStep)) {
		return budget.ErrExceeded
	}
	file, err := h.FS.Open(name)
	if err != nil {
		return fileTrouble(err)
	}
	defer file.Close()
	copied, err := io.Copy(w, io.LimitReader(file, limit+1))
	if err != nil {
		return fileTrouble(err)
	}
	if copied > limit { // it grew
		return tooLarge(limit)
	}
	return nil
}
