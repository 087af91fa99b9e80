package bundle

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/attribution"
	"github.com/tfwitness/tfwitness/internal/judge"
	"github.com/tfwitness/tfwitness/internal/resource/types"
)

const (
	standInPrefix = "stand-in-"
	// shortestSought is the length from which a secret is looked for in all text.
	// A shorter one turns up there by chance, and replacing it would give it away.
	shortestSought = 6
)

var (
	// credential matches a presigned link, a password in a URL, and an access key's id.
	credential = regexp.MustCompile(`(?i:https?://[^\s"]*[?&](?:x-amz-[a-z-]+|signature|awsaccesskeyid|sig|token)=[^\s"]*)|` +
		`\b[a-z+]+://[^/\s:@"]*:[^/\s@"]+@[^\s"]*|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`)
	base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{8,}={0,2}`)
	// wordOfAWS matches an action or a service, which one sensitive policy does not make a secret in the others.
	wordOfAWS = regexp.MustCompile(`^(?:(?:lambda|ecr|imagebuilder):[A-Za-z*]+|[a-z0-9-]+\.amazonaws\.com)$`)
	// plainWord matches what AWS may well say for reasons of its own, such as "Enabled" or an account's id.
	plainWord = regexp.MustCompile(`^(?:[A-Za-z_]{1,20}|\d{1,12})$`)
)

// grammar is what stays under a mark: Terraform's ways to leave something unset, and a policy's fixed words.
var grammar = setOf("true", "false", "0", "*", "Allow", "Deny", "2012-10-17", "2008-10-17")

// secretKeys are the members whose values are secrets wherever they stand.
var secretKeys = sync.OnceValue(func() map[string]bool {
	// ConfigSha256 is a hash over a function's variables, among the rest.
	keys := setOf("configsha256", "userdata", "password", "secretaccesskey", "sessiontoken", "authorizationtoken")
	for _, t := range types.All() {
		for _, name := range t.SecretNames() {
			keys[normalKey(name)] = true
		}
	}
	return keys
})

func setOf(members ...string) map[string]bool {
	set := map[string]bool{}
	for _, member := range members {
		set[member] = true
	}
	return set
}

// holdsSecret reports whether a position is secret whatever Terraform marks.
func (p position) holdsSecret() bool {
	n := len(p.keys)
	return slices.ContainsFunc(p.keys, func(key string) bool { return secretKeys()[key] }) ||
		p.endsIn("code", "location") || p.endsIn("content", "location") ||
		n > 1 && p.keys[n-1] == "message" && strings.HasSuffix(p.keys[n-2], "error")
}

// inAttribute is a text under an attribute, by Terraform's or AWS's name for that.
type inAttribute struct {
	inFamily
	text string
}

// texts is a set of them.
type texts map[inAttribute]bool

// add also notes a text for the positions that may be of any family.
func (set texts) add(families []attribution.Family, key, text string) {
	for _, family := range append(slices.Clip(families), attribution.Family{}) {
		set[inAttribute{inFamily{family, key}, norm.NFC.String(text)}] = true
	}
}

func (set texts) has(text string, at position) bool {
	text = norm.NFC.String(text)
	return slices.ContainsFunc(at.keys, func(key string) bool { return set[inAttribute{inFamily{at.family, key}, text}] })
}

type inFamily struct {
	family attribution.Family
	key    string
}

// secrets learns what must not be in a bundle, and gives each a stand-in. A
// stand-in is random, so nothing can be guessed against it.
type secrets struct {
	mu sync.Mutex
	// masked holds what a mark covers in any witness, and defaults what a witness gets by setting nothing.
	masked, defaults texts
	// maskedKeys holds the members that had a masked value.
	maskedKeys map[inFamily]bool
	documents  map[string]bool
	// meaning gives one spelling to those that a rule makes equal.
	meaning map[string]string
	// sought holds the secrets to look for in all text, and is true for those that public does not excuse.
	sought map[string]bool
	// public holds what findings print anyway, and AWS's defaults.
	public   map[string]bool
	standIns map[string]string
}

func newSecrets() *secrets {
	return &secrets{
		masked: texts{}, defaults: texts{}, maskedKeys: map[inFamily]bool{}, documents: map[string]bool{},
		meaning: map[string]string{}, sought: map[string]bool{}, public: map[string]bool{}, standIns: map[string]string{},
	}
}

func scalarText(value any) string {
	switch value.(type) {
	case string, json.Number, bool:
		return norm.NFC.String(fmt.Sprint(value))
	}
	return ""
}

// learnSubject takes from the judge what it would mask. AWS's side of a
// sensitive attribute has no mark, and may differ from every value that has one.
func (s *secrets) learnSubject(subject judge.Subject) {
	s.mu.Lock()
	defer s.mu.Unlock()
	object := subject.Object
	if subject.Type.HasSecretName(subject.State) {
		id := subject.Type.Identity
		for name, part := range map[string]string{id.Name: object.Name, id.Qualifier: object.Qualifier, id.Part: object.Part, id.Label: subject.State.Text(id.Label)} {
			if _, marked := subject.State[name].(compare.Sensitive); marked && part != "" {
				s.sought[part] = true
			}
		}
	} else {
		s.public[subject.Type.ARN(object)+" "+object.Part] = true
	}
	s.public[object.Account+" "+object.Region] = true
	s.learnLeaves(subject)
	if subject.Intended != nil {
		subject.Witnesses = subject.Intended
		s.learnLeaves(subject)
	}
}

func (s *secrets) learnLeaves(subject judge.Subject) {
	var families []attribution.Family
	for _, ref := range subject.Type.Reads(subject.Object, subject.State) {
		families = append(families, attribution.FamilyOf(ref))
	}
	for _, leaf := range subject.Leaves() {
		first, last := subject.Names(leaf.Path)
		spelled, meant := scalarText(leaf.Spelling()), scalarText(leaf.Value())
		for _, name := range first {
			key := normalKey(name)
			s.documents[key] = s.documents[key] || subject.Traits(leaf.Path).Document != nil
			if !leaf.Written() {
				s.defaults.add(families, key, meant)
			} else if leaf.Masked {
				// AWS may have as a list what Terraform joins.
				for _, text := range append(strings.Split(spelled, ","), spelled) {
					s.masked.add(families, key, text)
				}
			}
			if leaf.MaskedKey {
				s.masked.add(families, key, leaf.Path[len(leaf.Path)-1].Key)
			}
		}
		switch {
		case !leaf.Written() && !subject.Type.HasSecretName(subject.State):
			s.public[meant] = true
		case leaf.Written() && leaf.Masked && !grammar[spelled]:
			s.seek(spelled)
			s.meaning[spelled] = cmp.Or(meant, spelled)
			for _, key := range keysOfThePast(leaf.Path, last, leaf.MaskedKey) {
				s.maskedKeys[inFamily{families[0], key}] = true
			}
		}
	}
	// Nothing says whether a field that no declaration names is secret, and no check needs its value.
	for name, values := range subject.UnknownFields {
		key := normalKey(name[strings.LastIndexByte(name, '.')+1:])
		s.maskedKeys[inFamily{families[0], key}] = true
		rewriter{text: func(text string, _ position) string {
			s.masked.add(families, key, text)
			return text
		}}.walk(values, position{})
	}
}

// keysOfThePast gives the keys under which an earlier value of a masked leaf would
// stand. The name of a variable or a tag is no field's, though it may be "Timeout".
func keysOfThePast(path compare.Path, names []string, maskedKey bool) (keys []string) {
	var at position
	for _, segment := range path {
		at = at.into(segment.Key)
	}
	switch {
	case at.holdsSecret():
		return nil
	case at.tag != "" && maskedKey:
		return []string{"tags", "tagkeys"}
	case at.tag != "":
		// ECR has a list of pairs.
		return []string{"tag " + at.tag, "value"}
	}
	for _, name := range names {
		keys = append(keys, normalKey(name))
	}
	return keys
}

func (s *secrets) seek(text string) {
	if len(text) >= shortestSought && !s.sought[text] && !wordOfAWS.MatchString(text) {
		s.sought[text] = false
	}
}

// learner notes the secrets that a mark or their position gives away.
func (s *secrets) learner() rewriter {
	return rewriter{whole: s.isWhole, text: func(text string, at position) string {
		if at.holdsSecret() {
			s.seek(text)
			// User data is base64, and may be quoted decoded.
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
				s.seek(strings.TrimSpace(string(decoded)))
			}
		} else if at.marked && s.isMasked(text, at) {
			s.seek(text)
		}
		return text
	}}
}

// learnMarks lets AWS's side of a marked value go the same way as that value.
func (s *secrets) learnMarks() rewriter {
	return rewriter{whole: s.isWhole, text: func(text string, at position) string {
		if at.marked && len(at.keys) > 0 && !at.holdsSecret() {
			s.masked.add([]attribution.Family{at.family}, at.keys[0], text)
		}
		return text
	}}
}

func (s *secrets) isMasked(text string, at position) bool {
	if text == "" || at.role == label || grammar[text] || at.inTagsOfAWS(text) || s.defaults.has(text, at) {
		return false
	}
	if at.marked || s.masked.has(text, at) {
		return true
	}
	if at.endsIn("parameters", "defaultvalue") || at.endsIn("parameters", "description") {
		// Image Builder reads these out of a component's or a workflow's document.
		return s.maskedKeys[inFamily{at.family, "data"}]
	}
	return at.past && slices.ContainsFunc(append(slices.Clip(at.keys), "tag "+at.tag), func(key string) bool {
		return s.maskedKeys[inFamily{at.family, key}]
	})
}

func (p position) inTagsOfAWS(text string) bool {
	return (p.role == tagKey || p.endsIn("tags", "key")) && strings.HasPrefix(text, "aws:")
}

// isWhole is false for a masked document that is compared by meaning: that keeps its structure, as its findings' paths do.
func (s *secrets) isWhole(text string, at position) bool {
	return at.holdsSecret() || s.isMasked(text, at) && !slices.ContainsFunc(at.keys, func(key string) bool { return s.documents[key] })
}

func (s *secrets) standIn(text string) string {
	text = norm.NFC.String(text)
	if s.standIns[text] == "" {
		s.standIns[text] = standInPrefix + strings.ToLower(rand.Text()[:12])
	}
	return s.standIns[text]
}

// soughtSecrets gives those to look for in all text, the longest first.
func (s *secrets) soughtSecrets() []string {
	public := strings.Join(slices.Collect(maps.Keys(s.public)), "\n")
	var sought []string
	for text, always := range s.sought {
		if always || !strings.Contains(public, text) {
			sought = append(sought, text)
		}
	}
	slices.SortFunc(sought, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	return sought
}

// replacer puts stand-ins at every secret position, and for the sought secrets in all text.
func (s *secrets) replacer(sought []string) rewriter {
	var pairs []string
	for _, text := range sought {
		pairs = append(pairs, text, s.standIn(text))
		quoted, _ := json.Marshal(text) // A string always can be.
		for _, spelling := range []string{url.QueryEscape(text), string(quoted[1 : len(quoted)-1])} {
			if spelling != text {
				pairs = append(pairs, spelling, s.standIn(spelling))
			}
		}
	}
	inText, isSought := strings.NewReplacer(pairs...), setOf(sought...)
	inBase64 := func(run string) string {
		// A run may start in the middle of a group of four.
		for start := range 4 {
			digits := strings.TrimRight(run[start:], "=")
			decoded, _ := base64.RawStdEncoding.DecodeString(digits) // It gives what it could decode.
			if inText.Replace(string(decoded)) != string(decoded) {
				return s.standIn(run)
			}
		}
		return run
	}
	return rewriter{whole: s.isWhole, text: func(text string, at position) string {
		switch {
		case text == "", at.role == label:
			return text
		case at.holdsSecret():
			return s.standIn(text)
		case s.isMasked(text, at):
			return s.standIn(cmp.Or(s.meaning[norm.NFC.String(text)], text))
		case at.role == number && !isSought[text]:
			return text
		}
		return inText.Replace(base64Run.ReplaceAllStringFunc(credential.ReplaceAllStringFunc(text, s.standIn), inBase64))
	}}
}
