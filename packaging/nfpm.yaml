# The .deb and the .rpm. Sources are relative to the tree that packaging/build stages.
name: tfwitness
version: ${VERSION}
arch: ${ARCH}
section: admin
maintainer: ${MAINTAINER}
description: |-
  Report what Terraform's AWS providers hide or fabricate
  tfwitness compares Terraform's state, configuration and plan with the live
  Lambda, ECR and Image Builder objects. Its one write to AWS is to
  delete messages from its own queue.

recommends: [ca-certificates]

deb:
  # The default level takes over twice as long, to save half a percent.
  compression: gzip:6

rpm:
  # Otherwise the package names the machine that built it.
  buildhost: localhost

# No package lists /var/lib/tfwitness or /var/log/tfwitness, so none removes them. systemd makes both.
contents:
  - {src: tfwitness, dst: /usr/bin/tfwitness}
  - {dst: /etc/tfwitness, type: dir}
  - {src: doc/systemd/tfwitness.yaml, dst: /etc/tfwitness/tfwitness.yaml, type: config|noreplace}
  - {src: doc/systemd/*.service, dst: /usr/lib/systemd/system/}
  - {src: doc/systemd/*.timer, dst: /usr/lib/systemd/system/}
  - {src: doc/systemd/sysusers.conf, dst: /usr/lib/sysusers.d/tfwitness.conf}
  - {src: deb/copyright, dst: /usr/share/doc/tfwitness/copyright, packager: deb}
  - {src: deb/changelog.gz, dst: /usr/share/doc/tfwitness/changelog.gz, packager: deb}
  - {src: deb/lintian-overrides, dst: /usr/share/lintian/overrides/tfwitness, packager: deb}
  - {src: doc, dst: /usr/share/doc/tfwitness, type: tree}
  - {src: man/*.1.gz, dst: /usr/share/man/man1/}
  - {src: completions/tfwitness.bash, dst: /usr/share/bash-completion/completions/tfwitness}
  - {src: completions/tfwitness.fish, dst: /usr/share/fish/vendor_completions.d/tfwitness.fish}
  - {src: completions/tfwitness.zsh, dst: /usr/share/zsh/vendor-completions/_tfwitness, packager: deb}
  - {src: completions/tfwitness.zsh, dst: /usr/share/zsh/site-functions/_tfwitness, packager: rpm}

scripts:
  postinstall: scripts/postinstall
  preremove: scripts/preremove
  postremove: scripts/postremove
