package resource

import (
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
)

// role says which witnesses have a field.
type role uint8

const (
	// compared is an attribute that AWS returns.
	compared role = iota
	// apiOnly is a setting in AWS that the provider has no attribute for.
	apiOnly
	// condition is a status in AWS that is a finding when it is bad.
	condition
	// neverReturned is an input that only Terraform knows.
	neverReturned
	// computed is an attribute that follows from others or moves on its own.
	computed
	// incidental is a reply field that follows from others or moves on its own.
	incidental
	// refusal is a reply field that holds an error in place of another field.
	refusal
)

type form uint8

const (
	textForm form = iota
	numberForm
	flagForm
	listForm
	mapForm
	treeForm
	blockForm
	blocksForm
)

// field declares how one attribute corresponds to one part of AWS's reply.
type field struct {
	name string
	// api leads from the parent's part of the reply to this field's. Names
	// match whatever their case, and a step into a list visits every element.
	api      []string
	role     role
	form     form
	children fields

	decode func(any) any
	rules  []compare.Rule
	scoped func(*scope) compare.Rule
	excuse *excuse

	fallback        func(*scope) any
	providerDefault any
	zeroIsValue     func(*scope) bool

	isGenerated, isRecorded, isSecret, isGuarded, isDocument bool

	via     []string
	follows []string
	inline  collectors.Kind
}

// fields is what every declaration helper takes and gives, so that one call can
// declare several names and one modifier can apply to them all.
type fields []field

func declare(r role, f form, names []string) fields {
	declared := make(fields, len(names))
	for i, name := range names {
		declared[i] = field{name: name, role: r, form: f, api: []string{strings.ReplaceAll(name, "_", "")}}
	}
	return declared
}

func text(names ...string) fields   { return declare(compared, textForm, names) }
func number(names ...string) fields { return declare(compared, numberForm, names) }
func flag(names ...string) fields   { return declare(compared, flagForm, names) }

// ordered declares lists of text in which order matters.
func ordered(names ...string) fields { return declare(compared, listForm, names) }

func set(names ...string) fields { return ordered(names...).by(compare.Set()) }

// dictionary declares maps of text, which may be spelled as lists of pairs.
func dictionary(names ...string) fields { return declare(compared, mapForm, names) }

// tree declares JSON of no fixed shape.
func tree(names ...string) fields { return declare(compared, treeForm, names) }

// document declares a JSON document inside a string.
func document(name string, meaning compare.Rule) fields {
	return text(name).by(meaning).each(func(f *field) { f.isDocument = true })
}

// block declares one nested object, which the aws provider spells as a list of one.
func block(name string, children ...fields) fields {
	return declare(compared, blockForm, []string{name}).each(func(f *field) { f.children = slices.Concat(children...) })
}

// blocks declares a list of nested objects. AWS has its name in the plural.
func blocks(name string, children ...fields) fields {
	return block(name, children...).each(func(f *field) {
		f.form = blocksForm
		f.api[0] = strings.TrimSuffix(f.api[0], "s") + "s"
	})
}

func input(names ...string) fields { return declare(neverReturned, treeForm, names) }

func output(names ...string) fields { return declare(computed, treeForm, names) }

// echoed declares computed attributes that AWS returns under the same name.
func echoed(names ...string) fields {
	return append(output(names...), declare(incidental, treeForm, names)...)
}

// moving declares reply fields, by dotted path, that are not settings.
func moving(paths ...string) fields { return byPath(incidental, paths) }

// refusals declares where a 200 may hold an error: "A.Error" and "AError" both
// stand in for A.
func refusals(paths ...string) fields { return byPath(refusal, paths) }

func byPath(r role, paths []string) fields {
	return declare(r, treeForm, paths).each(func(f *field) { f.api = strings.Split(f.name, ".") })
}

// health declares a status that is a finding only at one of the bad values.
func health(name string, bad ...string) fields {
	return declare(condition, textForm, []string{name}).decoded(func(value any) any {
		if status, _ := value.(string); slices.Contains(bad, status) {
			return status
		}
		return nil
	})
}

func (fs fields) each(change func(*field)) fields {
	changed := slices.Clone(fs)
	for i := range changed {
		change(&changed[i])
	}
	return changed
}

// from gives the field's dotted path in the reply, where convention does not.
func (fs fields) from(path string) fields {
	return fs.each(func(f *field) { f.api = strings.Split(path, ".") })
}

// decoded converts AWS's value to the attribute's.
func (fs fields) decoded(decode func(any) any) fields {
	return fs.each(func(f *field) { f.decode = decode })
}

func (fs fields) by(rules ...compare.Rule) fields {
	return fs.each(func(f *field) { f.rules = slices.Concat(f.rules, rules) })
}

// byScope adds a rule that depends on the object.
func (fs fields) byScope(rule func(*scope) compare.Rule) fields {
	return fs.each(func(f *field) { f.scoped = rule })
}

func (fs fields) keyedBy(key string) fields { return fs.by(compare.KeyedBy(key)) }

func (fs fields) unordered() fields { return fs.by(compare.Set()) }

func (fs fields) excused(e *excuse) fields { return fs.each(func(f *field) { f.excuse = e }) }

// or gives AWS's default, as a JSON tree.
func (fs fields) or(value any) fields { return fs.orElse(func(*scope) any { return value }) }

// orElse gives a default that depends on the object.
func (fs fields) orElse(fallback func(*scope) any) fields {
	return fs.each(func(f *field) { f.fallback = fallback })
}

// providerSends gives the provider's default, where it is not AWS's.
func (fs fields) providerSends(value any) fields {
	return fs.each(func(f *field) { f.providerDefault = value })
}

// zeroCounts says that 0 is a setting. Elsewhere it is how a state spells "unset".
func (fs fields) zeroCounts() fields { return fs.zeroCountsIf(func(*scope) bool { return true }) }

func (fs fields) zeroCountsIf(holds func(*scope) bool) fields {
	return fs.each(func(f *field) { f.zeroIsValue = holds })
}

// generated says that AWS or the provider makes up a value when none is given.
func (fs fields) generated() fields { return fs.each(func(f *field) { f.isGenerated = true }) }

// recorded says that the state holds the field but no configuration can set it.
func (fs fields) recorded() fields { return fs.each(func(f *field) { f.isRecorded = true }) }

func (fs fields) secret() fields { return fs.each(func(f *field) { f.isSecret = true }) }

// guarded says that the field decides who has access or what code runs.
func (fs fields) guarded() fields { return fs.each(func(f *field) { f.isGuarded = true }) }

// noAttribute says that the provider cannot express the field. Should a later
// one add it under this name, it is compared like any other.
func (fs fields) noAttribute() fields { return fs.each(func(f *field) { f.role = apiOnly }) }

// setVia names the inputs whose change rewrites the field, the most telling
// first. To give the field up, ignore_changes names the first that is set, or an
// earlier one.
func (fs fields) setVia(inputs ...string) fields { return fs.each(func(f *field) { f.via = inputs }) }

// following names the attributes whose drift explains this field's.
func (fs fields) following(causes ...string) fields {
	return fs.each(func(f *field) { f.follows = causes })
}

// inlined says that the field is an AWS object of its own, which another
// resource may own.
func (fs fields) inlined(kind collectors.Kind) fields {
	return fs.each(func(f *field) { f.inline = kind })
}

// inTree reports whether the witnesses' trees hold the field.
func (f *field) inTree() bool { return f.role <= neverReturned }

// named finds the field of an attribute.
func (fs fields) named(name string) *field {
	for i := range fs {
		if fs[i].name == name && fs[i].role <= computed {
			return &fs[i]
		}
	}
	return nil
}

// along gives the fields that a path passes, and the rest of the path inside the last.
func (fs fields) along(path compare.Path) (passed []*field, rest compare.Path) {
	for i, segment := range path {
		if fs == nil {
			return passed, path[i:]
		}
		if segment.Element {
			continue
		}
		f := fs.named(segment.Key)
		if f == nil {
			return passed, path[i:]
		}
		passed, fs = append(passed, f), f.children
	}
	return passed, nil
}
