// Package command runs the programs that a scenario names. No shell reads their arguments.
package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"crosscheck/witness/escape"
)

// MaxOutputBytes is the most output that is read.
const MaxOutputBytes = 16 << 20

// Output runs argv in dir and returns its standard output. A failure's error quotes its standard error.
func Output(ctx context.Context, dir string, argv []string) (string, error) {
	var stdout, stderr cappedBuffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	// A child that it leaves behind may keep the pipes open.
	cmd.WaitDelay = 200 * time.Millisecond
	detach(cmd)
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s: %w", argv[0], ctx.Err())
	case stdout.overflowed:
		return "", fmt.Errorf("%s printed more than %d MB", argv[0], MaxOutputBytes>>20)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", fmt.Errorf("%s: %w %s", argv[0], err, escape.Clip(strings.TrimSpace(stderr.kept.String()), 300))
	default:
		return stdout.kept.String(), nil
	}
}

type cappedBuffer struct {
	kept       bytes.Buffer
	overflowed bool
}

func (b *cappedBuffer) Write(data []byte) (int, error) {
	if b.overflowed = b.kept.Len()+len(data) > MaxOutputBytes; b.overflowed {
		return 0, bytes.ErrTooLarge
	}
	return b.kept.Write(data)
}
