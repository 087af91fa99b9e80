package resource

import (
	"slices"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/rule"
)

var lambdaPermission = &Type{
	Name: "aws_lambda_permission",
	identity: identity{
		kind: collectors.FunctionPolicy, name: "function_name", qualifier: "qualifier", part: "statement_id",
		lambdaName: true, arn: functionARN,
	},
	extract: statementOf(
		conditionKey{"source_arn", "ArnLike", "aws:SourceArn"},
		conditionKey{"source_account", "StringEquals", "aws:SourceAccount"},
		conditionKey{"principal_org_id", "StringEquals", "aws:PrincipalOrgID"},
		conditionKey{"function_url_auth_type", "StringEquals", "lambda:FunctionUrlAuthType"},
		conditionKey{"event_source_token", "StringEquals", tokenKey},
		conditionKey{"invoked_via_function_url", "Bool", "lambda:InvokedViaFunctionUrl"},
	),
	adjust: qualifierFromName,
	layout: newLayout(region(), functionName(), qualifier(), grant(), restOfStatement(functionARN),
		text("source_arn", "source_account", "principal_org_id", "function_url_auth_type").guarded(),
		text("event_source_token").secret().guarded(),
		flag("invoked_via_function_url").guarded(),
		input("statement_id_prefix"),
	),
}

// grant declares what every statement of a Lambda policy has.
func grant() fields {
	return slices.Concat(
		text("statement_id").from("Sid").generated(),
		text("action").guarded(),
		text("principal").decoded(lonePrincipal).by(rule.AccountOrRoot()).guarded(),
	)
}
