package source

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// fileGroup is the variable files of one environment, the weakest first.
type fileGroup []settingsFile

func (g fileGroup) names() (names []string) {
	for _, file := range g {
		names = append(names, file.name)
	}
	return names
}

// negations make another environment of the one that they go with.
var negations = []string{"pre", "non"}

// maxGroups bounds the environments that are tried against one state.
const maxGroups = 200

// sets lists the unit's variables that some files set. A file that cannot be parsed may set any.
func (u *unit) sets(files ...settingsFile) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(u.outline.Variables)) {
		if slices.ContainsFunc(files, func(file settingsFile) bool { _, ok := file.settings[name]; return ok || file.err != nil }) {
			names = append(names, name)
		}
	}
	return names
}

func (u *unit) overlap(a, b settingsFile) bool {
	mine := u.sets(a)
	return a.name != b.name && !a.shared && !b.shared && len(without(mine, u.sets(b))) < len(mine)
}

// named gives the files of an environment: those of exactly its name, and those
// with more to their names, such as prod-sizing, unless they set what another of
// them sets, as prod-eu would, or are named after one of the other environments.
// exact says that there is one of the first sort.
func (u *unit) named(words []string, others ...[]string) (group fileGroup, exact bool) {
	var longer fileGroup
	for _, file := range u.variableFiles {
		switch {
		case len(file.words) == 0 && file.shared:
			group = append(group, file)
		case slices.Equal(file.words, words):
			group, exact = append(group, file), true
		case slices.ContainsFunc(others, func(other []string) bool { return len(other) > len(words) && len(without(other, file.words)) == 0 }):
		case len(words) > 0 && len(without(words, file.words)) == 0 && len(without(without(file.words, words), negations)) == len(without(file.words, words)):
			longer = append(longer, file)
		}
	}
	rivals, found := slices.Concat(group, longer), exact
	for _, file := range longer {
		// Beside prod, eu-prod is another environment.
		if (!exact || file.words[0] == words[0]) && !slices.ContainsFunc(rivals, func(other settingsFile) bool { return u.overlap(file, other) }) {
			group, found = append(group, file), true
		}
	}
	if !found {
		return nil, false
	}
	strength := func(file settingsFile) int {
		if file.shared {
			return min(len(file.words), 1)
		}
		return 2
	}
	slices.SortStableFunc(group, func(a, b settingsFile) int { return strength(a) - strength(b) })
	return group, exact
}

// groups gives the files of each environment that their names suggest.
func (u *unit) groups() []fileGroup {
	var all []fileGroup
	add := func(group fileGroup) {
		within := func(inner, outer fileGroup) bool { return len(without(inner.names(), outer.names())) == 0 }
		if len(group) > 0 && !slices.ContainsFunc(all, func(other fileGroup) bool { return within(group, other) }) {
			all = append(slices.DeleteFunc(all, func(other fileGroup) bool { return within(other, group) }), group)
		}
	}
	if len(u.variableFiles) > 5*maxGroups {
		return nil
	}
	for _, file := range u.variableFiles {
		for _, words := range [][]string{file.words, file.words[:min(len(file.words), 1)]} {
			group, _ := u.named(words)
			add(group)
		}
		add(fileGroup{file})
	}
	return all
}

// assignments passes a group's files. Nothing says in which order a script passes two that set one variable.
func (u *unit) assignments(group fileGroup) (all []eval.Assignment) {
	var doubts []eval.Assignment
	for i, file := range group {
		all = append(all, eval.Assignment{File: relative(u.dir, file.name), InFS: true})
		for _, earlier := range group[:i] {
			if u.overlap(file, earlier) {
				both := without(u.sets(file), without(u.sets(file), u.sets(earlier)))
				doubts = append(doubts, unknown(both, "is set by both "+earlier.name+" and "+file.name)...)
			}
		}
	}
	return append(all, doubts...)
}

func unknown(names []string, why string) (all []eval.Assignment) {
	for _, name := range names {
		all = append(all, eval.Assignment{Name: name, Unknown: "variable `" + name + "` " + why + ": set var_files"})
	}
	return all
}

// undecided makes unknown whatever any of the files could set.
func (u *unit) undecided() []eval.Assignment {
	return unknown(u.sets(u.variableFiles...), "is set by a file that may not be this stack's")
}

// choice is a configuration with its variables, and how they were come by.
type choice struct {
	options eval.Options
	files   []string
	// basis says why these files, and gap why none.
	basis, gap string
	// names is set if the files were chosen by them.
	names names
}

// configure gives a state of the unit its workspace and variables. It never looks
// at a setting's value: the files under which AWS differs least would hide the
// very edit that is looked for. Without a state it goes by the files' names alone.
func (u *unit) configure(ctx context.Context, l *located, workspace string) choice {
	settings := u.settings(l.local, u.dir)
	given, missing := u.givenVariables(settings, workspace)
	with := func(guessed []eval.Assignment) eval.Options {
		options := u.config
		options.Workspace, options.Variables = workspace, slices.Concat(guessed, given)
		return options
	}
	chosen := func(group fileGroup, basis string) choice {
		return choice{options: with(u.assignments(group)), files: group.names(), basis: basis}
	}
	switch {
	case missing != nil && len(u.outline.Variables) > 0:
		all := slices.Sorted(maps.Keys(u.outline.Variables))
		return choice{options: with(unknown(all, "may be set by a file that is missing")), gap: missing.Error() + ", so the variables are unknown"}
	case hasFiles(settings.Variables) || settings.Plan != "" || len(u.variableFiles) == 0:
		return choice{options: with(nil)}
	}

	backendWords, workspaceWords := l.variant.file.words, u.environmentWords(workspace)
	if len(backendWords) > 0 && cmp.Or(workspace, defaultWorkspace) == defaultWorkspace {
		workspaceWords = nil
	}
	var others [][]string
	for _, sibling := range l.siblings {
		others = append(others, u.environmentWords(sibling.source.Workspace))
	}
	for _, file := range u.backendFiles {
		others = append(others, file.words)
	}
	for _, words := range [][]string{slices.Concat(backendWords, workspaceWords), workspaceWords, backendWords} {
		if group, exact := u.named(words, others...); len(words) > 0 && group != nil {
			basis := "named after the workspace"
			if slices.Equal(words, backendWords) {
				basis = "named after the backend file"
			}
			if exact || l.state == nil || u.namesIn(ctx, with(u.assignments(group)), l.state).count(differs) == 0 {
				return chosen(group, basis)
			}
		}
	}
	groups := u.groups()
	if len(groups) == 1 && !slices.ContainsFunc(groups[0], func(file settingsFile) bool { return !file.shared || len(file.words) > 0 }) {
		return chosen(groups[0], "named as what every environment shares")
	}
	if group, reading := u.fitting(ctx, l.state, groups, with); group != nil {
		c := chosen(group, "that alone give the names in the state")
		c.names = reading
		return c
	}
	return choice{options: with(u.undecided()), gap: fmt.Sprintf(
		"the names in the state single out none of %s, so what they set is unknown; set var_files", list(fileGroup(u.variableFiles).names()))}
}

// fitting gives the one group under which the configuration has the names that the state has, and nil if there is not just one.
func (u *unit) fitting(ctx context.Context, state *terraform.State, groups []fileGroup, with func([]eval.Assignment) eval.Options) (fit fileGroup, reading names) {
	if state == nil || len(groups) > maxGroups {
		return nil, nil
	}
	var readings []names
	for _, group := range groups {
		next := u.namesIn(ctx, with(u.assignments(group)), state)
		if next == nil { // Files that cannot be loaded may yet be the right ones.
			return nil, nil
		}
		readings = append(readings, next)
	}
	// A name that no file bears on says nothing of them, even if it awaits a rename.
	wanted := telling(append(readings, u.namesIn(ctx, with(u.undecided()), state)))
	for i, group := range groups {
		if !readings[i].has(wanted) {
			continue
		} else if fit != nil {
			return nil, nil
		}
		fit, reading = group, readings[i]
	}
	// If the names hold whatever these files say, and the defaults would do, there may be no file at all.
	set := u.sets(fit...)
	needed := slices.ContainsFunc(set, func(name string) bool { return !u.outline.Variables[name] })
	if fit == nil || !needed && u.namesIn(ctx, with(unknown(set, "is left open")), state).has(wanted) {
		return nil, nil
	}
	return fit, reading
}

// list keeps a message short.
func list(names []string) string {
	const shown = 6
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
