# This file is maintained automatically by "terraform init".
# Manual edits may be lost in future updates.

provider "registry.terraform.io/hashicorp/awscc" {
  version     = "1.96.1"
  constraints = "1.96.1"
  hashes = [
    "h1:Q7DwU21jnivoHKoQhOROdH0A7xrYm7kN+PRFI5AFvmU=",
  ]
}
