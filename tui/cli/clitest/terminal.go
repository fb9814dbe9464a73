package clitest

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"crosscheck/runner/engine/wake"
)

var blankLines = regexp.MustCompile(`(\r?\n)+`)

// Terminal is a program in a pty that answers no query.
type Terminal struct {
	t       *testing.T
	Cmd     *exec.Cmd
	pty     *os.File
	printed wake.Signal
	exited  chan struct{}

	mu sync.Mutex
	// unread is what has been printed since the last key was sent. Of a full screen, that is each line that changed.
	unread []byte
}

// Console starts crosscheck in a terminal.
func (h Home) Console(args ...string) *Terminal { return Start(h.t, h.Command(args...)) }

// Start starts a program in a terminal, and kills it when the test ends.
func Start(t *testing.T, cmd *exec.Cmd) *Terminal {
	t.Helper()
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 45, Cols: 160})
	if err != nil {
		t.Fatal(err)
	}
	term := &Terminal{t: t, Cmd: cmd, pty: file, exited: make(chan struct{})}
	go term.read(NewScreen(t, 160, 45))
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-term.exited
		_ = file.Close()
	})
	return term
}

func (term *Terminal) read(screen *Screen) {
	defer close(term.exited)
	var shown []string
	buffer := make([]byte, 1<<16)
	for {
		n, err := term.pty.Read(buffer)
		printed := buffer[:n]
		if _, _ = screen.Write(printed); screen.IsAltScreen() {
			lines := strings.Split(screen.String(), "\n")
			printed = nil
			for y, line := range lines {
				if y >= len(shown) || line != shown[y] {
					printed = append(printed, line+"\n"...)
				}
			}
			shown = lines
		}
		term.mu.Lock()
		term.unread = append(term.unread, printed...)
		term.mu.Unlock()
		term.printed.Fire()
		if err != nil {
			_ = term.Cmd.Wait() // Exit reads its state
			return
		}
	}
}

// Send writes keys in one piece. What was printed before them is forgotten.
func (term *Terminal) Send(keys string) {
	term.t.Helper()
	term.mu.Lock()
	term.unread = nil
	term.mu.Unlock()
	if _, err := term.pty.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

// See waits until a pattern has been printed since the last Send, and returns its last group.
func (term *Terminal) See(pattern string) string {
	term.t.Helper()
	wanted, deadline := regexp.MustCompile(pattern), time.After(Patience)
	for over := false; ; {
		printed := term.printed.Next()
		term.mu.Lock()
		text := ansi.Strip(string(term.unread))
		term.mu.Unlock()
		if matches := wanted.FindAllStringSubmatch(text, -1); matches != nil {
			last := matches[len(matches)-1]
			return last[len(last)-1]
		}
		if over {
			term.t.Fatalf("never saw %q in:\n%s", pattern, blankLines.ReplaceAllString(text[max(0, len(text)-12000):], "\n"))
		}
		select {
		case <-printed:
		case <-term.exited:
			over = true
		case <-deadline:
			over = true
		}
	}
}

// OpenRequest presses a, and returns the code that the prompt shows.
func (term *Terminal) OpenRequest() string {
	term.t.Helper()
	term.Send("a")
	return term.See(`Type (\w{4}) and press Enter to approve`)
}

// Approve opens the waiting request and types its code.
func (term *Terminal) Approve() {
	term.t.Helper()
	term.Send(term.OpenRequest() + "\r")
	term.See(`Approved`)
}

// Exit waits for the program to end, and returns its status.
func (term *Terminal) Exit() int {
	term.t.Helper()
	select {
	case <-term.exited:
	case <-time.After(Patience):
		term.t.Fatal("the program did not end")
	}
	return term.Cmd.ProcessState.ExitCode()
}
