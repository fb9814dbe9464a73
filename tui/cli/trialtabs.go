package cli

import (
	"crosscheck/runner/box"
	"crosscheck/tui/console"
	"crosscheck/witness"
)

func trialTabs(*box.Box, witness.Actor, bool) []console.Tab { return nil }
