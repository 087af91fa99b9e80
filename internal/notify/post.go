package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"syscall"
	"time"
)

const (
	postTimeout = 15 * time.Second
	// longestRetryAfter keeps one wild header from silencing a target for good.
	longestRetryAfter = time.Hour
)

var errContent = errors.New("the content is refused")

// A redirect would turn the POST into a GET that succeeds and delivers nothing.
var client = &http.Client{
	Timeout:       postTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// post's error holds no part of the URL, and nothing of the reply, which may quote it.
func post(ctx context.Context, address string, body []byte) (retryAfter time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return 0, errors.New("its URL is not valid")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "tfwitness")
	// On a connection that is kept, net/http logs whatever follows the reply.
	request.Close = true
	reply, err := client.Do(request)
	if err != nil {
		return 0, causeOf(err)
	}
	defer reply.Body.Close()
	switch status := reply.StatusCode; {
	case status/100 == 2:
		return 0, nil
	case status == http.StatusBadRequest, status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity:
		return 0, fmt.Errorf("%w with HTTP %d", errContent, status)
	}
	return readRetryAfter(reply.Header.Get("Retry-After")), fmt.Errorf("it answers HTTP %d", reply.StatusCode)
}

// causeOf words a failure afresh, since net/http's errors quote the URL and the reply.
func causeOf(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	switch {
	case errors.As(err, new(*net.DNSError)):
		return errors.New("its host's name does not resolve")
	case os.IsTimeout(err):
		return errors.New("it does not answer in time")
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return errors.New("its certificate is untrusted, expired or for another name")
	case errors.Is(err, http.ErrSchemeMismatch):
		return http.ErrSchemeMismatch
	}
	return errors.New("no valid reply comes from it, or from the proxy")
}

func readRetryAfter(header string) time.Duration {
	if at, err := http.ParseTime(header); err == nil {
		return min(time.Until(at), longestRetryAfter)
	}
	seconds, _ := strconv.ParseUint(header, 10, 32) // What is no number gives 0, and too large a one the largest.
	return min(time.Duration(seconds)*time.Second, longestRetryAfter)
}
