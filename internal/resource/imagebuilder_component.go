package resource

import (
	"slices"

	"github.com/tfwitness/tfwitness/collectors"
)

var builderComponent = &Type{
	Name:      "aws_imagebuilder_component",
	identity:  byARN(collectors.Component),
	envelope:  "component",
	immutable: true,
	layout:    newLayout(region(), tags("tags"), componentSettings(), input("skip_destroy")),
}

func componentSettings() fields {
	return slices.Concat(versionedObject(), fetchedText("data", "uri"),
		text("platform", "change_description", "kms_key_id"),
		set("supported_os_versions"),
		health("status", "DISABLED").from("state.status"),
		echoed("encrypted", "type"),
		// The parameters are read from the document, and the rest is the Marketplace's.
		moving("parameters", "state.reason", "obfuscate", "productCodes", "publisher"),
	)
}
