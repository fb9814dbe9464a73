package command_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"crosscheck/runner/command"
)

// leaveChild prints the id of a grandchild that has no parent, session or environment in common with the command.
const leaveChild = `trap '' TERM; (setsid env -i sh -c 'sleep 60 & echo $!; wait' &) | head -n 1; `

func childOf(t *testing.T, output io.Reader) (id int) {
	t.Helper()
	if _, err := fmt.Fscanln(bufio.NewReader(output), &id); err != nil {
		t.Fatal(err)
	}
	return id
}

func alive(id int) bool { return syscall.Kill(id, 0) == nil }

func TestADetachedChildEndsWithItsCommand(t *testing.T) {
	for ending, want := range map[string]string{"exit 3": "exit status 3", "sleep 60": "exit status 137"} {
		ctx, cancel := context.WithCancel(t.Context())
		cmd := exec.CommandContext(ctx, "sh", "-c", leaveChild+ending)
		output, written := io.Pipe()
		cmd.Stdout, cmd.WaitDelay = written, 50*time.Millisecond
		ended := make(chan error)
		go func() { ended <- command.RunAlone(cmd) }()
		child := childOf(t, output)
		if ending == "sleep 60" {
			cancel()
		}
		if err := <-ended; err == nil || err.Error() != want || alive(child) {
			t.Errorf("%s gives %v, and its child lives: %v", ending, err, alive(child))
		}
		cancel()
	}
}

func TestADetachedChildEndsWhenCrosscheckIsKilled(t *testing.T) {
	if os.Getenv("HOLD_A_COMMAND") != "" {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", leaveChild+"sleep 60")
		cmd.Stdout = os.Stdout
		t.Fatal(command.RunAlone(cmd))
	}
	holder := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	holder.Env = append(os.Environ(), "HOLD_A_COMMAND=1")
	output, err := holder.StdoutPipe()
	if err := errors.Join(err, holder.Start()); err != nil {
		t.Fatal(err)
	}
	child := childOf(t, output)
	_ = holder.Process.Kill()
	_, _ = io.Copy(io.Discard, output) // the reaper has it open until its work is done
	_ = holder.Wait()
	if alive(child) {
		t.Error("the child lives")
	}
}

func TestACommandGetsNoSecretOfCrosschecks(t *testing.T) {
	t.Setenv("CROSSCHECK_TOKEN", "withheld")
	t.Setenv("CROSSCHECK_REVIEW_KEY", "withheld")
	t.Setenv("DATABASE_URL", "passed-on")
	got, err := command.Output(t.Context(), t.TempDir(), []string{"env"})
	if err != nil || strings.Contains(got, "withheld") || !strings.Contains(got, "passed-on") {
		t.Errorf("the error is %v, and a secret was passed on: %v", err, strings.Contains(got, "withheld"))
	}
}
