package cli

import (
	"context"

	"crosscheck/data/ledger"
)

func (s *shared) keepHouse(context.Context, string, *ledger.Ledger) {}
