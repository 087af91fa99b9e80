package backend

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// httpSettings are the arguments of Terraform's HTTP backend.
type httpSettings struct {
	Address          string            `json:"address"`
	Username         string            `json:"username"`
	Password         string            `json:"password"`
	Certificate      string            `json:"client_certificate_pem"`
	PrivateKey       string            `json:"client_private_key_pem"`
	Authority        string            `json:"client_ca_certificate_pem"`
	SkipVerification bool              `json:"skip_cert_verification"`
	Headers          map[string]string `json:"headers"` // OpenTofu only.
}

func (s httpSettings) source(o Options) (Source, error) {
	address, err := parseAddress(cmp.Or(s.Address, o.env("TF_HTTP_ADDRESS")))
	if err != nil {
		return Source{}, err
	}
	headers := s.headers(address.User, o)
	address.User = nil
	name := address.Scheme + "://" + address.Host + address.EscapedPath()

	return remoteSource(name, "", address.String(), o, func(ctx context.Context, _ string) (content, error) {
		security, err := s.security(o)
		if err != nil {
			return content{}, err
		}
		body, err := get(ctx, newWebClient(address, headers, security), address)
		switch {
		case errors.Is(err, statusError(http.StatusNotFound)), errors.Is(err, statusError(http.StatusNoContent)):
			err = absent{fmt.Errorf("there is no state at this address (%w)", err)}
		case errors.Is(err, statusError(http.StatusLocked)):
			err = ErrLocked
		case IsRefusal(err):
			err = fmt.Errorf("%w; check TF_HTTP_USERNAME and TF_HTTP_PASSWORD", err)
		}
		return body, err
	}), nil
}

// parseAddress never repeats a bad address: it cannot tell which part is secret.
func parseAddress(text string) (*url.URL, error) {
	if text == "" {
		return nil, errors.New("the HTTP backend has no address; set TF_HTTP_ADDRESS")
	}
	_, rest := splitScheme(text)
	// An unescaped / ? or # in a password ends the host early, and what follows
	// would be shown as the path.
	end := strings.IndexAny(rest, "/?#")
	splitPassword := end >= 0 && strings.Contains(rest[:end], ":") && strings.Contains(rest[end:], "@")
	address, err := url.Parse(text)
	if err != nil || splitPassword || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, errors.New("the state's HTTP address is not a valid URL; percent-encode special characters in its password, and any @ after the host")
	}
	return address, nil
}

func (s httpSettings) headers(inURL *url.Userinfo, o Options) http.Header {
	request := http.Request{Header: http.Header{}}
	for name, value := range s.Headers {
		request.Header.Set(name, value)
	}
	urlPassword, _ := inURL.Password()
	username := cmp.Or(inURL.Username(), s.Username, o.env("TF_HTTP_USERNAME"))
	password := cmp.Or(urlPassword, s.Password, o.env("TF_HTTP_PASSWORD"))
	if (username != "" || urlPassword != "") && request.Header.Get("Authorization") == "" {
		request.SetBasicAuth(username, password)
	}
	return request.Header
}

func (s httpSettings) security(o Options) (*tls.Config, error) {
	security := &tls.Config{InsecureSkipVerify: s.SkipVerification}
	if authority := cmp.Or(s.Authority, o.env("TF_HTTP_CLIENT_CA_CERTIFICATE_PEM")); authority != "" {
		security.RootCAs = x509.NewCertPool()
		if !security.RootCAs.AppendCertsFromPEM([]byte(authority)) {
			return nil, errors.New("TF_HTTP_CLIENT_CA_CERTIFICATE_PEM (client_ca_certificate_pem) holds no certificate; give the PEM text, not a path")
		}
	}
	certificate := cmp.Or(s.Certificate, o.env("TF_HTTP_CLIENT_CERTIFICATE_PEM"))
	key := cmp.Or(s.PrivateKey, o.env("TF_HTTP_CLIENT_PRIVATE_KEY_PEM"))
	if certificate != "" || key != "" {
		pair, err := tls.X509KeyPair([]byte(certificate), []byte(key))
		if err != nil {
			return nil, errors.New("TF_HTTP_CLIENT_CERTIFICATE_PEM and TF_HTTP_CLIENT_PRIVATE_KEY_PEM (client_certificate_pem, client_private_key_pem) are not a matching pair of PEM texts")
		}
		security.Certificates = []tls.Certificate{pair}
	}
	return security, nil
}
