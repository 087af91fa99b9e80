package code

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// Outcome is what a comparison gave.
type Outcome uint8

// The outcomes.
const (
	// Untold means that one side could not be seen.
	Untold Outcome = iota
	// Unnamed means that no configuration names code to compare with.
	Unnamed
	Same
	Differs
)

// Cause says why the running code is not the named one. Stores hold these values.
type Cause string

// The causes.
const (
	// Rebuilt is a local package that no hash ties to what was deployed.
	Rebuilt Cause = "rebuilt"
	// Undelivered is a tag that moved or an object that was overwritten.
	Undelivered Cause = "undelivered"
	// Replaced is code that was changed after its package.
	Replaced Cause = "replaced"
)

// Comparison sets the code that a configuration names beside the code that runs.
type Comparison struct {
	Outcome Outcome
	// Err says why AWS would not tell, unless it refused.
	Err  error
	Path compare.Path
	// Inputs are the attributes that name the code.
	Inputs []string
	// Named and Running are digests.
	Named, Running string

	// The rest is set when they differ.
	Cause Cause
	// Planned is set when the plan deploys the named code, and Edited when an
	// edit to the configuration will. MayBeEdited is an input that is unknown,
	// or a trigger that only a plan would read.
	Planned, Edited, MayBeEdited bool
}

// comparer makes one resource's comparison.
type comparer struct {
	*Checker
	*resource.Witnesses
	Comparison
	shape
	address string
	// wanted is the configuration, with the plan's value for an input that is unknown.
	wanted resource.Attributes
	// alike holds the digests that stand for the running code.
	alike []string
}

// Compare gives nil for a resource that has no code.
func (c *Checker) Compare(address string, w *resource.Witnesses) *Comparison {
	s, has := shapeOf(w.Object, w.State)
	if !has {
		return nil
	}
	k := &comparer{Checker: c, Witnesses: w, shape: s, address: address}
	k.Path, k.Outcome = compare.Keys(s.attribute), Unnamed
	if w.Config != nil && !s.ignored(w.Config) {
		k.Outcome = Untold
		k.compare()
	}
	return new(k.Comparison)
}

func (k *comparer) compare() {
	held := resource.LookupText(k.Reply(), k.content...)
	if held == "" {
		return
	}
	if k.alike = []string{held}; k.isText {
		k.alike = textDigests(held)
	}
	k.Running = k.alike[0]
	k.readInputs()

	uri, unknownURI := k.input(k.wanted, "image_uri")
	filename, unknownFile := k.input(k.wanted, "filename")
	object, unknownObject := k.wantedObject(k.Object.Place, k.Config, k.wanted, k.State)
	switch isImage := resource.LookupText(k.Reply(), "PackageType") == "Image"; {
	case isImage:
		k.compareImage(uri)
	case filename != "":
		k.compareFile(filename)
	case object.Name != "":
		k.compareObject(object)
	case uri == "" && !unknownURI && !unknownFile && !unknownObject:
		k.Outcome = Unnamed
	}
	if k.Outcome == Differs {
		k.findEdits()
	}
}

// textDigests allows for what may become of a file on its way into a JSON string.
func textDigests(text string) (digests []string) {
	for _, body := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
		for _, spelling := range []string{body, body + "\n", body + "\r\n", "\ufeff" + body} {
			sum := sha256.Sum256([]byte(spelling))
			digests = append(digests, base64.StdEncoding.EncodeToString(sum[:]))
		}
	}
	return digests
}

func (k *comparer) readInputs() {
	k.wanted = maps.Clone(k.Config.Values)
	for _, input := range k.inputs {
		steps := k.steps(input)
		if k.wanted.Get(steps...) == nil {
			continue
		}
		if !slices.Contains(k.Comparison.Inputs, steps[0]) {
			k.Comparison.Inputs = append(k.Comparison.Inputs, steps[0])
		}
		if k.wanted.Unknown(steps...) && k.Change != nil && k.Change.After != nil {
			k.wanted[steps[0]] = k.Change.After[steps[0]]
		}
	}
}

// inputEdited reports whether the configuration asks for other code than the state did.
func (k *comparer) inputEdited() bool {
	return slices.ContainsFunc(k.inputs, func(input string) bool {
		wanted, unknown := k.input(k.wanted, input)
		stated, _ := k.input(k.State, input)
		// Taking the pin away is an edit. The provider may fill in the others.
		return !unknown && wanted != stated && (wanted != "" || input == "s3_object_version")
	})
}

func (k *comparer) findEdits() {
	_, renamed := k.ConfiguredObject()
	replaced := k.Type.Immutable && slices.ContainsFunc(k.Differences(k.Wanted), func(path compare.Path) bool {
		return k.Traits(path).Immutable && !k.Ignored(path) && k.Wanted.At(path).Written()
	})
	k.Edited = k.inputEdited() || renamed || replaced
	// A hash taken from a data source follows the tag or the object, and so delivers the release.
	sources := k.Config.Sources
	k.MayBeEdited = k.Cause == Undelivered && (k.Config.Triggered || sources["source_code_hash"].Recorded || sources["code_sha256"].Recorded)
	for _, input := range k.inputs {
		_, unknown := k.input(k.wanted, input)
		k.MayBeEdited = k.MayBeEdited || unknown
		if k.Change != nil && k.Change.Action == terraform.Update {
			before, _ := k.input(k.Change.Before, input)
			after, later := k.input(k.Change.After, input)
			// A provider leaves unknown what nobody sets, and uploads nothing for that.
			k.Planned = k.Planned || before != after && !later || later && k.wanted.Get(k.steps(input)...) != nil
		}
	}
	k.Planned = k.Planned || k.Change != nil && k.Change.Action == terraform.Replace
}

func (k *comparer) compareFile(filename string) {
	local, readable := k.Config.Digest(filename)
	hash, unknownHash := k.input(k.wanted, "source_code_hash")
	if unknownHash {
		hash = k.State.Text("source_code_hash")
	}
	switch k.Named = local; {
	case !readable:
	case local == k.Running:
		k.Outcome = Same
	case hash == k.Running:
		// The file is left over from another build, and the next plan writes it anew.
		k.Outcome = Unnamed
	case k.signingJob() != "":
		// Signing changes a package, and the file may be what was signed.
	case hash == local || hash == inHex(local):
		k.Outcome, k.Cause = Differs, Replaced
	default:
		k.Outcome, k.Cause = Differs, Rebuilt
	}
}

func inHex(digest string) string {
	sum, _ := base64.StdEncoding.DecodeString(digest) // The evaluator encoded it.
	return hex.EncodeToString(sum)
}

func (k *comparer) compareImage(uri string) {
	image, ok := parseImage(uri)
	// Where the URIs differ, a finding on the URI tells it.
	if !ok || uri != resource.LookupText(k.Reply(), "Code", "ImageUri") {
		return
	}
	if image.digest != "" {
		k.Outcome, k.Named = Same, k.Running
		return
	}
	running, ok := parseImage(resource.LookupText(k.Reply(), "Code", "ResolvedImageUri"))
	if !ok {
		return
	}
	k.alike = append(k.alike, strings.TrimPrefix(running.digest, "sha256:"))
	r := k.repository(image.Repository, k.Object.Place)
	named, err := r.tagged(image.tag)
	if err == nil && named.Index && named.Digest != running.digest {
		// Lambda runs the one image of an index that suits its architecture.
		if err = r.readIndexes(named.Digest); slices.Contains(r.children[named.Digest], running.digest) {
			named.Digest = running.digest
		}
	}
	if err != nil {
		k.Err = k.failure(err)
		return
	}
	k.conclude(uri, strings.TrimPrefix(named.Digest, "sha256:"), func() (Cause, bool) { return Undelivered, true })
}

// conclude compares the named digest, and remembers both. Where they differ it
// goes by which one moved since the last pass, or else by trace.
func (k *comparer) conclude(name, named string, trace func() (cause Cause, proven bool)) {
	key := keyOf("deployed", k.Type.ARN(k.Object), name)
	was, seen := k.Memory.recall(key)
	now := Entry{Digest: named, Running: k.Running}
	switch k.Named = named; {
	case slices.Contains(k.alike, named):
		k.Outcome, k.Named, now.Digest = Same, k.Running, k.Running
		k.Memory.keep(key, now)
		return
	case k.justDeployed(k.Modified):
		return
	case k.inputEdited():
		k.Outcome, k.Cause = Differs, Undelivered
		return
	case seen && was.Running == now.Running && was.Digest != now.Digest:
		now.Cause = string(Undelivered)
	case seen && was.Running != now.Running && was.Digest == now.Digest:
		now.Cause = string(Replaced)
	case seen && was.Running == now.Running:
		now.Cause = was.Cause
	}
	if k.Outcome, k.Cause = Differs, Cause(now.Cause); k.Cause == "" {
		var proven bool
		if k.Cause, proven = trace(); proven {
			now.Cause = string(k.Cause)
		} else if k.Err != nil {
			k.Outcome = Untold
		}
	}
	k.Memory.keep(key, now)
}

// sibling is another read in the object's account and region.
func (k *comparer) sibling(kind collectors.Kind, name, qualifier string) collectors.Ref {
	return collectors.Ref{Place: k.Object.Place, Kind: kind, Name: name, Qualifier: qualifier}
}
