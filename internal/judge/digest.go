package judge

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/finding"
)

// digest is empty without a key. Stores hold its results, so they must not change.
func (s *Stack) digest(tree any) string {
	if s.Key == nil {
		return ""
	}
	mac := hmac.New(sha256.New, s.Key)
	mac.Write(encode([]any{tree}, ""))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func (s *Stack) digestOf(n compare.Node) string {
	if s.Key == nil || !n.Known() {
		return ""
	}
	return s.digest(n.Canonical())
}

// fingerprints go into baselines, so they must not change either.
func fingerprints(wanted, stated, live compare.Node) finding.Fingerprints {
	of := func(n compare.Node) string {
		sum := sha256.Sum256([]byte(n.Canonical()))
		return string(sum[:])
	}
	return finding.Fingerprints{Config: of(wanted), State: of(stated), Live: of(live), Unordered: !hasOrder(live)}
}

func hasOrder(n compare.Node) bool {
	elements := 0
	for segment, child := range n.Children() {
		if segment.Element {
			elements++
		}
		if hasOrder(child) {
			return true
		}
	}
	return elements > 1 && n.IsList()
}

// digests stands for every witness at a path.
func (s Subject) digests(path compare.Path) finding.Digests {
	// A finding's path may have lost a label that is a secret.
	path = compare.Locate(path, s.Live, s.Stated, s.Wanted)
	d := finding.Digests{
		Object: s.Stack.digest(fmt.Sprint(s.Object)), Fingerprints: fingerprints(s.Wanted.At(path), s.Stated.At(path), s.Live.At(path)),
		Live: s.Stack.digestOf(s.Live.At(path)), State: s.Stack.digestOf(s.Stated.At(path)), Config: s.Stack.digestOf(s.Wanted.At(path)),
		Element: s.elementDigest(path),
	}
	// Where an old provider keeps AWS's value in one of the inputs, a refresh looks like a release.
	if via := s.Traits(path).Via; via != nil && !slices.Contains(via, path[0].Key) {
		inputs := make([]any, len(via))
		for i, name := range via {
			inputs[i] = s.State.Text(name)
		}
		d.Inputs = s.Stack.digest(inputs)
	}
	return d
}
