package cli

import (
	"crosscheck/runner/box"
	"crosscheck/tui/console"
	"crosscheck/witness"
)

func claimTabs(*box.Box, witness.Actor, bool) []console.Tab { return nil }
