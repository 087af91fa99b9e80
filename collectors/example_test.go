package collectors_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/fakeaws"
)

func Example() {
	// A program leaves Options.AWS nil to use the SDK's standard credentials.
	standIn, err := fakeaws.New([]byte(`{"123456789012/us-east-1": {"repositories": {
		"web": {"repository": {"repositoryName": "web", "imageTagMutability": "IMMUTABLE"}}
	}}}`), fakeaws.Options{})
	if err != nil {
		log.Fatal(err)
	}
	collector := collectors.New(collectors.Options{
		AWS:        func(context.Context, string) (aws.Config, error) { return standIn.Config(), nil },
		QuotaShare: 0.5,
	})

	pass := collector.Begin(context.Background())
	defer pass.Close()
	place := collectors.Place{Account: "123456789012", Region: "us-east-1"}
	refs := []collectors.Ref{
		{Place: place, Kind: collectors.Repository, Name: "web"},
		{Place: place, Kind: collectors.LifecyclePolicy, Name: "web"},
	}
	pass.Want(refs...)
	for _, ref := range refs {
		switch reply := pass.Get(ref); reply.Status {
		case collectors.Found:
			fmt.Println(ref.Kind, string(reply.Body))
		case collectors.Absent:
			fmt.Println(ref.Kind, "is absent")
		case collectors.Failed:
			fmt.Println(ref.Kind, "is unknown:", reply.Err)
		}
	}
	// Output:
	// ecr:repository {"repositoryName":"web","imageTagMutability":"IMMUTABLE"}
	// ecr:lifecycle-policy is absent
}

func ExampleActions() {
	fmt.Println(collectors.Actions(collectors.Function, collectors.Repository))
	// Output: [ecr:DescribeRepositories lambda:GetFunction lambda:ListTags sts:GetCallerIdentity]
}
