package compare_test

import (
	"fmt"

	"github.com/tfwitness/tfwitness/compare"
)

func ExampleDiff() {
	policy := compare.Document(compare.Under("rules", compare.KeyedBy("priority")))
	wanted := compare.Parse(`{"rules": [{"priority": 1, "days": 7}, {"priority": 2, "days": 90}]}`)
	held := compare.Parse(`{"rules":[{"days":90,"priority":2},{"days":14,"priority":1}]}`)

	for _, d := range compare.Diff(wanted.Apply(policy), held.Apply(policy)) {
		fmt.Println(d.Path, d.Left.Spelling(), d.Right.Spelling())
	}
	// Output: rules[priority=1].days 7 14
}
