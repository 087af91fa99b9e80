package judge

import (
	"slices"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/finding"
)

// floats reports whether a path's step leads to an element that has no name, of a list whose order means nothing.
func (s Subject) floats(path compare.Path, step int) bool {
	return path[step].Element && path[step].Label == "" && s.Live.At(path[:step]).IsSet()
}

// elementDigest stands for all such elements on a path. It is empty if there is none, or AWS lacks one.
func (s Subject) elementDigest(path compare.Path) string {
	var elements []any
	for step := range path {
		if !s.floats(path, step) {
			continue
		}
		element := s.Live.At(path[:step+1])
		if !element.Written() || !element.Known() {
			return ""
		}
		elements = append(elements, element.Canonical())
	}
	if elements == nil {
		return ""
	}
	return s.Stack.digest(elements)
}

// placeOf gives where a tracked finding's value is now. An element that has only
// moved within its list must not read as one that AWS has changed.
func (s Subject) placeOf(f finding.Finding) compare.Path {
	path := compare.Locate(f.Facts.Path, s.Live, s.Stated, s.Wanted)
	if f.Facts.Element == "" || s.elementDigest(path) == f.Facts.Element {
		return path
	}
	if moved := s.findElement(path, 0, f.Facts.Element); moved != nil {
		return moved
	}
	return path
}

// findElement tries every place for the floating steps, from one step on.
func (s Subject) findElement(path compare.Path, step int, digest string) compare.Path {
	switch {
	case step == len(path) && s.elementDigest(path) == digest:
		return path
	case step == len(path):
		return nil
	case !s.floats(path, step):
		return s.findElement(path, step+1, digest)
	}
	for segment := range s.Live.At(path[:step]).Children() {
		other := slices.Concat(path[:step], compare.Path{segment}, path[step+1:])
		if found := s.findElement(compare.Locate(other, s.Live, s.Stated, s.Wanted), step+1, digest); found != nil {
			return found
		}
	}
	return nil
}
