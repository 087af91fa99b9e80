package attribution

import (
	"slices"
	"time"

	"github.com/tfwitness/tfwitness/internal/finding"
)

// Blame is who brought something about. The zero value names nobody.
type Blame struct {
	Author *finding.Author
	// Certain is set when the records also show what was there before, so that no older one could take the blame.
	Certain bool
	// Later holds the authors of the calls that sent the same value again.
	Later []finding.Author
	// Earlier holds those who have set a part of it or, where the value is withheld, could have.
	Earlier []finding.Author

	// created is set when the author of a withheld value made the object, and refuted when the last call set another value.
	created, refuted bool
}

// bearing is what one call says of the value that AWS holds now.
type bearing uint8

const (
	silent bearing = iota
	// setSame and setOther are calls that wrote it, and setUnseen one whose record withholds what it wrote.
	setSame
	setOther
	setUnseen
	// foundSame is a call that left it alone, and whose response shows that it was there already.
	foundSame
)

func bearingOf(same, known bool) bearing {
	switch {
	case !known:
		return setUnseen
	case same:
		return setSame
	}
	return setOther
}

type weighedCall struct {
	*Call
	bearing bearing
}

// blame finds the earliest in the unbroken run of calls that set the present value.
func (h History) blame(weigh func(*Call) bearing) Blame {
	var seen []weighedCall // the newest first
	for _, c := range slices.Backward(h) {
		if b := weigh(c); b != silent && (b != foundSame || len(seen) > 0) {
			seen = append(seen, weighedCall{c, b})
		}
	}
	// Messages may pass each other, so the calls of the last second may be in any order.
	if i := slices.IndexFunc(seen, func(s weighedCall) bool { return s.bearing == setSame }); i > 0 && seen[0].bearing == setOther &&
		seen[i].Author.Time.Equal(seen[0].Author.Time) {
		seen = seen[i:]
	}
	switch {
	case len(seen) == 0, seen[0].bearing == setOther:
		// The record that matters is late, or too old.
		return Blame{refuted: len(seen) > 0}
	case seen[0].bearing == setUnseen:
		return lastThatCould(seen)
	}
	return firstOfRun(seen)
}

func firstOfRun(seen []weighedCall) (b Blame) {
	var first *Call
	stoodBefore := false
	for _, s := range seen {
		switch s.bearing {
		case setSame:
			if first != nil {
				b.Later = append(b.Later, first.Author)
			}
			first, stoodBefore, b.Certain = s.Call, false, s.op.effect == creates
		case foundSame:
			stoodBefore = stoodBefore || s.Author.Time.Before(first.Author.Time)
		default:
			b.Certain = true
		}
		if b.Certain {
			break
		}
	}
	if stoodBefore || first.Isolated {
		return Blame{}
	}
	b.Author = first.authorBy(finding.MatchValue)
	return b
}

func lastThatCould(seen []weighedCall) Blame {
	if seen[0].Isolated {
		return Blame{}
	}
	created := seen[0].op.effect == creates
	b := Blame{Author: seen[0].authorBy(finding.MatchObject), Certain: created, created: created}
	for _, s := range seen[1:] {
		if s.bearing != setUnseen || s.op.effect == creates {
			b.Certain = true
			break
		}
		b.Earlier = append(b.Earlier, s.Author)
	}
	return b
}

func (c *Call) authorBy(match finding.Match) *finding.Author {
	author := c.Author
	author.Match = match
	return &author
}

// Since gives the authors of the calls from a moment on.
func (h History) Since(moment time.Time) (authors []finding.Author) {
	for _, c := range h {
		if !c.Author.Time.Before(moment) {
			authors = append(authors, c.Author)
		}
	}
	return authors
}
