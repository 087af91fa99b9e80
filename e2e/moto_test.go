//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
)

const (
	region = "us-east-1"
	key    = "e2e" // moto takes any
)

// moto is a running moto server.
type moto struct {
	url string
	// env is the whole environment of every program that the test starts.
	env []string
}

func installed(t *testing.T, variable string) string {
	t.Helper()
	dir := os.Getenv(variable)
	if _, err := os.Stat(dir); err != nil {
		t.Fatalf("%s names no directory; run this test with e2e/run", variable)
	}
	return dir
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startMoto(t *testing.T) *moto {
	t.Helper()
	tools, home := installed(t, "E2E_TOOLS"), t.TempDir()
	// A program that ignores the endpoint meets this proxy instead of AWS.
	fence := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a request was meant for %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(fence.Close)

	m := &moto{}
	m.env = []string{
		"PATH=" + tools, "HOME=" + home, "HTTP_PROXY=" + fence.URL, "HTTPS_PROXY=" + fence.URL, "NO_PROXY=127.0.0.1",
		"AWS_REGION=" + region, "AWS_ACCESS_KEY_ID=" + key, "AWS_SECRET_ACCESS_KEY=" + key,
		"AWS_EC2_METADATA_DISABLED=true", "AWS_MAX_ATTEMPTS=2", "CHECKPOINT_DISABLE=1", "TF_INPUT=0", "GOGC=400",
	}

	log, err := os.Create(filepath.Join(home, "moto.log"))
	check(t, err)
	defer log.Close()
	// moto uses Docker only to invoke a function, which nothing here does.
	server := exec.CommandContext(t.Context(), filepath.Join(tools, "python"), "-m", "moto.server", "-H", "127.0.0.1", "-p", "0")
	server.Env, server.Stdout, server.Stderr = m.env, log, log
	check(t, server.Start())
	exited := make(chan struct{})
	go func() {
		_ = server.Wait() // it is killed when the test ends
		close(exited)
	}()
	t.Cleanup(func() { <-exited })

	if m.url = announcedURL(log.Name(), exited); m.url == "" {
		output, _ := os.ReadFile(log.Name())
		t.Fatalf("moto did not start:\n%s", output)
	}
	m.env = append(m.env, "AWS_ENDPOINT_URL="+m.url, "TF_VAR_endpoint="+m.url)
	_, err = s3.NewFromConfig(m.config()).CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("states")})
	check(t, err)
	return m
}

var announcement = regexp.MustCompile(`Running on (http://127\.0\.0\.1:\d+)\s`)

// announcedURL gives "" if moto does not start. moto picks the port, since another
// test's server could take one that was picked for it.
func announcedURL(log string, exited <-chan struct{}) string {
	deadline := time.After(2 * time.Minute)
	for {
		select {
		case <-exited:
			return ""
		case <-deadline:
			return ""
		case <-time.After(100 * time.Millisecond):
			output, _ := os.ReadFile(log)
			if match := announcement.FindSubmatch(output); match != nil {
				return string(match[1])
			}
		}
	}
}

func (m *moto) config() aws.Config {
	return aws.Config{Region: region, BaseEndpoint: &m.url, Credentials: credentials.NewStaticCredentialsProvider(key, key, "")}
}

func (m *moto) createQueue(t *testing.T, name string) {
	t.Helper()
	_, err := sqs.NewFromConfig(m.config()).CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: &name})
	check(t, err)
}
