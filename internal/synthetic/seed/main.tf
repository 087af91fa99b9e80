provider "aws" {
  region = "us-east-1"

  default_tags {
    tags = { owner = "benchmark" }
  }
}

variable "services" {
  type = set(string)
}

locals {
  keep_recent = jsonencode({
    rules = [{
      rulePriority = 10
      action       = { type = "expire" }
      selection    = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 30 }
    }]
  })
}

resource "aws_ecr_repository" "each" {
  for_each = var.services
  name     = each.value
}

resource "aws_ecr_lifecycle_policy" "each" {
  for_each   = var.services
  repository = aws_ecr_repository.each[each.value].name
  policy     = local.keep_recent
}

resource "aws_lambda_function" "each" {
  for_each         = var.services
  function_name    = each.value
  role             = "arn:aws:iam::123456789012:role/run-${each.value}"
  runtime          = "python3.13"
  handler          = "main.handle"
  timeout          = 30
  publish          = true
  filename         = "code.zip"
  source_code_hash = filebase64sha256("code.zip")

  environment {
    variables = { NAME = each.value, STAGE = "production" }
  }
}

resource "aws_lambda_alias" "each" {
  for_each         = var.services
  name             = "current"
  function_name    = aws_lambda_function.each[each.value].function_name
  function_version = aws_lambda_function.each[each.value].version
}

resource "aws_lambda_permission" "each" {
  for_each      = var.services
  statement_id  = "topic"
  action        = "lambda:InvokeFunction"
  principal     = "sns.amazonaws.com"
  source_arn    = "arn:aws:sns:us-east-1:123456789012:${each.value}"
  function_name = aws_lambda_function.each[each.value].function_name
}
