provider "aws" {
  region = "us-east-1"
}

data "aws_s3_object" "unsigned" {
  bucket = "artifacts"
  key    = "app.zip"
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

resource "aws_lambda_layer_version" "hex" {
  layer_name       = "hex"
  filename         = "app.zip"
  source_code_hash = filesha256("app.zip")
}

resource "aws_lambda_layer_version_permission" "hex" {
  layer_name     = aws_lambda_layer_version.hex.layer_name
  version_number = aws_lambda_layer_version.hex.version
  statement_id   = "s"
  action         = "lambda:GetLayerVersion"
  principal      = "111122223333"
}

resource "aws_lambda_function" "layered" {
  function_name = "layered"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  s3_bucket     = "artifacts"
  s3_key        = "app.zip"
  layers        = [aws_lambda_layer_version.hex.arn]
  publish       = true
}

resource "aws_lambda_alias" "layered" {
  function_name    = aws_lambda_function.layered.function_name
  name             = "live"
  function_version = aws_lambda_function.layered.version
}

resource "aws_lambda_provisioned_concurrency_config" "layered" {
  function_name                     = aws_lambda_function.layered.function_name
  qualifier                         = aws_lambda_alias.layered.function_version
  provisioned_concurrent_executions = 1
}

resource "aws_lambda_function" "layeredreal" {
  function_name = "layeredreal"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  s3_bucket     = "artifacts"
  s3_key        = "app.zip"
  layers        = [aws_lambda_layer_version.hex.arn]
  publish       = true
  memory_size   = 512
}

resource "aws_lambda_alias" "layeredreal" {
  function_name    = aws_lambda_function.layeredreal.function_name
  name             = "live"
  function_version = aws_lambda_function.layeredreal.version
}

resource "aws_lambda_provisioned_concurrency_config" "layeredreal" {
  function_name                     = aws_lambda_function.layeredreal.function_name
  qualifier                         = aws_lambda_alias.layeredreal.function_version
  provisioned_concurrent_executions = 1
}

resource "aws_lambda_function" "signed" {
  function_name    = "signed"
  role             = "arn:aws:iam::123456789012:role/app"
  runtime          = "python3.11"
  handler          = "app.handler"
  s3_bucket        = "artifacts"
  s3_key           = data.aws_s3_object.signed.key
  publish          = true
  source_code_hash = filebase64sha256("app.zip")
}

resource "aws_lambda_alias" "signed" {
  function_name    = aws_lambda_function.signed.function_name
  name             = "live"
  function_version = aws_lambda_function.signed.version
}

resource "aws_lambda_provisioned_concurrency_config" "signed" {
  function_name                     = aws_lambda_function.signed.function_name
  qualifier                         = aws_lambda_alias.signed.function_version
  provisioned_concurrent_executions = 1
}

resource "aws_lambda_permission" "signed" {
  function_name = aws_lambda_function.signed.function_name
  qualifier     = aws_lambda_function.signed.version
  action        = "lambda:InvokeFunction"
  principal     = "sns.amazonaws.com"
}

resource "aws_lambda_event_source_mapping" "signed" {
  function_name    = aws_lambda_function.signed.qualified_arn
  event_source_arn = "arn:aws:sqs:us-east-1:123456789012:q"
}

resource "aws_lambda_function_event_invoke_config" "signed" {
  function_name = aws_lambda_function.signed.function_name
  qualifier     = aws_lambda_function.signed.version
}

resource "aws_lambda_function" "envref" {
  function_name = "envref"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  s3_bucket     = "artifacts"
  s3_key        = "app.zip"
  environment {
    variables = { TARGET = aws_lambda_function.signed.qualified_arn }
  }
}

resource "aws_lambda_alias" "real" {
  function_name    = aws_lambda_function.signed.function_name
  name             = "real"
  description      = "new"
  function_version = aws_lambda_function.signed.version
}

resource "aws_lambda_function" "lock" {
  function_name    = "lock"
  role             = "arn:aws:iam::123456789012:role/app"
  runtime          = "python3.11"
  handler          = "app.handler"
  filename         = "app.zip"
  source_code_hash = filebase64sha256("req.txt")
}

resource "aws_lambda_function" "label" {
  function_name    = "label"
  role             = "arn:aws:iam::123456789012:role/app"
  runtime          = "python3.11"
  handler          = "app.handler"
  filename         = "app.zip"
  source_code_hash = "release-2"
}

resource "aws_lambda_function" "labelkey" {
  function_name    = "labelkey"
  role             = "arn:aws:iam::123456789012:role/app"
  runtime          = "python3.11"
  handler          = "app.handler"
  s3_bucket        = "artifacts"
  s3_key           = "app2.zip"
  source_code_hash = "label"
}

resource "aws_lambda_function" "s3hash" {
  function_name    = "s3hash"
  role             = "arn:aws:iam::123456789012:role/app"
  runtime          = "python3.11"
  handler          = "app.handler"
  s3_bucket        = "artifacts"
  s3_key           = "app.zip"
  source_code_hash = filebase64sha256("req.txt")
}

resource "aws_lambda_function" "replaced" {
  function_name    = "replaced"
  role             = "arn:aws:iam::123456789012:role/app"
  runtime          = "python3.11"
  handler          = "app.handler"
  filename         = "app.zip"
  source_code_hash = filebase64sha256("app.zip")
}

resource "aws_lambda_function" "nohash" {
  function_name = "nohash"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  filename      = "app.zip"
}

resource "aws_lambda_function" "jsonlog" {
  function_name = "jsonlog"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  s3_bucket     = "artifacts"
  s3_key        = "app.zip"
}

resource "aws_lambda_function" "snapnone" {
  function_name = "snapnone"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  s3_bucket     = "artifacts"
  s3_key        = "app.zip"
  snap_start {
    apply_on = "None"
  }
}

resource "aws_ecr_repository" "app" {
  name = "app"
}

resource "aws_ecr_repository" "untag" {
  name = "untag"
}

resource "aws_ecr_repository" "blank" {
  name = "blank"
  tags = { e = "" }
}

resource "aws_ecr_repository" "mixed" {
  name = "mixed"
  tags = { v = aws_lambda_function.signed.version }
}

resource "aws_lambda_alias" "clock" {
  function_name    = aws_lambda_function.signed.function_name
  name             = "clock"
  function_version = "1"
  description      = timestamp()
}

resource "aws_lambda_alias" "edited" {
  function_name    = aws_lambda_function.signed.function_name
  name             = "edited"
  function_version = "1"
  description      = "B ${aws_lambda_function.signed.version}"
}

resource "aws_lambda_function" "labelswap" {
  function_name    = "labelswap"
  role             = "arn:aws:iam::123456789012:role/app"
  runtime          = "python3.11"
  handler          = "app.handler"
  filename         = "app.zip"
  source_code_hash = "label"
}

resource "aws_ecr_lifecycle_policy" "app" {
  repository = aws_ecr_repository.app.name
  policy     = jsonencode({ rules = [{ rulePriority = 1, selection = { tagStatus = "tagged", tagPatternList = ["a*"], countType = "imageCountMoreThan", countNumber = 3 }, action = { type = "expire" } }] })
}
