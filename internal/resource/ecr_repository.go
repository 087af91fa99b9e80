package resource

import (
	"slices"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/rule"
)

var ecrRepository = &Type{
	Name:       "aws_ecr_repository",
	identity:   ofRepository(collectors.Repository, "name"),
	companions: repositoryTags,
	holdsData:  true,
	attachments: func(o Object, _ Attributes) []attachmentSource {
		return []attachmentSource{
			{"lifecycle_policy", false, o.sibling(collectors.LifecyclePolicy, ""), repositoryDocument("lifecyclePolicyText")},
			{"repository_policy", true, o.sibling(collectors.RepositoryPolicy, ""), repositoryDocument("policyText")},
		}
	},
	layout: newLayout(region(), tags("@tags.tags"), repositorySettings(), exclusionFilters(),
		text("name").from("repositoryName"),
		input("force_delete", "timeouts"),
		output("registry_id", "repository_url"),
	),
}

// repositorySettings declares what the aws and awscc repositories spell alike.
func repositorySettings() fields {
	return slices.Concat(
		text("image_tag_mutability").or("MUTABLE"),
		encryption(aliasIsUnknown),
		block("image_scanning_configuration", flag("scan_on_push")),
		output("arn"),
		moving("repositoryArn", "repositoryUri", "registryId", "createdAt"),
	)
}

func encryption(keyRules ...compare.Rule) fields {
	return block("encryption_configuration",
		text("encryption_type").or("AES256"),
		text("kms_key").generated().by(rule.KeyIDOrARN()).by(keyRules...))
}

func exclusionFilters() fields {
	return blocks("image_tag_mutability_exclusion_filter", text("filter", "filter_type")).keyedBy("filter")
}

func repositoryTags(o Object, _ Attributes) []companion {
	return []companion{{key: "@tags", ref: collectors.Ref{Place: o.Place, Kind: collectors.RepositoryTags, Name: repositoryARN(o)}}}
}
