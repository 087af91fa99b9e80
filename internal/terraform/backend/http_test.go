package backend

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestHTTPCredentials(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		if r.Method != http.MethodGet || password != secret || r.URL.Query().Get("key") != secret {
			http.Error(w, secret, http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, stateOf(user))
	})
	address := server.URL + "/state?key=" + secret
	env := vars{"TF_HTTP_USERNAME": "env", "TF_HTTP_PASSWORD": secret, "TF_HTTP_ADDRESS": address}.options()
	wantState(t, findOne(t, address, env), nil, "env")
	wantState(t, findOne(t, strings.Replace(address, "//", "//url:"+secret+"@", 1), env), nil, "url")
	wantState(t, selectedBy(t, stubOf("http", `{"address":null,"username":"stub"}`), env), nil, "stub")
	wantReadError(t, findOne(t, address, vars{}.options()), "401 Unauthorized; check TF_HTTP_USERNAME")
}

func TestHTTPFailures(t *testing.T) {
	t.Parallel()
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, secret, code) }
	}
	for cause, handler := range map[string]http.HandlerFunc{
		"no state at this address (the server answered 404": status(http.StatusNotFound),
		"no state at this address (the server answered 204": status(http.StatusNoContent),

		"locked":         status(http.StatusLocked),
		"503":            status(http.StatusServiceUnavailable),
		"not valid JSON": status(http.StatusOK),
		"it is empty":    func(http.ResponseWriter, *http.Request) {},
		"larger than":    func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9999999999") },
		"broke off":      func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "99") },
		"without end":    func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/?"+secret, http.StatusFound) },
	} {
		wantReadError(t, findOne(t, serve(t, handler).URL+"/?"+secret, vars{}.options()), cause)
	}
}

func TestHTTPUnreachable(t *testing.T) {
	t.Parallel()
	// A closed server's port may be given to another test's.
	wantReadError(t, findOne(t, "http://127.0.0.1:1/?"+secret, vars{}.options()), "refused")
}

func TestHTTPRetriesAndCaches(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	var lineage atomic.Value
	lineage.Store("a")
	source := findOne(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		state := stateOf(lineage.Load().(string))
		w.Header().Set("ETag", `"never changes"`)
		switch call := calls.Add(1); {
		case call == 1:
			w.Header().Set("Content-Length", "999")
			fmt.Fprint(w, state[:20])
		case call%3 == 0:
			w.WriteHeader(http.StatusInternalServerError)
		default:
			fmt.Fprint(w, state)
		}
	}).URL, vars{}.options())
	cache := NewCache()
	if first := wantState(t, source, cache, "a"); wantState(t, source, cache, "a") != first {
		t.Error("an unchanged state was parsed again")
	}
	lineage.Store("b")
	wantState(t, source, cache, "b")
}

func TestSilentServer(t *testing.T) {
	source := findOne(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, `{"version":`)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}).URL, vars{}.options())
	impatient := source.store.(remote)
	impatient.patience = 50 * time.Millisecond
	if _, err := impatient.read(t.Context(), nil); !errors.Is(err, errSilent) {
		t.Errorf("got %v", err)
	}
}

func TestRedirectKeepsCredentialsAtHome(t *testing.T) {
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, stateOf(r.Header.Get("Authorization")+r.Header.Get("X-Key")+r.Referer()))
	})
	home := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case password != secret || r.Header.Get("X-Key") != secret:
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/first":
			http.Redirect(w, r, "/second?"+secret, http.StatusFound)
		default:
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		}
	})
	config := fmt.Sprintf(`{"address":"%s/first","username":"me","password":%q,"headers":{"X-Key":%[2]q}}`, home.URL, secret)
	wantState(t, selectedBy(t, stubOf("http", config), vars{}.options()), nil, "")
}

func TestHTTPCertificates(t *testing.T) {
	start := func(handler http.HandlerFunc) *httptest.Server {
		server := httptest.NewUnstartedServer(handler)
		server.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		t.Cleanup(server.Close)
		return server
	}
	count := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, stateOf(fmt.Sprint(len(r.TLS.PeerCertificates), " offered")))
	}
	server := start(count)
	redirecting := start(http.RedirectHandler(server.URL, http.StatusFound).ServeHTTP)
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	env := vars{
		"TF_HTTP_CLIENT_CA_CERTIFICATE_PEM": certificate,
		"TF_HTTP_CLIENT_CERTIFICATE_PEM":    certificate,
		"TF_HTTP_CLIENT_PRIVATE_KEY_PEM":    string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}
	wantState(t, findOne(t, server.URL, env.options()), nil, "1 offered")
	wantState(t, findOne(t, redirecting.URL, env.options()), nil, "0 offered")
	wantReadError(t, findOne(t, server.URL, vars{}.options()), "certificate")
	wantState(t, selectedBy(t, stubOf("http", fmt.Sprintf(`{"address":%q,"skip_cert_verification":true}`, server.URL)), vars{}.options()), nil, "0 offered")

	env["TF_HTTP_CLIENT_PRIVATE_KEY_PEM"] = secret
	wantReadError(t, findOne(t, server.URL, env.options()), "not a matching pair")
	env["TF_HTTP_CLIENT_CA_CERTIFICATE_PEM"] = "ca.pem"
	wantReadError(t, findOne(t, server.URL, env.options()), "not a path")
}
