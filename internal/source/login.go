package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/config"
	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/terraform/backend"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
	"github.com/tfwitness/tfwitness/internal/terraform/eval/budget"
)

const (
	// roleDuration is the longest that every role, chained or not, allows.
	roleDuration = time.Hour
	renewEarly   = 5 * time.Minute
)

// A provider's role can write, so its session is limited to these actions, or to assuming the next role.
var (
	readActions = []string{
		"lambda:Get*", "lambda:List*", "ecr:Describe*", "ecr:Get*", "ecr:List*", "ecr:BatchGet*", "imagebuilder:Get*", "imagebuilder:List*",
		"s3:GetObject*", "s3:ListBucket", "s3:ListBucketVersions", "signer:Describe*", "cloudtrail:LookupEvents", "kms:Decrypt",
	}
	chainActions = []string{"sts:AssumeRole"}
)

// Logins gives each account's credentials. It is nil if all accounts share the standard ones.
func (f *Finder) Logins() func(ctx context.Context, account string) (aws.Config, error) {
	configured := slices.ContainsFunc(f.file.Stacks, func(s config.Stack) bool { return s.Dir != "" || s.Repo != "" })
	if len(f.file.Accounts) == 0 && f.file.OtherAccounts.Name == "" && (!f.options.AssumeRoles || !configured) {
		return nil
	}
	return f.logInTo
}

func (f *Finder) logInTo(ctx context.Context, account string) (aws.Config, error) {
	if login, listed := f.file.Login(account, cmp.Or(f.options.getenv("AWS_REGION"), f.options.getenv("AWS_DEFAULT_REGION"))); listed {
		return logIn(ctx, login)
	}
	cfg, err := logIn(ctx, config.Login{})
	roles := f.roles.Load()
	if err != nil || account == "" || !f.options.AssumeRoles || roles == nil {
		return cfg, err
	}
	way, ok := (*roles)()[account]
	if !ok {
		return cfg, nil
	}
	// If there is no telling whose the credentials are, the pass says so.
	if caller, err := stsClient(cfg, way.chain[0].ARN).GetCallerIdentity(ctx, nil); err == nil && aws.ToString(caller.Account) != account {
		cfg = way.follow(ctx, cfg)
	}
	return cfg, nil
}

func (r route) follow(ctx context.Context, cfg aws.Config) aws.Config {
	if r.after != "" {
		// An auditor may be let into the provider's role, and not into Terragrunt's.
		chained := assumeChain(cfg, append([]eval.Role{{ARN: r.after}}, r.chain...))
		if _, refused := chained.Credentials.Retrieve(ctx); refused == nil {
			return chained
		}
	}
	return assumeChain(cfg, r.chain)
}

func assumeChain(cfg aws.Config, chain []eval.Role) aws.Config {
	for _, role := range chain[:len(chain)-1] {
		cfg = assume(cfg, role, backend.SessionPolicy(chainActions))
	}
	return assume(cfg, chain[len(chain)-1], backend.SessionPolicy(readActions))
}

// route is the roles that a provider block, or else Terragrunt, assumes to reach an account.
type route struct {
	// after is the iam_role under which Terragrunt runs the provider.
	after string
	chain []eval.Role
}

// providerRoles gives each account's route.
type providerRoles func() map[string]route

// newProviderRoles evaluates nothing until an account without an entry is asked for.
func newProviderRoles(ctx context.Context, all []*located, stacks []audit.Stack) *providerRoles {
	roles := providerRoles(sync.OnceValue(func() map[string]route {
		routes := map[string]route{}
		add := func(after string, chain ...eval.Role) {
			if last, err := arn.Parse(chain[len(chain)-1].ARN); err == nil && routes[last.AccountID].chain == nil {
				routes[last.AccountID] = route{after, chain}
			}
		}
		for i, l := range all {
			options := stacks[i].Config
			if locate := stacks[i].Locate; locate != nil {
				options, _ = locate() // The pass reports it.
			}
			if options.FS == nil || stacks[i].Locate == nil && (l.unit.outline == nil || !l.unit.outline.AssumesRole) {
				continue
			}
			if l.state != nil || stacks[i].Reread != nil {
				options.State, _ = stacks[i].State(ctx) // A role that rests on it is then unknown.
			}
			options.Budget, options.Fetch = budget.New(ctx), nil
			loaded, err := eval.Load(options)
			if err != nil {
				continue
			}
			for _, chain := range loaded.Roles() {
				add(l.terragruntRole(), chain...)
			}
		}
		for _, l := range all {
			add("", eval.Role{ARN: l.terragruntRole()})
		}
		return routes
	}))
	return &roles
}

func (l *located) terragruntRole() string {
	if l.unit == nil || l.unit.terragrunt() == nil {
		return ""
	}
	return l.unit.terragrunt().Role
}

func logIn(ctx context.Context, login config.Login) (aws.Config, error) {
	cfg, err := collectors.LoadConfig(ctx, awsconfig.WithSharedConfigProfile(login.Profile), awsconfig.WithLogger(logging.Nop{}))
	if err != nil {
		return cfg, fmt.Errorf("load the AWS configuration: %w", err)
	}
	if login.RoleARN == "" {
		return cfg, nil
	}
	return assume(cfg, eval.Role{ARN: login.RoleARN, ExternalID: login.ExternalID}, nil), nil
}

func assume(cfg aws.Config, role eval.Role, policy *string) aws.Config {
	provider := stscreds.NewAssumeRoleProvider(stsClient(cfg, role.ARN), role.ARN, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName, o.Duration, o.Policy = "tfwitness", roleDuration, policy
		if role.ExternalID != "" {
			o.ExternalID = &role.ExternalID
		}
	})
	cfg.Credentials = aws.NewCredentialsCache(provider, func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = renewEarly })
	return cfg
}

func stsClient(cfg aws.Config, roleARN string) *sts.Client {
	return sts.NewFromConfig(cfg, func(o *sts.Options) { o.Region = cmp.Or(o.Region, homeRegion(roleARN)) })
}

// homeRegion says where to assume a role when no region is configured.
func homeRegion(roleARN string) string {
	switch {
	case strings.HasPrefix(roleARN, "arn:aws-cn:"):
		return "cn-north-1"
	case strings.HasPrefix(roleARN, "arn:aws-us-gov:"):
		return "us-gov-west-1"
	}
	return "us-east-1"
}

// bucketLogins lets the stacks of one pass share credentials. The next pass
// loads them afresh, in case they were replaced.
type bucketLogins struct{ loaders, roles sync.Map }

func (b *bucketLogins) loader(ctx context.Context, login config.Login) func(context.Context) (aws.Config, error) {
	return loadOnce(&b.loaders, login, func() (aws.Config, error) { return logIn(ctx, login) })
}

// through logs in as Terragrunt does, from where the backend may assume a role of its own. An auditor
// who may read the bucket is often not let into that role, and then keeps the standard credentials.
func (b *bucketLogins) through(ctx context.Context, roleARN string) func(context.Context) (aws.Config, error) {
	return loadOnce(&b.roles, roleARN, func() (aws.Config, error) {
		standard, err := logIn(ctx, config.Login{})
		if err != nil {
			return standard, err
		}
		assumed := assume(standard, eval.Role{ARN: roleARN}, backend.SessionPolicy(slices.Concat(backend.StateActions(), chainActions)))
		if _, refused := assumed.Credentials.Retrieve(ctx); refused == nil {
			return assumed, nil
		}
		return standard, nil
	})
}

func loadOnce[Key comparable](all *sync.Map, key Key, logIn func() (aws.Config, error)) func(context.Context) (aws.Config, error) {
	load, _ := all.LoadOrStore(key, sync.OnceValues(logIn))
	return func(context.Context) (aws.Config, error) { return load.(func() (aws.Config, error))() }
}
