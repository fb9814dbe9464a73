//go:build unix

package command_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"crosscheck/runner/command"
)

func TestAStartedProgramsChildrenEndWhenCrosscheckIsKilled(t *testing.T) {
	const pipeVariable = "GUARD_TEST_PIPE"
	if pipe := os.Getenv(pipeVariable); pipe != "" {
		if _, err := command.Start("", []string{"sh", "-c", `sleep 40 >"$0" &`, pipe}); err != nil {
			t.Fatal(err)
		}
		_, _ = os.Stdout.WriteString("started")
		time.Sleep(time.Minute) // until it is killed
		return
	}
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), pipeVariable+"="+pipe)
	said, _ := parent.StdoutPipe()
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	held, err := os.Open(pipe)
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	_, _ = said.Read(make([]byte, 1))
	_, _ = parent.Process.Kill(), parent.Wait()
	killed := time.Now()
	if _, _ = io.ReadAll(held); time.Since(killed) > 20*time.Second {
		t.Fatal("the child outlived the kill")
	}
}
