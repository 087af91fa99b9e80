package config

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	stackName = regexp.MustCompile(`^[^*\p{Cc}]{1,200}$`)
	accountID = regexp.MustCompile(`^\d{12}$`)
	roleARN   = regexp.MustCompile(`^arn:aws[a-z-]*:iam::(\d{12}):role/\S+$`)
	region    = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

	templateEscaper = strings.NewReplacer("${", "$${", "%{", "%%{")
	stringEscaper   = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
)

func (r *reader) stack(f *File, n *yaml.Node) {
	var (
		s       Stack
		account string
	)
	seen := r.mapping(n, "a stack", r.withLogin("state_", &s.StateLogin, fields{
		"name":          r.matching(&s.Name, stackName.MatchString, "must be one line of up to 200 characters, without *"),
		"state":         r.location(&s.State),
		"dir":           r.filePath(&s.Dir),
		"plan":          r.filePath(&s.Plan),
		"workspace":     r.text(&s.Workspace),
		"state_region":  r.matching(&s.StateRegion, region.MatchString, "must be a region, such as eu-west-1"),
		"state_account": r.accountID(&account),
		"var_files":     nil, "variables": nil,
	}))
	if seen == nil {
		return
	}
	s.Variables = r.variables(seen["var_files"], seen["variables"])
	r.checkLogin("state_", seen)
	if seen["name"] == nil {
		r.fail(n, "a stack needs a name")
	}
	if seen["state"] == nil && seen["dir"] == nil {
		r.fail(n, "a stack needs a state, or a dir in which `terraform init` has run")
	}
	if len(s.Variables) > 0 && seen["dir"] == nil && seen["plan"] == nil {
		r.fail(n, "variables and var_files need the dir of the configuration that declares them")
	}
	for _, key := range []string{"state_region", "state_account", "state_profile", "state_role_arn"} {
		if seen[key] != nil && s.State != "" && !strings.HasPrefix(s.State, "s3://") {
			r.fail(seen[key], "%s is only for a state in S3", key)
		}
	}
	if accountID.MatchString(account) {
		s.StateLogin = r.stateLogin(f, s, account, seen["state_account"])
	}
	r.checkDistinct(f.Stacks, s, n)
	f.Stacks = append(f.Stacks, s)
}

func (r *reader) stateLogin(f *File, s Stack, account string, at *yaml.Node) Login {
	if s.StateLogin != (Login{}) {
		r.fail(at, "state_account cannot go with state_profile or state_role_arn")
	}
	for _, a := range f.Accounts {
		if a.ID == account {
			return a.Login
		}
	}
	r.fail(at, "state_account %s is not listed under accounts", account)
	return Login{}
}

func (r *reader) checkDistinct(earlier []Stack, s Stack, at *yaml.Node) {
	for _, other := range earlier {
		switch {
		case s.Name == "" || other.Name == "":
		case s.Name == other.Name:
			r.fail(at, "the name %s belongs to an earlier stack", show(s.Name))
			return
		case isUnder(s.Name, other.Name) || isUnder(other.Name, s.Name):
			r.fail(at, "the names %s and %s clash, since NAME/... stands for the states that a pattern finds", show(other.Name), show(s.Name))
			return
		case s.State == other.State && s.Workspace == other.Workspace && (s.State != "" || s.Dir != "" && s.Dir == other.Dir):
			r.fail(at, "the stacks %s and %s have the same state; list it once", show(other.Name), show(s.Name))
			return
		}
	}
}

func isUnder(name, parent string) bool {
	rest, ok := strings.CutPrefix(name, parent)
	return ok && strings.HasPrefix(rest, "/")
}

func (r *reader) location(into *string) field {
	return r.scalar(func(key string, n *yaml.Node) {
		*into = strings.TrimSpace(n.Value)
		switch scheme, rest, remote := strings.Cut(*into, "://"); {
		case *into == "-":
			r.fail(n, "%s cannot be standard input here; use --state - for that", key)
		case !remote:
			*into = r.resolve(*into)
		case scheme == "s3":
			if bucket, object, _ := strings.Cut(rest, "/"); bucket == "" || object == "" {
				r.fail(n, "%s must be s3://BUCKET/KEY", key)
			}
		case scheme == "tfe":
			if parts := strings.Split(rest, "/"); len(parts) < 3 || slices.Contains(parts[:3], "") {
				r.fail(n, "%s must be tfe://HOST/ORGANIZATION/WORKSPACE", key)
			}
		case scheme == "http" || scheme == "https":
			if address, err := url.Parse(*into); err != nil || address.Host == "" {
				r.fail(n, "%s is not a valid URL; a password in it must be percent-encoded", key)
			}
		default:
			r.fail(n, "%s must be a path, or start with s3://, https://, http:// or tfe://", key)
		}
	})
}

func (r *reader) variables(files, values *yaml.Node) []Variable {
	var all []Variable
	for _, n := range r.list("var_files", files) {
		var v Variable
		r.filePath(&v.File)("an item of var_files", n)
		all = append(all, v)
	}
	if values == nil || isNull(values) {
		return all
	}
	pairs, _ := r.pairs("variables", values)
	for _, p := range pairs {
		v := Variable{Name: p.key.Value, Value: p.value.Value}
		if isNull(p.value) {
			r.fail(p.key, "the variable %s has no value; write \"\" for an empty string", show(v.Name))
		} else if p.value.Kind != yaml.ScalarNode {
			v.Value, v.Structured = r.expression(p.value), true
		}
		all = append(all, v)
	}
	return all
}

// expression spells a value in Terraform's language.
func (r *reader) expression(n *yaml.Node) string {
	var parts []string
	switch tag := n.ShortTag(); {
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			parts = append(parts, r.expression(target(item)))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case n.Kind == yaml.MappingNode:
		pairs, _ := r.pairs("a variable", n)
		for _, p := range pairs {
			parts = append(parts, quote(p.key.Value)+" = "+r.expression(p.value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case tag == "!!null":
		return "null"
	case tag == "!!bool":
		return strings.ToLower(n.Value)
	case (tag == "!!int" || tag == "!!float") && json.Valid([]byte(n.Value)) && !hasTrailingZero(n.Value):
		return n.Value
	}
	return quote(n.Value)
}

// hasTrailingZero finds a version such as 3.10, which as a number would become 3.1.
func hasTrailingZero(number string) bool {
	return strings.Contains(number, ".") && strings.HasSuffix(number, "0")
}

func quote(text string) string {
	return `"` + templateEscaper.Replace(stringEscaper.Replace(text)) + `"`
}

func (r *reader) account(f *File, n *yaml.Node) {
	var a Account
	seen := r.mapping(n, "an account", r.withLogin("", &a.Login, fields{"id": r.accountID(&a.ID)}))
	if seen == nil {
		return
	}
	r.checkLogin("", seen)
	if seen["profile"] == nil && seen["role_arn"] == nil {
		r.fail(n, "an account needs a profile or a role_arn; one that is not listed gets the SDK's standard credentials")
	}
	switch role := roleARN.FindStringSubmatch(a.RoleARN); {
	case seen["id"] == nil:
		r.fail(n, "an account needs an id")
	case !accountID.MatchString(a.ID):
	case slices.ContainsFunc(f.Accounts, func(other Account) bool { return other.ID == a.ID }):
		r.fail(seen["id"], "the account %s is listed twice", a.ID)
	case role != nil && role[1] != a.ID:
		r.fail(seen["role_arn"], "role_arn must be a role of the account %s, not of %s", a.ID, role[1])
	}
	f.Accounts = append(f.Accounts, a)
}

func (r *reader) accountID(into *string) field {
	return r.matching(into, accountID.MatchString, "must be an account's 12 digits")
}

func (r *reader) withLogin(prefix string, login *Login, known fields) fields {
	known[prefix+"profile"] = r.text(&login.Profile)
	known[prefix+"role_arn"] = r.matching(&login.RoleARN, roleARN.MatchString, "must be arn:aws:iam::ACCOUNT:role/NAME")
	known[prefix+"external_id"] = r.text(&login.ExternalID)
	return known
}

func (r *reader) checkLogin(prefix string, seen map[string]*yaml.Node) {
	if id := seen[prefix+"external_id"]; id != nil && seen[prefix+"role_arn"] == nil {
		r.fail(id, "%sexternal_id needs a %srole_arn", prefix, prefix)
	}
}
