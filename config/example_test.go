package config_test

import (
	"fmt"
	"log"

	"github.com/tfwitness/tfwitness/config"
)

func ExampleLoad() {
	file, err := config.Load("testdata/tfwitness.yaml")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("every", file.Interval)
	for _, stack := range file.Stacks {
		fmt.Println(stack.Name, stack.State)
	}
	// Output:
	// every 10m0s
	// shop s3://acme-state/shop/terraform.tfstate
	// teams testdata/states/*.tfstate
}
