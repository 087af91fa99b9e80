package backend

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/tfwitness/tfwitness/internal/terraform"
)

const (
	// requestAttempts is for a request that fails before its body starts.
	requestAttempts = 5
	// downloadAttempts is for a body that breaks off.
	downloadAttempts = 3
	maxBackoff       = 2 * time.Second
	// silenceTimeout is how long a server may send no byte of a state, all requests and retries included.
	silenceTimeout = 20 * time.Second
	readTimeout    = 10 * time.Minute
	// idleTimeout is short because each Find has connections of its own, which
	// would pile up when it is called often.
	idleTimeout = 3 * time.Second
)

var (
	errSilent    = errors.New("the server did not answer in time")
	errBrokenOff = errors.New("the download broke off")
	errNotTLS    = errors.New("the server does not speak TLS")
)

// remoteOpener is an opener that talks to a server. It checks the lock too.
type remoteOpener func(ctx context.Context, knownVersion string) (content, error)

// remote is a state behind a server.
type remote struct {
	// key tells states apart in a cache, which their names may not.
	key  string
	open remoteOpener
	// patience is how long the server may send nothing.
	patience time.Duration
	progress func()
}

func remoteSource(name, workspace, key string, o Options, open remoteOpener) Source {
	return newSource(name, workspace, remote{key, open, silenceTimeout, o.progress})
}

func (r remote) read(ctx context.Context, cache *Cache) (*terraform.State, error) {
	ctx, stop := context.WithTimeoutCause(ctx, readTimeout, errSilent)
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(r.patience, func() { cancel(errSilent) })
	defer watchdog.Stop()

	open := func(knownVersion string) (content, error) {
		body, err := r.open(ctx, knownVersion)
		body.ReadCloser = download{body.ReadCloser, func() {
			watchdog.Reset(r.patience)
			r.progress()
		}}
		return body, err
	}
	for attempt := 1; ; attempt++ {
		state, err := cache.load(r.key, open)
		switch {
		case err != nil && ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case !errors.Is(err, errBrokenOff) || attempt == downloadAttempts:
			return state, err
		}
	}
}

// download reports progress, and tells a broken transfer from a broken state.
type download struct {
	io.ReadCloser
	progress func()
}

func (d download) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	if n > 0 {
		d.progress()
	}
	if err != nil && err != io.EOF {
		err = errBrokenOff
	}
	return n, err
}

// networkCause keeps only causes that are known to be safe to show. Others
// quote the URL or the server's bytes.
func networkCause(err error) error {
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New(printable(untrusted.Error()))
	}
	if errors.Is(err, http.ErrSchemeMismatch) || errors.As(err, new(tls.RecordHeaderError)) {
		return errNotTLS
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed
	}
	if failed, ok := errors.AsType[net.Error](err); ok && failed.Timeout() {
		return errSilent
	}
	return errors.New("the server's reply is broken, or redirects without end")
}

// statusError is a reply that is not a success.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
}

// IsRefusal reports whether a server wants other credentials.
func IsRefusal(err error) bool {
	return errors.Is(err, statusError(http.StatusUnauthorized)) || errors.Is(err, statusError(http.StatusForbidden))
}
