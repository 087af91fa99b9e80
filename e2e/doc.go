// Package e2e tests the tfwitness binary against OpenTofu, the AWS provider and
// moto, which share no assumption with it. The script e2e/run installs them and
// runs the tests, which are behind the build tag e2e.
package e2e
