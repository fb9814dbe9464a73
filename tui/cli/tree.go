package cli

import "github.com/spf13/cobra"

// Tree returns a fresh tree of every command, for the reference and the docs' examples to be held to.
func Tree() *cobra.Command { return (&app{}).commands() }
