package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var ecrRegistryScanning = &Type{
	Name:     "aws_ecr_registry_scanning_configuration",
	identity: identity{kind: collectors.RegistryScanning},
	envelope: "scanningConfiguration",
	layout: newLayout(region(),
		text("scan_type").or("BASIC"),
		blocks("rule", text("scan_frequency"), repositoryFilters()).keyedBy("scan_frequency"),
		echoed("registry_id"),
	),
}

func repositoryFilters() fields {
	return blocks("repository_filter", text("filter", "filter_type")).keyedBy("filter")
}
