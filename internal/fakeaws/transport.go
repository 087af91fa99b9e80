package fakeaws

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

const (
	defaultAccount = "123456789012"
	defaultRegion  = "us-east-1"
	keyPrefix      = "STANDIN"
	secret         = "stand-in"
)

// Config returns an SDK configuration whose calls reach the stand-in without a
// socket. It has static keys and us-east-1, and reads nothing from the environment.
func (a *AWS) Config() aws.Config {
	return aws.Config{
		Region:      defaultRegion,
		Credentials: credentials.NewStaticCredentialsProvider(keyPrefix+defaultAccount, secret, ""),
		HTTPClient:  inProcess{a},
		// An IP address makes S3 use path-style requests, and nothing can listen on port 0.
		BaseEndpoint: aws.String("http://127.0.0.1:0"),
	}
}

// Env returns KEY=value pairs that pin a child process's SDK to the stand-in
// served at url. They override whatever comes before them in its environment.
func Env(url string) []string {
	env := []string{
		"AWS_ENDPOINT_URL=" + url,
		"AWS_ACCESS_KEY_ID=" + keyPrefix + defaultAccount,
		"AWS_SECRET_ACCESS_KEY=" + secret,
		"AWS_REGION=" + defaultRegion,
		"AWS_DEFAULT_REGION=" + defaultRegion,
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=false",
		"AWS_CONFIG_FILE=" + os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		"AWS_SESSION_TOKEN=",
		"AWS_PROFILE=",
		"AWS_DEFAULT_PROFILE=",
	}
	for _, service := range []string{"LAMBDA", "ECR", "IMAGEBUILDER", "STS", "S3", "CLOUDTRAIL", "SQS"} {
		env = append(env, "AWS_ENDPOINT_URL_"+service+"="+url)
	}
	return env
}

// ServeHTTP answers one request of the SDK's.
func (a *AWS) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply := a.answer(r)
	maps.Copy(w.Header(), reply.header)
	w.WriteHeader(reply.status)
	_, _ = w.Write(reply.body) // a client that has gone needs no answer
}

type inProcess struct{ aws *AWS }

func (c inProcess) Do(r *http.Request) (*http.Response, error) {
	reply := c.aws.answer(r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return &http.Response{
		StatusCode: reply.status, Header: reply.header, Request: r,
		Body: io.NopCloser(bytes.NewReader(reply.body)), ContentLength: int64(len(reply.body)),
	}, nil
}

func (a *AWS) answer(in *http.Request) response {
	a.mu.Lock()
	w, options := a.world, a.options
	a.mu.Unlock()
	if options.Latency > 0 {
		select {
		case <-time.After(options.Latency):
		case <-in.Context().Done():
		}
	}
	r := parseRequest(in, w, options)
	r.aws, r.gone = a, in.Context().Done()
	reply, fault := a.dispatch(r)
	if fault != nil {
		reply = services[r.service].render(fault)
	}
	if r.target != "" { // a JSON-RPC service answers in the version it was asked in
		reply.header.Set("Content-Type", in.Header.Get("Content-Type"))
	}
	reply.header.Set("Content-Length", strconv.Itoa(len(reply.body)))
	if in.Method == http.MethodHead {
		reply.body = nil
	}
	return reply
}

func (a *AWS) dispatch(r *request) (response, *fault) {
	if r.nameLost {
		return response{}, &fault{http.StatusBadRequest, "MalformedQueryString", "the body was cut off"}
	}
	for _, route := range services[r.service].routes {
		if !route.matches(r) {
			continue
		}
		if fault := a.admit(r, route.operation); fault != nil {
			return response{}, fault
		}
		return route.serve(r)
	}
	return response{}, a.refuse(r.describe())
}
