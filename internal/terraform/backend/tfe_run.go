package backend

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/hashicorp/go-tfe"

	"github.com/tfwitness/tfwitness/internal/archive"
	"github.com/tfwitness/tfwitness/internal/terraform"
)

const maxVariablePages = 50

// Run is the run of HCP Terraform that wrote a state.
type Run struct {
	ID string
	// Dir is the root module's among the files.
	Dir string
	// Whole says that the run applied all of its configuration, to the end.
	Whole bool
	// Variables are the workspace's as they are now, and then the run's own.
	Variables []RunVariable
	// AllVariables is false if the token or the server kept some back.
	AllVariables bool
	// Files downloads the configuration. It stays in memory, since it may hold secrets.
	Files func(context.Context) (fs.FS, error)
}

// RunVariable is a Terraform variable, or one of the environment. A sensitive one has no value.
type RunVariable struct {
	Name, Value                           string
	HCL, Sensitive, Environment, OfTheRun bool
}

// tfeStore is the store of a state in HCP Terraform.
type tfeStore struct {
	store
	workspace tfeWorkspace
	options   Options
}

// Run gives the run that wrote a state from this source, and nil if none did.
func (s Source) Run(ctx context.Context, state *terraform.State) (run *Run, err error) {
	t, ok := s.store.(tfeStore)
	if !ok {
		return nil, nil
	}
	ctx, stop := context.WithTimeoutCause(ctx, silenceTimeout, errSilent)
	defer stop()
	err = t.workspace.call(t.options, func(origin *url.URL, token string) (err error) {
		run, err = t.workspace.run(ctx, origin, token, state)
		return err
	})
	return run, err
}

func (w tfeWorkspace) run(ctx context.Context, origin *url.URL, token string, state *terraform.State) (*Run, error) {
	web := newWebClient(origin, http.Header{"Authorization": {"Bearer " + token}}, &tls.Config{})
	client, err := newTFEClient(origin, token, web)
	if err != nil {
		return nil, err
	}
	hidden := errors.New("the token may not read the workspace's runs")
	workspace, err := client.Workspaces.Read(ctx, w.organization, w.name)
	if err != nil {
		return nil, apiCause(err, hidden)
	}
	version, err := client.StateVersions.ReadCurrent(ctx, workspace.ID)
	switch {
	case err != nil:
		return nil, apiCause(err, hidden)
	case version.Run == nil:
		return nil, nil
	case version.Serial != 0 && uint64(version.Serial) != state.Serial:
		return nil, errors.New("another run has written the state meanwhile")
	}
	written, err := client.Runs.Read(ctx, version.Run.ID)
	if err != nil {
		return nil, apiCause(err, hidden)
	}
	run := &Run{
		ID: printable(written.ID), Dir: path.Join(".", workspace.WorkingDirectory),
		Whole: (written.Status == tfe.RunApplied || written.Status == "") && !written.RefreshOnly && !written.IsDestroy &&
			len(written.TargetAddrs)+len(written.InvokeActionAddrs) == 0,
		Files: func(ctx context.Context) (fs.FS, error) {
			return runFiles(ctx, web, origin, written.ConfigurationVersion)
		},
	}
	if run.Variables, err = listVariables(ctx, client.Variables.ListAll, workspace.ID); err != nil {
		run.Variables, _ = listVariables(ctx, client.Variables.List, workspace.ID) // It lacks the variable sets in any case.
	}
	run.AllVariables = err == nil
	for _, v := range written.Variables {
		if v != nil {
			run.Variables = append(run.Variables, RunVariable{Name: v.Key, Value: v.Value, HCL: true, OfTheRun: true})
		}
	}
	return run, nil
}

func listVariables(ctx context.Context, list func(context.Context, string, *tfe.VariableListOptions) (*tfe.VariableList, error), workspace string) (all []RunVariable, _ error) {
	for page := 1; page <= maxVariablePages; page++ {
		listed, err := list(ctx, workspace, &tfe.VariableListOptions{ListOptions: tfe.ListOptions{PageNumber: page, PageSize: 100}})
		if err != nil {
			return nil, err
		}
		for _, v := range listed.Items {
			all = append(all, RunVariable{Name: v.Key, Value: v.Value, HCL: v.HCL, Sensitive: v.Sensitive, Environment: v.Category == tfe.CategoryEnv})
		}
		if listed.Pagination == nil || listed.NextPage == 0 {
			return all, nil
		}
	}
	return nil, errors.New("the list of variables has no end")
}

var errFilesGone = errors.New("its configuration version is archived, or the token may not download it")

func runFiles(ctx context.Context, web *http.Client, origin *url.URL, version *tfe.ConfigurationVersion) (fs.FS, error) {
	if version == nil || strings.ContainsAny(version.ID, "/.") {
		return nil, errFilesGone
	}
	ctx, stop := context.WithTimeoutCause(ctx, readTimeout, errSilent)
	defer stop()
	body, err := get(ctx, web, origin.ResolveReference(&url.URL{Path: path.Join(tfe.DefaultBasePath, "configuration-versions", version.ID, "download")}))
	if errors.Is(err, statusError(http.StatusNotFound)) {
		return nil, errFilesGone
	} else if err != nil {
		return nil, fmt.Errorf("downloading its configuration: %w", err)
	}
	defer body.Close()
	data, err := archive.ReadAll(download{body, func() {}})
	if err != nil {
		return nil, err
	}
	return archive.Read(data, "tar.gz")
}
