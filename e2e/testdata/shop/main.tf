terraform {
  backend "s3" {
    bucket         = "states"
    key            = "shop.tfstate"
    region         = "us-east-1"
    use_path_style = true
    use_lockfile   = true
  }
}

provider "aws" {
  region                  = "us-east-1"
  skip_metadata_api_check = true

  default_tags {
    tags = { team = "shop" }
  }
}

data "aws_iam_policy_document" "assume" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["lambda.amazonaws.com"]
    }
  }
}

resource "aws_iam_role" "run" {
  name               = "shop-run"
  assume_role_policy = data.aws_iam_policy_document.assume.json
}
