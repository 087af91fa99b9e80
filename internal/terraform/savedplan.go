package terraform

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"testing/fstest"
)

const errBadSavedPlan refusal = "it is not a whole saved plan; save it again with `terraform plan -out=FILE`, and copy it as binary"

var errSavedPlanTooLarge = refusal(fmt.Sprintf("its configuration unpacks to more than the limit of %d MiB; pass the configuration's directory instead", maxSavedConfigBytes>>20))

// savedModule is an entry of modules.json, in a saved plan and in .terraform alike.
type savedModule struct {
	Key     string
	Source  string
	Version string `json:",omitempty"`
	Dir     string
}

// OpenSavedPlan lays out the configuration and lock file of a saved binary
// plan as a working directory, at dir within fsys. A plan saves nothing else:
// no variable files, templates or packages.
func OpenSavedPlan(data []byte) (fsys fs.FS, dir string, err error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, "", errBadSavedPlan
	}
	unpacker := unpacker{archive: archive, tree: fstest.MapFS{}, remaining: maxSavedConfigBytes}
	dir, err = unpacker.unpack()
	switch {
	case errors.Is(err, errPastLimit):
		return nil, "", errSavedPlanTooLarge
	case err != nil:
		return nil, "", errBadSavedPlan
	}
	return unpacker.tree, dir, nil
}

type unpacker struct {
	archive   *zip.Reader
	tree      fstest.MapFS
	remaining int
}

func (u *unpacker) unpack() (root string, err error) {
	manifest, err := u.read("tfconfig/modules.json")
	if err != nil {
		return "", err
	}
	var modules []savedModule
	if err := json.Unmarshal(manifest, &modules); err != nil {
		return "", err
	}
	if root, err = placeModules(modules); err != nil {
		return "", err
	}
	for _, module := range modules {
		if err := u.copyModule("tfconfig/m-"+module.Key, path.Join(root, module.Dir)); err != nil {
			return "", err
		}
	}
	// Plans have held the lock file since Terraform 1.1.
	if err := u.copy(lockFileName, root); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	manifest, err = json.Marshal(struct{ Modules []savedModule }{modules})
	u.tree[path.Join(root, ".terraform/modules/modules.json")] = &fstest.MapFile{Data: manifest}
	return root, err
}

// placeModules makes each Dir a clean relative path, and returns a root deep
// enough for the modules that lie above it, as "../../modules/app" does.
func placeModules(modules []savedModule) (root string, err error) {
	levels, hasRoot := 0, false
	for i := range modules {
		dir := path.Clean(strings.ReplaceAll(modules[i].Dir, `\`, "/"))
		switch {
		case modules[i].Key == "":
			dir, hasRoot = ".", true
		case path.IsAbs(dir) || strings.Contains(dir, ":"):
			dir = ".terraform/modules/_" + strconv.Itoa(i)
		}
		modules[i].Dir = dir
		levels = max(levels, strings.Count(dir+"/", "../"))
	}
	if !hasRoot || levels > maxDepth {
		return "", errShape
	}
	return path.Clean(strings.Repeat("_/", levels)), nil
}

func (u *unpacker) copyModule(from, toDir string) error {
	// A module with no files has no directory in the archive.
	entries, err := fs.ReadDir(u.archive, from)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !fs.ValidPath(toDir) {
		return errShape
	}
	u.tree[toDir] = &fstest.MapFile{Mode: fs.ModeDir}
	for _, entry := range entries {
		if err := u.copy(path.Join(from, entry.Name()), toDir); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) copy(name, toDir string) error {
	data, err := u.read(name)
	if err == nil {
		u.tree[path.Join(toDir, path.Base(name))] = &fstest.MapFile{Data: data}
	}
	return err
}

func (u *unpacker) read(name string) ([]byte, error) {
	data, err := readAtMost(u.archive, name, u.remaining)
	u.remaining -= len(data)
	return data, err
}
