# answers.json holds the json of each data source, as the aws provider 6.46.0 computed it.

data "aws_iam_policy_document" "empty" {}

data "aws_iam_policy_document" "forms" {
  policy_id = "forms"

  statement {
    sid           = "Negated"
    effect        = "Deny"
    not_actions   = ["ecr:A", "ecr:C", "ecr:B", "ecr:A"]
    not_resources = ["arn:aws:s3:::home/&{aws:username}/<a&b>"]
    not_principals {
      type        = "AWS"
      identifiers = [111122223333, "arn:aws:iam::210987654321:root"]
    }
  }
  statement {
    effect    = null
    actions   = ["ecr:&{kept}"]
    resources = []
    principals {
      type        = "*"
      identifiers = ["*"]
    }
    condition {
      test     = "StringLike"
      variable = "aws:userid"
      values   = ["z", "&{aws:userid}", ""]
    }
    condition {
      test     = "Bool"
      variable = "aws:SecureTransport"
      values   = [true]
    }
    condition {
      test     = "StringLike"
      variable = "none"
      values   = []
    }
  }
  statement {
    sid = "Mixed"
    principals {
      type        = "AWS"
      identifiers = ["*"]
    }
    principals {
      type        = "Service"
      identifiers = ["a.amazonaws.com", "b.amazonaws.com"]
    }
    principals {
      type        = "Federated"
      identifiers = []
    }
  }
}

data "aws_iam_policy_document" "merged" {
  version = "2008-10-17"
  source_policy_documents = [
    data.aws_iam_policy_document.forms.minified_json,
    "",
    jsonencode({ Statement = [
      { Sid = "Raw", Effect = "Allow", Action = ["b"], Resource = ["a", "b"], Principal = { AWS = ["a", "b"], Service = ["c"] } },
      { Effect = "Allow", Action = "x", Principal = { "*" = "*" }, Condition = { Bool = { k = true }, StringEquals = { one = ["a"] } } },
    ] }),
  ]
  override_policy_documents = [
    jsonencode({ Id = "last", Statement = [{ Sid = "Own", Effect = "Deny", Action = "overridden" }, { Effect = "Deny", Action = "added" }] }),
  ]

  dynamic "statement" {
    for_each = ["Own", "Negated"]
    content {
      sid     = statement.value
      actions = ["ecr:${statement.key}"]
    }
  }
}

data "aws_ecr_lifecycle_policy_document" "all" {
  rule {
    priority    = "2"
    description = "Archive <old> builds"
    selection {
      tag_status       = "tagged"
      tag_pattern_list = ["z*", "a*"]
      count_type       = "sinceImagePulled"
      count_unit       = "days"
      count_number     = 30
    }
    action {
      type                 = "transition"
      target_storage_class = "archive"
    }
  }
  rule {
    priority    = 1
    description = ""
    selection {
      tag_status       = "tagged"
      tag_prefix_list  = ["v", 1]
      tag_pattern_list = []
      storage_class    = "archive"
      count_type       = "sinceImageTransitioned"
      count_unit       = "days"
      count_number     = 90
    }
  }
}
