package backend

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/hashicorp/go-tfe"
)

const maxAPIReplyBytes = 8 << 20

// tfeWorkspace is a workspace of HCP Terraform or Terraform Enterprise.
type tfeWorkspace struct {
	host, organization, name string
	// token is the one in the backend's settings, if any.
	token string
}

var tfeLocation = regexp.MustCompile(`^((?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::\d+)?)/(\w[\w.-]*|-[\w.-]*)/(\w[\w.-]*|-[\w.-]*)/?$`)

func parseTFE(location string, o Options) (Source, error) {
	workspace, err := parseWorkspace(location)
	if err != nil {
		return Source{}, err
	}
	return workspace.source(workspace.name, o), nil
}

func parseWorkspace(location string) (tfeWorkspace, error) {
	parts := tfeLocation.FindStringSubmatch(location)
	if parts == nil {
		return tfeWorkspace{}, errors.New("a state in HCP Terraform or Enterprise is named tfe://HOST/ORGANIZATION/WORKSPACE, with no glob, such as tfe://app.terraform.io/acme/prod")
	}
	return tfeWorkspace{host: strings.TrimSuffix(strings.ToLower(parts[1]), ":443"), organization: parts[2], name: parts[3]}, nil
}

func (w tfeWorkspace) source(workspace string, o Options) Source {
	name := "tfe://" + w.host + "/" + w.organization + "/" + w.name
	source := remoteSource(name, workspace, name, o, func(ctx context.Context, knownVersion string) (body content, err error) {
		err = w.call(o, func(origin *url.URL, token string) (err error) {
			body, err = w.open(ctx, origin, token, knownVersion)
			return err
		})
		return body, err
	})
	source.store = tfeStore{source.store, w, o}
	return source
}

// call makes a request of the workspace's host, with the token for it.
func (w tfeWorkspace) call(o Options, request func(origin *url.URL, token string) error) (err error) {
	token := w.token
	if token == "" {
		if token, err = findToken(w.host, o); err != nil {
			return err
		}
	}
	origin := &url.URL{Scheme: "https", Host: w.host}
	err = request(origin, token)
	if errors.Is(err, errNotTLS) && isLoopback(origin.Hostname()) {
		err = request(&url.URL{Scheme: "http", Host: w.host}, token)
	}
	if IsRefusal(err) {
		err = fmt.Errorf("%w; check the token, or run `terraform login %s`", err, w.host)
	}
	return err
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func (w tfeWorkspace) open(ctx context.Context, origin *url.URL, token, knownVersion string) (content, error) {
	bearer := http.Header{"Authorization": {"Bearer " + token}}
	version, err := w.currentVersion(ctx, origin, token, newWebClient(origin, bearer, &tls.Config{}))
	if err != nil {
		return content{}, err
	}
	if version.ID != "" && version.ID == knownVersion {
		return content{ReadCloser: http.NoBody, version: knownVersion}, nil
	}
	if version.DownloadURL == "" {
		return content{}, errors.New("its current version cannot be downloaded: it is still being uploaded, or the token may read only outputs")
	}
	link, err := origin.Parse(version.DownloadURL)
	if err != nil || (link.Scheme != "https" && (link.Scheme != origin.Scheme || !isLoopback(link.Hostname()))) {
		return content{}, errors.New("the server's download link is not an https URL")
	}
	// The API expects the token at the link that it names. go-tfe's own
	// download would hold the whole state in memory.
	body, err := get(ctx, newWebClient(link, bearer, &tls.Config{}), link)
	if err != nil {
		return content{}, fmt.Errorf("downloading it: %w", err)
	}
	body.version = version.ID
	return body, nil
}

func newTFEClient(origin *url.URL, token string, web *http.Client) (*tfe.Client, error) {
	return tfe.NewClient(&tfe.Config{Address: origin.String(), Token: token, HTTPClient: &http.Client{Transport: apiTransport{web}}})
}

func (w tfeWorkspace) currentVersion(ctx context.Context, origin *url.URL, token string, web *http.Client) (*tfe.StateVersion, error) {
	client, err := newTFEClient(origin, token, web)
	if err != nil {
		return nil, err
	}
	workspace, err := client.Workspaces.Read(ctx, w.organization, w.name)
	if err != nil {
		return nil, apiCause(err, errors.New("there is no such workspace, or the token may not see it"))
	}
	if workspace.Locked {
		return nil, ErrLocked
	}
	version, err := client.StateVersions.ReadCurrent(ctx, workspace.ID)
	if err != nil {
		notFound := errors.New("the workspace has no state yet, or the token may not read it")
		if workspace.CurrentStateVersion == nil && workspace.ResourceCount == 0 {
			notFound = absent{notFound}
		}
		return nil, apiCause(err, notFound)
	}
	return version, nil
}

// apiTransport keeps failed replies from go-tfe, which quotes their bodies and
// ends the process on a rate header that it cannot parse.
type apiTransport struct{ client *http.Client }

func (t apiTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	// go-tfe opens with a ping that cannot be cancelled, and tells nothing needed here.
	if request.URL.Path == tfe.DefaultBasePath+tfe.PingEndpoint {
		return &http.Response{StatusCode: http.StatusNoContent, Body: http.NoBody}, nil
	}
	response, err := t.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, statusError(response.StatusCode)
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxAPIReplyBytes)
	return response, nil
}

func apiCause(err, notFound error) error {
	status, answered := errors.AsType[statusError](err)
	switch {
	case status == http.StatusNotFound:
		return notFound
	case answered:
		return status
	case errors.As(err, new(*url.Error)):
		return networkCause(err)
	default:
		return errors.New("the server's reply is not that of HCP Terraform's API")
	}
}
