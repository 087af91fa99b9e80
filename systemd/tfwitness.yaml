# /etc/tfwitness/tfwitness.yaml. The services run as a user of their own, so this
# file is readable by all: secrets go in /etc/tfwitness/aws-credentials and
# /etc/tfwitness/environment. After an edit:
#   tfwitness config check /etc/tfwitness/tfwitness.yaml && systemctl reload tfwitness

interval: 5m
listen: 127.0.0.1:9464
format: json # or ecs, or ocsf

# Events go to the journal, unless a file is named. rsyslog.conf ships this one.
# output: /var/log/tfwitness/events.jsonl

stacks:
  - name: shop
    state: s3://acme-state/shop/terraform.tfstate
    # Without the .tf files, an edit that the provider swallows does not show.
    dir: /srv/infra/shop
