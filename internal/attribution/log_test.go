package attribution

import (
	"testing"
	"time"

	"github.com/tfwitness/tfwitness/collectors"
)

func TestALogOrdersCallsAndTakesEachOnce(t *testing.T) {
	var log Log
	family := FamilyOf(object(collectors.Function, "", "").Ref)
	first, second, third := edit("ann", "").call(t, noon), edit("bob", "").call(t, noon), edit("cy", "").call(t, noon.Add(time.Second))
	for i, step := range []struct {
		call        *Call
		order       int64
		sure, isNew bool
		want        string
	}{
		{third, 1, false, true, "cy"},
		{second, 2, false, true, "bob cy"},
		{first, 3, false, true, "bob ann cy"},
		{second, 4, false, false, "bob ann cy"},
		{second, 4, true, false, "ann bob cy"},
	} {
		isNew, authors := log.Add(step.call, step.order, step.sure), log.Of(family).Since(noon)
		if got := spell(Blame{Author: &authors[0], Earlier: authors[1:]}); got != step.want || isNew != step.isNew || log.Len() != len(authors) {
			t.Errorf("step %d gives %q, new: %t, of %d", i+1, got, isNew, log.Len())
		}
	}
}

func TestACreationBeforeAGapIsNotBlamed(t *testing.T) {
	var log Log
	function := object(collectors.Function, "", "")
	for i, call := range historyOf(t, onFunction("ann", "CreateFunction", "", member("codeSha256", "x")), edit("bob", "")) {
		log.Add(call, int64(i), true)
	}
	before := log.Of(FamilyOf(function.Ref))
	log.Forget(noon.Add(time.Hour), (*Call).GivesCode)
	if was, is := spell(before.Code(function, "x")), spell(log.Of(FamilyOf(function.Ref)).Code(function, "x")); was != "ann" || is != "nobody" || log.Len() != 1 {
		t.Errorf("it is blamed on %q and then on %q, with %d calls kept", was, is, log.Len())
	}
}
