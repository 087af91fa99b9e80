// Package lambda declares the resource types of AWS Lambda.
package lambda

import (
	"strings"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	. "github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/rule"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

func functionARN(o Object) string {
	return strings.TrimSuffix(o.ARN("lambda", "function:"+o.Name+":"+o.Qualifier), ":")
}

func layerARN(o Object) string { return o.ARN("lambda", "layer:"+o.Name+":"+o.Qualifier) }

var idSeparators = strings.NewReplacer("/", ":", ",", ":", "|", ":")

// splitName also takes a resource's id, in which a slash, a comma or a bar may come before the qualifier.
func splitName(reference string) (name, qualifier string) {
	return rule.SplitLambdaName(idSeparators.Replace(reference))
}

func ofFunction(kind collectors.Kind, qualifier string) Identity {
	return Identity{Kind: kind, Name: "function_name", Qualifier: qualifier, Split: splitName, ARN: functionARN}
}

// functionName declares how an attachment names its function.
func functionName() Fields { return Text("function_name").From("@name").By(rule.LambdaName()) }

func qualifier() Fields { return Text("qualifier").From("@qualifier") }

// qualifiedFunction serves an attribute that names the function and the qualifier in one.
func qualifiedFunction(s *Scope) compare.Rule {
	return rule.QualifiedFunction(s.Object.Account, s.Object.ARN("lambda", "function:"))
}

var qualifierFromName = qualifierFrom("function_name")

// qualifierFrom moves the qualifier of an alias's ARN to where AWS reports it.
func qualifierFrom(name string) func(*Scope, Attributes) Attributes {
	return func(_ *Scope, attributes Attributes) Attributes {
		if !terraform.IsUnset(attributes["qualifier"]) {
			return attributes
		}
		if attributes.Unknown(name) {
			return attributes.With("qualifier", attributes[name])
		}
		_, qualifier := rule.SplitLambdaName(attributes.Text(name))
		return attributes.With("qualifier", qualifier)
	}
}
