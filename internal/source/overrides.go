package source

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// Covers reports whether a stack is another, or one of its backend files or workspaces.
func Covers(name, stack string) bool {
	rest, ok := strings.CutPrefix(stack, strings.TrimSuffix(name, ":*"))
	return ok && (rest == "" || rest[0] == ':' || rest[0] == '@')
}

// selects reports whether a name or a glob stands for a stack.
func selects(pattern, stack string) bool {
	pattern = path.Clean(pattern)
	if Covers(pattern, stack) || doublestar.MatchUnvalidated(pattern, stack) {
		return true
	}
	end := strings.LastIndexAny(stack, ":@")
	return end > 0 && selects(pattern, stack[:end])
}

// Picks is --stack for one of which only the name is left, as in the daemon's store.
func Picks(pattern, stack string) bool {
	return Covers(pattern, stack) || selects(pattern, stack) || strings.HasPrefix(stack, pattern+"/")
}

// qualified puts the entry's name before a found stack's.
func (r *repository) qualified(name string) string {
	if r.entry.Name == "" {
		return name
	}
	return r.entry.Name + "/" + name
}

func (r *repository) overridden(o config.Override, name string) bool {
	return selects(o.Match, name) || selects(o.Match, r.qualified(name))
}

// settings gives the entry's settings for one found stack. A later override beats an earlier one.
func (r *repository) settings(names ...string) config.Stack {
	s := r.entry
	s.State = "" // The entry's states are paired with units, and are not each unit's.
	for _, o := range r.entry.Overrides {
		if !slices.ContainsFunc(names, func(name string) bool { return r.overridden(o, name) }) {
			continue
		}
		s.State, s.Plan, s.Workspace = cmp.Or(o.State, s.State), cmp.Or(o.Plan, s.Plan), cmp.Or(o.Workspace, s.Workspace)
		s.Applied = s.Applied || o.Applied
		s.StateRegion, s.StateLogin = cmp.Or(o.StateRegion, s.StateRegion), cmp.Or(o.StateLogin, s.StateLogin)
		s.Variables, s.BackendConfig = slices.Concat(s.Variables, o.Variables), slices.Concat(s.BackendConfig, o.BackendConfig)
	}
	return s
}

func hasFiles(variables []config.Variable) bool {
	return slices.ContainsFunc(variables, func(v config.Variable) bool { return v.File != "" })
}

// findFile looks for a file that the user named. One in the repository is named
// from the unit, and any other absolutely.
func (u *unit) findFile(name string) (found string, inRepository bool, err error) {
	if !filepath.IsAbs(name) && u.entry.Repo != "" {
		for _, dir := range []string{u.config.Dir, path.Join(u.top, u.start), u.top} {
			if _, err := fs.Stat(u.config.FS, path.Join(dir, name)); err == nil {
				return relative(u.config.Dir, path.Join(dir, name)), true, nil
			}
		}
		found = filepath.Join(u.entry.FileDir, name)
	}
	if found, err = filepath.Abs(cmp.Or(found, name)); err != nil || !exists(found) {
		return "", false, fmt.Errorf("there is no file %s", name)
	}
	return found, false, nil
}

// givenVariables are the user's own. Since an entry's are for all of its root
// modules, one that this unit does not declare is left out.
func (u *unit) givenVariables(settings config.Stack, workspace string) (all []eval.Assignment, missing error) {
	for _, v := range settings.Variables {
		a := assignment(v, workspace, "stack variable")
		if _, declared := u.outline.Variables[v.Name]; a.File != "" {
			var err error
			if a.File, a.InFS, err = u.findFile(strings.ReplaceAll(a.File, "{dir}", u.dir)); err != nil {
				missing = cmp.Or(missing, err)
				continue
			}
		} else if !declared {
			continue
		}
		all = append(all, a)
	}
	return all, missing
}

func assignment(v config.Variable, workspace, origin string) eval.Assignment {
	file := strings.ReplaceAll(v.File, "{workspace}", cmp.Or(workspace, defaultWorkspace))
	return eval.Assignment{Name: v.Name, Value: v.Value, Structured: v.Structured, File: file, Origin: origin}
}
