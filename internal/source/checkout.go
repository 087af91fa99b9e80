package source

import (
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/internal/source/terragrunt"
)

// shareFiles gives the units their files, also from the rest of a checkout of which the user named a part.
// That rest may be a whole home directory, so it is searched only if a file close by bears on a unit. Then
// it must be: the file may be another root module's, or lie beneath one that is further off.
func (s *survey) shareFiles(ctx context.Context, units []*unit, roots []string) {
	if len(units) == 0 {
		return
	}
	// No stack is looked for in the rest, so what cannot be listed there hides none.
	warnings, unsearched := s.warnings, s.unsearched
	defer func() { s.warnings, s.unsearched = warnings, unsearched }()

	s.lookAround(ctx)
	s.attachFiles(units, slices.Concat(roots, s.otherRoots()))
	if !slices.ContainsFunc(units, (*unit).hasFileFromOutside) {
		return
	}
	for _, u := range units {
		u.backendFiles, u.variableFiles, u.doubtfulFiles = nil, nil, nil
	}
	maps.DeleteFunc(s.folders, func(dir string, _ []string) bool { return !holds(s.start, dir) })
	_ = s.walk(ctx, ".")
	s.attachFiles(units, slices.Concat(roots, s.otherRoots()))
}

// lookAround lists the files of each directory above the start, and of folders there such as vars or backends.
func (s *survey) lookAround(ctx context.Context) {
	for below := s.start; below != "."; below = path.Dir(below) {
		dir := path.Dir(below)
		entries, _ := fs.ReadDir(s.files, path.Join(s.top, dir))
		for _, entry := range entries {
			switch name := path.Join(dir, entry.Name()); {
			case name == below, s.excluded(name), strings.HasPrefix(entry.Name(), "."):
			case !entry.IsDir():
				s.folders[dir] = append(s.folders[dir], entry.Name())
			case len(without(wordsOf(entry.Name()), plainWords, sharedWords)) == 0:
				_ = s.walk(ctx, name)
			}
		}
	}
}

// otherRoots gives the other directories that keep their files to themselves: Terragrunt's
// units, and the modules outside the start. Only those above it are parsed.
func (s *survey) otherRoots() (roots []string) {
	for dir, names := range s.folders {
		outside := !holds(s.start, dir) && !inLibrary(dir) && slices.ContainsFunc(names, moduleFile.MatchString)
		if slices.Contains(names, terragrunt.UnitFile) || outside && (!holds(dir, s.start) || s.isRoot(s.unitIn(dir))) {
			roots = append(roots, dir)
		}
	}
	return roots
}

func (u *unit) hasFileFromOutside() bool {
	return slices.ContainsFunc(slices.Concat(u.backendFiles, u.variableFiles, u.doubtfulFiles), func(file settingsFile) bool { return !holds(u.start, file.name) })
}
