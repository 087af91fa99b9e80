package resource

import (
	"github.com/tfwitness/tfwitness/collectors"
)

var ecrAccountSetting = &Type{
	Name:     "aws_ecr_account_setting",
	identity: identity{kind: collectors.AccountSetting, name: "name"},
	layout:   newLayout(region(), text("name", "value")),
}
