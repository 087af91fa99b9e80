package terraform

import (
	"strings"
	"testing"
	"testing/fstest"
)

var hashicorpAWS = Provider{Host: "registry.terraform.io", Namespace: "hashicorp", Type: "aws"}

func readLock(text string) (Versions, error) {
	return ReadLockFile(fstest.MapFS{"dir/" + lockFileName: {Data: []byte(text)}}, "dir")
}

func TestVersions(t *testing.T) {
	versions, err := readLock("\ufeff# Comment\r\n" + `
provider "registry.opentofu.org/hashicorp/aws" { version = "5.1.0" }
provider "registry.terraform.io/hashicorp/aws" {
  version = "6.46.0"
  hashes  = ["h1:a", "zh:b"]
}
provider "registry.opentofu.org/hashicorp/awscc" { version = "1.2.0-beta1" }`)
	if err != nil {
		t.Fatal(err)
	}
	for source, want := range map[string]string{
		"hashicorp/aws": "6.46.0", "registry.opentofu.org/hashicorp/aws": "5.1.0", "hashicorp/awscc": "1.2.0-beta1", "acme/aws": "",
	} {
		got := ""
		if version := versions.Of(parseProviderSource(source)); version != nil {
			got = version.String()
		}
		if got != want {
			t.Errorf("%s has version %q, want %q", source, got, want)
		}
	}
}

func TestNoLockFile(t *testing.T) {
	if versions, err := ReadLockFile(fstest.MapFS{}, "."); err != nil || versions.Of(hashicorpAWS) != nil {
		t.Errorf("got %v, %v", versions, err)
	}
}

func TestLockFileRefusals(t *testing.T) {
	for name, c := range map[string]struct{ text, cause string }{
		"truncated":      {`provider "a/b" {`, "line 1"},
		"merge conflict": {"\n<<<<<<< " + secret, "line 2"},
		"no version":     {`provider "a/b" {}`, "line 1"},
		"bad version":    {`provider "a/b" { version = "` + secret + `" }`, "not a version number"},
		"deep":           {"a = " + strings.Repeat("[", maxDepth+1), "levels deep"},
		"large":          {strings.Repeat(" ", maxLockFileBytes+1), "limit of 1 MiB"},
	} {
		_, err := readLock(c.text)
		wantRefusal(t, name, err, c.cause)
	}
}
