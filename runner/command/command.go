// Package command runs the programs that a scenario or a trial names. No shell reads their arguments.
package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// MaxOutputBytes is the most output that is read.
const MaxOutputBytes = 16 << 20

// Output runs argv in dir and returns its standard output. A failure's error quotes its standard error.
func Output(ctx context.Context, dir string, argv []string) (string, error) {
	var stdout cappedBuffer
	var stderr tailBuffer
	cmd := prepare(ctx, dir, argv)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	defer keepThread()()
	switch err := failure(argv, cmd.Run(), &stderr); {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s: %w", argv[0], ctx.Err())
	case stdout.overflowed:
		return "", fmt.Errorf("%s printed more than %d MB", argv[0], MaxOutputBytes>>20)
	case err != nil:
		return "", err
	default:
		return stdout.kept.String(), nil
	}
}

func prepare(ctx context.Context, dir string, argv []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(cmd.Environ(), IsSecret)
	// A child that it leaves behind may keep the pipes open.
	cmd.WaitDelay = 200 * time.Millisecond
	detach(cmd)
	tieToParent(cmd)
	return cmd
}

// IsSecret reports whether an entry of the environment holds a credential of Crosscheck's, which no command gets.
func IsSecret(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"CROSSCHECK_TOKEN", "CROSSCHECK_WEBHOOK", "CROSSCHECK_REVIEW_KEY",
		"CROSSCHECK_STORE_PASSWORD"}, name)
}

func failure(argv []string, err error, stderr *tailBuffer) error {
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return fmt.Errorf("%s: %w %s", argv[0], err, strings.TrimSpace(strings.ToValidUTF8(string(stderr.kept), "")))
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

// tailBuffer keeps the end of what is written, where a program says why it failed.
type tailBuffer struct{ kept []byte }

func (b *tailBuffer) Write(data []byte) (int, error) {
	const keptBytes = 300
	b.kept = append(b.kept, data[max(0, len(data)-keptBytes):]...)
	b.kept = b.kept[max(0, len(b.kept)-keptBytes):]
	return len(data), nil
}
