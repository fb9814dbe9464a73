package command

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// reaperName is the name under which this program runs as a reaper: the parent of one command, to which the kernel
// also gives every orphan among that command's descendants, whatever group or session they have moved to.
const reaperName = "crosscheck-reaper"

// Any program that can start a reaper must be able to be one, a test too.
func init() {
	if len(os.Args) > 3 && os.Args[0] == reaperName {
		grace, _ := time.ParseDuration(os.Args[1])
		os.Exit(reap(grace, os.Args[2], os.Args[3:]))
	}
}

// underReaper makes all of cmd's descendants end with it, and with Crosscheck.
func underReaper(cmd *exec.Cmd) {
	const self = "/proc/self/exe"
	if _, err := os.Stat(self); err != nil {
		return
	}
	cmd.Path, cmd.Args = self, append([]string{reaperName, cmd.WaitDelay.String(), cmd.Path}, cmd.Args...)
	// The reaper must outlast the command's own time to end.
	cmd.WaitDelay += 2 * time.Second
}

// reap runs a command to its end, or until grace after a SIGTERM, ends all that it left, and returns its exit code.
func reap(grace time.Duration, path string, argv []string) int {
	const cannotRun, signalled = 127, 128
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGTERM)
	cmd := &exec.Cmd{Path: path, Args: argv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true}}
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // where it is refused, the command's group still ends
	if err := cmd.Start(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return cannotRun
	}
	go func() {
		<-asked
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		time.Sleep(grace)
		sweep(cmd)
	}()
	var status syscall.WaitStatus
	for {
		if id, err := syscall.Wait4(-1, &status, 0, nil); id == cmd.Process.Pid || errors.Is(err, syscall.ECHILD) {
			break
		}
	}
	sweep(cmd)
	// Each child that dies leaves its own to the reaper.
	for killChildren() {
		_, _ = syscall.Wait4(-1, nil, 0, nil)
	}
	if status.Signaled() {
		return signalled + int(status.Signal())
	}
	return status.ExitStatus()
}

// killChildren reports whether this process had a child that it could kill.
func killChildren() (killed bool) {
	parent := fmt.Sprintf("\nPPid:\t%d\n", os.Getpid())
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if status, _ := os.ReadFile(process + "/status"); strings.Contains(string(status), parent) {
			id, err := strconv.Atoi(filepath.Base(process))
			killed = err == nil && syscall.Kill(id, syscall.SIGKILL) == nil || killed
		}
	}
	return killed
}
