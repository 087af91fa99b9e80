package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var ecrReplication = &Type{
	Name:     "aws_ecr_replication_configuration",
	identity: identity{kind: collectors.Replication},
	layout: newLayout(region(),
		block("replication_configuration", blocks("rule",
			blocks("destination", text("region", "registry_id")).unordered(),
			repositoryFilters(),
			block("delete_replication", flag("enabled")).noAttribute(),
		).unordered()).guarded(),
		echoed("registry_id"),
	),
}
