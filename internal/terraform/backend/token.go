package backend

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl"
)

// findToken looks for a host's API token where Terraform users keep it.
func findToken(host string, o Options) (string, error) {
	// A shell cannot set a name with a colon, so the port may be left out.
	hostname, _, _ := strings.Cut(host, ":")
	dots, dotsAndDashes := strings.NewReplacer(".", "_"), strings.NewReplacer(".", "_", "-", "__")
	usual := "TF_TOKEN_" + dotsAndDashes.Replace(hostname)
	for _, name := range []string{
		"TF_TOKEN_" + dotsAndDashes.Replace(host), usual, "TF_TOKEN_" + dots.Replace(hostname), strings.ToUpper(usual), "TFE_TOKEN",
	} {
		if token := strings.TrimSpace(o.env(name)); token != "" {
			return token, nil
		}
	}
	for _, path := range tokenFiles(o) {
		text, err := readSettings(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		token, err := tokenIn(text, host)
		if err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
		if token != "" {
			return token, nil
		}
	}
	return "", fmt.Errorf("there is no token for %s; set %s, or run `terraform login %s`", host, usual, host)
}

func tokenFiles(o Options) []string {
	var paths []string
	if path := o.env("TF_CLI_CONFIG_FILE"); path != "" {
		paths = append(paths, path)
	}
	for _, place := range [][2]string{
		{"HOME", ".terraform.d/credentials.tfrc.json"},
		{"HOME", ".terraformrc"},
		{"HOME", ".tofurc"},
		{"XDG_CONFIG_HOME", "opentofu/credentials.tfrc.json"},
		{"XDG_CONFIG_HOME", "opentofu/tofurc"},
		{"APPDATA", "terraform.d/credentials.tfrc.json"},
		{"APPDATA", "terraform.rc"},
		{"APPDATA", "tofu.rc"},
	} {
		if dir := o.env(place[0]); dir != "" {
			paths = append(paths, filepath.Join(dir, place[1]))
		}
	}
	return paths
}

// The parser's own errors quote the file.
var errBadTokenFile = errors.New("it is not a valid CLI configuration; check it with `terraform version`")

// tokenIn reads a CLI configuration. These are JSON or the first version of
// HCL, and the second refuses their dev_overrides blocks.
func tokenIn(text []byte, host string) (token string, err error) {
	defer func() {
		if recover() != nil { // The parser panics on some malformed strings.
			token, err = "", errBadTokenFile
		}
	}()
	var config struct {
		Credentials map[string]struct {
			Token string `hcl:"token"`
		} `hcl:"credentials"`
	}
	if hcl.Unmarshal(text, &config) != nil {
		return "", errBadTokenFile
	}
	for name, credentials := range config.Credentials {
		if strings.EqualFold(strings.TrimSuffix(name, ":443"), host) {
			return strings.TrimSpace(credentials.Token), nil
		}
	}
	return "", nil
}
