package browser

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

// startWatched needs no watcher here: the browser leaves when its pipe closes, and the next launch sweeps its folder.
func startWatched(browser *exec.Cmd, commands, responses *os.File, _ string, start func() error) (dismiss func(), err error) {
	handles := []syscall.Handle{syscall.Handle(commands.Fd()), syscall.Handle(responses.Fd())}
	for _, handle := range handles {
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return nil, err
		}
	}
	browser.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: handles}
	browser.Args = append(browser.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", handles[0], handles[1]))
	return func() {}, start()
}

func (p *process) kill() { _ = p.cmd.Process.Kill() }

// lockFile fails while another holds the file, because an open file cannot be removed.
func lockFile(path string) (*os.File, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return os.Create(path)
}

// Each user has a temporary folder of their own.
func ours(os.FileInfo) bool { return true }
