provider "aws" {
  region = "us-east-1"
}

data "aws_s3_object" "unsigned" {
  bucket = "artifacts"
  key    = "checkout.zip"
}

resource "aws_signer_signing_job" "checkout" {
  profile_name = "release"

  source {
    s3 {
      bucket  = data.aws_s3_object.unsigned.bucket
      key     = data.aws_s3_object.unsigned.key
      version = data.aws_s3_object.unsigned.version_id
    }
  }

  destination {
    s3 {
      bucket = "artifacts"
      prefix = "signed/"
    }
  }
}

data "aws_s3_object" "signed" {
  bucket = "artifacts"
  key    = aws_signer_signing_job.checkout.signed_object[0].s3[0].key
}

resource "aws_lambda_code_signing_config" "release" {
  allowed_publishers {
    signing_profile_version_arns = ["arn:aws:signer:us-east-1:100000000006:/signing-profiles/release/AbCdEf1234"]
  }
}

resource "aws_lambda_function" "checkout" {
  function_name           = "checkout"
  role                    = "arn:aws:iam::100000000006:role/checkout"
  runtime                 = "python3.11"
  handler                 = "app.handler"
  s3_bucket               = data.aws_s3_object.signed.bucket
  s3_key                  = data.aws_s3_object.signed.key
  source_code_hash        = data.aws_s3_object.signed.checksum_sha256
  code_signing_config_arn = aws_lambda_code_signing_config.release.arn
  publish                 = true
}

resource "aws_lambda_alias" "live" {
  name             = "live"
  function_name    = aws_lambda_function.checkout.function_name
  function_version = aws_lambda_function.checkout.version
}

resource "aws_lambda_provisioned_concurrency_config" "live" {
  function_name                     = aws_lambda_function.checkout.function_name
  qualifier                         = aws_lambda_function.checkout.version
  provisioned_concurrent_executions = 2
}
