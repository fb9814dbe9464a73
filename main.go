// Crosscheck lets agents call a site's WebMCP tools, and observes what really changed.
package main

import (
	"os"

	"crosscheck/tui/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
