package fakeaws

import (
	"cmp"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

const maxRequestBody = 1 << 20

var (
	credentialScope = regexp.MustCompile(`Credential=([^/]*)/\d+/([^/]+)/([^/]+)/`)
	accountInKey    = regexp.MustCompile(`\d{12}$`)
)

// request is one call, with the objects that its caller can see.
type request struct {
	*tables
	aws *AWS
	// gone is closed once the caller has hung up.
	gone                     <-chan struct{}
	options                  Options
	service, account, region string
	attempt                  int

	method string
	path   []string // unescaped segments
	target string   // the operation, where the protocol names it
	query  url.Values
	header http.Header
	body   []byte
	// nameLost says that the caller hung up within a body that names the operation.
	nameLost bool
}

func parseRequest(in *http.Request, w world, options Options) *request {
	r := &request{options: options, method: in.Method, query: in.URL.Query(), header: in.Header}
	if scope := credentialScope.FindStringSubmatch(in.Header.Get("Authorization")); scope != nil {
		r.account, r.region, r.service = cmp.Or(accountInKey.FindString(scope[1]), defaultAccount), scope[2], scope[3]
	}
	r.tables = cmp.Or(w[r.account+"/"+r.region], emptyRegion)
	attempt, _, _ := strings.Cut(strings.TrimPrefix(in.Header.Get("Amz-Sdk-Request"), "attempt="), ";")
	r.attempt, _ = strconv.Atoi(attempt)
	for segment := range strings.SplitSeq(strings.TrimPrefix(in.URL.EscapedPath(), "/"), "/") {
		segment, _ = url.PathUnescape(segment) // EscapedPath is always well formed
		r.path = append(r.path, segment)
	}
	if in.Body != nil {
		defer in.Body.Close()
		r.body, _ = io.ReadAll(io.LimitReader(in.Body, maxRequestBody)) // a torn body is refused as malformed
	}
	r.enterRegistry(w)
	_, r.target, _ = strings.Cut(in.Header.Get("X-Amz-Target"), ".")
	if r.service == "sts" {
		r.query, _ = url.ParseQuery(string(r.body))
		r.nameLost = int64(len(r.body)) < in.ContentLength
	}
	return r
}

func (r *request) describe() string {
	return cmp.Or(r.service, "unsigned") + " " + cmp.Or(r.target, r.query.Get("Action"), r.method+" /"+strings.Join(r.path, "/"))
}

// route is one operation that the stand-in serves.
type route struct {
	operation string
	matches   func(*request) bool
	serve     handler
}

type handler func(*request) (response, *fault)

// get routes a GET whose path fits the pattern, in which * is any one segment.
// A query parameter may follow a ?, and must then be present.
func get(operation, pattern string, serve handler) route {
	pattern, parameter, _ := strings.Cut(pattern, "?")
	segments := strings.Split(pattern[1:], "/")
	return route{operation, func(r *request) bool {
		if r.method != http.MethodGet || len(r.path) != len(segments) || parameter != "" && !r.query.Has(parameter) {
			return false
		}
		for i, segment := range segments {
			if segment != "*" && segment != r.path[i] {
				return false
			}
		}
		return true
	}, serve}
}

// named routes a call of a protocol that names its operation.
func named(operation string, serve handler) route {
	return route{operation, func(r *request) bool {
		return cmp.Or(r.target, r.query.Get("Action")) == operation
	}, serve}
}

// page cuts one page from a listing, and returns the next page's token or "".
// A token is an offset, so a page costs the same anywhere in a long listing.
func page[T any](r *request, all []T, token string, size int) ([]T, string) {
	if r.options.PageCap > 0 {
		size = min(size, r.options.PageCap)
	}
	start, _ := strconv.Atoi(token)
	start = min(max(start, 0), len(all))
	if end := start + size; end < len(all) {
		return all[start:end], strconv.Itoa(end)
	}
	return append([]T{}, all[start:]...), "" // never nil, which would be sent as null
}

// pageSize is what the caller asked for in a query parameter, up to the service's limit.
func (r *request) pageSize(parameter string, limit int) int {
	if asked, _ := strconv.Atoi(r.query.Get(parameter)); asked > 0 {
		return min(asked, limit)
	}
	return limit
}
