package backend

import (
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	ststypes "github.com/aws/aws-sdk-go-v2/service/sts/types"

	"github.com/tfwitness/tfwitness/collectors"
)

// s3Settings are the arguments of Terraform's S3 backend. The legacy ones are
// those of before Terraform 1.6.
type s3Settings struct {
	Bucket      string  `json:"bucket"`
	Key         string  `json:"key"`
	KeyPrefix   *string `json:"workspace_key_prefix"`
	Region      string  `json:"region"`
	CustomerKey string  `json:"sse_customer_key"`
	LockTable   string  `json:"dynamodb_table"`

	Profile          string              `json:"profile"`
	AccessKey        string              `json:"access_key"`
	SecretKey        string              `json:"secret_key"`
	Token            string              `json:"token"`
	ConfigFiles      []string            `json:"shared_config_files"`
	CredentialsFiles []string            `json:"shared_credentials_files"`
	Roles            blocks[assumeRole]  `json:"assume_role"`
	WebIdentity      blocks[webIdentity] `json:"assume_role_with_web_identity"`

	Endpoints blocks[s3Endpoints] `json:"endpoints"`
	PathStyle bool                `json:"use_path_style"`
	FIPS      bool                `json:"use_fips_endpoint"`
	DualStack bool                `json:"use_dualstack_endpoint"`

	assumeRole                    // Legacy.
	LegacyCredentialsFile  string `json:"shared_credentials_file"`
	LegacyEndpoint         string `json:"endpoint"`
	LegacyDynamoDBEndpoint string `json:"dynamodb_endpoint"`
	LegacySTSEndpoint      string `json:"sts_endpoint"`
	LegacyPathStyle        bool   `json:"force_path_style"`
}

type assumeRole struct {
	RoleARN        string            `json:"role_arn"`
	ExternalID     string            `json:"external_id"`
	SessionName    string            `json:"session_name"`
	SourceIdentity string            `json:"source_identity"`
	Tags           map[string]string `json:"tags"`
}

type webIdentity struct {
	RoleARN     string `json:"role_arn"`
	SessionName string `json:"session_name"`
	Token       string `json:"web_identity_token"`
	TokenFile   string `json:"web_identity_token_file"`
}

// GetIdentityToken implements stscreds.IdentityTokenRetriever.
func (w webIdentity) GetIdentityToken() ([]byte, error) {
	if w.Token != "" {
		return []byte(w.Token), nil
	}
	return stscreds.IdentityTokenFile(w.TokenFile).GetIdentityToken()
}

type s3Endpoints struct{ S3, DynamoDB, STS string }

func (s s3Settings) source(dir, workspace string, o Options) (Source, error) {
	b, err := s.bucket(dir, o)
	if err != nil {
		return Source{}, err
	}
	key := s.Key
	if !isDefault(workspace) {
		key = path.Join(*cmp.Or(s.KeyPrefix, aws.String(defaultKeyPrefix)), workspace, key)
	}
	return b.source(key, workspace), nil
}

func (s s3Settings) bucket(dir string, o Options) (*bucket, error) {
	if !bucketName.MatchString(s.Bucket) || s.Key == "" {
		return nil, errors.New("the S3 backend has no valid bucket and key; check them with `terraform init`")
	}
	if s.LegacyCredentialsFile != "" {
		s.CredentialsFiles = append(s.CredentialsFiles, s.LegacyCredentialsFile)
	}
	locate := func(file string) string {
		if rest, ok := strings.CutPrefix(file, "~/"); ok {
			return resolvePath(o.env("HOME"), rest)
		}
		return resolvePath(dir, file)
	}
	for _, files := range [][]string{s.ConfigFiles, s.CredentialsFiles} {
		for n := range files {
			files[n] = locate(files[n])
		}
	}
	for n, identity := range s.WebIdentity {
		s.WebIdentity[n].TokenFile = locate(cmp.Or(identity.TokenFile, o.env("AWS_WEB_IDENTITY_TOKEN_FILE")))
	}
	return &bucket{settings: s, options: o}, nil
}

// hasProfile reports whether this machine knows a profile that the settings name.
func hasProfile(name string, settings map[string]any, o Options) bool {
	if settings["shared_config_files"] != nil || settings["shared_credentials_files"] != nil || settings["shared_credentials_file"] != nil {
		return true
	}
	_, err := config.LoadSharedConfigProfile(context.Background(), name, func(files *config.LoadSharedConfigOptions) {
		files.ConfigFiles = []string{cmp.Or(o.env("AWS_CONFIG_FILE"), config.DefaultSharedConfigFilename())}
		files.CredentialsFiles = []string{cmp.Or(o.env("AWS_SHARED_CREDENTIALS_FILE"), config.DefaultSharedCredentialsFilename())}
	})
	return !errors.As(err, new(config.SharedConfigProfileNotExistError))
}

// baseConfig has the credentials from before any role.
func (s s3Settings) baseConfig(ctx context.Context, o Options) (aws.Config, error) {
	var own []func(*config.LoadOptions) error
	if s.Profile != "" {
		own = append(own, config.WithSharedConfigProfile(s.Profile))
	}
	if s.AccessKey != "" {
		own = append(own, config.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(s.AccessKey, s.SecretKey, s.Token)))
	}
	if len(s.ConfigFiles) > 0 {
		own = append(own, config.WithSharedConfigFiles(s.ConfigFiles))
	}
	if len(s.CredentialsFiles) > 0 {
		own = append(own, config.WithSharedCredentialsFiles(s.CredentialsFiles))
	}
	if len(own) == 0 && o.AWS != nil {
		return o.AWS(ctx)
	}
	if s.FIPS && o.env("AWS_ENDPOINT_URL_STS") == "" && o.env("AWS_ENDPOINT_URL") == "" {
		own = append(own, config.WithUseFIPSEndpoint(aws.FIPSEndpointStateEnabled))
	}
	// A profile that assumes a role needs a region for STS.
	return collectors.LoadConfig(ctx, append(own, config.WithDefaultRegion(cmp.Or(o.Region, s.Region, "us-east-1")))...)
}

// StateActions lists all that reading a state may need.
func StateActions() []string { return append(BucketActions(), "kms:Decrypt", "dynamodb:GetItem") }

// SessionPolicy limits a role's session to some actions.
func SessionPolicy(actions []string) *string {
	return aws.String(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Resource":"*","Action":["` + strings.Join(actions, `","`) + `"]}]}`)
}

// withRoles assumes each of the backend's roles with the one before it.
func (s s3Settings) withRoles(base aws.Config, readOnly bool) aws.Config {
	client := func() *sts.Client { return sts.NewFromConfig(base, s.forSTS) }
	if identity := s.WebIdentity.first(); identity.RoleARN != "" {
		base.Credentials = aws.NewCredentialsCache(stscreds.NewWebIdentityRoleProvider(client(), identity.RoleARN, identity,
			func(o *stscreds.WebIdentityRoleOptions) { o.RoleSessionName = identity.SessionName }))
	}
	roles := s.Roles
	if len(roles) == 0 {
		roles = []assumeRole{s.assumeRole}
	}
	for i, role := range roles {
		limit := func(o *stscreds.AssumeRoleOptions) {
			if readOnly && i == len(roles)-1 {
				o.Policy = SessionPolicy(StateActions())
			}
		}
		if role.RoleARN != "" {
			base.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(client(), role.RoleARN, role.apply, limit))
		}
	}
	return base
}

func (r assumeRole) apply(o *stscreds.AssumeRoleOptions) {
	o.RoleSessionName = cmp.Or(r.SessionName, "tfwitness")
	if r.ExternalID != "" {
		o.ExternalID = &r.ExternalID
	}
	if r.SourceIdentity != "" {
		o.SourceIdentity = &r.SourceIdentity
	}
	for key, value := range r.Tags {
		o.Tags = append(o.Tags, ststypes.Tag{Key: &key, Value: &value})
	}
}

// addCustomerKey adds the SSE-C key, with the MD5 that S3 checks it by.
func (b *bucket) addCustomerKey(input *s3.GetObjectInput) error {
	encoded := cmp.Or(b.settings.CustomerKey, b.options.env("AWS_SSE_CUSTOMER_KEY"))
	if encoded == "" {
		return nil
	}
	key, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(key) != 32 {
		return errors.New("sse_customer_key (AWS_SSE_CUSTOMER_KEY) is not 32 bytes in base64")
	}
	sum := md5.Sum(key)
	input.SSECustomerAlgorithm = aws.String("AES256")
	input.SSECustomerKey = aws.String(base64.StdEncoding.EncodeToString(key))
	input.SSECustomerKeyMD5 = aws.String(base64.StdEncoding.EncodeToString(sum[:]))
	return nil
}
