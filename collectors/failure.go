package collectors

import (
	"context"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// The causes that are not AWS error codes.
const (
	causeBadReply     = "bad reply"
	causeBadRequest   = "bad request"
	causeCanceled     = "canceled"
	causeCredentials  = "no credentials"
	causeMidUpdate    = "mid-update"
	causeNetwork      = "network"
	causeNotOffered   = "not offered"
	causeOther        = "error"
	causeRegion       = "no region"
	causeTimeout      = "timeout"
	causeTooLarge     = "reply too large"
	causeWrongAccount = "wrong account"
)

const maxDetail = 300

var (
	link      = regexp.MustCompile(`[a-zA-Z]+://[^\s"]+`)
	errorCode = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9.]{0,63}$`)
)

// failure is the only error this package returns. It does not wrap the SDK's,
// which holds on to the whole request and reply.
type failure struct {
	action, cause, detail string

	verdict bool // the service said no, and cause is its code or causeNotOffered
	lacks   bool // and its no can mean that the region or the object lacks the feature
	retry   bool
	ended   error // the context's error, if that is what stopped the read
}

// newFailure makes detail one short printable line. Links go, as they may be presigned.
func newFailure(action, cause, detail string) *failure {
	words := strings.FieldsFunc(link.ReplaceAllString(detail, "(link)"), func(r rune) bool {
		return r == ' ' || !unicode.IsPrint(r)
	})
	line := []rune(strings.Join(words, " "))
	if len(line) > maxDetail {
		line = append(line[:maxDetail], '…')
	}
	return &failure{action: action, cause: cause, detail: string(line)}
}

func lacking(op *operation, what string) error {
	return newFailure(op.action, causeBadReply, "it has no "+what)
}

func (f *failure) Error() string {
	parts := []string{f.action, f.cause, f.detail}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

func (f *failure) Unwrap() error { return f.ended }

// RetryableError is how the SDK's retryer asks.
func (f *failure) RetryableError() bool { return f.retry }

// MidUpdate reports whether an object could not be read because AWS is still changing it.
func MidUpdate(err error) bool { return Cause(err) == causeMidUpdate }

// Cause returns a short label for an error, with no names or values in it: an
// AWS error code, "HTTP 502", "timeout", "network", "no region", "wrong account"
// or "mid-update". Those stay as they are, and others may be added. It returns
// "" for nil.
func Cause(err error) string {
	if err == nil {
		return ""
	}
	return explain("", err).cause
}

// explain reduces any error of a call to a failure.
func explain(action string, err error) *failure {
	if known, ok := errors.AsType[*failure](err); ok {
		return known
	}
	if code := apiCode(err); code != "" {
		api, _ := errors.AsType[smithy.APIError](err)
		f := newFailure(action, code, api.ErrorMessage())
		f.verdict = isVerdict(err)
		if f.verdict && deniesForLack(code, f.detail) {
			f.cause = causeNotOffered
		}
		f.lacks = f.verdict && (f.cause == causeNotOffered || slices.Contains(lackCodes, code))
		return f
	}
	if status := httpStatus(err); status >= 300 {
		return newFailure(action, "HTTP "+strconv.Itoa(status), "")
	} else if status != 0 {
		return newFailure(action, causeBadReply, "it cannot be decoded")
	}
	switch {
	case errors.Is(err, context.Canceled):
		return &failure{action: action, cause: causeCanceled, ended: context.Canceled}
	case errors.Is(err, context.DeadlineExceeded):
		return &failure{action: action, cause: causeTimeout, ended: context.DeadlineExceeded}
	}
	if transport, ok := errors.AsType[*url.Error](err); ok {
		return newFailure(action, causeNetwork, transport.Err.Error())
	}
	if call, ok := errors.AsType[*smithy.OperationError](err); ok {
		err = call.Err
	}
	if _, ok := errors.AsType[smithy.InvalidParamsError](err); ok {
		return newFailure(action, causeBadRequest, err.Error())
	}
	return newFailure(action, causeOther, err.Error())
}

// hasCode reports whether the service itself answered with one of the codes.
func hasCode(err error, codes ...string) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.verdict && slices.Contains(codes, f.cause)
}

// apiCode returns "" if the reply named no code, or something that is no code.
func apiCode(err error) string {
	api, ok := errors.AsType[smithy.APIError](err)
	if !ok || api.ErrorCode() == "UnknownError" || !errorCode.MatchString(api.ErrorCode()) {
		return ""
	}
	return api.ErrorCode()
}

// httpStatus returns 0 if no reply came.
func httpStatus(err error) int {
	var reply interface{ HTTPResponse() *smithyhttp.Response }
	if !errors.As(err, &reply) || reply.HTTPResponse() == nil || reply.HTTPResponse().Response == nil {
		return 0
	}
	return reply.HTTPResponse().StatusCode
}
