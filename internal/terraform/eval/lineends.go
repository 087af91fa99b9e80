package eval

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/tfwitness/tfwitness/compare"
)

// doubtLineEnds makes an argument unknown if it has CRLF line ends where the
// applied text has none. Git may have added them to this checkout alone.
func doubtLineEnds(name string, written any, applied func() any) any {
	if secret, ok := written.(compare.Sensitive); ok {
		return compare.Sensitive{Value: doubtLineEnds(name, secret.Value, applied)}
	}
	if mine := argumentText(name, written); !strings.Contains(mine, "\r\n") || json.Valid([]byte(mine)) {
		return written
	}
	if theirs := argumentText(name, applied()); theirs != "" && !strings.Contains(theirs, "\r\n") {
		return compare.Unknown{Reason: reasonLineEnds}
	}
	return written
}

func argumentText(name string, tree any) string {
	if secret, ok := tree.(compare.Sensitive); ok {
		tree = secret.Value
	}
	content, _ := tree.(string)
	if strings.HasSuffix(name, "_base64") {
		decoded, _ := base64.StdEncoding.DecodeString(content) // what does not decode has no lines
		return string(decoded)
	}
	return content
}
