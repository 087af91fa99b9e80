package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var awsccComponent = &Type{
	Name:      "awscc_imagebuilder_component",
	identity:  byARN(collectors.Component),
	envelope:  "component",
	immutable: true,
	layout:    newLayout(ownTags("tags"), componentSettings(), output("latest_version")),
}
