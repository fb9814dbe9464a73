package console_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"crosscheck/runner/gate"
	"crosscheck/tui/cells"
	"crosscheck/tui/cli/clitest"
	"crosscheck/tui/console"
)

// Escape is as the kitty protocol sends it, which no key that follows at once can turn into Alt.
const (
	enter, escape, tab, right, down = "\r", "\x1b[27u", "\t", "\x1b[C", "\x1b[B"
	pageDown, ctrlR, ctrlU, ctrlX   = "\x1b[6~", "\x12", "\x15", "\x18"
	patience                        = 20 * time.Second
)

// user sits at a console. Each frame that it is sent must fill its screen exactly.
type user struct {
	t        *testing.T
	size     console.Size
	keyboard *io.PipeWriter
	// done is closed once the console has closed.
	done chan struct{}

	mu       sync.Mutex
	terminal *clitest.Screen
	lines    []string
	raw      strings.Builder
	changed  chan struct{}
}

func sit(t *testing.T, s *site, width, height int, options ...func(*console.Options)) *user {
	return sitAt(t, s, width, height, console.Run, options...)
}

func sitAt(t *testing.T, s *site, width, height int, run func(context.Context, console.Options) error,
	options ...func(*console.Options)) *user {
	input, keyboard := io.Pipe()
	u := &user{t: t, size: console.Size{Width: width, Height: height}, keyboard: keyboard,
		terminal: clitest.NewScreen(t, width, height), changed: make(chan struct{}, 1), done: make(chan struct{})}
	sizes := make(chan console.Size, 1)
	sizes <- u.size
	opts := console.Options{Feed: s, Controls: s, Operator: alice, Input: input, Output: u, Sizes: sizes}
	for _, option := range options {
		option(&opts)
	}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer close(u.done)
		if err := run(ctx, opts); err != nil {
			t.Error(err)
		}
		input.Close()
	}()
	t.Cleanup(func() { stop(); keyboard.Close(); <-u.done })
	return u
}

// Write draws on an emulated terminal, whose pty puts a carriage return before each line feed.
func (u *user) Write(data []byte) (int, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	defer u.wake()
	u.raw.Write(data)
	if _, err := u.terminal.Write(bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))); err != nil ||
		!u.terminal.IsAltScreen() {
		return len(data), err
	}
	u.lines = strings.Split(u.terminal.String(), "\n")
	for i, line := range u.lines {
		// The renderer cuts a long line, which then loses its right border.
		if leftBorder.MatchString(line) && (cells.Width(line) != u.size.Width || !rightBorder.MatchString(line)) {
			u.t.Errorf("line %d does not fit %d cells: %q", i, u.size.Width, line)
		}
	}
	return len(data), nil
}

func (u *user) wake() {
	select {
	case u.changed <- struct{}{}:
	default:
	}
}

var leftBorder, rightBorder = regexp.MustCompile(`^[│┃╭┏╰┗]`), regexp.MustCompile(`[│┃╮┓╯┛]$`)

func (u *user) screen() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return strings.Join(u.lines, "\n")
}

func (u *user) bytes() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.raw.String()
}

// press sends each string as one read.
func (u *user) press(reads ...string) {
	u.t.Helper()
	for _, read := range reads {
		if _, err := io.WriteString(u.keyboard, read); err != nil {
			u.t.Fatalf("the console closed before %q", read)
		}
	}
}

func (u *user) until(what string, holds func(screen string) bool) {
	u.t.Helper()
	for deadline := time.After(patience); !holds(u.screen()); {
		select {
		case <-u.changed:
		case <-deadline:
			u.t.Fatalf("waited for %s, but the screen is:\n%s", what, u.screen())
		}
	}
}

func (u *user) sees(texts ...string) {
	u.t.Helper()
	for _, text := range texts {
		u.until(text, func(screen string) bool { return strings.Contains(screen, text) })
	}
}

func (u *user) seesNo(text string) {
	u.t.Helper()
	u.until("no "+text, func(screen string) bool { return !strings.Contains(screen, text) })
}

var codeLine = regexp.MustCompile(`Type (\w{4}) and press Enter to approve`)

func (u *user) code() string {
	u.t.Helper()
	u.until("a code", codeLine.MatchString)
	return codeLine.FindStringSubmatch(u.screen())[1]
}

// review opens the request that waits, and returns its code.
func (u *user) review() string {
	u.t.Helper()
	u.sees("1 waiting")
	u.press("a")
	return u.code()
}

func next[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case got := <-from:
		return got
	case <-time.After(patience):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

func (s *site) wantRuling(t *testing.T, want gate.Ruling) {
	t.Helper()
	if got := next(t, s.rulings); got != want {
		t.Fatalf("the ruling is %+v, not %+v", got, want)
	}
}

func (s *site) wantOrder(t *testing.T, want string) {
	t.Helper()
	if got := next(t, s.orders); got != want {
		t.Fatalf("the engine was asked %q, not %q", got, want)
	}
}

// click presses the left button on the first place where text shows.
func (u *user) click(text string) {
	u.t.Helper()
	u.sees(text)
	for y, line := range strings.Split(u.screen(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			u.press(fmt.Sprintf("\x1b[<0;%d;%dM", ansi.StringWidth(before)+1, y+1))
			return
		}
	}
}
