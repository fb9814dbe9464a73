//go:build unix

package command

import (
	"context"
	"os/exec"
	"strconv"
)

// guard ends cmd's whole process group if Crosscheck is killed, which closes the pipe that the guard reads.
// Where there is no shell to run it, only tieToParent holds.
func guard(cmd *exec.Cmd) (release func()) {
	const script = `read -r _; kill -s TERM -- "-$0" && sleep 3 && kill -s KILL -- "-$0"`
	ctx, cancel := context.WithCancel(context.Background())
	watcher := exec.CommandContext(ctx, "/bin/sh", "-c", script, strconv.Itoa(cmd.Process.Pid))
	detach(watcher)
	if _, err := watcher.StdinPipe(); err != nil || watcher.Start() != nil {
		return cancel
	}
	return func() {
		cancel()
		_ = watcher.Wait() // it was killed
	}
}
