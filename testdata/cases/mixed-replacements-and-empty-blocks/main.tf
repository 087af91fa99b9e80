provider "aws" {
  region = "us-east-1"
}

resource "aws_lambda_function" "host" {
  function_name = "host"
  role          = "arn:aws:iam::123456789012:role/app"
  runtime       = "python3.11"
  handler       = "app.handler"
  s3_bucket     = "artifacts"
  s3_key        = "app.zip"
  publish       = true
  description   = ""
  layers        = []
  tags          = { e = "" }
  kms_key_arn   = ""
  logging_config {
    log_format = "Text"
  }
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

resource "aws_lambda_function" "image" {
  function_name    = "image"
  role             = "arn:aws:iam::123456789012:role/app"
  package_type     = "Image"
  image_uri        = "123456789012.dkr.ecr.us-east-1.amazonaws.com/app:1"
  source_code_hash = "abc"
}

resource "aws_lambda_event_source_mapping" "kafka" {
  function_name     = aws_lambda_function.host.arn
  topics            = ["t"]
  starting_position = "LATEST"
  self_managed_event_source {
    endpoints = { KAFKA_BOOTSTRAP_SERVERS = "b:9092,a:9092" }
  }
  source_access_configuration {
    type = "BASIC_AUTH"
    uri  = "arn:aws:secretsmanager:us-east-1:123456789012:secret:s"
  }
}

resource "aws_lambda_event_source_mapping" "mq" {
  function_name    = aws_lambda_function.host.arn
  event_source_arn = "arn:aws:mq:us-east-1:123456789012:broker:b:b-1"
  queues           = ["q"]
  batch_size       = 50
  source_access_configuration {
    type = "BASIC_AUTH"
    uri  = "arn:aws:secretsmanager:us-east-1:123456789012:secret:s"
  }
}

resource "aws_lambda_event_source_mapping" "docdb" {
  function_name     = aws_lambda_function.host.arn
  event_source_arn  = "arn:aws:rds:us-east-1:123456789012:cluster:c"
  batch_size        = 50
  starting_position = "LATEST"
  document_db_event_source_config {
    database_name = "d"
  }
  source_access_configuration {
    type = "BASIC_AUTH"
    uri  = "arn:aws:secretsmanager:us-east-1:123456789012:secret:s"
  }
}

resource "aws_lambda_event_source_mapping" "msk" {
  function_name               = aws_lambda_function.host.arn
  event_source_arn            = "arn:aws:kafka:us-east-1:123456789012:cluster/c/1"
  topics                      = ["t"]
  starting_position           = "AT_TIMESTAMP"
  starting_position_timestamp = "2026-01-01T02:00:00+02:00"
  amazon_managed_kafka_event_source_config {}
}

resource "aws_lambda_event_source_mapping" "empty" {
  function_name    = aws_lambda_function.host.arn
  event_source_arn = "arn:aws:sqs:us-east-1:123456789012:q"
  filter_criteria {}
  scaling_config {}
  enabled = false
}

resource "aws_lambda_event_source_mapping" "kin" {
  function_name          = aws_lambda_function.host.arn
  event_source_arn       = "arn:aws:kinesis:us-east-1:123456789012:stream/s"
  starting_position      = "LATEST"
  maximum_retry_attempts = 0
  destination_config {}
  filter_criteria {
    filter {
      pattern = "{ \"a\": [1] }"
    }
  }
}

resource "aws_lambda_alias" "live" {
  function_name    = aws_lambda_function.host.function_name
  name             = "live"
  function_version = aws_lambda_function.host.version
  routing_config {}
}

resource "aws_lambda_alias" "arn" {
  function_name    = aws_lambda_function.host.arn
  name             = "arn"
  function_version = "$LATEST"
}

resource "aws_lambda_function_url" "u" {
  function_name      = aws_lambda_function.host.arn
  authorization_type = "NONE"
  cors {}
}

resource "aws_lambda_function_url" "q" {
  function_name      = aws_lambda_function.host.function_name
  qualifier          = aws_lambda_alias.live.name
  authorization_type = "NONE"
}

resource "aws_lambda_function_event_invoke_config" "e" {
  function_name = aws_lambda_alias.live.arn
  destination_config {}
}

resource "aws_lambda_permission" "pre" {
  function_name       = aws_lambda_function.host.arn
  statement_id_prefix = "p"
  action              = "lambda:InvokeFunction"
  principal           = "sns.amazonaws.com"
}

resource "aws_lambda_permission" "gen" {
  function_name = aws_lambda_function.host.function_name
  action        = "lambda:InvokeFunction"
  principal     = "111122223333"
}

resource "aws_lambda_layer_version" "l" {
  layer_name = "l"
  filename   = "app.zip"
}

resource "aws_lambda_layer_version_permission" "l" {
  layer_name      = aws_lambda_layer_version.l.layer_arn
  version_number  = 1
  statement_id    = "s"
  action          = "lambda:GetLayerVersion"
  principal       = "*"
  organization_id = "o-abcdefghij"
}

resource "aws_ecr_repository" "asked" {
  name = "asked"
}

resource "aws_ecr_lifecycle_policy" "asked" {
  repository = aws_ecr_repository.asked.id
  policy     = jsonencode({ rules = [{ rulePriority = 1, selection = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 4 }, action = { type = "expire" } }] })
}

resource "aws_ecr_repository" "tainted" {
  name = "tainted"
}

resource "aws_ecr_lifecycle_policy" "tainted" {
  repository = aws_ecr_repository.tainted.id
  policy     = jsonencode({ rules = [{ rulePriority = 1, selection = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 4 }, action = { type = "expire" } }] })
}

resource "aws_ecr_repository" "renamed" {
  name = "renamed2"
}

resource "aws_ecr_lifecycle_policy" "renamed" {
  repository = aws_ecr_repository.renamed.id
  policy     = jsonencode({ rules = [{ rulePriority = 1, selection = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 4 }, action = { type = "expire" } }] })
}

resource "aws_ecr_repository" "trig" {
  name = "trig"
  lifecycle {
    replace_triggered_by = [terraform_data.v]
  }
}

resource "aws_ecr_lifecycle_policy" "trig" {
  repository = aws_ecr_repository.trig.id
  policy     = jsonencode({ rules = [{ rulePriority = 1, selection = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 4 }, action = { type = "expire" } }] })
}

resource "aws_ecr_repository" "alias" {
  name = "alias"
  encryption_configuration {
    encryption_type = "KMS"
    kms_key         = "alias/x"
  }
}

resource "aws_ecr_lifecycle_policy" "alias" {
  repository = aws_ecr_repository.alias.id
  policy     = jsonencode({ rules = [{ rulePriority = 1, selection = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 4 }, action = { type = "expire" } }] })
}

resource "aws_ecr_repository" "keyid" {
  name = "keyid"
  encryption_configuration {
    encryption_type = "KMS"
    kms_key         = "1234abcd-12ab-34cd-56ef-1234567890ab"
  }
  image_tag_mutability = "IMMUTABLE"
}

resource "aws_ecr_lifecycle_policy" "keyid" {
  repository = aws_ecr_repository.keyid.id
  policy     = jsonencode({ rules = [{ rulePriority = 1, selection = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 4 }, action = { type = "expire" } }] })
}

resource "aws_ecr_repository" "enc" {
  name = "enc"
  encryption_configuration {}
}

resource "aws_ecr_lifecycle_policy" "enc" {
  repository = aws_ecr_repository.enc.id
  policy     = jsonencode({ rules = [{ rulePriority = 1, selection = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 4 }, action = { type = "expire" } }] })
}

resource "terraform_data" "v" {
  input = "v2"
}

resource "aws_ecr_replication_configuration" "r" {
  replication_configuration {
    rule {
      destination {
        region      = "us-west-2"
        registry_id = "123456789012"
      }
    }
  }
}

resource "aws_ecr_repository_creation_template" "t" {
  prefix      = "ROOT"
  applied_for = ["REPLICATION"]
  encryption_configuration {
    encryption_type = "KMS"
  }
}

resource "aws_imagebuilder_image_recipe" "r" {
  name         = "My Recipe"
  version      = "1.0.0"
  parent_image = "arn:aws:imagebuilder:us-east-1:aws:image/amazon-linux-2-x86/x.x.x"
  component {
    component_arn = "arn:aws:imagebuilder:us-east-1:aws:component/update-linux/x.x.x"
    parameter {
      name  = "a"
      value = "new"
    }
  }
  block_device_mapping {
    device_name = "/dev/xvda"
    ebs {
      volume_size           = 10
      delete_on_termination = true
    }
  }
  block_device_mapping {
    device_name = "/dev/xvdb"
    no_device   = true
  }
}

resource "aws_imagebuilder_infrastructure_configuration" "i" {
  name                  = "iii"
  instance_profile_name = "p"
  instance_metadata_options {}
  logging {
    s3_logs {
      s3_bucket_name = "b"
    }
  }
}

resource "aws_imagebuilder_image_pipeline" "p" {
  name                             = "ppp"
  image_recipe_arn                 = aws_imagebuilder_image_recipe.r.arn
  infrastructure_configuration_arn = aws_imagebuilder_infrastructure_configuration.i.arn
  image_tests_configuration {}
  image_scanning_configuration {}
  schedule {
    schedule_expression = "cron(0 0 * * ? *)"
  }
}

resource "aws_imagebuilder_distribution_configuration" "d" {
  name = "ddd"
  distribution {
    region = "us-east-1"
    ami_distribution_configuration {
      launch_permission {}
    }
    launch_template_configuration {
      launch_template_id = "lt-0aaa1bcde2ff34567"
    }
  }
}
