package terraform

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Key tells the instances of one block apart, as an address spells it: `[0]`,
// `["x"]`, or "" for a block with neither count nor for_each.
type Key string

// StringKey is the key of a for_each instance.
func StringKey(key string) Key {
	return Key("[" + string(hclwrite.TokensForValue(cty.StringVal(key)).Bytes()) + "]")
}

// IntKey is the key of a count instance.
func IntKey(index int) Key {
	return Key("[" + strconv.Itoa(index) + "]")
}

var instanceKey = regexp.MustCompile(`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`)

func withoutKeys(address string) string {
	if !strings.Contains(address, "[") {
		return address
	}
	return instanceKey.ReplaceAllLiteralString(address, "")
}

func joinAddress(parts ...string) string {
	var address strings.Builder
	for _, part := range parts {
		if part != "" && address.Len() > 0 {
			address.WriteByte('.')
		}
		address.WriteString(part)
	}
	return address.String()
}

// Provider names the provider of a resource, and the block that configures it.
type Provider struct {
	Host, Namespace, Type string
	// Config is the module path and alias of the provider block, joined by a
	// dot: "europe", "module.a", "module.a.europe". It is "" for the root's
	// default block, and throughout `terraform show -json`, which does not say.
	Config string
}

// The second form is Terraform 0.12's, which had no source addresses.
var providerReference = regexp.MustCompile(`^(?:(module\..+?)\.)??provider(?:\["([^"]+)"\]|\.([\w-]+))(?:\.(.+))?$`)

// parseProviderReference reads the `provider` of a raw state.
func parseProviderReference(reference string) (Provider, bool) {
	match := providerReference.FindStringSubmatch(reference)
	if match == nil {
		return Provider{}, false
	}
	provider := parseProviderSource(match[2] + match[3])
	provider.Config = joinAddress(match[1], match[4])
	return provider, true
}

// parseProviderSource reads [[host/]namespace/]type.
func parseProviderSource(source string) Provider {
	parts := append([]string{"registry.terraform.io", "hashicorp"}, strings.Split(strings.ToLower(source), "/")...)
	last := len(parts) - 1
	provider := Provider{Host: parts[0], Namespace: parts[last-1], Type: parts[last]}
	if last > 3 {
		provider.Host = parts[last-2]
	}
	return provider
}
