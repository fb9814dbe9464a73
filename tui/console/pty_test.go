//go:build unix

package console_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"

	"crosscheck/tui/console"
)

const onPty = "CONSOLE_TEST_ON_PTY"

// The pty answers no query, as a dumb link or a recorder does not.
func TestOnARealTerminalNoAnswerIsAwaitedAndTheCodeApproves(t *testing.T) {
	if os.Getenv(onPty) != "" {
		s := newSite(t.Context())
		s.checkout()
		err := console.Run(t.Context(), console.Options{Feed: s, Controls: s, Operator: alice, Input: os.Stdin, Output: os.Stdout, Environ: os.Environ()})
		fmt.Println("ruling:", next(t, s.rulings).Decision, err)
		return
	}
	t.Parallel()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout="+patience.String())
	child.Env = []string{onPty + "=1", "TERM=xterm-256color"}
	terminal, err := pty.StartWithSize(child, &pty.Winsize{Cols: 80, Rows: 24})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	var seen strings.Builder
	output := bufio.NewReader(terminal)
	after := func(text, keys string) {
		t.Helper()
		for !strings.HasSuffix(seen.String(), text) {
			b, err := output.ReadByte()
			if err != nil {
				t.Fatalf("waited for %q in %q", text, seen.String())
			}
			seen.WriteByte(b)
		}
		if _, err := io.WriteString(terminal, keys); keys != "" && err != nil {
			t.Fatal(err)
		}
	}
	after("1 waiting", "a")
	after("and press Enter to approve", "")
	after("approve", codeLine.FindStringSubmatch(seen.String())[1]+enter)
	after("Approved", "q")
	after("ruling: approved <nil>", "")
	if err := child.Wait(); err != nil {
		t.Error(err)
	}
	for _, query := range []string{"\x1b]11;?", "\x1b[6n"} {
		if strings.Contains(seen.String(), query) {
			t.Errorf("the terminal was asked %q", query)
		}
	}
}
