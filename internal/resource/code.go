package resource

import "slices"

// codeInputs are the attributes whose change makes the provider upload code.
var codeInputs = []string{"source_code_hash", "filename", "s3_object_version", "s3_key", "s3_bucket"}

// codeLayouts gives a type with a deployment package its two layouts. From
// provider 5.51.0 on, the state has AWS's digest in code_sha256, and
// source_code_hash only echoes the configuration. Before, source_code_hash had it.
func codeLayouts(t Type, digestPath string, declared ...fields) *Type {
	digest := func(name string) fields {
		return text(name).from(digestPath).generated().guarded().
			setVia(append(slices.Clone(codeInputs), "image_uri")...).following("image_uri")
	}
	declared = append(declared, input(codeInputs[1:]...), output("source_code_size"))
	t.layout = newLayout(append(slices.Clone(declared), digest("code_sha256"), input("source_code_hash"))...)
	t.olderLayout = newLayout(append(slices.Clone(declared), digest("source_code_hash"))...)
	t.adjust = withPackageDigest
	return &t
}

// withPackageDigest lets the local package speak for the configuration, but
// only where source_code_hash is its digest: that may be any trigger string.
func withPackageDigest(p *projection, attributes Attributes) Attributes {
	if p.side != configSide || attributes.Get("code_sha256") != nil {
		return attributes
	}
	var digest any
	if hash, filename := attributes.Text("source_code_hash"), attributes.Text("filename"); hash != "" && filename != "" {
		if local, ok := p.config.Digest(filename); ok && local == hash {
			digest = attributes["source_code_hash"]
		}
	}
	if _, has := p.state["code_sha256"]; has {
		return attributes.with("code_sha256", digest)
	}
	return attributes.with("source_code_hash", digest)
}

// signature declares what Signer adds to a package. It changes with the code.
func signature(prefix string) fields {
	return slices.Concat(
		text("signing_job_arn").from(prefix+"SigningJobArn"),
		text("signing_profile_version_arn").from(prefix+"SigningProfileVersionArn"),
	).recorded().guarded().following("code_sha256", "source_code_hash")
}
