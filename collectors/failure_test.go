package collectors

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
)

func refused(*http.Request) (*http.Response, error) {
	return nil, &url.Error{Op: "Get", URL: "http://user:hunter2@127.0.0.1", Err: &net.OpError{Op: "dial", Err: errors.New("connection refused")}}
}

func silent(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestOnlyANotFoundCodeMeansAbsent(t *testing.T) {
	tests := map[string]struct {
		do    clientFunc
		cause string
	}{
		"404 without a code":   {canned(404, `{"message":"no"}`), "HTTP 404"},
		"404 from a proxy":     {canned(404, `<h1>Not Found</h1>`), "HTTP 404"},
		"404 with other code":  {canned(404, `{"__type":"UnknownOperationException"}`), "UnknownOperationException"},
		"500 with the code":    {canned(500, `{"__type":"ResourceNotFoundException"}`), "ResourceNotFoundException"},
		"empty 200":            {canned(200, ``), "bad reply"},
		"200 without members":  {canned(200, `{}`), "bad reply"},
		"200 of null":          {canned(200, `null`), "bad reply"},
		"200 from a portal":    {canned(200, `<html>sign in</html>`), "bad reply"},
		"200 torn":             {canned(200, `{"Code":{"Location":"https://s3.invalid/?sig=hunter2"`), "bad reply"},
		"200 too large":        {canned(200, strings.Repeat(" ", maxBody+1)), "reply too large"},
		"message with a link":  {canned(400, `{"__type":"Odd","message":"see https://s3.invalid/?sig=hunter2\n\u001b[2J`+strings.Repeat("x", 999)+`"}`), "Odd"},
		"code that is no code": {canned(400, `{"__type":"a b\nc"}`), "HTTP 400"},
		"refused":              {refused, "network"},
		"silent":               {silent, "timeout"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := begin(t, collector(intercepted(standIn(t, []byte("{}"), fakeaws.Options{}), test.do), 0))
				for _, kind := range []Kind{Function, Aliases, Repository, LifecyclePolicy, PullTimeExclusion, Pipeline} {
					reply := p.Get(ref(kind, "web", ""))
					if reply.Status != Failed || Cause(reply.Err) != test.cause {
						t.Fatalf("%s: status %d, %v; want cause %q", kind, reply.Status, reply.Err, test.cause)
					}
					if m := reply.Err.Error(); strings.Contains(m, "hunter2") || strings.ContainsAny(m, "\n\x1b") || len(m) > 400 {
						t.Errorf("%s: unfit to print: %q", kind, m)
					}
				}
			})
		})
	}
}

func TestEndlessPagesFail(t *testing.T) {
	cfg := intercepted(standIn(t, []byte("{}"), fakeaws.Options{}), canned(200, `{"Aliases":[],"NextMarker":"again"}`))
	if reply := begin(t, collector(cfg, 0)).Get(ref(Aliases, "web", "")); Cause(reply.Err) != "bad reply" {
		t.Errorf("status %d, %v", reply.Status, reply.Err)
	}
}

func TestMalformedRefsFail(t *testing.T) {
	p := begin(t, collector(standIn(t, oneOfEach(t), fakeaws.Options{}).Config(), 0))
	readAll(t, p, []Ref{ref("lambda:typo", "api", ""), ref(LayerVersion, "common", "three"), ref(Alias, "api", ""), ref(Function, "", "")}, Failed)
}

func TestAPassOverABrokenServiceEndsSoon(t *testing.T) {
	for name, do := range map[string]clientFunc{
		"refused": refused, "silent": silent, "500": canned(500, ""), "429": canned(429, ""),
		"denied": canned(403, `{"__type":"AccessDeniedException"}`),
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cfg := intercepted(standIn(t, []byte("{}"), fakeaws.Options{}), do)
				if took := timed(t, begin(t, collector(cfg, 0.5)), refsOf(3000, serviceKinds...), Failed); took > 3*time.Minute {
					t.Errorf("took %v", took)
				}
			})
		})
	}
}

func TestOneDeniedOperationLeavesItsBucketOpen(t *testing.T) {
	const n = maxRefused + 50
	a := standIn(t, estate(n), fakeaws.Options{Deny: []string{"ecr:GetLifecyclePolicy"}})
	p := begin(t, collector(a.Config(), 0))
	readAll(t, p, refsOf(n, LifecyclePolicy), Failed)
	readAll(t, p, refsOf(n, RepositoryTags), Found)
}

func TestAnotherAccountsCredentialsReadNothing(t *testing.T) {
	a := standIn(t, estate(3), fakeaws.Options{})
	p := begin(t, collector(a.Config(), 0))
	refs := refsOf(3, serviceKinds...)
	for i := range refs {
		refs[i].Account = "210987654321"
	}
	readAll(t, p, refs, Failed)
	if _, err := p.Resolve(refs[0].Place); Cause(err) != "wrong account" || a.Stats().Total != 1 {
		t.Errorf("%v after calls %v", err, a.Stats().Calls)
	}
}

func TestResolveFillsThePlace(t *testing.T) {
	p := begin(t, collector(standIn(t, []byte("{}"), fakeaws.Options{Partition: "aws-cn"}).Config(), 0))
	if got, err := p.Resolve(Place{}); err != nil || got != (Place{"aws-cn", "123456789012", "us-east-1"}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestFailedCredentialsAreLoadedAgainNextPass(t *testing.T) {
	a, loads := standIn(t, estate(1), fakeaws.Options{}), 0
	c := New(Options{AWS: func(context.Context, string) (aws.Config, error) {
		cfg := a.Config()
		if loads++; loads == 1 {
			cfg.Credentials = nil
		}
		return cfg, nil
	}})
	for _, want := range []string{"no credentials", "", ""} {
		if err := begin(t, c).Get(refsOf(1, Function)[0]).Err; Cause(err) != want {
			t.Errorf("got %v, want cause %q", err, want)
		}
	}
	if loads != 2 {
		t.Errorf("loaded %d times", loads)
	}
}
