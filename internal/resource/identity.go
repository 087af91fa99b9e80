package resource

import (
	"cmp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/rule"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

// Object is one thing in AWS that a resource can own.
type Object struct {
	collectors.Ref
	// Part names a statement of a policy.
	Part string
}

// sibling is another object of the same function, layer or repository.
func (o Object) sibling(kind collectors.Kind, qualifier string) collectors.Ref {
	return collectors.Ref{Place: o.Place, Kind: kind, Name: o.Name, Qualifier: qualifier}
}

// Family is equal for a function or repository and everything that hangs on it.
func (o Object) Family() Object {
	service, _, _ := strings.Cut(string(o.Kind), ":")
	return Object{Ref: o.sibling(collectors.Kind(service), "")}
}

func (o Object) arn(service, resource string) string {
	return arn.ARN{Partition: o.Partition, Service: service, Region: o.Region, AccountID: o.Account, Resource: resource}.String()
}

func functionARN(o Object) string {
	return strings.TrimSuffix(o.arn("lambda", "function:"+o.Name+":"+o.Qualifier), ":")
}

func layerARN(o Object) string { return o.arn("lambda", "layer:"+o.Name+":"+o.Qualifier) }

func repositoryARN(o Object) string { return o.arn("ecr", "repository/"+o.Name) }

// identity names the attributes that say which object a resource is.
type identity struct {
	kind                  collectors.Kind
	name, qualifier, part string
	// lambdaName is set when the name may be an ARN, with or without a qualifier.
	lambdaName bool
	// unqualified is a qualifier that means the same as none.
	unqualified string
	arn         func(Object) string
}

func byARN(kind collectors.Kind) identity {
	return identity{kind: kind, name: "arn", arn: func(o Object) string { return o.Name }}
}

func ofFunction(kind collectors.Kind, qualifier string) identity {
	return identity{kind: kind, name: "function_name", qualifier: qualifier, lambdaName: true, arn: functionARN}
}

func ofRepository(kind collectors.Kind, name string) identity {
	return identity{kind: kind, name: name, arn: repositoryARN}
}

// Identify says which object the attributes name. It fails if they do not say.
func (t *Type) Identify(attributes Attributes, place collectors.Place) (Object, bool) {
	id := t.identity
	if attributes.Unknown(id.name) || attributes.Unknown(id.qualifier) || attributes.Unknown(id.part) {
		return Object{}, false
	}
	object := Object{
		Ref:  collectors.Ref{Place: place, Kind: id.kind, Name: attributes.Text(id.name), Qualifier: attributes.Text(id.qualifier)},
		Part: attributes.Text(id.part),
	}
	if id.lambdaName {
		name, qualifier := rule.SplitLambdaName(object.Name)
		object.Name, object.Qualifier = name, cmp.Or(object.Qualifier, qualifier)
	}
	if object.Qualifier == id.unqualified {
		object.Qualifier = ""
	}
	return object, (object.Name != "" || id.name == "") && (object.Part != "" || id.part == "")
}

// ARN gives the ARN of the object, or of the one that it hangs on. It is empty
// for a registry's settings.
func (t *Type) ARN(object Object) string {
	if t.identity.arn == nil {
		return ""
	}
	return t.identity.arn(object)
}

// HasSecretName reports whether the object's name is itself sensitive.
func (t *Type) HasSecretName(attributes Attributes) bool {
	for _, name := range []string{t.identity.name, t.identity.qualifier, t.identity.part, "name", "layer_name"} {
		if _, sensitive := attributes[name].(compare.Sensitive); sensitive {
			return true
		}
	}
	return false
}

// PlaceOf reads as much of a resource's account and region as its attributes tell.
func PlaceOf(attributes Attributes) collectors.Place {
	place := collectors.Place{Region: attributes.Text("region"), Account: attributes.Text("registry_id")}
	for _, name := range []string{"arn", "function_arn", "function_name", "layer_name", "id"} {
		parsed, err := arn.Parse(attributes.Text(name))
		if err != nil || len(parsed.AccountID) != 12 {
			continue
		}
		return collectors.Place{Partition: parsed.Partition, Account: parsed.AccountID, Region: cmp.Or(parsed.Region, place.Region)}
	}
	return place
}

// region is the attribute that every aws type has from provider 6.0 on.
func region() fields { return text("region").from("@region").generated() }

// functionName declares how an attachment names its function.
func functionName() fields { return text("function_name").from("@name").by(rule.LambdaName()) }

func qualifier() fields { return text("qualifier").from("@qualifier") }

// qualifierFromName moves the qualifier of an alias's ARN to where AWS reports it.
func qualifierFromName(_ *projection, attributes Attributes) Attributes {
	if !terraform.IsUnset(attributes["qualifier"]) {
		return attributes
	}
	if attributes.Unknown("function_name") {
		return attributes.with("qualifier", attributes["function_name"])
	}
	_, qualifier := rule.SplitLambdaName(attributes.Text("function_name"))
	return attributes.with("qualifier", qualifier)
}
