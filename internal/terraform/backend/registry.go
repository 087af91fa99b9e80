package backend

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/hashicorp/hcl"
)

// Registry gives what the user's Terraform settings hold for a module registry:
// its token, and the address that a host block sets for its modules. Either may be "".
func Registry(host string, getenv func(string) string) (token, modules string) {
	o := Options{Getenv: func(name string) string {
		if name == "TFE_TOKEN" { // It names no host, and any file can name a registry.
			return ""
		}
		return getenv(name)
	}}
	token, _ = findToken(host, o) // Public modules need none.
	for _, path := range tokenFiles(o) {
		if text, err := readSettings(path); err == nil && modules == "" {
			modules = modulesIn(text, host)
		}
	}
	return token, modules
}

func modulesIn(text []byte, host string) (address string) {
	defer func() { _ = recover() }() // The parser panics on some malformed strings.
	var config struct {
		Hosts map[string]struct {
			Services map[string]any `hcl:"services"`
		} `hcl:"host"`
	}
	_ = hcl.Unmarshal(text, &config) // A file that cannot be read sets nothing.
	for name, settings := range config.Hosts {
		if strings.EqualFold(strings.TrimSuffix(name, ":443"), host) {
			address, _ = settings.Services["modules.v1"].(string)
		}
	}
	return address
}

// Get asks for an address as a state's is asked for: with retries, and with
// headers that follow no redirect to another host. On this machine, https falls
// back to http. It fails unless the reply is a success, and its errors are safe to show.
func Get(ctx context.Context, address *url.URL, headers http.Header) (*http.Response, error) {
	request := &http.Request{Method: http.MethodGet, URL: address, Header: http.Header{}}
	response, err := newWebClient(address, headers, &tls.Config{}).Do(request.WithContext(ctx))
	if err != nil {
		if err = networkCause(err); errors.Is(err, errNotTLS) && address.Scheme == "https" && isLoopback(address.Hostname()) {
			plain := *address
			plain.Scheme = "http"
			return Get(ctx, &plain, headers)
		}
		return nil, err
	}
	if response.StatusCode/100 != 2 {
		response.Body.Close()
		return nil, statusError(response.StatusCode)
	}
	return response, nil
}

// GetObject starts the download of something in S3 that is no state, with the standard credentials.
func GetObject(ctx context.Context, name, key string, o Options) (io.ReadCloser, error) {
	body, err := (&bucket{settings: s3Settings{Bucket: name}, options: o}).get(ctx, key, "")
	if err != nil {
		return nil, awsCause(err, "s3:GetObject")
	}
	return body, nil
}

// MayCarryToken reports whether what is sent to an address is encrypted, or stays on this machine.
func MayCarryToken(address *url.URL) bool {
	return address.Scheme == "https" || isLoopback(address.Hostname())
}
