package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
)

// besideAnotherClient audits at the default share, while a client that never
// retries uses 40% of each of Lambda's three quotas.
func (b *bench) besideAnotherClient() error {
	s, err := b.newSite(1, services, likeAWS)
	if err != nil {
		return err
	}
	defer s.close()
	client := lambda.NewFromConfig(s.aws.Config(), func(o *lambda.Options) { o.Retryer = aws.NopRetryer{} })
	name, background := aws.String("service-00000"), context.Background()
	var calls, failed atomic.Int64
	var running sync.WaitGroup
	auditing, done := context.WithCancel(background)
	every := func(perSecond time.Duration, call func() error) {
		running.Go(func() {
			for tick := time.Tick(time.Second / perSecond); auditing.Err() == nil; <-tick {
				running.Go(func() {
					if calls.Add(1); call() != nil {
						failed.Add(1)
					}
				})
			}
		})
	}
	every(40, func() error {
		_, err := client.GetFunction(background, &lambda.GetFunctionInput{FunctionName: name})
		return err
	})
	every(6, func() error {
		_, err := client.GetPolicy(background, &lambda.GetPolicyInput{FunctionName: name})
		return err
	})
	every(6, func() error {
		_, err := client.GetAlias(background, &lambda.GetAliasInput{FunctionName: name, Name: aws.String("current")})
		return err
	})
	u, err := s.audit("--quota-share", "0.5")
	done()
	running.Wait()
	b.check("a second client at 40% of each quota, default share", "not throttled", failed.Load() == 0,
		fmt.Sprintf("%d of its %d calls throttled; the audit took %.1f s", failed.Load(), calls.Load(), u.Wall.Seconds()))
	return err
}
