# The test writes code.zip.
#
# Left out because moto forgets or misplaces them, so that no plan is ever empty
# or no audit clean: dead_letter_config, logging_config, a reserved concurrency
# of 0 and a permission's function_url_auth_type.
locals {
  package = "${path.module}/code.zip"
  queue   = "arn:aws:sqs:us-east-1:123456789012:orders"
}

resource "aws_lambda_layer_version" "common" {
  layer_name          = "common"
  description         = "Shared libraries"
  filename            = local.package
  source_code_hash    = filebase64sha256(local.package)
  compatible_runtimes = ["python3.13", "python3.12"]
}

resource "aws_lambda_layer_version_permission" "common" {
  layer_name     = aws_lambda_layer_version.common.layer_name
  version_number = aws_lambda_layer_version.common.version
  statement_id   = "partner"
  action         = "lambda:GetLayerVersion"
  principal      = "*"
}

resource "aws_lambda_function" "api" {
  function_name    = "api"
  role             = aws_iam_role.run.arn
  runtime          = "python3.13"
  handler          = "main.handle"
  filename         = local.package
  source_code_hash = filebase64sha256(local.package)
  layers           = [aws_lambda_layer_version.common.arn]
  tags             = { tier = "front" }

  reserved_concurrent_executions = 5

  environment {
    variables = { TOKEN = "hunter2" }
  }
}

resource "aws_lambda_function" "worker" {
  function_name = "worker"
  role          = aws_iam_role.run.arn
  runtime       = "python3.13"
  handler       = "main.handle"
  filename      = local.package
  memory_size   = 256
  architectures = ["arm64"]

  tracing_config {
    mode = "Active"
  }

  ephemeral_storage {
    size = 1024
  }

  vpc_config {
    subnet_ids         = ["subnet-1"]
    security_group_ids = ["sg-1"]
  }
}

resource "aws_lambda_function" "report" {
  function_name = "report"
  role          = aws_iam_role.run.arn
  package_type  = "Image"
  image_uri     = "${aws_ecr_repository.app.repository_url}:v1"
  publish       = true

  image_config {
    command = ["report.handle"]
  }
}

resource "aws_lambda_alias" "live" {
  name             = "live"
  function_name    = aws_lambda_function.report.function_name
  function_version = aws_lambda_function.report.version
}

resource "aws_lambda_permission" "events" {
  statement_id  = "events"
  function_name = aws_lambda_function.api.function_name
  action        = "lambda:InvokeFunction"
  principal     = "events.amazonaws.com"
  source_arn    = "arn:aws:events:us-east-1:123456789012:rule/nightly"
}

resource "aws_lambda_permission" "uploads" {
  statement_id   = "uploads"
  function_name  = aws_lambda_function.api.function_name
  action         = "lambda:InvokeFunction"
  principal      = "s3.amazonaws.com"
  source_account = "123456789012"
}

resource "aws_lambda_permission" "partner" {
  statement_id     = "partner"
  function_name    = aws_lambda_function.worker.function_name
  action           = "lambda:InvokeFunction"
  principal        = "210987654321"
  principal_org_id = "o-abcdefghij"
}

resource "aws_lambda_permission" "live" {
  statement_id  = "live"
  function_name = aws_lambda_function.report.function_name
  qualifier     = aws_lambda_alias.live.name
  action        = "lambda:InvokeFunction"
  principal     = "events.amazonaws.com"
}

resource "aws_lambda_function_url" "public" {
  function_name      = aws_lambda_function.worker.function_name
  authorization_type = "NONE"
}

resource "aws_lambda_function_event_invoke_config" "live" {
  function_name = aws_lambda_function.report.function_name
  qualifier     = aws_lambda_alias.live.name
}

resource "aws_lambda_function_url" "api" {
  function_name      = aws_lambda_function.api.function_name
  authorization_type = "AWS_IAM"

  cors {
    allow_origins = ["https://shop.example"]
    allow_methods = ["GET", "POST"]
  }
}

resource "aws_lambda_function_event_invoke_config" "worker" {
  function_name                = aws_lambda_function.worker.function_name
  maximum_retry_attempts       = 1
  maximum_event_age_in_seconds = 600

  destination_config {
    on_failure {
      destination = local.queue
    }
  }
}

# The test creates the queue, since the provider waits 25 seconds for one.
resource "aws_lambda_event_source_mapping" "orders" {
  function_name    = aws_lambda_function.worker.arn
  event_source_arn = local.queue
  batch_size       = 5

  filter_criteria {
    filter {
      pattern = jsonencode({ body = { kind = ["order"] } })
    }
  }
}
