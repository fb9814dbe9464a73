package command

import (
	"context"
	"io"
	"os/exec"
	"runtime"
	"strconv"
	"time"
)

// Serve runs argv in dir until it exits or ctx ends, and then ends all that it has started.
func Serve(ctx context.Context, dir string, argv []string, output io.Writer) error {
	cmd := prepare(ctx, dir, argv)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = output, output, 3*time.Second
	if runtime.GOOS == "windows" {
		// It has no process groups to signal.
		cmd.Cancel = func() error {
			return exec.CommandContext(context.WithoutCancel(ctx), "taskkill", "/T", "/F", "/PID",
				strconv.Itoa(cmd.Process.Pid)).Run()
		}
	}
	return RunAlone(cmd)
}
