package resource

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/compare"
)

// role says which witnesses have a field.
type role uint8

const (
	// compared is an attribute that AWS returns.
	compared role = iota
	// apiOnly is a setting in AWS that the provider has no attribute for.
	apiOnly
	// implied is something beside the object, which must agree with the attributes.
	implied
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
	children Fields
	pair     [2]string

	decode func(any) any
	rules  []compare.Rule
	scoped func(*Scope) compare.Rule
	excuse *Excuse

	fallback        func(*Scope) any
	providerDefault any
	zeroIsValue     func(*Scope) bool
	expect          func(*Scope) (stated, wanted any)

	isGenerated, isReadBack, isRecorded, isSecret, isDocument, isSwitch, isInline bool

	about Concern

	via     []string
	follows []string
}

// Fields is what every declaration helper takes and gives, so that one call can
// declare several names and one modifier can apply to them all.
type Fields []field

func declare(r role, f form, names []string) Fields {
	declared := make(Fields, len(names))
	for i, name := range names {
		declared[i] = field{name: name, role: r, form: f, api: []string{strings.ReplaceAll(name, "_", "")}}
	}
	return declared
}

// Text declares strings.
func Text(names ...string) Fields { return declare(compared, textForm, names) }

// Number declares numbers. Like a flag, each must say what its absence means:
// with Or, OrElse, NoDefault or Generated.
func Number(names ...string) Fields { return declare(compared, numberForm, names) }

// Flag declares booleans.
func Flag(names ...string) Fields { return declare(compared, flagForm, names) }

// Ordered declares lists of text in which order matters.
func Ordered(names ...string) Fields { return declare(compared, listForm, names) }

// Set declares lists of text in which order does not matter.
func Set(names ...string) Fields { return Ordered(names...).By(compare.Set()) }

// Dictionary declares maps of text, which may be spelled as lists of pairs.
func Dictionary(names ...string) Fields { return declare(compared, mapForm, names) }

// Tree declares JSON of no fixed shape.
func Tree(names ...string) Fields { return declare(compared, treeForm, names) }

// Document declares a JSON document inside a string.
func Document(name string, meaning compare.Rule) Fields {
	return Text(name).By(meaning).each(func(f *field) { f.isDocument = true })
}

// Block declares one nested object, which the aws provider spells as a list of one.
func Block(name string, children ...Fields) Fields {
	return declare(compared, blockForm, []string{name}).each(func(f *field) { f.children = slices.Concat(children...) })
}

// Blocks declares a list of nested objects. AWS has its name in the plural.
func Blocks(name string, children ...Fields) Fields {
	return Block(name, children...).each(func(f *field) {
		f.form = blocksForm
		f.api[0] = plural(f.api[0])
	})
}

// Input declares attributes that AWS never returns.
func Input(names ...string) Fields { return declare(neverReturned, treeForm, names) }

// Output declares attributes that follow from others, or move on their own.
func Output(names ...string) Fields { return declare(computed, treeForm, names) }

// Echoed declares computed attributes that AWS returns under the same name.
func Echoed(names ...string) Fields {
	return append(Output(names...), declare(incidental, treeForm, names)...)
}

// Moving declares reply fields, by dotted path, that are not settings.
func Moving(paths ...string) Fields { return byPath(incidental, paths) }

// Refusals declares where a 200 may hold an error: "A.Error" and "AError" both
// stand in for A.
func Refusals(paths ...string) Fields { return byPath(refusal, paths) }

func byPath(r role, paths []string) Fields {
	return declare(r, treeForm, paths).each(func(f *field) { f.api = strings.Split(f.name, ".") })
}

// Health declares a status that is a finding only at one of the bad values,
// which may go on to give a reason: "PROBLEM: ...".
func Health(name string, bad ...string) Fields {
	return declare(condition, textForm, []string{name}).Decoded(func(value any) any {
		status, _ := value.(string)
		if word, _, _ := strings.Cut(status, ":"); slices.Contains(bad, word) {
			return status
		}
		return nil
	})
}

func (fs Fields) each(change func(*field)) Fields {
	changed := slices.Clone(fs)
	for i := range changed {
		change(&changed[i])
	}
	return changed
}

// From gives the field's dotted path in the reply, where convention does not.
func (fs Fields) From(path string) Fields {
	return fs.each(func(f *field) { f.api = strings.Split(path, ".") })
}

// Decoded converts AWS's value to the attribute's.
func (fs Fields) Decoded(decode func(any) any) Fields {
	return fs.each(func(f *field) { f.decode = decode })
}

// By adds rules under which two spellings are one value.
func (fs Fields) By(rules ...compare.Rule) Fields {
	return fs.each(func(f *field) { f.rules = slices.Concat(f.rules, rules) })
}

// ByScope adds a rule that depends on the object.
func (fs Fields) ByScope(rule func(*Scope) compare.Rule) Fields {
	return fs.each(func(f *field) { f.scoped = rule })
}

// KeyedBy matches blocks by one of their fields, in any order.
func (fs Fields) KeyedBy(key string) Fields { return fs.By(compare.KeyedBy(key)) }

// Unordered matches blocks in any order.
func (fs Fields) Unordered() Fields { return fs.By(compare.Set()) }

// Excused gives the exception under which a difference in the field is none.
func (fs Fields) Excused(e *Excuse) Fields { return fs.each(func(f *field) { f.excuse = e }) }

// Or gives AWS's default, as a JSON tree.
func (fs Fields) Or(value any) Fields { return fs.OrElse(func(*Scope) any { return value }) }

// OrElse gives a default that depends on the object, or nil for one that has none.
func (fs Fields) OrElse(fallback func(*Scope) any) Fields {
	return fs.each(func(f *field) { f.fallback = fallback })
}

// NoDefault says that absence equals no value: it is a behaviour of its own, or
// AWS never leaves the field out.
func (fs Fields) NoDefault() Fields { return fs.Or(nil) }

// Switch says that a block turns a feature on. Its fields' defaults hold only
// while something in it is set.
func (fs Fields) Switch() Fields { return fs.each(func(f *field) { f.isSwitch = true }) }

// ProviderSends gives the provider's default, where it is not AWS's.
func (fs Fields) ProviderSends(value any) Fields {
	return fs.each(func(f *field) { f.providerDefault = value })
}

// ZeroCounts says that 0 is a setting. Elsewhere it is how Terraform spells "unset".
func (fs Fields) ZeroCounts() Fields { return fs.ZeroCountsIf(func(*Scope) bool { return true }) }

// ZeroCountsIf is ZeroCounts for some objects only.
func (fs Fields) ZeroCountsIf(holds func(*Scope) bool) Fields {
	return fs.each(func(f *field) { f.zeroIsValue = holds })
}

// Generated says that AWS or the provider makes up a value when none is given.
func (fs Fields) Generated() Fields { return fs.each(func(f *field) { f.isGenerated = true }) }

// ReadBack says that the state has whatever was generated, so that a value which it lacks came later.
func (fs Fields) ReadBack() Fields { return fs.each(func(f *field) { f.isReadBack = true }) }

// Recorded says that the state holds the field but no configuration can set it.
func (fs Fields) Recorded() Fields { return fs.each(func(f *field) { f.isRecorded = true }) }

// Secret says that the value is compared, and never shown.
func (fs Fields) Secret() Fields { return fs.each(func(f *field) { f.isSecret = true }) }

// AboutAccess says that the field decides who has access.
func (fs Fields) AboutAccess() Fields { return fs.each(func(f *field) { f.about = Access }) }

// AboutCode says that the field decides what code runs.
func (fs Fields) AboutCode() Fields { return fs.each(func(f *field) { f.about = Code }) }

// NoAttribute says that the provider cannot express the field. Should a later
// one add it under this name, it is compared like any other.
func (fs Fields) NoAttribute() Fields { return fs.each(func(f *field) { f.role = apiOnly }) }

// Expected says that the field is no attribute, but something in AWS that the
// attributes imply. expect gives what the state and the configuration imply, or
// nil for one that implies nothing.
func (fs Fields) Expected(expect func(*Scope) (stated, wanted any)) Fields {
	return fs.each(func(f *field) { f.role, f.expect = implied, expect })
}

// SetVia names the inputs whose change rewrites the field, the most telling
// first. To give the field up, ignore_changes names the first that is set, or an
// earlier one.
func (fs Fields) SetVia(inputs ...string) Fields { return fs.each(func(f *field) { f.via = inputs }) }

// Following names the attributes whose drift explains this field's.
func (fs Fields) Following(causes ...string) Fields {
	return fs.each(func(f *field) { f.follows = causes })
}

// Inlined says that the companion which the field is read from is an object that
// another resource may own.
func (fs Fields) Inlined() Fields { return fs.each(func(f *field) { f.isInline = true }) }

// Paired names the members of the pairs that a dictionary may be spelled as, where they are not key and value.
func (fs Fields) Paired(key, value string) Fields {
	return fs.each(func(f *field) { f.pair = [2]string{key, value} })
}

func (f *field) pairNames() (key, value string) {
	return cmp.Or(f.pair[0], "key"), cmp.Or(f.pair[1], "value")
}

// inTree reports whether the witnesses' trees hold the field.
func (f *field) inTree() bool { return f.role <= neverReturned }

// named finds the field of an attribute.
func (fs Fields) named(name string) *field {
	for i := range fs {
		if fs[i].name == name && fs[i].role <= computed {
			return &fs[i]
		}
	}
	return nil
}

// along gives the fields that a path passes, and the rest of the path inside the last.
func (fs Fields) along(path compare.Path) (passed []*field, rest compare.Path) {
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
