package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// addHelpCommands adds the commands that describe the others. Cobra would add
// help and completion by itself, but without examples.
func addHelpCommands(root *cobra.Command) {
	root.AddCommand(manCommand())
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	examples := map[string]string{
		"help":       "  tfwitness help audit",
		"completion": "  source <(tfwitness completion bash)",
		"bash":       "  source <(tfwitness completion bash)",
		"zsh":        "  source <(tfwitness completion zsh)",
		"fish":       "  tfwitness completion fish | source",
		"powershell": "  tfwitness completion powershell | Out-String | Invoke-Expression",
	}
	for _, cmd := range root.Commands() {
		for _, one := range append([]*cobra.Command{cmd}, cmd.Commands()...) {
			if example, builtIn := examples[one.Name()]; builtIn {
				one.Example = example
			}
		}
	}
}

func manCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "man DIR",
		Short:   "Write a man page for each command into a directory",
		Example: "  tfwitness man /usr/local/share/man/man1",
		Hidden:  true,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root := cmd.Root()
			root.DisableAutoGenTag = true
			return doc.GenManTree(root, &doc.GenManHeader{Source: "tfwitness " + version(), Manual: "tfwitness manual"}, args[0])
		},
	}
}
