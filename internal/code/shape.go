package code

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/internal/resource"
)

// shape says where a type names its code, and where AWS tells what it holds.
type shape struct {
	// block is the attribute in which awscc nests the inputs.
	block  string
	inputs []string
	// attribute is the one that a difference is reported at.
	attribute string
	// content is the member of AWS's reply that has the digest or, with isText, the document.
	content []string
	isText  bool
}

var packageInputs = []string{"image_uri", "filename", "s3_key", "s3_bucket", "s3_object_version", "source_code_hash", "code_sha256"}

var shapes = map[collectors.Kind]shape{
	collectors.Function:     {block: "code", inputs: packageInputs, content: []string{"CodeSha256"}},
	collectors.LayerVersion: {block: "content", inputs: packageInputs, content: []string{"Content", "CodeSha256"}},
	collectors.Component:    {inputs: []string{"uri"}, attribute: "data", content: []string{"data"}, isText: true},
	collectors.Workflow:     {inputs: []string{"uri"}, attribute: "data", content: []string{"data"}, isText: true},
	collectors.ContainerRecipe: {
		inputs: []string{"dockerfile_template_uri"}, attribute: "dockerfile_template_data", content: []string{"dockerfileTemplateData"}, isText: true,
	},
}

func shapeOf(object resource.Object, state resource.Attributes) (shape, bool) {
	s, has := shapes[object.Kind]
	if _, nested := state[s.block]; !nested {
		s.block = ""
	}
	digest := "code_sha256"
	if _, recorded := state[digest]; !recorded {
		// Providers before 5.51.0 keep AWS's digest here.
		digest = "source_code_hash"
	}
	s.attribute = cmp.Or(s.attribute, s.block, digest)
	// A published version has no code of its own choosing.
	return s, has && (object.Kind != collectors.Function || object.Qualifier == "")
}

// steps leads to an input.
func (s shape) steps(input string) []string {
	if s.block == "" {
		return []string{input}
	}
	return []string{s.block, input}
}

func (s shape) input(attributes resource.Attributes, name string) (text string, unknown bool) {
	return attributes.Text(s.steps(name)...), attributes.Unknown(s.steps(name)...)
}

// object gives the object in S3 that the attributes name. It has no Name if they name none.
func (s shape) object(place collectors.Place, attributes resource.Attributes) (ref collectors.Ref, unknown bool) {
	ref = collectors.Ref{Place: place, Kind: collectors.S3Object}
	if s.isText {
		uri, unknown := s.input(attributes, s.inputs[0])
		if name, inS3 := strings.CutPrefix(uri, "s3://"); inS3 && strings.Contains(strings.Trim(name, "/"), "/") {
			ref.Name = name
		}
		return ref, unknown
	}
	bucket, unknownBucket := s.input(attributes, "s3_bucket")
	key, unknownKey := s.input(attributes, "s3_key")
	version, unknownVersion := s.input(attributes, "s3_object_version")
	if unknown = unknownBucket || unknownKey || unknownVersion; !unknown && bucket != "" && key != "" {
		ref.Name, ref.Qualifier = bucket+"/"+key, version
	}
	return ref, unknown
}

// wantedObject is object for what the configuration asks for. An untrusted one is held to the state's
// bucket, since the owner of another could read in the key whatever the configuration can see.
func (s shape) wantedObject(place collectors.Place, config *resource.Configured, wanted, state resource.Attributes) (ref collectors.Ref, unknown bool) {
	ref, unknown = s.object(place, wanted)
	stated, _ := s.object(place, state)
	if bucket, _, named := strings.Cut(ref.Name, "/"); named && config.Untrusted && !strings.HasPrefix(stated.Name, bucket+"/") {
		return collectors.Ref{}, true
	}
	return ref, unknown
}

// ignored reports whether ignore_changes leaves the code to someone else.
func (s shape) ignored(config *resource.Configured) bool {
	return config.IgnoreAll || slices.ContainsFunc(config.IgnoreChanges, func(steps []string) bool {
		if s.block != "" {
			return steps[0] == s.block && (len(steps) == 1 || slices.Contains(s.inputs, steps[1]))
		}
		return steps[0] == s.attribute || slices.Contains(s.inputs, steps[0])
	})
}
