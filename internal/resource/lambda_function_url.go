package resource

import (
	"strings"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
)

var lambdaFunctionURL = &Type{
	Name:     "aws_lambda_function_url",
	identity: ofFunction(collectors.FunctionURL, "qualifier"),
	adjust:   qualifierFromName,
	layout: newLayout(region(), functionName(), qualifier(),
		text("authorization_type").from("AuthType").guarded(),
		text("invoke_mode").or("BUFFERED"),
		block("cors",
			flag("allow_credentials"),
			set("allow_methods", "allow_origins"),
			set("allow_headers", "expose_headers").by(compare.Each(compare.Respell("header names ignore case", strings.ToLower))),
			number("max_age")).guarded(),
		// A URL that was deleted and made again has another address.
		text("function_url").recorded().following("authorization_type", "invoke_mode", "cors"),
		input("timeouts"),
		output("url_id"),
		echoed("function_arn"),
		moving("CreationTime", "LastModifiedTime"),
	),
}
