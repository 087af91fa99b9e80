package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var builderWorkflow = &Type{
	Name:      "aws_imagebuilder_workflow",
	identity:  byARN(collectors.Workflow),
	envelope:  "workflow",
	immutable: true,
	layout: newLayout(region(), tags("tags"), versionedObject(), fetchedText("data", "uri"),
		text("type", "change_description", "kms_key_id"),
		moving("parameters", "state"),
	),
}
