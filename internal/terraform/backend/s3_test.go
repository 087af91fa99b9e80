package backend

import (
	"context"
	"crypto/md5"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/tfwitness/tfwitness/internal/fakeaws"
)

// fakeS3 serves the bucket "states" in eu-west-1, two keys to a page, and a
// lock table. Every third call fails.
type fakeS3 struct {
	url string

	sync.Mutex
	objects, locks vars
	// status answers for a key, or for "list" or "table", in place of the real reply.
	status           map[string]int
	customerKeyMD5   string
	hideRegion       bool
	ignoreConditions bool
	calls, sent      int
	signature        string
}

func newFakeS3(t *testing.T, objects vars) *fakeS3 {
	f := &fakeS3{objects: objects, locks: vars{}, status: map[string]int{}}
	// The SDK would use path style for an IP address in any case.
	f.url = strings.Replace(serve(t, f.handle).URL, "127.0.0.1", "localhost", 1)
	return f
}

func (f *fakeS3) change(edit func()) {
	f.Lock()
	defer f.Unlock()
	edit()
}

func (f *fakeS3) options(workspace string) Options {
	return Options{Workspace: workspace, Getenv: vars{}.get, AWS: func(context.Context) (aws.Config, error) {
		return aws.Config{BaseEndpoint: &f.url, Credentials: credentials.NewStaticCredentialsProvider("id", secret, "")}, nil
	}}
}

func (f *fakeS3) handle(w http.ResponseWriter, r *http.Request) {
	f.Lock()
	defer f.Unlock()
	fail := func(status int, code string) {
		w.WriteHeader(status)
		fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, secret)
	}
	bucket, key, _ := strings.Cut(r.URL.Path[1:], "/")
	subject := key
	if r.Header.Get("X-Amz-Target") == "DynamoDB_20120810.GetItem" {
		subject = "table"
	} else if key == "" {
		subject = "list"
	}
	f.signature = r.Header.Get("Authorization")
	text, exists := f.objects[key]
	etag := fmt.Sprintf(`"%x"`, md5.Sum([]byte(text)))

	switch f.calls++; {
	case f.calls%3 == 0:
		fail(http.StatusInternalServerError, "InternalError")
	case f.status[subject] != 0:
		fail(f.status[subject], map[int]string{403: "AccessDenied", 503: "SlowDown"}[f.status[subject]])
	case subject == "table":
		f.getItem(w, r)
	case bucket != "states":
		fail(http.StatusNotFound, "NoSuchBucket")
	case !strings.Contains(f.signature, "/eu-west-1/s3/"):
		if !f.hideRegion || r.Method == http.MethodHead {
			w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
		}
		fail(http.StatusMovedPermanently, "PermanentRedirect")
	case r.Method != http.MethodGet:
		fail(http.StatusMethodNotAllowed, "MethodNotAllowed")
	case subject == "list":
		f.list(w, r.URL.Query())
	case !exists:
		fail(http.StatusNotFound, "NoSuchKey")
	case r.Header.Get("X-Amz-Server-Side-Encryption-Customer-Key-Md5") != f.customerKeyMD5:
		fail(http.StatusBadRequest, "InvalidRequest")
	case r.Header.Get("If-None-Match") == etag && !f.ignoreConditions:
		w.WriteHeader(http.StatusNotModified)
	default:
		f.sent++
		w.Header().Set("ETag", etag)
		fmt.Fprint(w, text)
	}
}

func (f *fakeS3) list(w http.ResponseWriter, query url.Values) {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(f.objects)), func(key string) bool {
		return !strings.HasPrefix(key, query.Get("prefix")) || key <= query.Get("continuation-token")
	})
	fmt.Fprint(w, "<ListBucketResult>")
	if len(keys) > 2 {
		keys = keys[:2]
		fmt.Fprintf(w, "<IsTruncated>true</IsTruncated><NextContinuationToken>%s</NextContinuationToken>", keys[1])
	}
	for _, key := range keys {
		fmt.Fprintf(w, "<Contents><Key>%s</Key></Contents>", key)
	}
	fmt.Fprint(w, "</ListBucketResult>")
}

func (f *fakeS3) getItem(w http.ResponseWriter, r *http.Request) {
	var input struct {
		Key struct{ LockID struct{ S string } }
	}
	if err := json.NewDecoder(r.Body).Decode(&input); err != nil {
		w.WriteHeader(http.StatusBadRequest)
	} else if info, held := f.locks[input.Key.LockID.S]; held {
		fmt.Fprintf(w, `{"Item":{"Info":{"S":%q}}}`, info)
	} else {
		fmt.Fprint(w, "{}")
	}
}

func TestFindInBucket(t *testing.T) {
	t.Parallel()
	f := newFakeS3(t, vars{
		"a/": "", "a/state": "", "a/state.tflock": "", "b/state": "", "c/deep/state": "", "odd\nname": "",
		"env:/prod/a/state": "", "env:/prod/a/state.tflock": "", "env:/test/a/state": "", "env:/test/b/state": "",
	})
	const prod, test = "s3://states/env:/prod/a/state prod", "s3://states/env:/test/a/state test"
	wantFound(t, "s3://states/a/state", f.options("prod"), prod)
	wantFound(t, "s3://states/env:/prod/a/state", f.options(""), prod)
	if f.calls != 0 {
		t.Error("a plain location was looked up before it was read")
	}
	wantFound(t, "s3://states/*/*", f.options(""), "s3://states/a/state", "s3://states/b/state")
	wantFound(t, "s3://states/**/a/state", f.options(""), "s3://states/a/state", prod, test)
	wantFound(t, "s3://states/a/state", f.options("*"), "s3://states/a/state default", prod, test)
	wantFound(t, "s3://states/*/state", f.options("test"), test, "s3://states/env:/test/b/state test")
	wantFound(t, "s3://states/odd*", f.options(""), `"s3://states/odd\nname"`)

	_, err := Find(t.Context(), "s3://states/z*", f.options(""))
	wantError(t, err, "s3://states/z*: nothing matches")
	f.change(func() { f.status["list"] = http.StatusForbidden })
	_, err = Find(t.Context(), "s3://states/*", f.options(""))
	wantError(t, err, "allow s3:ListBucket")
}

func TestS3Cache(t *testing.T) {
	t.Parallel()
	f := newFakeS3(t, vars{"key": stateOf("a")})
	f.change(func() { f.hideRegion = true })
	source, cache := findOne(t, "s3://states/key", f.options("")), NewCache()
	first := wantState(t, source, cache, "a")
	if wantState(t, source, cache, "a") != first || f.sent != 1 {
		t.Error("an unchanged state was fetched again")
	}
	f.change(func() { f.ignoreConditions = true })
	if wantState(t, source, cache, "a") != first {
		t.Error("an unchanged state was parsed again")
	}
	f.change(func() { f.objects["key"] = stateOf("b") })
	wantState(t, source, cache, "b")
	f.change(func() { f.objects["key.tflock"] = applyLock })
	if _, err := source.Read(t.Context(), cache); !errors.Is(err, ErrLocked) {
		t.Errorf("a cached state hid its lock: %v", err)
	}
}

func TestS3Failures(t *testing.T) {
	t.Parallel()
	f := newFakeS3(t, vars{"empty": "", "unsure": stateOf("a")})
	f.change(func() { f.status = map[string]int{"denied": 403, "unsure.tflock": 502} })
	for path, cause := range map[string]string{
		"states/absent": "no such object", "other/key": "no such bucket", "states/empty": "it is empty",
		"states/denied": "allow s3:GetObject", "states/unsure": "s3:GetObject",
	} {
		wantReadError(t, findOne(t, "s3://"+path, f.options("")), cause)
	}

	o := Options{AWS: func(context.Context) (aws.Config, error) {
		return aws.Config{BaseEndpoint: &f.url, Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{}, errors.New(secret)
		})}, nil
	}}
	wantReadError(t, findOne(t, "s3://states/key", o), "no AWS credentials")
}

func TestS3Locks(t *testing.T) {
	t.Parallel()
	const key, item = "spaces/prod/key", "states/spaces/prod/key"
	f := newFakeS3(t, vars{key: stateOf("a"), key + ".tflock": planLock})
	stub := stubOf("s3", `{"bucket":"states","key":"key","workspace_key_prefix":"spaces","dynamodb_table":"locks"}`)
	source := selectedBy(t, stub, f.options("prod"))
	wantState(t, source, nil, "a")

	f.change(func() { f.locks[item] = applyLock })
	wantReadError(t, source, "DynamoDB table locks")
	f.change(func() { f.objects[key+".tflock"] = applyLock })
	wantReadError(t, source, "key.tflock, since 2026")
	f.change(func() { f.status = map[string]int{key + ".tflock": 403, "table": 400} })
	wantState(t, source, nil, "a")
}

func TestS3SettingsOfInit(t *testing.T) {
	sts, err := fakeaws.New([]byte("{}"), fakeaws.Options{})
	if err != nil {
		t.Fatal(err)
	}
	stsURL := serve(t, sts.ServeHTTP).URL
	for _, pair := range fakeaws.Env(stsURL) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	home := writeFiles(t, t.TempDir(), vars{"keys": "[states]\naws_access_key_id = FROMPROFILE\naws_secret_access_key = x\n"})
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(home, "absent"))
	o := vars{"HOME": home}.options()

	f := newFakeS3(t, vars{"key": stateOf("a")})
	stub := func(settings string) string {
		return stubOf("s3", fmt.Sprintf(`{"bucket":"states","key":"key","region":"eu-west-1","endpoints":{"s3":%q,"sts":%q},%s}`, f.url, stsURL, settings))
	}
	for settings, signer := range map[string]string{
		`"profile":"states","shared_credentials_files":["~/keys"]`:                          "FROMPROFILE/",
		`"access_key":"FROMSTUB","secret_key":"x","assume_role":null`:                       "FROMSTUB/",
		`"assume_role":{"role_arn":"arn:aws:iam::222222222222:role/r","external_id":"ext"}`: "222222222222/",
		`"role_arn":"arn:aws:iam::333333333333:role/r"`:                                     "333333333333/",
	} {
		wantState(t, selectedBy(t, stub(settings), o), nil, "a")
		if !strings.Contains(f.signature, signer) {
			t.Errorf("%s: signed as %s", settings, f.signature)
		}
	}
	if ids := sts.Stats().ExternalIDs; !slices.Equal(ids, []string{"ext"}) {
		t.Errorf("external ids: %q", ids)
	}

	key := []byte(strings.Repeat("k", 32))
	sum := md5.Sum(key)
	f.change(func() { f.customerKeyMD5 = base64.StdEncoding.EncodeToString(sum[:]) })
	withKey := func(key string) Source { return selectedBy(t, stub(`"sse_customer_key":"`+key+`"`), o) }
	wantState(t, withKey(base64.StdEncoding.EncodeToString(key)), nil, "a")
	wantReadError(t, withKey(""), "AWS_SSE_CUSTOMER_KEY")
	wantReadError(t, withKey(secret), "not 32 bytes")
}
