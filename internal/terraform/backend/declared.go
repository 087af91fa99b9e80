package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
)

// Declaration is a backend or cloud block, for a directory in which `terraform
// init` may never have run.
type Declaration struct {
	// Type is "cloud" for a cloud block, and "" where there is no block.
	Type string
	// Settings are JSON trees from the configuration and its backend files.
	Settings map[string]any
	// Given are the user's own settings. They win, and are always trusted.
	Given map[string]any
	// Dir is the root module: on this machine, or in Fetched.Files.
	Dir string
	// Fetched is set if Settings come from a fetched repository.
	Fetched *Fetched
}

// settingNames lists each backend's arguments, apart from S3's many skip_ ones.
var settingNames = map[string][]string{
	"local": {"path", "workspace_dir"},
	"s3": strings.Fields(`bucket key region workspace_key_prefix encrypt acl kms_key_id sse_customer_key dynamodb_table use_lockfile
		profile access_key secret_key token shared_config_files shared_credentials_files shared_credentials_file assume_role
		assume_role_with_web_identity role_arn external_id session_name assume_role_duration_seconds assume_role_policy
		assume_role_policy_arns assume_role_tags assume_role_transitive_tag_keys allowed_account_ids forbidden_account_ids
		endpoints endpoint dynamodb_endpoint iam_endpoint sts_endpoint sts_region use_path_style force_path_style
		use_fips_endpoint use_dualstack_endpoint use_legacy_workflow max_retries retry_mode custom_ca_bundle insecure
		http_proxy https_proxy no_proxy ec2_metadata_service_endpoint ec2_metadata_service_endpoint_mode state_tags lock_tags`),
	"http": strings.Fields(`address update_method lock_address lock_method unlock_address unlock_method username password headers
		retry_max retry_wait_min retry_wait_max client_certificate_pem client_private_key_pem client_ca_certificate_pem`),
	"remote": {"hostname", "organization", "token", "workspaces"},
}

// Accepts reports whether a name is one of the backend's arguments.
func (d Declaration) Accepts(name string) bool {
	return slices.Contains(settingNames[d.Type], name) || strings.HasPrefix(name, "skip_")
}

// Locates reports whether a backend would lead to another state without a setting.
func Locates(setting string) bool {
	return slices.Contains([]string{"bucket", "key", "workspace_key_prefix", "path", "workspace_dir", "address", "hostname", "organization", "workspaces"}, setting)
}

// MovedBy reports whether some settings would lead to another state than the block's own do.
func (d Declaration) MovedBy(settings map[string]any) bool {
	for name, value := range settings {
		if Locates(name) && !reflect.DeepEqual(value, d.Settings[name]) {
			return true
		}
	}
	return false
}

// With returns the declaration with more settings, which replace their namesakes.
func (d Declaration) With(settings map[string]any) Declaration {
	d.Settings = merged(d.Settings, settings)
	return d
}

func merged(base, top map[string]any) map[string]any {
	all := map[string]any{}
	maps.Copy(all, base)
	maps.Copy(all, top)
	return all
}

// Missing lists the settings without which there is no telling where the state is.
func (d Declaration) Missing(o Options) (names []string) {
	settings := merged(d.Settings, d.Given)
	need := func(name, variable string) {
		if value := settings[name]; (value == nil || value == "") && (variable == "" || o.env(variable) == "") {
			names = append(names, name)
		}
	}
	switch d.Type {
	case "s3":
		need("bucket", "")
		need("key", "")
	case "http":
		need("address", "TF_HTTP_ADDRESS")
	case "remote":
		need("organization", "")
		need("workspaces", "")
	case "cloud":
		need("organization", "TF_CLOUD_ORGANIZATION")
		need("workspaces", "TF_WORKSPACE")
	}
	return names
}

// RoleAccount is the account of the role that an S3 backend assumes, or "".
func (d Declaration) RoleAccount() string {
	var s s3Settings
	config, _ := json.Marshal(d.Settings) // Reading the state reports settings that are not sound.
	_ = json.Unmarshal(config, &s)
	role, _ := arn.Parse(cmp.Or(s.Roles.first().RoleARN, s.RoleARN))
	return role.AccountID
}

// resolve gives the settings as `terraform init` would keep them.
func (d Declaration) resolve(o Options) ([]byte, Options, error) {
	if missing := d.Missing(o); len(missing) > 0 {
		return nil, o, fmt.Errorf("the %s backend has no %s; give it with --backend-config (backend_config in the file), or give the state's location",
			d.Type, strings.Join(missing, " and no "))
	}
	settings := merged(d.Settings, nil)
	if d.Fetched != nil {
		var err error
		if o, err = d.confine(settings, o); err != nil {
			return nil, o, err
		}
	}
	if o.SkipRoles {
		delete(settings, "assume_role")
		delete(settings, "role_arn")
	}
	if profile, _ := settings["profile"].(string); profile != "" && !hasProfile(profile, settings, o) {
		delete(settings, "profile") // It is a name on the author's machine.
	}
	maps.Copy(settings, d.Given)
	for _, name := range []string{"use_path_style", "force_path_style", "use_fips_endpoint", "use_dualstack_endpoint", "skip_cert_verification"} {
		if text, ok := settings[name].(string); ok {
			settings[name] = text == "true"
		}
	}
	o.readOnlyRoles = true
	config, err := json.Marshal(settings)
	return config, o, err
}

var errBadSettings = errors.New("a setting of the backend has the wrong type; check it with `terraform init`")

// Source gives the state of one workspace, which is not touched until it is read.
func (d Declaration) Source(workspace string, o Options) (Source, error) {
	config, o, err := d.resolve(o)
	if err != nil {
		return Source{}, err
	}
	source, err := fromSettings(d.Type, config, d.Dir, cmp.Or(workspace, defaultWorkspace), o)
	if errors.Is(err, errBadStub) {
		return Source{}, errBadSettings
	}
	if name, local := source.store.(file); local && d.Fetched != nil {
		return d.Fetched.source(filepath.ToSlash(string(name)), source.Workspace)
	}
	return source, err
}

// Workspaces gives the state of every workspace, the default one first. That
// one may not exist. If the others cannot be listed, it comes with an error
// that wraps ErrUnlisted.
func (d Declaration) Workspaces(ctx context.Context, o Options) ([]Source, error) {
	config, resolved, err := d.resolve(o)
	if err != nil {
		return nil, err
	}
	var (
		names    []string
		unlisted error
	)
	switch d.Type {
	case "s3":
		var s s3Settings
		if json.Unmarshal(config, &s) != nil {
			return nil, errBadSettings
		}
		return s.workspaces(ctx, d.Dir, resolved)
	case "remote", "cloud":
		var s tfeSettings
		if json.Unmarshal(config, &s) != nil {
			return nil, errBadSettings
		}
		names, unlisted = s.workspaceNames(ctx, d.Type == "cloud", resolved)
	case "", "local":
		var s localSettings
		if json.Unmarshal(config, &s) != nil {
			return nil, errBadSettings
		}
		names, unlisted = d.localWorkspaces(cmp.Or(s.WorkspaceDir, workspacesDir))
	default:
		names = []string{defaultWorkspace}
	}
	sources := make([]Source, len(names))
	for i, name := range names {
		if sources[i], err = d.Source(name, o); err != nil {
			return nil, err
		}
	}
	return sources, unlistedWorkspaces(unlisted)
}

func unlistedWorkspaces(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("the backend's workspaces: %w: %w", ErrUnlisted, cause)
}

func (d Declaration) localWorkspaces(dir string) ([]string, error) {
	var entries []fs.DirEntry
	var err error
	if d.Fetched != nil {
		entries, err = fs.ReadDir(d.Fetched.Files, path.Join(d.Dir, dir))
	} else {
		entries, err = os.ReadDir(resolvePath(d.Dir, dir))
	}
	names := []string{defaultWorkspace}
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return names, withoutPath(err)
}

// Place spells where the states are, without asking the backend, and with no credential.
func (d Declaration) Place(o Options) (string, error) {
	var s tfeSettings
	if config, _, err := d.resolve(o); err == nil && (d.Type == "remote" || d.Type == "cloud") && json.Unmarshal(config, &s) == nil {
		if mapping := s.Workspaces.first(); mapping.Name == "" {
			if d.Type == "cloud" {
				s = s.withEnvironment(o)
			}
			place := "tfe://" + cmp.Or(s.Hostname, defaultTFEHost) + "/" + s.Organization + "/" + mapping.Prefix + "*"
			if len(mapping.Tags) > 0 {
				place += fmt.Sprint(" with the tags ", mapping.Tags.names())
			}
			return printable(place), nil
		}
	}
	source, err := d.Source("", o)
	return source.Name, err
}
