provider "aws" {
  region = "us-east-1"
}

resource "aws_lambda_function" "host" {
  function_name    = "host"
  role             = "arn:aws:iam::123456789012:role/app"
  runtime          = "python3.11"
  handler          = "app.handler"
  filename         = "app.zip"
  publish          = true
  source_code_hash = filebase64sha256("app.zip")
}

resource "aws_lambda_alias" "host" {
  function_name    = aws_lambda_function.host.function_name
  name             = "live"
  function_version = aws_lambda_function.host.version
}

resource "aws_lambda_provisioned_concurrency_config" "host" {
  function_name                     = aws_lambda_function.host.function_name
  qualifier                         = aws_lambda_alias.host.function_version
  provisioned_concurrent_executions = 1
}

resource "aws_lambda_function" "newattr" {
  function_name = "newattr"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  s3_bucket     = "artifacts"
  s3_key        = "app.zip"
  logging_config {
    log_format = "JSON"
  }
}

resource "aws_lambda_function" "byhand" {
  function_name = "byhand"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  s3_bucket     = "artifacts"
  s3_key        = "app.zip"
}

resource "aws_lambda_function" "skipped" {
  function_name = "skipped"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  s3_bucket     = "artifacts"
  s3_key        = "app.zip"
}

resource "aws_lambda_function" "replaced" {
  function_name    = "replaced"
  role             = "arn:aws:iam::123456789012:role/app"
  runtime          = "python3.11"
  handler          = "app.handler"
  filename         = "app.zip"
  source_code_hash = filebase64sha256("app.zip")
}

resource "aws_lambda_function" "label" {
  function_name    = "label"
  role             = "arn:aws:iam::123456789012:role/app"
  runtime          = "python3.11"
  handler          = "app.handler"
  filename         = "app.zip"
  source_code_hash = "release-2"
}

resource "aws_lambda_permission" "p" {
  function_name = aws_lambda_function.host.function_name
  statement_id  = "p"
  action        = "lambda:InvokeFunction"
  principal     = "sns.amazonaws.com"
}

resource "aws_lambda_event_source_mapping" "q" {
  function_name    = aws_lambda_function.host.arn
  event_source_arn = "arn:aws:sqs:us-east-1:123456789012:q"
}

resource "aws_lambda_layer_version" "l" {
  layer_name       = "l"
  source_code_hash = filebase64sha256("app.zip")
  filename         = "app.zip"
}

resource "aws_ecr_repository" "app" {
  name = "app"
}

resource "aws_ecr_lifecycle_policy" "app" {
  repository = aws_ecr_repository.app.id
  policy     = jsonencode({ rules = [{ rulePriority = 1, selection = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 4 }, action = { type = "expire" } }] })
}
