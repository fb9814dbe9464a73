//go:build unix

package command_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"crosscheck/runner/command"
)

func TestOutput(t *testing.T) {
	for _, c := range []struct {
		argv          []string
		want, failure string
	}{
		{argv: []string{"echo", "$HOME; *"}, want: "$HOME; *\n"},
		{argv: []string{"sh", "-c", "echo half; echo broken >&2; exit 3"}, failure: "exit status 3 broken"},
		{argv: []string{"head", "-c", "20000000", "/dev/zero"}, failure: "more than 16 MB"},
		{argv: []string{"./missing"}, failure: "no such file"},
	} {
		got, err := command.Output(t.Context(), t.TempDir(), c.argv)
		if got != c.want || (err == nil) != (c.failure == "") || err != nil && !strings.Contains(err.Error(), c.failure) {
			t.Errorf("%q gives %.40q and %v", c.argv, got, err)
		}
	}
}

func TestOutputEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := command.Output(ctx, t.TempDir(), []string{"sleep", "3600"}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the error is %v", err)
	}
}
