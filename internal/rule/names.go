package rule

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tfwitness/tfwitness/compare"
)

var (
	rootARN    = regexp.MustCompile(`^arn:[a-z-]+:iam::(\d{12}):root$`)
	firstBuild = regexp.MustCompile(`^(arn:[a-z-]+:imagebuilder:.+/\d+\.\d+\.\d+)/1$`)
	versioned  = regexp.MustCompile(`^(.*/)?(\d+|x)\.(\d+|x)\.(\d+|x)(/\d+)?$`)
)

func shorten(name string, long *regexp.Regexp) compare.Rule {
	return compare.Respell(name, func(text string) string {
		if match := long.FindStringSubmatch(text); match != nil {
			return match[1]
		}
		return text
	})
}

// AccountOrRoot makes an account id equal to the ARN of that account's root.
func AccountOrRoot() compare.Rule { return shorten("account id or root ARN", rootARN) }

// KeyIDOrARN makes a KMS key's id equal to its ARN in one account and region,
// given as the ARN's prefix. A multi-region key has the same id in every region.
func KeyIDOrARN(arnPrefix string) compare.Rule {
	return compare.Respell("key id or ARN", func(key string) string { return strings.TrimPrefix(key, arnPrefix) })
}

// TrimPrefixSlash drops the slash that ECR assumes at the end of every prefix.
func TrimPrefixSlash(prefix string) string { return strings.TrimSuffix(prefix, "/") }

// RepositoryPrefix makes an ECR prefix equal with and without its last slash.
func RepositoryPrefix() compare.Rule {
	return compare.Respell("the last slash is assumed", TrimPrefixSlash)
}

// UTC makes the two names of that zone equal. Elsewhere "Etc/" turns the sign of the offset.
func UTC() compare.Rule {
	return compare.Rewrite("UTC or Etc/UTC", func(n compare.Node) (compare.Node, bool) {
		return compare.Parse("UTC"), n.Value() == "Etc/UTC"
	})
}

// IsKeyAlias reports whether a KMS key is named by an alias, or an alias's ARN.
func IsKeyAlias(key string) bool {
	return strings.HasPrefix(key, "alias/") || strings.Contains(key, ":alias/")
}

// FirstBuild makes an Image Builder version equal to its first build.
func FirstBuild() compare.Rule { return shorten("version or its first build", firstBuild) }

// LatestPublished serves the unqualified calls of a Managed Instances function.
// Unlike a numbered version, it can be overwritten.
const LatestPublished = "$LATEST.PUBLISHED"

// SplitLambdaName takes a function or layer by name, partial ARN or ARN, and
// gives its name and its qualifier or version, if any.
func SplitLambdaName(reference string) (name, qualifier string) {
	parts := strings.Split(reference, ":")
	switch {
	case len(parts) >= 7 && parts[0] == "arn":
		parts = parts[6:]
	case len(parts) >= 3 && parts[1] == "function":
		parts = parts[2:]
	}
	return parts[0], strings.Join(parts[1:], ":")
}

// LambdaName makes every way to name a function or layer equal, and drops the
// qualifier. It is for attributes that have a qualifier beside them.
func LambdaName() compare.Rule {
	return compare.Respell("name or ARN", func(reference string) string {
		name, _ := SplitLambdaName(reference)
		return name
	})
}

// QualifiedFunction makes a function's name equal to its ARN in one account
// and region, given as the ARN's prefix. The qualifier counts.
func QualifiedFunction(account, arnPrefix string) compare.Rule {
	return compare.Respell("name or ARN", func(reference string) string {
		return strings.TrimPrefix(strings.TrimPrefix(reference, arnPrefix), account+":function:")
	})
}

// Instant makes one moment equal in every time zone.
func Instant() compare.Rule {
	return compare.Respell("same instant", func(text string) string {
		if moment, err := time.Parse(time.RFC3339, text); err == nil {
			return moment.UTC().Format(time.RFC3339)
		}
		return text
	})
}

// CommaSet makes order meaningless in a comma-separated list.
func CommaSet() compare.Rule {
	return compare.Respell("set, not list", func(text string) string {
		return strings.Join(slices.Sorted(strings.SplitSeq(text, ",")), ",")
	})
}

// MatchesWildcard reports whether an Image Builder version, or an ARN that ends
// in one, is what AWS may resolve pattern to: 1.2.7 for 1.x.x.
func MatchesWildcard(pattern, resolved string) bool {
	want, got := versioned.FindStringSubmatch(pattern), versioned.FindStringSubmatch(resolved)
	if want == nil || got == nil || want[1] != got[1] || !slices.Contains(want[2:5], "x") {
		return false
	}
	return slices.EqualFunc(want[2:5], got[2:5], func(w, g string) bool { return w == "x" || w == g })
}
