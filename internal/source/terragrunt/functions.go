package terragrunt

import (
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfwitness/tfwitness/internal/terraform/eval/funcs"
)

// unknowable are the functions whose answer only the run that called them knew.
var unknowable = []string{
	"run_cmd", "sops_decrypt_file", "get_platform", "get_working_dir",
	"get_aws_account_id", "get_aws_account_alias", "get_aws_caller_identity_arn", "get_aws_caller_identity_user_id",
	"get_terraform_command", "get_terraform_cli_args", "get_terragrunt_source_cli_flag", "get_default_retryable_errors",
	"constraint_check",
}

var commandLists = map[string]string{
	"vars":        "apply console destroy import plan push refresh",
	"locking":     "apply destroy import plan refresh taint untaint",
	"input":       "apply import init plan refresh",
	"parallelism": "apply plan destroy",
}

// table adds Terragrunt's functions to Terraform's, which read files from the directory of the file that calls them.
func (s *scope) table() map[string]function.Function {
	if s.functions != nil {
		return s.functions
	}
	s.functions = funcs.Table(funcs.Env{
		FS: s.paths, Dir: path.Join(".", path.Dir(s.file)), Budget: s.budget, Private: func(name string) bool { return s.private("/" + name) },
		Unknown: func(why string) { s.lastUnknown = strings.ReplaceAll(why, s.paths.checkout+"/", "") },
	})
	for _, name := range unknowable {
		s.functions[name] = define(0, func([]cty.Value) (cty.Value, error) {
			return unknown(name + "() is known only when Terragrunt runs"), nil
		})
	}
	for need, commands := range commandLists {
		s.functions["get_terraform_commands_that_need_"+need] = define(0, func([]cty.Value) (cty.Value, error) {
			var list []cty.Value
			for command := range strings.FieldsSeq(commands) {
				list = append(list, cty.StringVal(command))
			}
			return cty.ListVal(list), nil
		})
	}
	fixed := func(text string) function.Function {
		return onStrings(0, func([]string) (cty.Value, error) { return cty.StringVal(text), nil })
	}
	maps.Copy(s.functions, map[string]function.Function{
		"get_terragrunt_dir":          fixed(s.dir),
		"get_original_terragrunt_dir": fixed(s.unitDir),
		"get_repo_root":               fixed(s.paths.checkout),
		"get_path_from_repo_root":     fixed(relative(s.paths.checkout, s.dir)),
		"get_path_to_repo_root":       fixed(relative(s.dir, s.paths.checkout)),
		"get_parent_terragrunt_dir":   s.ofInclude(func(parent string) string { return parent }),
		"path_relative_to_include":    s.ofInclude(func(parent string) string { return relative(parent, s.dir) }),
		"path_relative_from_include":  s.ofInclude(func(parent string) string { return relative(s.dir, parent) }),
		"find_in_parent_folders":      onStrings(0, s.findInParents),
		"get_env":                     define(1, s.getenv),
		"read_terragrunt_config":      define(1, s.readConfig),
		"read_tfvars_file":            onStrings(1, s.readVariables),
		"mark_as_read":                onStrings(1, func(args []string) (cty.Value, error) { return cty.StringVal(args[0]), nil }),
		"abspath": onStrings(1, func(args []string) (cty.Value, error) {
			return cty.StringVal(resolve(s.unitDir, args[0])), nil
		}),
	})
	return s.functions
}

// define makes a function of some arguments or more, which reach it in any state.
func define(least int, body func([]cty.Value) (cty.Value, error)) function.Function {
	anything := function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true, AllowMarked: true}
	return function.New(&function.Spec{
		Params: slices.Repeat([]function.Parameter{anything}, least), VarParam: &anything,
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return body(args) },
	})
}

// onStrings makes a function that is unknown unless its arguments are known, and keeps their marks.
func onStrings(least int, body func([]string) (cty.Value, error)) function.Function {
	return define(least, func(args []cty.Value) (cty.Value, error) {
		texts := make([]string, len(args))
		for i, arg := range args {
			var known bool
			if texts[i], known = stringOf(arg); !known {
				return cty.DynamicVal.WithSameMarks(args...), nil
			}
		}
		result, err := body(texts)
		if err != nil {
			return cty.NilVal, err
		}
		return result.WithSameMarks(args...), nil
	})
}

// relative takes absolute paths, and leaves out the sign that only one of them may have.
func relative(from, to string) string {
	rel, _ := filepath.Rel(strings.ReplaceAll(from, checkoutSign, ""), strings.ReplaceAll(to, checkoutSign, ""))
	return filepath.ToSlash(rel)
}

// ofInclude makes a function of the directory of an included file, which needs a label only among several.
func (s *scope) ofInclude(answer func(parent string) string) function.Function {
	return onStrings(0, func(labels []string) (cty.Value, error) {
		parent := s.dir
		if len(s.includes) == 1 {
			parent = slices.Collect(maps.Values(s.includes))[0]
		} else if len(s.includes) > 1 {
			if parent = s.includes[strings.Join(labels, "")]; parent == "" {
				return cty.NilVal, errors.New("no include has that label")
			}
		}
		return cty.StringVal(answer(parent)), nil
	})
}

var errNoSuchFile = errors.New("there is no such file")

func (s *scope) findInParents(args []string) (cty.Value, error) {
	name := UnitFile
	if len(args) > 0 && args[0] != "" {
		name = args[0]
	}
	for dir := s.dir; dir != "/"; {
		if dir = path.Dir(dir); s.paths.exists(path.Join(dir, name)) {
			return cty.StringVal(path.Join(dir, name)), nil
		}
	}
	if len(args) > 1 {
		return cty.StringVal(args[1]), nil
	}
	return cty.NilVal, errNoSuchFile
}

// fromEnvironment starts the assumption that get_env makes.
const fromEnvironment = "env."

// getenv answers for a variable that picks the state or the module, since
// nothing could be read otherwise. Any other was the pipeline's to set.
func (s *scope) getenv(args []cty.Value) (cty.Value, error) {
	name, ok := stringOf(args[0])
	if !ok {
		return cty.DynamicVal.WithSameMarks(args[0]), nil
	}
	assumed := fromEnvironment + name
	switch {
	case !s.locating && !slices.Contains(s.settled, assumed):
		return unknown("get_env() reads " + name + " where Terragrunt runs: pass the variables that rest on it with --var"), nil
	case s.repository.Getenv != nil && s.repository.Getenv(name) != "":
		return cty.StringVal(s.repository.Getenv(name)).Mark(assumption(assumed)).Mark(funcs.Sensitive), nil
	case len(args) > 1:
		return args[1].Mark(assumption(assumed)), nil
	case s.repository.Getenv == nil:
		return unknown("a fetched repository may not read " + name + " with get_env(): clone it, and name the directory"), nil
	}
	return unknown("get_env() reads " + name + ", which is not set: export it"), nil
}

func (s *scope) readConfig(args []cty.Value) (cty.Value, error) {
	written, ok := stringOf(args[0])
	if !ok {
		return cty.DynamicVal.WithSameMarks(args[0]), nil
	}
	file := resolve(s.dir, written)
	switch {
	case s.paths.isFile(file):
	case s.paths.exists(file):
		file = path.Join(file, UnitFile)
	case len(args) > 1:
		return args[1].WithSameMarks(args[0]), nil
	default:
		return cty.NilVal, errNoSuchFile
	}
	if s.read[file] == nil {
		s.read[file] = s.lazily(func() cty.Value {
			c, err := s.load(file)
			if err != nil {
				return unknown(err.Error())
			}
			return s.maskOutside(file, c.asValue().force())
		})
	}
	return s.read[file].force().WithSameMarks(args[0]), nil
}

func (s *scope) readVariables(args []string) (cty.Value, error) {
	file := resolve(s.unitDir, args[0])
	values, err := s.variableFile(file)
	if err != nil {
		return unknown(err.Error()), nil // The file may be one that is never committed.
	}
	bare, _ := values.UnmarkDeep()
	encoded, err := ctyjson.Marshal(bare, bare.Type())
	return s.maskOutside(file, cty.StringVal(string(encoded))), err
}

func (r *run) private(absolute string) bool {
	return r.repository.Private != nil && r.repository.Private(r.paths.name(absolute))
}

func (r *run) maskOutside(file string, v cty.Value) cty.Value {
	if r.private(file) {
		return v.Mark(funcs.Sensitive)
	}
	return v
}
