provider "aws" {
  region = "us-east-1"
  default_tags {
    tags = { team = "shop", secretdef = var.secret }
  }
  ignore_tags {
    key_prefixes = ["ops:"]
  }
}

variable "secret" {
  default   = "hunter2-secret"
  sensitive = true
}

variable "acct" {
  default   = "777766665555"
  sensitive = true
}

resource "aws_lambda_function" "sens" {
  function_name = "sens"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  s3_bucket     = "artifacts"
  s3_key        = "app.zip"
  description   = var.secret
  tags          = { k = var.secret, plain = "p" }
}

resource "aws_lambda_function" "toconf" {
  function_name = "toconf"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  s3_bucket     = "artifacts"
  s3_key        = "app.zip"
  memory_size   = 512
}

resource "aws_lambda_function" "removed" {
  function_name = "removed"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  s3_bucket     = "artifacts"
  s3_key        = "app.zip"
  tags          = { keep = "1" }
  environment {
    variables = { KEEP = "keepvalue" }
  }
}

resource "aws_lambda_function" "syslog" {
  function_name = "syslog"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  s3_bucket     = "artifacts"
  s3_key        = "app.zip"
  logging_config {
    log_format = "JSON"
  }
}

resource "aws_lambda_function" "pinned" {
  function_name = "pinned"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  filename      = "app.zip"
  code_sha256   = filebase64sha256("app.zip")
}

resource "aws_lambda_function" "codeplus" {
  function_name    = "codeplus"
  role             = "arn:aws:iam::123456789012:role/app"
  runtime          = "python3.11"
  handler          = "app.handler"
  filename         = "app.zip"
  source_code_hash = filebase64sha256("app.zip")
}

resource "aws_lambda_function" "host" {
  function_name = "host"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  s3_bucket     = "artifacts"
  s3_key        = "app.zip"
  publish       = true
}

resource "aws_lambda_function" "gone" {
  function_name = "gone"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  s3_bucket     = "artifacts"
  s3_key        = "app.zip"
  publish       = true
}

resource "aws_lambda_function" "failed" {
  function_name = "failed"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  s3_bucket     = "artifacts"
  s3_key        = "app.zip"
}

resource "aws_lambda_function" "release" {
  function_name    = "release"
  role             = "arn:aws:iam::123456789012:role/app"
  runtime          = "python3.11"
  handler          = "app.handler"
  filename         = "app.zip"
  source_code_hash = filebase64sha256("app.zip")
  publish          = true
}

resource "aws_lambda_alias" "release" {
  function_name    = aws_lambda_function.release.function_name
  name             = "live"
  function_version = aws_lambda_function.release.version
}

resource "aws_lambda_alias" "live" {
  function_name    = aws_lambda_function.host.function_name
  name             = "live"
  function_version = "1"
}

resource "aws_lambda_alias" "twin" {
  function_name    = aws_lambda_function.host.function_name
  name             = "live"
  function_version = "$LATEST"
  depends_on       = [aws_lambda_alias.live]
}

resource "aws_lambda_permission" "acct" {
  function_name  = aws_lambda_function.host.function_name
  statement_id   = "acct"
  action         = "lambda:InvokeFunction"
  principal      = "sns.amazonaws.com"
  source_account = "123456789012"
  source_arn     = "arn:aws:s3:::b"
}

resource "aws_lambda_permission" "org" {
  function_name    = aws_lambda_function.host.function_name
  statement_id     = "org"
  action           = "lambda:InvokeFunction"
  principal        = "*"
  principal_org_id = "o-abcdefghij"
}

resource "aws_lambda_permission" "tok" {
  function_name      = aws_lambda_function.host.function_name
  statement_id       = "tok"
  action             = "lambda:InvokeFunction"
  principal          = "alexa-appkit.amazon.com"
  event_source_token = "tok-secret-1"
}

resource "aws_lambda_permission" "widened" {
  function_name = aws_lambda_function.host.function_name
  statement_id  = "widened"
  action        = "lambda:InvokeFunction"
  principal     = "sns.amazonaws.com"
  source_arn    = "arn:aws:sns:us-east-1:123456789012:t"
}

resource "aws_lambda_permission" "added" {
  function_name = aws_lambda_function.host.function_name
  statement_id  = "added"
  action        = "lambda:InvokeFunction"
  principal     = "sns.amazonaws.com"
}

resource "aws_lambda_permission" "both" {
  function_name    = aws_lambda_function.host.function_name
  statement_id     = "both"
  action           = "lambda:InvokeFunction"
  principal        = "sns.amazonaws.com"
  principal_org_id = "o-abcdefghij"
  source_account   = "123456789012"
}

resource "aws_lambda_function_event_invoke_config" "one" {
  function_name          = aws_lambda_function.host.function_name
  maximum_retry_attempts = 0
}

resource "aws_lambda_function_event_invoke_config" "two" {
  function_name          = aws_lambda_function.host.function_name
  qualifier              = "$LATEST"
  maximum_retry_attempts = 1
}

resource "aws_lambda_function_url" "gone" {
  function_name      = aws_lambda_function.gone.function_name
  authorization_type = "NONE"
}

resource "aws_lambda_function_recursion_config" "gone" {
  function_name  = aws_lambda_function.gone.function_name
  recursive_loop = "Allow"
}

resource "aws_lambda_runtime_management_config" "gone" {
  function_name     = aws_lambda_function.gone.function_name
  update_runtime_on = "FunctionUpdate"
}

resource "aws_lambda_provisioned_concurrency_config" "gone" {
  function_name                     = aws_lambda_function.gone.function_name
  qualifier                         = "1"
  provisioned_concurrent_executions = 1
}

resource "aws_lambda_event_source_mapping" "gone" {
  function_name    = aws_lambda_function.gone.arn
  event_source_arn = "arn:aws:sqs:us-east-1:123456789012:q"
}

resource "aws_lambda_function_url" "opened" {
  function_name      = aws_lambda_function.toconf.function_name
  authorization_type = "AWS_IAM"
}

resource "aws_lambda_function_url" "cors" {
  function_name      = aws_lambda_function.sens.function_name
  authorization_type = "AWS_IAM"
}

resource "aws_ecr_repository" "app" {
  name = "app"
  tags = { k = var.secret }
}

resource "aws_ecr_repository" "img" {
  name = "img"
}

resource "aws_ecr_repository" "bare" {
  name = "bare"
}

resource "aws_ecr_repository_policy" "app" {
  repository = aws_ecr_repository.app.name
  policy     = jsonencode({ Version = "2012-10-17", Statement = [{ Sid = "p", Effect = "Allow", Principal = { AWS = var.acct }, Action = "ecr:BatchGetImage" }] })
}

resource "aws_ecr_repository_policy" "img" {
  repository = aws_ecr_repository.img.name
  policy     = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Principal = { AWS = "111122223333" }, Action = "ecr:BatchGetImage" }] })
}

resource "aws_ecr_lifecycle_policy" "img" {
  repository = aws_ecr_repository.img.name
  policy     = jsonencode({ rules = [{ rulePriority = 1, selection = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 5 }, action = { type = "expire" } }] })
}

resource "aws_ecr_pull_through_cache_rule" "role" {
  ecr_repository_prefix = "up"
  upstream_registry_url = "111122223333.dkr.ecr.us-west-2.amazonaws.com"
}

resource "aws_ecr_repository_creation_template" "t" {
  prefix           = "tt"
  applied_for      = ["PULL_THROUGH_CACHE"]
  lifecycle_policy = jsonencode({ rules = [{ rulePriority = 1, selection = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 5 }, action = { type = "expire" } }] })
}

resource "aws_ecr_registry_scanning_configuration" "a" {
  scan_type = "BASIC"
}

resource "aws_ecr_registry_scanning_configuration" "b" {
  scan_type = "ENHANCED"
}
