package ecr

import (
	"slices"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	. "github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/rule"
)

// Repository is a repository without its policies, which are types of their own.
var Repository = &Type{
	Name:       "aws_ecr_repository",
	Identity:   ofRepository(collectors.Repository, "name"),
	Companions: repositoryTags,
	HoldsData:  true,
	Attachments: func(o Object, _ Attributes) []AttachmentSource {
		return []AttachmentSource{
			{Sort: "lifecycle_policy", Ref: o.Sibling(collectors.LifecyclePolicy, ""), List: repositoryDocument("lifecyclePolicyText")},
			{Sort: "repository_policy", About: Access, Ref: o.Sibling(collectors.RepositoryPolicy, ""), List: repositoryDocument("policyText")},
		}
	},
	Layout: NewLayout(Region(), Tags("@tags.tags"), repositorySettings(), exclusionFilters(),
		Text("name").From("repositoryName"),
		Input("force_delete", "timeouts"),
		Output("registry_id", "repository_url"),
	),
}

// repositorySettings declares what the aws and awscc repositories spell alike.
func repositorySettings() Fields {
	return slices.Concat(
		Text("image_tag_mutability").Or("MUTABLE"),
		encryption(kmsKey(aliasIsUnknown)),
		Block("image_scanning_configuration", Flag("scan_on_push").Or(false)),
		Output("arn"),
		Moving("repositoryArn", "repositoryUri", "registryId", "createdAt"),
	)
}

func encryption(key Fields) Fields {
	return Block("encryption_configuration", Text("encryption_type").Or("AES256"), key)
}

func kmsKey(rules ...compare.Rule) Fields {
	return Text("kms_key").Generated().By(rules...).ByScope(func(s *Scope) compare.Rule { return rule.KeyIDOrARN(s.Object.ARN("kms", "key/")) })
}

func exclusionFilters() Fields {
	return Blocks("image_tag_mutability_exclusion_filter", Text("filter", "filter_type")).KeyedBy("filter")
}

func repositoryTags(o Object, _ Attributes) []Companion {
	return []Companion{{Key: "@tags", Ref: collectors.Ref{Place: o.Place, Kind: collectors.RepositoryTags, Name: repositoryARN(o)}}}
}

const aliasReason = "a KMS alias cannot be matched to its key without reading KMS"

// aliasIsUnknown serves where AWS takes a key's alias but reports the key.
var aliasIsUnknown = compare.Rewrite("KMS alias", func(n compare.Node) (compare.Node, bool) {
	key, _ := n.Value().(string)
	return compare.Parse(compare.Unknown{Reason: aliasReason}), rule.IsKeyAlias(key)
})

// repositoryDocument lists a repository's policy of one kind.
func repositoryDocument(key string) Lister {
	return func(s *Sweep, ref collectors.Ref) ([]Attachment, error) {
		reply, err := Decode[map[string]any](s.Read, ref)
		if err != nil {
			return nil, err
		}
		text := LookupText(reply, key)
		if onlyLambdas(compare.Parse(text).Apply(rule.IAMPolicy()), ref.Place) {
			return nil, nil
		}
		value := compare.Parse(compare.Parse(text).Apply(compare.Document()).Value())
		return []Attachment{{Object: Object{Ref: ref}, Value: value}}, nil
	}
}
