interval: 10m
retention: 30d
quota_share: 0.25

stacks:
  - name: shop
    state: s3://acme-state/shop/terraform.tfstate
    state_account: 012345670123
    dir: shop
    var_files: [shop/prod.tfvars]
    variables:
      release: 1.10
      tags: {team: shop}
  - name: teams
    state: states/*.tfstate

accounts:
  - id: 012345670123
    role_arn: arn:aws:iam::012345670123:role/tfwitness
    external_id: audit

ignores:
  - address: module.api["eu/1"].*
    path: tags
    reason: The cost tool writes tags.
    expires: 2030-01-31
