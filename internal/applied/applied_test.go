package applied

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
	"github.com/tfwitness/tfwitness/internal/judge"
	"github.com/tfwitness/tfwitness/internal/resource"
	"github.com/tfwitness/tfwitness/internal/resource/ecr"
	"github.com/tfwitness/tfwitness/internal/source/git"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

const address = "aws_ecr_repository.app"

// source has the edit if mutability is IMMUTABLE. The state and AWS hold MUTABLE, and the release "held".
func source(mutability, release, more string) string {
	return fmt.Sprintf("provider \"aws\" {}\nresource \"aws_ecr_repository\" \"app\" {\n name = \"app\"\n image_tag_mutability = %q\n tags = { Release = %s }\n%s\n}",
		mutability, release, more)
}

var (
	before, withEdit   = source("MUTABLE", `"old"`, ""), source("IMMUTABLE", `"old"`, "")
	released, bothMade = source("MUTABLE", `"held"`, ""), source("IMMUTABLE", `"held"`, "")
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func configOf(text string) eval.Options {
	return eval.Options{FS: fstest.MapFS{"main.tf": {Data: []byte(text)}}, Dir: "."}
}

func editIn(options eval.Options) Edit {
	read := func(ref collectors.Ref) collectors.Reply {
		body := `{"repositoryName":"app","imageTagMutability":"MUTABLE"}`
		if ref.Kind == collectors.RepositoryTags {
			body = `{"tags":[{"Key":"Release","Value":"held"}]}`
		}
		return collectors.Reply{Status: collectors.Found, Body: []byte(body)}
	}
	tags := map[string]any{"Release": "held"}
	inputs := resource.Inputs{
		Object: resource.Object{Ref: collectors.Ref{Kind: collectors.Repository, Name: "app"}},
		State:  resource.Attributes{"name": "app", "image_tag_mutability": "MUTABLE", "tags": tags, "tags_all": tags},
	}
	under := func(config *resource.Configured) *resource.Witnesses {
		inputs.Config = config
		return must(ecr.Repository.Project(inputs, read))
	}
	found, _ := must(eval.Load(options)).Resource(address)
	return Edit{Witnesses: under(&resource.Configured{Resource: found}), Address: address, Path: compare.Keys("image_tag_mutability"), Under: under}
}

// repository is written without the git program.
type repository struct {
	*gogit.Repository
	dir string
	// loads counts the commits that were evaluated.
	commits, loads int
}

func newRepository(t *testing.T) *repository {
	dir := filepath.Join(t.TempDir(), "infra")
	return &repository{Repository: must(gogit.PlainInit(dir, true)), dir: dir}
}

func (r *repository) store(encode func(plumbing.EncodedObject) error) plumbing.Hash {
	encoded := r.Storer.NewEncodedObject()
	return must(r.Storer.SetEncodedObject(must(encoded, encode(encoded))))
}

// commit holds one main.tf, or none for "".
func (r *repository) commit(text string, parents ...plumbing.Hash) plumbing.Hash {
	tree := &object.Tree{}
	if text != "" {
		tree.Entries = []object.TreeEntry{{Name: "main.tf", Mode: filemode.Regular, Hash: r.store(func(blob plumbing.EncodedObject) error {
			blob.SetType(plumbing.BlobObject)
			_, err := must(blob.Writer()).Write([]byte(text))
			return err
		})}}
	}
	r.commits++
	return r.store((&object.Commit{Message: fmt.Sprint(r.commits), TreeHash: r.store(tree.Encode), ParentHashes: parents}).Encode)
}

// line commits one text after another, and gives the commits.
func (r *repository) line(texts ...string) (all []plumbing.Hash) {
	for _, text := range texts {
		all = append(all, r.commit(text, all[max(0, len(all)-1):]...))
	}
	return all
}

func (r *repository) history(head plumbing.Hash) *History {
	commit := must(git.Open(r.dir, head.String()))
	return &History{Head: func() *git.Commit { return commit }, Memo: &Memo{}, Config: func(_ context.Context, files fs.FS) (eval.Options, error) {
		r.loads++
		_, err := fs.Stat(files, "main.tf")
		return eval.Options{FS: files, Dir: "."}, err
	}}
}

func prove(t *testing.T, evidence Evidence, options eval.Options) (*judge.Proof, string) {
	prover := NewProver(t.Context(), evidence, &terraform.State{})
	proof := prover.Prove(editIn(options))
	return proof, strings.Join(prover.Warnings(), "\n")
}

func TestWhatALineOfCommitsProves(t *testing.T) {
	t.Parallel()
	const ignoring = "lifecycle { ignore_changes = [tags] }"
	for name, c := range map[string]struct {
		commits []string
		// edit is the place of the edit's commit if it is proved, and otherwise 0.
		edit int
	}{
		"a later value":                         {[]string{"", before, withEdit, bothMade}, 2},
		"a value that has been replaced since":  {[]string{before, bothMade, source("IMMUTABLE", `"next"`, "")}, 1},
		"an earlier value":                      {[]string{before, released, bothMade}, 0},
		"a value that returns":                  {[]string{released, before, bothMade}, 0},
		"a value under ignore_changes":          {[]string{before, source("IMMUTABLE", `"held"`, ignoring)}, 0},
		"a value that was under ignore_changes": {[]string{source("MUTABLE", `"old"`, ignoring), bothMade}, 0},
		"a value that was unknown":              {[]string{source("MUTABLE", "timestamp()", ""), bothMade}, 0},
		"a commit that cannot be parsed":        {[]string{"resource {", before, bothMade}, 0},
		"no commit that asked for what AWS has": {[]string{"", withEdit, bothMade}, 0},
	} {
		r := newRepository(t)
		commits := r.line(c.commits...)
		proof, warnings := prove(t, Evidence{History: r.history(commits[len(commits)-1])}, configOf(c.commits[len(commits)-1]))
		if (proof == nil) != (c.edit == 0) || warnings != "" || proof != nil && (proof.Basis != judge.ByHistory || proof.Commit != commits[c.edit].String() || proof.Witness != "tags") {
			t.Errorf("%s: %+v %s", name, proof, warnings)
		}
	}
}

func TestAMergeProvesOnlyAValueThatNoBranchHadWithoutTheEdit(t *testing.T) {
	t.Parallel()
	for other, proved := range map[string]bool{before: true, released: false} {
		r := newRepository(t)
		start := r.commit(before)
		edit := r.commit(withEdit, start)
		proof, _ := prove(t, Evidence{History: r.history(r.commit(bothMade, r.commit(other, start), edit))}, configOf(bothMade))
		if (proof != nil) != proved || proved && proof.Commit != edit.String() {
			t.Errorf("%+v after a merge with\n%s", proof, other)
		}
	}
}

func TestAShallowCloneProvesNothingAndSaysSo(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	history := r.history(r.commit(bothMade, r.commit(before, plumbing.ComputeHash(plumbing.CommitObject, []byte("not fetched")))))
	if proof, warnings := prove(t, Evidence{History: history}, configOf(bothMade)); proof != nil || !strings.Contains(warnings, "shallow") {
		t.Errorf("%+v %s", proof, warnings)
	}
	if proof, warnings := prove(t, Evidence{History: history, Declared: true}, configOf(bothMade)); proof == nil || proof.Basis != judge.ByUser || warnings != "" {
		t.Errorf("with the user's word: %+v %s", proof, warnings)
	}
}

func TestARevisionIsEvaluatedOnceAndAnAnswerKeptWhileItIsAskedFor(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	history := r.history(r.line(before, before, bothMade, bothMade, bothMade)[4])
	for pass, want := range []int{2, 2, 4} {
		if proof, _ := prove(t, Evidence{History: history}, configOf(bothMade)); proof == nil || r.loads != want {
			t.Errorf("pass %d: %+v after %d evaluations, want %d", pass, proof, r.loads, want)
		}
		for range pass + 1 {
			history.Memo.Sweep()
		}
	}
}

func TestWhatARunProves(t *testing.T) {
	t.Parallel()
	byVariable := configOf(strings.Replace(withEdit, `"IMMUTABLE"`, "var.mutability", 1) + "\nvariable \"mutability\" {}")
	byVariable.Inputs = []eval.Input{{Name: "mutability", Value: "IMMUTABLE", Assumes: []string{WorkspaceVariables + "mutability"}}}
	for name, c := range map[string]struct {
		ran    eval.Options
		err    error
		proved bool
	}{
		"it had the edit":                  {ran: configOf(withEdit), proved: true},
		"it lacked the edit":               {ran: configOf(before)},
		"a variable that may have changed": {ran: byVariable},
		"its files are gone":               {err: errors.New("archived")},
	} {
		run := &Run{ID: "run-1", Config: func(context.Context) (eval.Options, error) { return c.ran, c.err }}
		proof, warnings := prove(t, Evidence{Run: run}, configOf(withEdit))
		if (proof != nil) != c.proved || c.proved && (proof.Basis != judge.ByRun || proof.Run != run.ID) || strings.Contains(warnings, "archived") != (c.err != nil) {
			t.Errorf("%s: %+v %s", name, proof, warnings)
		}
	}
}

func TestNothingProvesAnEditInAFloatingModule(t *testing.T) {
	t.Parallel()
	floating := configOf(withEdit)
	floating.Assumes = []string{"terraform.source@1.4.0"}
	if proof, _ := prove(t, Evidence{Declared: true}, floating); proof != nil {
		t.Errorf("%+v", proof)
	}
}
