package collectors

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"
)

// The size of an account is not known until it has been listed. So each listing
// here gets an allowance of calls in proportion to the single reads it would
// save, and is dropped when that runs out.

var (
	listSigningConfigs = declare(lambdaAPI, (*lambda.Client).ListCodeSigningConfigs, func(r request) *lambda.ListCodeSigningConfigsInput {
		return &lambda.ListCodeSigningConfigsInput{Marker: r.token}
	}).listing("CodeSigningConfigs")

	listSignedFunctions = declare(lambdaAPI, (*lambda.Client).ListFunctionsByCodeSigningConfig, func(r request) *lambda.ListFunctionsByCodeSigningConfigInput {
		return &lambda.ListFunctionsByCodeSigningConfigInput{CodeSigningConfigArn: r.name, Marker: r.token}
	}).listing("FunctionArns")

	listAllVersions = declare(lambdaAPI, (*lambda.Client).ListFunctions, func(r request) *lambda.ListFunctionsInput {
		return &lambda.ListFunctionsInput{FunctionVersion: types.FunctionVersionAll, Marker: r.token}
	}).listing("Functions")

	signingInBulk  = &bulk{ops: []*operation{listSigningConfigs, listSignedFunctions}, least: 2, read: readSigning}
	versionsInBulk = &bulk{ops: []*operation{listAllVersions}, least: 4, read: readVersions}
	mappingsInBulk = &bulk{ops: []*operation{listMappings}, least: 4, read: readMappings}
)

const signingMember = "CodeSigningConfigArn"

func signingOf(reply object) []byte {
	if text(reply[signingMember]) == "" {
		return []byte("{}")
	}
	return single(signingMember, reply[signingMember])
}

// functionName takes the name from a name, a partial ARN or an ARN.
func functionName(reference string) string {
	if _, rest, ok := strings.Cut(reference, ":function:"); ok {
		reference = rest
	}
	name, _, _ := strings.Cut(reference, ":")
	return name
}

// readSigning asks each signing configuration for its functions. It delivers
// nothing unless it saw them all, since only then is an unlisted function unsigned.
func readSigning(s *site, names []string, deliver func(string, []byte)) {
	allowance := len(names) / 2
	configs, err := s.all(listSigningConfigs, request{}, allowance)
	if err != nil || len(configs) > allowance {
		return
	}
	signedBy := map[string]object{}
	for _, raw := range configs {
		config := members(raw)
		complete, _ := s.pages(listSignedFunctions, request{name: new(text(config[signingMember]))}, func(page []json.RawMessage) bool {
			for _, arn := range page {
				signedBy[functionName(text(arn))] = config
			}
			allowance--
			return allowance > 0
		})
		if !complete {
			return
		}
	}
	for _, name := range names {
		deliver(name, signingOf(signedBy[functionName(name)]))
	}
}

// readVersions lists every version in the region. AWS promises no order, so
// only a whole listing shows that a function's versions are all there.
func readVersions(s *site, names []string, deliver func(string, []byte)) {
	type version struct {
		number int // 0 for $LATEST
		raw    json.RawMessage
	}
	versions := make(map[string][]version, len(names))
	for _, name := range names {
		versions[name] = nil
	}
	allowance := len(names) / 2
	complete, _ := s.pages(listAllVersions, request{}, func(page []json.RawMessage) bool {
		for _, raw := range page {
			config := members(raw)
			name := text(config["FunctionName"])
			if earlier, wanted := versions[name]; wanted {
				number, _ := strconv.Atoi(text(config["Version"]))
				versions[name] = append(earlier, version{number, raw})
			}
		}
		allowance--
		return allowance > 0
	})
	if !complete {
		return
	}
	for name, listed := range versions {
		slices.SortStableFunc(listed, func(a, b version) int { return cmp.Compare(a.number, b.number) })
		var elements []json.RawMessage
		for _, v := range listed {
			elements = append(elements, v.raw)
		}
		if elements != nil {
			deliver(name, array(elements))
		}
	}
}

// readMappings lists the region's mappings for as long as that pays: each
// mapping it delivers earns another page.
func readMappings(s *site, uuids []string, deliver func(string, []byte)) {
	unseen := make(map[string]bool, len(uuids))
	for _, uuid := range uuids {
		unseen[uuid] = true
	}
	allowance := len(uuids) / 4
	_, _ = s.pages(listMappings, request{}, func(page []json.RawMessage) bool {
		for _, raw := range page {
			mapping := members(raw)
			uuid := text(mapping["UUID"])
			// A listing leaves out filter criteria that are encrypted.
			if unseen[uuid] && text(mapping["KMSKeyArn"]) == "" {
				deliver(uuid, raw)
				allowance++
			}
			delete(unseen, uuid)
		}
		allowance--
		return allowance > 0 && len(unseen) > 0
	})
}
