// Package types is the table of the resource types that can be audited.
package types

import (
	"slices"
	"strings"
	"sync"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/resource/ecr"
	"github.com/tfwitness/tfwitness/internal/resource/imagebuilder"
	"github.com/tfwitness/tfwitness/internal/resource/lambda"
)

// All lists every type that can be audited.
func All() []*resource.Type {
	return slices.Concat([]*resource.Type{
		lambda.Alias,
		lambda.CapacityProvider,
		lambda.CodeSigningConfig,
		lambda.EventSourceMapping,
		lambda.Function,
		lambda.InvokeConfig,
		lambda.RecursionConfig,
		lambda.ScalingConfig,
		lambda.FunctionURL,
		lambda.LayerVersion,
		lambda.LayerPermission,
		lambda.Permission,
		lambda.ProvisionedConcurrency,
		lambda.ResourcePolicy,
		lambda.RuntimeManagement,

		ecr.AccountSetting,
		ecr.LifecyclePolicy,
		ecr.PullThroughRule,
		ecr.PullTimeExclusion,
		ecr.RegistryPolicy,
		ecr.RegistryScanning,
		ecr.Replication,
		ecr.Repository,
		ecr.CreationTemplate,
		ecr.RepositoryPolicy,

		imagebuilder.Component,
		imagebuilder.ContainerRecipe,
		imagebuilder.Distribution,
		imagebuilder.Image,
		imagebuilder.Pipeline,
		imagebuilder.ImageRecipe,
		imagebuilder.Infrastructure,
		imagebuilder.LifecyclePolicy,
		imagebuilder.Workflow,
	}, lambda.Awscc, ecr.Awscc, imagebuilder.Awscc)
}

var byName = sync.OnceValue(func() map[string]*resource.Type {
	index := map[string]*resource.Type{}
	for _, t := range All() {
		index[t.Name] = t
	}
	return index
})

// Standing says whether a type is audited, and if not, why.
type Standing int

// The standings.
const (
	Audited Standing = iota
	// NoObject is a type that records an action and leaves nothing to read.
	NoObject
	// Unchecked is a type of the three services that has no declaration.
	Unchecked
	// OutOfScope is a type of another service.
	OutOfScope
)

// Lookup finds a type by name. It is nil unless the standing is Audited.
func Lookup(name string) (*resource.Type, Standing) {
	if t := byName()[name]; t != nil {
		return t, Audited
	}
	if name == "aws_lambda_invocation" {
		return nil, NoObject
	}
	words := strings.SplitN(name, "_", 3)
	if len(words) == 3 && (words[0] == "aws" || words[0] == "awscc") &&
		slices.Contains([]string{"lambda", "ecr", "imagebuilder"}, words[1]) {
		return nil, Unchecked
	}
	return nil, OutOfScope
}

// unaudited holds the types that own an attachment without being audited.
var unaudited = map[string]collectors.Kind{
	"awscc_lambda_version":                         collectors.ProvisionedConcurrency,
	"aws_appautoscaling_target":                    collectors.ProvisionedConcurrency,
	"awscc_applicationautoscaling_scalable_target": collectors.ProvisionedConcurrency,
}

// KindOf gives the kind of object that a type owns, or "".
func KindOf(name string) collectors.Kind {
	if t := byName()[name]; t != nil {
		return t.Identity.Kind
	}
	return unaudited[name]
}
