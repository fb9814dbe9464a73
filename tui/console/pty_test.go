//go:build unix

package console_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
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
		err := console.Run(t.Context(),
			console.Options{Feed: s, Controls: s, Operator: alice, Input: os.Stdin, Output: os.Stdout, Environ: os.Environ()})
		fmt.Println("ruling:", next(t, s.rulings).Decision, err)
		return
	}
	after, end := onTerminal(t)
	after("1 waiting", "a")
	after("approve", codeLine.FindStringSubmatch(after("and press Enter to approve", ""))[1]+enter)
	after("Approved", "q")
	after("ruling: approved <nil>", "")
	seen := end()
	for _, query := range []string{"\x1b]11;?", "\x1b[6n"} {
		if strings.Contains(seen, query) {
			t.Errorf("the terminal was asked %q", query)
		}
	}
}

// onTerminal runs the test again as a child on a pty. after waits for text and then types keys, end waits for the
// child, and both return all that it has written.
func onTerminal(t *testing.T, environ ...string) (after func(text, keys string) string, end func() string) {
	t.Parallel()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout="+patience.String())
	child.Env = slices.Concat(environ, []string{onPty + "=1", "TERM=xterm-256color"})
	terminal, err := pty.StartWithSize(child, &pty.Winsize{Cols: 80, Rows: 24})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { terminal.Close() })
	var seen strings.Builder
	output := bufio.NewReader(terminal)
	after = func(text, keys string) string {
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
		return seen.String()
	}
	return after, func() string {
		if err := child.Wait(); err != nil {
			t.Error(err)
		}
		return seen.String()
	}
}

func TestLongTextOpensInTheOperatorsEditor(t *testing.T) {
	if os.Getenv(onPty) != "" {
		s := withTool(t, takesText)
		err := console.Run(t.Context(),
			console.Options{Feed: s, Controls: s, Operator: alice, Input: os.Stdin, Output: os.Stdout, Environ: os.Environ()})
		fmt.Println("order:", next(t, s.orders), err)
		return
	}
	folder := t.TempDir()
	// This editor needs the terminal, shows the file's mode, and adds the line that is typed.
	const editor = `edit() { test -t 0 && test -t 1 && ls -l "$1" && echo type-now && read line && echo "$line" >>"$1"; }; edit`
	after, end := onTerminal(t, "VISUAL="+editor, "EDITOR=false", "TMPDIR="+folder, "PATH="+os.Getenv("PATH"))
	after("note", "c")
	after("narrow", enter)
	after("required", "to"+ctrlO)
	after("-rw-------", "")
	after("type-now", "morrow\n")
	after("morrow\r\n", "")
	after("morrow", enter)
	after("running", "q")
	after(`order: note {"text":"tomorrow"} <nil>`, "")
	end()
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("the editor left %v behind: %v", left, err)
	}
}
