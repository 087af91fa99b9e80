package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/tfwitness/tfwitness/internal/audit"
	"github.com/tfwitness/tfwitness/internal/terraform"
	"github.com/tfwitness/tfwitness/internal/terraform/eval"
)

// stack says where a located state's witnesses come from.
func (f *Finder) stack(ctx context.Context, l *located) audit.Stack {
	s := audit.Stack{Name: l.name, Named: l.stack.Name != "" || l.repository != nil, PlanName: l.stack.Plan}
	if l.err != nil {
		s.State = func(context.Context) (*terraform.State, error) { return nil, l.err }
		return s
	}
	s.State = func(ctx context.Context) (*terraform.State, error) { return f.read(ctx, l) }
	if l.source.Repeatable() {
		s.Reread = s.State
	}
	if l.stack.Plan != "" {
		s.Plan = func() ([]byte, error) { return terraform.ReadPlanFile(l.stack.Plan) }
	}
	s.Evidence = f.evidence(l)
	if l.repository == nil {
		if s.Config, s.ConfigErr = f.configuration(l); l.unit != nil && l.unit.lazy != nil {
			s.Locate = func() (eval.Options, error) {
				options, err := l.unit.lazy()
				options.Workspace, options.Variables = s.Config.Workspace, s.Config.Variables
				return options, err
			}
		}
		return s
	}
	s.State = func(context.Context) (*terraform.State, error) { return l.state, l.readErr }
	s.Config, s.Stale, s.Unpaired, s.Pinned = l.options, l.repository.stale, l.unpaired, l.repository.commit != nil
	if l.unit != nil && l.unit.wrapped != nil && l.state != nil {
		s.Locate = func() (eval.Options, error) { return l.completed(ctx) }
	}
	if s.Warnings = slices.Clone(l.variant.warnings); l.gap != "" {
		s.Warnings = append(s.Warnings, l.gap)
	}
	return s
}

// configuration is that of an entry which names it. Without a dir, a saved plan may still bring one.
func (f *Finder) configuration(l *located) (options eval.Options, err error) {
	if options.Environ = f.options.Environ; l.unit != nil {
		options, err = l.unit.config, l.unit.err
	}
	switch options.Workspace = l.source.Workspace; {
	case l.matched:
		options.Workspace = cmp.Or(options.Workspace, defaultWorkspace)
	case options.Workspace == "":
		options.Workspace = cmp.Or(l.stack.Workspace, f.options.getenv("TF_WORKSPACE"))
	}
	origin := ""
	if l.stack.Name != "" {
		origin = "stack variable"
	}
	for _, v := range l.stack.Variables {
		options.Variables = append(options.Variables, assignment(v, options.Workspace, origin))
	}
	return options, err
}

func (f *Finder) read(ctx context.Context, l *located) (*terraform.State, error) {
	defer f.options.Fetched()
	state, err := l.source.Read(ctx, f.states)
	if l.stack.State == "" && errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; run `terraform init` in the root module, or say where the state is", err)
	}
	return state, err
}

func (l *located) origin() Origin {
	origin := Origin{State: l.source.Name, VarFiles: l.files}
	if l.unit != nil {
		origin.Dir = l.unit.dir
	}
	if commit := l.repository.commit; commit != nil {
		origin.Commit = commit.Hash
	}
	return origin
}
