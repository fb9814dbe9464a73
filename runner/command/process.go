package command

import (
	"context"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"crosscheck/runner/engine/wake"
)

// Process is a program that runs beside Crosscheck.
type Process struct {
	cmd     *exec.Cmd
	cancel  context.CancelFunc
	exited  chan struct{}
	err     error
	unguard func()
}

// Start starts argv in dir.
func Start(dir string, argv []string) (*Process, error) {
	ctx, cancel := context.WithCancel(context.Background())
	var stderr tailBuffer
	p := &Process{cmd: prepare(ctx, dir, argv), cancel: cancel, exited: make(chan struct{})}
	p.cmd.Stderr = &stderr
	p.cmd.WaitDelay = 3 * time.Second
	askFirst(p.cmd)
	started := make(chan error)
	go func() {
		defer close(p.exited)
		defer keepThread()()
		err := p.cmd.Start()
		if started <- err; err == nil {
			p.err = failure(argv, p.cmd.Wait(), &stderr)
		}
	}()
	if err := <-started; err != nil {
		cancel()
		return nil, err
	}
	p.unguard = sync.OnceFunc(guard(p.cmd))
	return p, nil
}

// Err says how the program failed, if it has.
func (p *Process) Err() error {
	if !wake.Closed(p.exited) {
		return nil
	}
	return p.err
}

// Stop ends the program, and whatever it has left running in its process group.
func (p *Process) Stop() {
	p.cancel()
	<-p.exited
	sweep(p.cmd)
	p.unguard()
}

// RunAlone runs cmd, which has a context, away from the operator's terminal and in a process group that ends with it.
// On Linux so does every descendant that has left the group.
func RunAlone(cmd *exec.Cmd) error {
	detach(cmd)
	tieToParent(cmd)
	askFirst(cmd)
	underReaper(cmd)
	defer keepThread()()
	if err := cmd.Start(); err != nil {
		return err
	}
	defer sweep(cmd)
	return cmd.Wait()
}

// keepThread is for the goroutine that starts a program and waits for it. What tieToParent ties it to is that thread,
// which another goroutine could otherwise take and end.
func keepThread() (release func()) {
	runtime.LockOSThread()
	return runtime.UnlockOSThread
}
