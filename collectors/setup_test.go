package collectors

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
)

var home = Place{"aws", "123456789012", "us-east-1"}

func ref(kind Kind, name, qualifier string) Ref { return Ref{home, kind, name, qualifier} }

func standIn(t testing.TB, world []byte, options fakeaws.Options) *fakeaws.AWS {
	t.Helper()
	a, err := fakeaws.New(world, options)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// oneOfEach is a world with an object of every kind.
func oneOfEach(t testing.TB) []byte {
	t.Helper()
	world, err := os.ReadFile("testdata/live.json")
	if err != nil {
		t.Fatal(err)
	}
	return world
}

func nameOf(i int) string { return fmt.Sprintf("svc-%05d", i) }

// estate is a world of n services. Every tenth function is signed, and every tenth mapping encrypted.
func estate(n int) []byte {
	table := func(entry string) string {
		entries := make([]string, n)
		for i := range entries {
			config, key := "", ""
			if i%10 == 0 {
				config, key = "csc", "key"
			}
			entries[i] = strings.NewReplacer("NAME", nameOf(i), "CONFIG", config, "KEY", key).Replace(`"NAME":` + entry)
		}
		return "{" + strings.Join(entries, ",") + "}"
	}
	return fmt.Appendf(nil, `{"123456789012/us-east-1":{"functions":%s,"repositories":%s,"eventSourceMappings":%s,"imagebuilder":%s,
		"codeSigningConfigs":{"csc":{"CodeSigningConfigArn":"csc"}}}}`,
		table(`{"Configuration":{"FunctionName":"NAME","FunctionArn":"arn:aws:lambda:us-east-1:123456789012:function:NAME","Version":"$LATEST"},
			"CodeSigningConfigArn":"CONFIG","Versions":{"1":{"FunctionName":"NAME","Version":"1"}},
			"Aliases":{"live":{"AliasArn":"NAME:live"}},"Policies":{"":{"events":{"Sid":"events"}}}}`),
		table(`{"repository":{"repositoryName":"NAME"},"lifecyclePolicyText":"{}"}`),
		table(`{"UUID":"NAME","KMSKeyArn":"KEY","FilterCriteria":{"Filters":[]}}`),
		table(`{"name":"NAME"}`))
}

// refsOf names the given kinds of the estate's first n services.
func refsOf(n int, kinds ...Kind) []Ref {
	var refs []Ref
	for i := range n {
		for _, kind := range kinds {
			r := ref(kind, nameOf(i), "")
			switch kind {
			case Alias:
				r.Qualifier = "live"
			case RepositoryTags:
				r.Name = "arn:aws:ecr:us-east-1:123456789012:repository/" + r.Name
			}
			refs = append(refs, r)
		}
	}
	return refs
}

var serviceKinds = []Kind{Function, FunctionSigning, Alias, FunctionPolicy, Repository, RepositoryTags, LifecyclePolicy}

func collector(cfg aws.Config, share float64) *Collector {
	return New(Options{QuotaShare: share, AWS: func(context.Context, string) (aws.Config, error) { return cfg, nil }})
}

func begin(t testing.TB, c *Collector) *Pass {
	p := c.Begin(t.Context())
	t.Cleanup(p.Close)
	return p
}

func readAll(t testing.TB, p *Pass, refs []Ref, want Status) {
	t.Helper()
	p.Want(refs...)
	for _, r := range refs {
		if reply := p.Get(r); reply.Status != want {
			t.Fatalf("%s %s: status %d, want %d (%v)", r.Kind, r.Name, reply.Status, want, reply.Err)
		}
	}
}

type clientFunc func(*http.Request) (*http.Response, error)

func (f clientFunc) Do(r *http.Request) (*http.Response, error) { return f(r) }

// intercepted leaves STS to the stand-in, and has do answer everything else.
func intercepted(a *fakeaws.AWS, do clientFunc) aws.Config {
	cfg := a.Config()
	inner := cfg.HTTPClient
	cfg.HTTPClient = clientFunc(func(r *http.Request) (*http.Response, error) {
		if strings.Contains(r.Header.Get("Authorization"), "/sts/") {
			return inner.Do(r)
		}
		return do(r)
	})
	return cfg
}

func canned(status int, body string) clientFunc {
	return func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}, nil
	}
}
