//go:build unix

package browser

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// watcherScript learns the browser's process group, then waits for its input to end, which happens however we die.
// The browser leaves by itself when its pipe closes, and gets two seconds to save a profile.
const watcherScript = `
trap '' HUP INT TERM
if read -r group; then
	read -r _
	tries=0
	while [ $tries -lt 20 ] && kill -s 0 -- "-$group"; do sleep 0.1; tries=$((tries + 1)); done
	kill -s KILL -- "-$group"
fi
rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }`

// startWatched starts the browser in a process group of its own, since its program may be a wrapper script,
// beside a watcher that ends the group and removes scratch if we are killed.
func startWatched(browser *exec.Cmd, commands, responses *os.File, scratch string,
	start func() error) (dismiss func(), err error) {
	watcher := exec.Command("/bin/sh", "-c", watcherScript, "crosscheck-watcher", scratch)
	watcher.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := watcher.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := watcher.Start(); err != nil {
		return nil, err
	}
	dismiss = func() {
		_ = watcher.Process.Kill()
		_ = watcher.Wait()
	}
	browser.ExtraFiles = []*os.File{commands, responses}
	browser.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := start(); err != nil {
		dismiss()
		return nil, err
	}
	fmt.Fprintln(lifeline, browser.Process.Pid)
	return dismiss, nil
}

func (p *process) kill() { _ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) }

// lockFile fails while another holds the file.
func lockFile(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func ours(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
