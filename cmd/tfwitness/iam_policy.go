package main

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/terraform/backend"
)

type iamPolicy struct {
	Version   string
	Statement []iamStatement
}

type iamStatement struct {
	Sid, Effect      string
	Action, Resource []string
}

func iamPolicyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "iam-policy",
		Short: "Print the least IAM policy that an audit needs",
		Long: `Print the read-only IAM policy for every call that tfwitness makes to Lambda, ECR
and Image Builder. Whatever is encrypted with a key of your own also needs
kms:Decrypt on that key, and a lock table dynamodb:GetItem.`,
		Example: "  tfwitness iam-policy\n  tfwitness iam-policy --state-bucket acme-state",
		Args:    cobra.NoArgs,
	}
	buckets := cmd.Flags().StringArray("state-bucket", nil, "also allow reading the states in this `bucket`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		policy := iamPolicy{"2012-10-17", []iamStatement{{"ReadLiveObjects", "Allow", collectors.Actions(), []string{"*"}}}}
		if len(*buckets) > 0 {
			policy.Statement = append(policy.Statement, readStates(*buckets))
		}
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetIndent("", "  ")
		return encoder.Encode(policy)
	}
	return cmd
}

func readStates(buckets []string) iamStatement {
	statement := iamStatement{Sid: "ReadStates", Effect: "Allow", Action: backend.BucketActions()}
	for _, bucket := range buckets {
		statement.Resource = append(statement.Resource, "arn:*:s3:::"+bucket, "arn:*:s3:::"+bucket+"/*")
	}
	return statement
}
