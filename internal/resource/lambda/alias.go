package lambda

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	. "github.com/tfwitness/tfwitness/internal/resource"
)

// Alias is a name for one version of a function, or a split between two.
var Alias = &Type{
	Name:        "aws_lambda_alias",
	Identity:    ofFunction(collectors.Alias, "name"),
	Attachments: policyAttachments(collectors.FunctionPolicy),
	Awaits:      concurrencyOnTheMove,
	Layout: NewLayout(Region(), functionName(),
		Text("name", "description"),
		Text("function_version").AboutCode(),
		Block("routing_config", versionWeights()).AboutCode(),
		Output("arn", "invoke_arn"),
		Moving("AliasArn", "RevisionId"),
	),
}

// concurrencyOnTheMove holds for all traffic on an additional version. Lambda
// routes it so by itself, until the alias's new version has its provisioned concurrency.
func concurrencyOnTheMove(reply map[string]any, o Object) (collectors.Ref, bool) {
	weights, _ := Lookup(reply, "RoutingConfig", "AdditionalVersionWeights").(map[string]any)
	return o.Sibling(collectors.ProvisionedConcurrency, o.Qualifier), slices.ContainsFunc(slices.Collect(maps.Values(weights)), func(share any) bool {
		return compare.Equal(compare.Parse(share), compare.Parse(json.Number("1")))
	})
}

func versionWeights() Fields {
	return Dictionary("additional_version_weights").By(compare.Each(weight))
}

var weight = compare.Rewrite("a number, however it is spelled", func(n compare.Node) (compare.Node, bool) {
	return compare.Parse(AsNumber(n.Value())), true
})
