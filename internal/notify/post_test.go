package notify

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAFailureNamesItsCauseAndNoPartOfTheURL(t *testing.T) {
	answering := func(reply string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !r.Close {
				t.Error("the connection is kept, so net/http would log what follows the reply")
			}
			connection, _, _ := http.NewResponseController(w).Hijack()
			defer connection.Close()
			_, _ = io.WriteString(connection, reply) // The client may have left.
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	for address, want := range map[string]string{
		answering("POST " + secretPath + " HTTP/1.1\r\n\r\n"):                      "reply",
		answering("HTTP/1.1 200 OK\r\n" + secretPath + "\r\n\r\n"):                 "reply",
		answering("HTTP/1.1 302 Found\r\nLocation: " + secretPath + "%zz\r\n\r\n"): "reply",
		strings.Replace(answering(""), "http:", "https:", 1):                       "HTTPS",
		untrusted.URL:        "certificate",
		"http://127.0.0.1:1": "connection refused", // A closed server's port may be given to another.
	} {
		_, err := post(t.Context(), address+secretPath, nil)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") || strings.Contains(err.Error(), "127.0.0.1") {
			t.Errorf("got %v, want %q and no part of the URL", err, want)
		}
	}
}
