//go:build e2e

package e2e

import (
	"os"
	"testing"
)

const allModules = `
module "feed" {
  source          = "./feed"
  source_accounts = ["210987654321"]
}
module "forward" {
  source  = "./forward"
  bus_arn = module.feed.bus_arn
}
module "reader" {
  source        = "./reader"
  trusted_arns  = ["arn:aws:iam::123456789012:role/host"]
  queue_arns    = [module.feed.queue_arn]
  state_buckets = ["states"]
}
`

func shippedModulesAreValid(t *testing.T, m *moto) {
	s := &stack{*m, t.TempDir(), ""}
	check(t, os.CopyFS(s.dir, os.DirFS("../terraform")))
	s.tofu(t, "fmt", "-check", "-recursive")
	s.write(t, "main.tf", []byte(allModules))
	s.attach(t, providerIn(t, "E2E_CURRENT_PROVIDER"))
	s.tofu(t, "init", "-plugin-dir="+t.TempDir())
	s.tofu(t, "validate")
}
