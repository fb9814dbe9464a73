package observe

import (
	"cmp"
	"context"
	"strings"

	"crosscheck/runner/command"
	"crosscheck/scenarios"
	"crosscheck/witness/value"
)

func (s *Set) command(ctx context.Context, o scenarios.Observer) (read value.Value, opaque bool, err error) {
	output, err := command.Output(ctx, cmp.Or(o.Dir, s.Dir), o.Argv)
	if parsed, parseErr := value.Parse([]byte(output)); parseErr == nil {
		return parsed, false, err
	}
	return value.Text(strings.TrimSpace(output)), true, err
}
