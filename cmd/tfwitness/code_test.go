package main

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"syscall"
	"testing"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/fakeaws"
	"github.com/tfwitness/tfwitness/internal/source/git/gittest"
)

const (
	homePlace = "123456789012/us-east-1"

	otherCode   = "unapplied aws_lambda_function.orders code_sha256"
	swappedCode = "edited in the console"
)

func packageDigest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return base64.StdEncoding.EncodeToString(sum[:])
}

// changeTable edits one of the home region's tables, or an object inside it.
func (w *workspace) changeTable(change func(map[string]any), path ...string) {
	w.t.Helper()
	w.changeWorld(func(world map[string]map[string]any) {
		object := world[homePlace]
		for _, key := range path {
			object = object[key].(map[string]any)
		}
		change(object)
	})
}

// overwrite puts a new version of an object in S3, dated after everything in the cases.
func (w *workspace) overwrite(name, content string) {
	w.changeTable(func(objects map[string]any) {
		objects[name] = map[string]any{"content": []byte(content), "modified": 1893456000}
	}, "objects")
}

func (o outcomeOfRun) wantSkipped(t *testing.T, action string) {
	t.Helper()
	if count := strings.Count(o.stdout, action); count != 1 || !o.summary.Complete || len(o.summary.Skipped) == 0 {
		t.Errorf("%s is named %d times in\n%s", action, count, o.stdout)
	}
}

func TestNamedCodeAgainstRunningCode(t *testing.T) {
	const key, overwritten = `s3_key    = "orders-7.zip"`, `"orders.zip"`
	// laterEdit makes the function look newer than its object.
	laterEdit := func(w *workspace) { w.edit("live.json", "2026-12-26T05:26:53", "2026-12-26T05:50:00") }
	refreshedEdit := func(w *workspace) {
		laterEdit(w)
		w.edit("terraform.tfstate", "2026-12-26T05:26:53", "2026-12-26T05:50:00")
	}
	unversioned := func(w *workspace) {
		w.changeTable(func(o map[string]any) { delete(o, "earlier") }, "objects", "artifacts/orders.zip")
	}
	orders := func(rank string) []string {
		return []string{"unapplied " + rank + " aws_lambda_function.orders code_sha256"}
	}
	for name, c := range map[string]struct {
		from   string
		change func(*workspace)
		want   []string
	}{
		"an earlier version runs": {"code-s3-overwritten", refreshedEdit, orders("hidden medium")},
		"the state dates the code": {"code-s3-overwritten", func(w *workspace) {
			laterEdit(w)
			unversioned(w)
		}, orders("hidden medium")},
		"nothing dates the code": {"code-s3-overwritten", func(w *workspace) {
			refreshedEdit(w)
			unversioned(w)
		}, orders("hidden critical")},
		"a changed input": {"code-s3-swapped-refreshed", func(w *workspace) {
			w.edit("main.tf", key, key+"\n  source_code_hash = \"release 8\"")
		}, orders("unknown low")},
		"a hash from another block": {"code-s3-overwritten", func(w *workspace) {
			w.edit("main.tf", overwritten, overwritten+"\n  source_code_hash = trimspace(aws_lambda_function.pinned.description)")
		}, orders("unknown low")},
		"a trigger": {"code-s3-overwritten", func(w *workspace) {
			w.edit("main.tf", overwritten, overwritten+"\n  lifecycle {\n    replace_triggered_by = [aws_lambda_function.pinned]\n  }")
		}, orders("unknown low")},
		"ignore_changes": {"code-s3-swapped-refreshed", func(w *workspace) {
			w.edit("main.tf", key, key+"\n  lifecycle {\n    ignore_changes = [s3_object_version]\n  }")
		}, nil},
		"drift tells it": {"code-s3-swapped-refreshed", func(w *workspace) {
			w.edit("terraform.tfstate", packageDigest(swappedCode), packageDigest("orders build 7"))
		}, []string{"drift hidden critical aws_lambda_function.orders code_sha256"}},
		"repaired, but not refreshed": {"code-s3-swapped-refreshed", func(w *workspace) {
			w.edit("live.json", packageDigest(swappedCode), packageDigest("orders build 7"))
		}, []string{"drift unknown low aws_lambda_function.orders code_sha256"}},
		"the source of what was signed": {"code-s3-swapped-refreshed", func(w *workspace) { w.sign("orders-7.zip") }, nil},
		"another source was signed":     {"code-s3-swapped-refreshed", func(w *workspace) { w.sign("other.zip") }, orders("hidden critical")},
		"the tag names the index of what runs": {"code-image-tag-moved", func(w *workspace) {
			w.changeImage("prod", func(images map[string]any, index string) {
				for digest := range images {
					if digest != index {
						maps.Copy(images[index].(map[string]any), map[string]any{
							"imageManifestMediaType": collectors.IndexTypes[0], "imageManifest": `{"manifests":[{"digest":"` + digest + `"}]}`,
						})
					}
				}
			})
		}, nil},
		"awscc": {"awscc-lambda-recipe-clean", func(w *workspace) { w.overwrite("artifacts/report.zip", "new") },
			[]string{"unapplied hidden medium awscc_lambda_function.report code"}},
		"a layer": {"lambda-clean-minimal", func(w *workspace) { w.write("common.zip", "new") },
			[]string{"unapplied hidden low aws_lambda_layer_version.common code_sha256"}},
		"documents": {"imagebuilder-clean-everything", func(w *workspace) {
			w.overwrite("build-inputs/smoke.yaml", "new")
			w.overwrite("build-inputs/Dockerfile", "new")
		}, []string{
			"unapplied hidden medium aws_imagebuilder_component.smoke data",
			"unapplied hidden medium aws_imagebuilder_container_recipe.web dockerfile_template_data",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := caseWorkspace(t, c.from)
			c.change(w)
			w.audit(withConfig...).want(t, 2*min(len(c.want), 1), c.want...)
		})
	}
}

func TestAPlannedDigestDeploysTheNamedCode(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "code-s3-overwritten")
	var plan map[string]any
	must(t, json.Unmarshal(w.read("plan.json"), &plan))
	change := plan["resource_changes"].([]any)[0].(map[string]any)["change"].(map[string]any)
	change["actions"], change["after"].(map[string]any)["code_sha256"] = []string{"update"}, packageDigest("orders build 2")
	edited, err := json.Marshal(plan)
	must(t, err)
	w.write("plan.json", string(edited))
	w.audit("--state", "terraform.tfstate", "--dir", ".", "--plan", "plan.json").want(t, 2, "unapplied visible low aws_lambda_function.orders code_sha256")
}

// sign makes the code that runs the signed form of an object.
func (w *workspace) sign(source string) {
	const job = "arn:aws:signer:us-east-1:123456789012:/signing-jobs/job"
	w.edit("terraform.tfstate", `"signing_job_arn": ""`, `"signing_job_arn": "`+job+`"`)
	w.changeTable(func(c map[string]any) { c["SigningJobArn"] = job }, "functions", "orders", "Configuration")
	w.overwrite("artifacts/signed.zip", swappedCode)
	w.changeTable(func(tables map[string]any) {
		in := func(key string) any {
			return map[string]any{"s3": map[string]string{"bucketName": "artifacts", "key": key}}
		}
		tables["signingJobs"] = map[string]any{"job": map[string]any{"source": in(source), "signedObject": in("signed.zip")}}
	})
}

func TestAPolicyWithoutTheNewActionsKeepsWorking(t *testing.T) {
	for _, c := range []struct{ from, deny, action string }{
		{"code-s3-overwritten", "s3", "s3:GetObjectVersion"},
		{"code-s3-swapped-refreshed", "s3:GetObject", "s3:GetObject"},
		{"code-image-tag-moved", "ecr:DescribeImages", "ecr:DescribeImages"},
		{"code-clean-healthy", "ecr:BatchGetImage", "ecr:BatchGetImage"},
	} {
		t.Run(c.deny, func(t *testing.T) {
			t.Parallel()
			w := caseWorkspace(t, c.from)
			w.aws.SetOptions(fakeaws.Options{Deny: []string{c.deny}})
			out := w.audit(withConfig...)
			out.want(t, 0)
			out.wantSkipped(t, c.action)
			newLineChecker(t, "json").check(out.stdout)
			doctor := w.run(append([]string{"doctor"}, w.configure(oneStack)...)...)
			if wantText(t, doctor.stdout, "Allow "+c.action); doctor.status != 0 {
				t.Errorf("doctor fails:\n%s", doctor.stdout)
			}
		})
	}
}

func TestAnOutageIsNoRefusal(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "code-image-deleted-under-alias")
	w.changeTable(func(tables map[string]any) {
		tables["refusals"] = map[string]any{"ecr:DescribeImages": []any{501, "NotImplemented", "not today", ""}}
	})
	w.audit(stateOnly...).want(t, 3,
		"unverified unknown medium aws_lambda_alias.stable function_version", "unverified unknown medium aws_lambda_function.api image_uri")
}

func TestWhatTheCodeChecksCost(t *testing.T) {
	for name, want := range map[string]string{
		// Three functions in two repositories, one of them under an index; one object, which is gone.
		"code-clean-healthy":             "2 1 1 0",
		"code-image-tag-moved":           "1 0 0 0",
		"code-image-deleted-under-alias": "1 0 0 0",
		"code-s3-overwritten":            "0 0 2 2",
		"code-local-package-no-hash":     "0 0 0 0",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := caseWorkspace(t, name)
			w.audit(withConfig...)
			calls := w.aws.Stats().Calls
			if got := fmt.Sprint(calls["ecr:DescribeImages"], calls["ecr:BatchGetImage"], calls["s3:HeadObject"], calls["s3:GetObject"]); got != want {
				t.Errorf("%s listings, pulls, heads and downloads, want %s", got, want)
			}
		})
	}
}

func TestOtherCodeEndsOnlyWithARepair(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "code-s3-swapped-refreshed")
	w.configure(oneStack)
	d := w.startDaemon()
	d.want("opened " + otherCode)
	d.stop(syscall.SIGTERM)
	d = w.startDaemon()
	d.want()
	if downloads := w.aws.Stats().Calls["s3:GetObject"]; downloads != 1 {
		t.Errorf("%d downloads of one object", downloads)
	}

	w.aws.SetOptions(fakeaws.Options{Deny: []string{"s3"}})
	d.want()
	w.upload(homePlace, nil)
	w.aws.SetOptions(fakeaws.Options{})
	d.want()

	w.upload(homePlace, map[string]string{"artifacts/orders-7.zip": "orders build 7"})
	d.want() // Otherwise a pass might miss the object, and still see the function's new code.
	w.edit("live.json", packageDigest(swappedCode), packageDigest("orders build 7"))
	d.want("changed drift aws_lambda_function.orders code_sha256")
	w.rewriteState(packageDigest(swappedCode), packageDigest("orders build 7"))
	d.want("resolved drift aws_lambda_function.orders code_sha256 mended")

	// By its date this object is older than the function, but the daemon saw which of them moved.
	w.upload(homePlace, map[string]string{"artifacts/orders-7.zip": "orders build 8"})
	if opened := d.want("opened " + otherCode)[0]; opened.Severity != "medium" {
		t.Errorf("an overwritten object is %s", opened.Severity)
	}
	w.upload(homePlace, map[string]string{"artifacts/orders-7.zip": "orders build 7"})
	d.want("resolved " + otherCode + " mended")
}

func TestPackageBucketsAreNamedInThePolicy(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, inputsDir)
	if plain := w.run("iam-policy").stdout; strings.Contains(plain, "s3:") || !strings.Contains(plain, "ecr:DescribeImages") {
		t.Errorf("without a bucket, the policy is\n%s", plain)
	}
	wantText(t, w.run("iam-policy", "--package-bucket", "artifacts").stdout,
		":::artifacts/*", "s3:GetObjectVersion", "s3:ListBucketVersions", "signer:DescribeSigningJob")
}

func TestAFetchedRepositoryHasOnlyTheStatesBucketRead(t *testing.T) {
	t.Parallel()
	w := caseWorkspace(t, "code-s3-swapped-refreshed")
	repository := gittest.New(t)
	asked := func(repo string) (calls int) {
		repository.Commit(map[string]string{"main.tf": string(w.read("main.tf")), "terraform.tfstate": string(w.read("terraform.tfstate")), "run": repo})
		before := w.aws.Stats().Calls["s3:HeadObject"]
		w.audit("--repo", repo)
		return w.aws.Stats().Calls["s3:HeadObject"] - before
	}
	inOwn := asked("file://" + repository.Dir)
	w.edit("main.tf", `"artifacts"`, `"elsewhere"`)
	if fetched, local := asked("file://"+repository.Dir), asked(repository.Dir); inOwn == 0 || fetched >= local {
		t.Errorf("%d calls for the state's bucket; for another, %d if fetched and %d if local", inOwn, fetched, local)
	}
}
