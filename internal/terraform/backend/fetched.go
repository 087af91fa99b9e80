package backend

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/internal/terraform"
)

// Fetched is a repository that anyone with a commit in it could have written.
// Its settings name no file of this machine, and draw no credential to a host
// that the credential is not for.
type Fetched struct {
	// Files hold the states of the local backend.
	Files fs.FS
	// URL names the repository, without credentials. Its host may keep the states too, as GitLab does.
	URL string
}

var machineSettings = []string{
	"profile", "shared_config_files", "shared_credentials_files", "shared_credentials_file", "assume_role_with_web_identity",
	"endpoints", "endpoint", "dynamodb_endpoint", "sts_endpoint",
	"skip_cert_verification", "client_ca_certificate_pem",
}

// settingName matches every argument of every backend.
var settingName = regexp.MustCompile(`^[a-z0-9_]+$`)

// confine takes out of the settings, and out of the environment, what the repository may not use.
func (d Declaration) confine(settings map[string]any, o Options) (Options, error) {
	// Decoding ignores case, so it would take ENDPOINT for the setting that is checked here.
	maps.DeleteFunc(settings, func(name string, _ any) bool { return !settingName.MatchString(name) })
	written := func(name string) string {
		text, _ := settings[name].(string)
		if d.Given[name] != nil {
			return ""
		}
		return text
	}
	var withheld []string
	switch d.Type {
	case "s3":
		endpoints, _ := settings["endpoints"].(map[string]any)
		endpoint, _ := endpoints["s3"].(string)
		host := hostOf(cmp.Or(endpoint, written("endpoint")))
		if host != "" && d.Given["endpoint"] == nil && d.Given["endpoints"] == nil && !strings.HasSuffix(host, ".amazonaws.com") &&
			host != hostOf(cmp.Or(o.env("AWS_ENDPOINT_URL_S3"), o.env("AWS_ENDPOINT_URL"))) {
			return o, errors.New("a fetched repository may not choose the S3 endpoint that your credentials go to; give it with backend_config, or AWS_ENDPOINT_URL_S3")
		}
	case "http":
		host := hostOf(written("address"))
		if name, _, _ := strings.Cut(strings.TrimPrefix(host, "["), "]"); net.ParseIP(name).IsLinkLocalUnicast() || strings.HasPrefix(host, "169.254.") {
			return o, errors.New("a fetched repository may not name a link-local address")
		}
		inClear := !strings.HasPrefix(written("address"), "https:") && !strings.HasPrefix(o.env("TF_HTTP_ADDRESS"), "http:") && !strings.HasPrefix(d.Fetched.URL, "http:")
		if host != "" && (inClear || host != hostOf(o.env("TF_HTTP_ADDRESS")) && host != hostOf(d.Fetched.URL)) {
			if d.Given["password"] != nil || d.Given["headers"] != nil || d.Given["client_private_key_pem"] != nil {
				return o, errors.New("backend_config has credentials, so it must have the address too, which a fetched repository may not choose for them")
			}
			withheld = []string{"TF_HTTP_USERNAME", "TF_HTTP_PASSWORD", "TF_HTTP_CLIENT_CERTIFICATE_PEM", "TF_HTTP_CLIENT_PRIVATE_KEY_PEM"}
		}
	case "remote", "cloud":
		own := hostOf(cmp.Or(o.env("TFE_HOSTNAME"), o.env("TFE_ADDRESS"), o.env("TF_CLOUD_HOSTNAME"), defaultTFEHost))
		host := hostOf(written("hostname"))
		if host == "" && d.Given["hostname"] == nil && d.Given["token"] == nil && (d.Type == "remote" || o.env("TF_CLOUD_HOSTNAME") == "") {
			host = defaultTFEHost
		}
		switch {
		case strings.Contains(host, "_"): // TF_TOKEN_ spells a dot so.
			return o, errors.New("the backend's hostname is not a valid name")
		case host == "" || host == own:
		case d.Given["token"] != nil:
			return o, errors.New("backend_config has a token, so it must have the hostname too, which a fetched repository may not choose for it")
		default:
			withheld = []string{"TFE_TOKEN"}
		}
	}
	for _, name := range machineSettings {
		delete(settings, name)
	}
	open := o
	o.Getenv = func(name string) string {
		if slices.Contains(withheld, name) {
			return ""
		}
		return open.env(name)
	}
	return o, nil
}

// hostOf takes a URL or a bare host. It gives what it cannot read back whole, which equals no host.
func hostOf(address string) string {
	if scheme, _ := splitScheme(address); scheme == "" && address != "" {
		address = "https://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	return strings.TrimSuffix(strings.ToLower(parsed.Host), ":443")
}

// committed is a state among a repository's files.
type committed struct {
	files     fs.FS
	name, key string
}

func (f *Fetched) source(name, workspace string) (Source, error) {
	if !fs.ValidPath(name) {
		return Source{}, errors.New("the local backend's path leads out of the fetched repository; give the state's location")
	}
	key := f.URL + "//" + name
	return newSource(key, workspace, committed{f.Files, name, key}), nil
}

func (c committed) read(_ context.Context, cache *Cache) (*terraform.State, error) {
	return cache.load(c.key, func(string) (content, error) {
		opened, err := c.files.Open(c.name)
		return content{ReadCloser: opened}, withoutPath(err)
	})
}
