package resource

import (
	"slices"

	"github.com/tfwitness/tfwitness/internal/rule"
)

// builderObject declares what every Image Builder object has.
func builderObject() fields {
	return slices.Concat(echoed("arn", "date_created"), moving("requestId", "latestVersionReferences"))
}

// versionedObject declares what components, workflows and recipes have.
func versionedObject() fields {
	return slices.Concat(builderObject(), text("name", "description"), text("version").excused(resolvedWildcard), echoed("owner"))
}

// reference declares attributes that hold the ARN of a versioned object.
func reference(names ...string) fields {
	return text(names...).by(rule.FirstBuild()).excused(resolvedWildcard).guarded()
}

// fetchedText declares a document that may be given by its URI instead. AWS
// fetches it once and keeps only the text.
func fetchedText(name, uri string) fields {
	return slices.Concat(text(name).generated().guarded(), input(uri))
}

func parameters(name string) fields { return blocks(name, text("name", "value")).keyedBy("name") }

// components keep their order, since they run in it.
func components(name, parameter string) fields {
	return blocks(name, reference("component_arn"), parameters(parameter)).guarded()
}

func workflows() fields {
	return blocks("workflow", reference("workflow_arn"), text("on_failure").or("ABORT"), text("parallel_group"), parameters("parameter")).guarded()
}

// blockDevices takes the name of the list and the form of no_device, in which
// aws and awscc differ.
func blockDevices(name string, noDevice fields) fields {
	return blocks(name, text("device_name", "virtual_name"), noDevice,
		block("ebs",
			// These two are text, so that unset is neither true nor false.
			text("delete_on_termination", "encrypted"),
			text("kms_key_id", "snapshot_id", "volume_type"),
			number("iops", "throughput", "volume_size")),
	).keyedBy("device_name")
}

// noDeviceFlag is true where AWS has the member at all: its value is always empty.
func noDeviceFlag() fields { return flag("no_device").decoded(func(any) any { return true }) }

func targetRepository() fields { return block("target_repository", text("repository_name", "service")) }

// buildSettings declares what a pipeline and an image have alike.
func buildSettings() fields {
	return slices.Concat(
		flag("enhanced_image_metadata_enabled").or(true),
		block("image_tests_configuration", flag("image_tests_enabled").or(true), number("timeout_minutes").or(720)),
		block("image_scanning_configuration", flag("image_scanning_enabled"),
			block("ecr_configuration", set("container_tags"), text("repository_name").or("image-builder-image-scanning-repository"))),
		echoed("platform"),
	)
}

func ownAccount(s *scope) any { return s.object.Account }
