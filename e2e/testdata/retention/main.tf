terraform {
  backend "s3" {
    bucket         = "states"
    key            = "retention.tfstate"
    region         = "us-east-1"
    use_path_style = true
  }
}

variable "endpoint" {
  type = string
}

provider "aws" {
  region                  = "us-east-1"
  skip_metadata_api_check = true

  # Provider 5.21.0 does not read AWS_ENDPOINT_URL.
  endpoints {
    ecr = var.endpoint
    iam = var.endpoint
    sts = var.endpoint
  }
}

resource "aws_ecr_repository" "builds" {
  name = "builds"
}

resource "aws_ecr_lifecycle_policy" "builds" {
  repository = aws_ecr_repository.builds.name

  policy = jsonencode({
    rules = [{
      rulePriority = 1
      selection = {
        tagStatus      = "tagged"
        tagPatternList = ["*-rc"]
        countType      = "sinceImagePushed"
        countUnit      = "days"
        countNumber    = 14
      }
      action = { type = "expire" }
    }]
  })
}
