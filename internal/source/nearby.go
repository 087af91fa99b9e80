package source

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfwitness/tfwitness/internal/terraform/backend"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// settingsFile is a file of variables or of backend settings.
type settingsFile struct {
	// name is from the repository's top.
	name string
	// place is its name from the nearest directory that holds the unit, without the extension.
	place string
	// words are those of place that may name an environment.
	words    []string
	settings map[string]any
	// shared is set for a name such as common.tfvars, which goes beneath the environment's own.
	shared bool
	// err is set if it cannot be parsed. Then assigned stands in for settings, to tell what sort of file it is.
	err      error
	assigned []string
}

var (
	settingsExtension = regexp.MustCompile(`\.(tfbackend|hcl|conf|(auto\.)?tfvars)(\.json)?$`)
	notPicked         = regexp.MustCompile(`^\.|^terragrunt\.|\.(pkr|pkrvars|tftest|tfmock)\.hcl`)
	assignedName      = regexp.MustCompile(`(?m)^([\w-]+)[ \t]*=`)
	wordOfName        = regexp.MustCompile(`[\pL\pN]+`)

	// plainWords say what a file is, and not which environment it is for.
	plainWords = strings.Fields(`env envs environment environments var vars variable variables tfvars values inputs params settings
		config configs configuration conf etc terraform tf backend backends tfbackend state s3 remote workspace workspaces`)
	sharedWords = []string{"common", "global", "globals", "shared", "defaults", "base"}
	sampleWords = []string{"example", "examples", "sample", "template", "dist"}
)

func wordsOf(name string) []string { return wordOfName.FindAllString(strings.ToLower(name), -1) }

func without(words []string, others ...[]string) []string {
	dropped := slices.Concat(others...)
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(dropped, word) })
}

// environmentWords leaves out of a name what all of a unit's environments would have in theirs.
func (u *unit) environmentWords(name string) []string {
	words := without(wordsOf(name), plainWords, sharedWords)
	if rest := without(words, wordsOf(path.Base(u.dir))); len(rest) > 0 {
		return rest
	}
	return words
}

// attachFiles gives each unit the files near it. A file belongs to the nearest
// directory above it that is a root module or holds some. In the second case
// they share it, unless its name is that of one of them.
func (s *survey) attachFiles(units []*unit, roots []string) {
	below := map[string][]string{}
	for _, root := range roots {
		for dir := root; ; dir = path.Dir(dir) {
			if below[dir] = append(below[dir], path.Base(root)); dir == "." {
				break
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(s.folders)) {
		home := dir
		for below[home] == nil && home != "." {
			home = path.Dir(home)
		}
		for _, name := range s.folders[dir] {
			automatic := home == dir && strings.TrimSuffix(name, ".json") == "terraform.tfvars" && slices.Contains(roots, dir)
			if !settingsExtension.MatchString(name) || notPicked.MatchString(name) || automatic || s.called[dir] && home != dir {
				continue
			}
			file := settingsFile{name: path.Join(dir, name)}
			file.place = settingsExtension.ReplaceAllString(relative(home, file.name), "")
			if words := wordsOf(file.place); len(without(words, sampleWords)) < len(words) || inLibrary(file.place) {
				continue
			}
			steps := strings.FieldsFunc(file.place, func(r rune) bool { return r == '/' || r == '.' })
			owners := slices.DeleteFunc(steps, func(step string) bool { return !slices.Contains(below[home], step) })
			read := sync.OnceFunc(func() { file.read(s.options(dir)) })
			for _, u := range units {
				near := u.dir == home || holds(home, u.dir) && !slices.Contains(roots, home) && (len(owners) == 0 || slices.Contains(owners, path.Base(u.dir)))
				// An auto file counts by itself where it is linked or copied to. Only one in a unit's own folders awaits a script.
				unpassed := strings.Contains(name, ".auto.tfvars") && (!holds(u.dir, dir) || slices.Contains(s.folders[u.dir], name))
				if u.err == nil && near && !unpassed {
					read()
					u.attach(file)
				}
			}
		}
	}
}

func (f *settingsFile) read(dir eval.Options) {
	if f.settings, f.err = eval.ReadSettings(dir, path.Base(f.name)); f.err != nil {
		text, _ := eval.ReadText(dir, path.Base(f.name)) // f.err says why not.
		for _, match := range assignedName.FindAllSubmatch(text, -1) {
			f.assigned = append(f.assigned, string(match[1]))
		}
	}
}

// unquoted is for a backend file that is written as the flags are, such as bucket=states.
func (f *settingsFile) unquoted() error {
	for _, name := range slices.Sorted(maps.Keys(f.settings)) {
		if backend.Locates(name) && f.settings[name] == nil {
			return fmt.Errorf("%s: %s is not a constant; put its text in quotes", f.name, name)
		}
	}
	return nil
}

func (u *unit) attach(file settingsFile) {
	file.words = u.environmentWords(file.place)
	stem := without(wordsOf(path.Base(file.place)), plainWords)
	file.shared = len(stem) > 0 && len(without(stem, sharedWords)) == 0

	names := slices.AppendSeq(slices.Clone(file.assigned), maps.Keys(file.settings))
	declared, accepted, locates := 0, 0, false
	for _, name := range names {
		if _, ok := u.outline.Variables[name]; ok {
			declared++
		}
		if u.backend.Accepts(name) {
			accepted, locates = accepted+1, locates || backend.Locates(name)
		}
	}
	variables := strings.Contains(file.name, ".tfvars")
	switch {
	case strings.Contains(file.name, ".tfbackend") && (file.err != nil || accepted > 0),
		file.err == nil && accepted > 0 && accepted == len(names) && (!variables || declared < accepted):
		u.backendFiles = append(u.backendFiles, file)
	case locates && declared < accepted && (accepted == len(names) || !variables && accepted > len(names)/2):
		u.doubtfulFiles = append(u.doubtfulFiles, file)
	case variables && (declared > 0 || file.err != nil):
		u.variableFiles = append(u.variableFiles, file)
	}
}
