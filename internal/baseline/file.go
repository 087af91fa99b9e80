package baseline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/tfwitness/tfwitness/internal/finding"
	"github.com/tfwitness/tfwitness/internal/textfile"
)

const (
	version     = 1
	maxFileSize = 16 << 20
	preamble    = "# Findings that tfwitness keeps quiet until a value changes. 'tfwitness accept' adds\n# to this file; delete an entry to take it back.\n"
)

var errTooLarge = errors.New("it is larger than 16 MiB, the limit for a baseline; cover what has one cause with an ignore")

type document[Item any] struct {
	Version  int    `yaml:"version"`
	Accepted []Item `yaml:"accepted"`
}

// Read takes the entries of a file. After an error it still has those that it had.
func (b *Baseline) Read(path string) error {
	source, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("baseline: %w", err)
	}
	defer source.Close()
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(source), maxFileSize+1))
	if err == nil && !bytes.Equal(text, b.text) {
		err = b.parse(text)
	}
	if err != nil {
		return fmt.Errorf("baseline %s: %w", path, err)
	}
	return nil
}

// Clear drops every entry.
func (b *Baseline) Clear() { b.entries, b.text = nil, nil }

func (b *Baseline) parse(text []byte) error {
	if len(text) > maxFileSize {
		return errTooLarge
	}
	written, err := outline(text)
	if err != nil {
		return err
	}
	var typed document[Entry]
	if len(written) > 0 {
		if err := decodeStrictly(text, &typed); err != nil {
			return err
		}
	}
	for i := range typed.Accepted {
		if err := typed.Accepted[i].check(); err != nil {
			return fmt.Errorf("line %d: %w", written[i].Line, err)
		}
	}
	b.entries, b.text = nil, text
	for i := range typed.Accepted {
		typed.Accepted[i].written = &written[i]
		b.add(&typed.Accepted[i])
	}
	return nil
}

// outline checks the file as a whole, and gives its entries as they are written.
func outline(text []byte) ([]yaml.Node, error) {
	var root, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	switch err := decoder.Decode(&root); {
	case errors.Is(err, io.EOF):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("%w; is a merge conflict left in it?", err)
	case !errors.Is(decoder.Decode(&second), io.EOF):
		return nil, errors.New("it has a second YAML document")
	}
	top := root.Content[0]
	if len(top.Content) == 0 && (top.Kind != yaml.ScalarNode || top.ShortTag() == "!!null") {
		return nil, nil
	}
	var head struct{ Version int }
	if top.Decode(&head) != nil || head.Version < 1 {
		return nil, fmt.Errorf("it lacks 'version: %d', so it is no baseline", version)
	}
	if head.Version > version {
		return nil, fmt.Errorf("it has the format version %d, and this tfwitness reads %d; upgrade tfwitness, if this is a baseline", head.Version, version)
	}
	var refusal error
	walk(top, func(n *yaml.Node) {
		if n.Kind == yaml.AliasNode {
			refusal = fmt.Errorf("line %d: aliases are not read; write the value out", n.Line)
		}
	})
	if refusal != nil {
		return nil, refusal
	}
	var whole document[yaml.Node]
	if err := decodeStrictly(text, &whole); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(whole.Accepted, func(n yaml.Node) bool { return n.Kind != yaml.MappingNode }); i >= 0 {
		return nil, fmt.Errorf("line %d: an entry must be a mapping of KEY: VALUE", whole.Accepted[i].Line)
	}
	return whole.Accepted, nil
}

func decodeStrictly[Item any](text []byte, into *document[Item]) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(into)
	if problems, ok := errors.AsType[*yaml.TypeError](err); ok {
		first, _, _ := strings.Cut(problems.Errors[0], " in type ")
		return errors.New(first)
	}
	return err
}

func walk(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		walk(child, visit)
	}
}

func (e *Entry) check() error {
	switch {
	case e.Address == "" || e.ID == "":
		return errors.New("an entry needs an address and an id")
	case e.Kind == "" || e.Kind == finding.Unverified:
		return fmt.Errorf("the kind %q cannot be accepted", e.Kind)
	}
	slices.Sort(e.Related)
	return e.Validate()
}

// Validate says what is wrong with the terms.
func (t Terms) Validate() error {
	if strings.TrimSpace(t.Reason) == "" {
		return errors.New("reason is needed, and must say why")
	}
	if _, err := time.Parse(time.DateOnly, t.Expires); t.Expires != "" && err != nil {
		return fmt.Errorf("expires must be a day, such as 2030-12-31, not %q", t.Expires)
	}
	return nil
}

// Write replaces a file whole, so that a daemon never reads half of one.
func (b *Baseline) Write(path string) error {
	text, err := b.encode()
	if err == nil && len(text) > maxFileSize {
		err = errTooLarge
	}
	if err == nil {
		// A link stays one. A file that is not there yet has no target.
		target, _ := filepath.EvalSymlinks(path)
		err = replace(cmp.Or(target, path), text)
	}
	if err != nil {
		return fmt.Errorf("baseline %s: %w", path, err)
	}
	return nil
}

func replace(path string, text []byte) error {
	mode, owner, group := os.FileMode(0o644), -1, -1
	if info, err := os.Stat(path); err == nil {
		if mode = info.Mode(); !mode.IsRegular() {
			return errors.New("it is no regular file")
		}
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			owner, group = int(stat.Uid), int(stat.Gid)
		}
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	// The service may read the file as either. They are kept as far as this user may give them.
	_, _ = draft.Chown(-1, group), draft.Chown(owner, -1)
	_, err = draft.Write(text)
	if err := errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func (b *Baseline) encode() ([]byte, error) {
	whole := document[*yaml.Node]{Version: version}
	for _, e := range b.Entries() {
		if e.written == nil {
			e.written = &yaml.Node{}
			if err := e.written.Encode(e); err != nil {
				return nil, err
			}
		}
		walk(e.written, func(n *yaml.Node) {
			if strings.ContainsFunc(n.Value, invisible) {
				n.Style = yaml.DoubleQuotedStyle
			}
		})
		whole.Accepted = append(whole.Accepted, e.written)
	}
	var plain strings.Builder
	encoder := yaml.NewEncoder(&plain)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(whole), encoder.Close()); err != nil {
		return nil, err
	}
	text := []byte(preamble)
	for _, r := range plain.String() {
		if invisible(r) {
			text = fmt.Appendf(text, `\U%08X`, r)
		} else {
			text = append(text, string(r)...)
		}
	}
	return text, nil
}
