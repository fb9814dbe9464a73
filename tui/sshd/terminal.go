package sshd

import (
	"bytes"
	"context"
	"io"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/crypto/ssh"

	"crosscheck/tui/console"
)

var (
	defaultSize = console.Size{Width: 80, Height: 24}
	maxSize     = console.Size{Width: 600, Height: 200}

	takenVariables = []string{"TERM", "COLORTERM", "NO_COLOR", "COLORFGBG", "CROSSCHECK_THEME"}
	plainValue     = regexp.MustCompile(`^[ -~]{0,64}$`)
)

const resetModes = ansi.ResetStyle + ansi.ResetModeMouseButtonEvent + ansi.ResetModeMouseAnyEvent + ansi.ResetModeMouseExtSgr +
	ansi.ResetModeBracketedPaste + ansi.ResetModifyOtherKeys + ansi.DisableKittyKeyboard + ansi.SetModeAutoWrap +
	ansi.ResetModeAltScreenSaveCursor + ansi.ShowCursor

// terminal stands in for a pty: the client's own is in raw mode, and this side has none.
type terminal struct {
	lifetime context.Context
	conn     *connection
	channel  ssh.Channel
	// opened and variables are settled before the console starts.
	opened    bool
	variables map[string]string
	sizes     chan console.Size

	mu                   sync.Mutex
	lastByte             byte
	fullScreen, restored bool
}

func newTerminal(lifetime context.Context, conn *connection, channel ssh.Channel) *terminal {
	return &terminal{lifetime: lifetime, conn: conn, channel: channel, variables: map[string]string{},
		sizes: make(chan console.Size, 1)}
}

// open takes a pty-req (RFC 4254, section 6.2).
func (t *terminal) open(payload []byte) bool {
	var request struct {
		Term                         string
		Columns, Rows, Width, Height uint32
		Modes                        string
	}
	if t.opened || ssh.Unmarshal(payload, &request) != nil {
		return false
	}
	t.opened = true
	t.set("TERM", request.Term)
	t.setSize(request.Columns, request.Rows)
	return true
}

func (t *terminal) resize(payload []byte) bool {
	var request struct{ Columns, Rows, Width, Height uint32 }
	if !t.opened || ssh.Unmarshal(payload, &request) != nil {
		return false
	}
	t.setSize(request.Columns, request.Rows)
	return true
}

// setSize replaces a size that the console has not taken yet, and so never waits.
func (t *terminal) setSize(columns, rows uint32) {
	size := console.Size{Width: int(min(columns, uint32(maxSize.Width))), Height: int(min(rows, uint32(maxSize.Height)))}
	if size.Width == 0 || size.Height == 0 {
		size = defaultSize
	}
	select {
	case <-t.sizes:
	default:
	}
	t.sizes <- size
}

func (t *terminal) setenv(payload []byte) bool {
	var request struct{ Name, Value string }
	return ssh.Unmarshal(payload, &request) == nil && t.set(request.Name, request.Value)
}

func (t *terminal) set(name, value string) bool {
	if !slices.Contains(takenVariables, name) || !plainValue.MatchString(value) {
		return false
	}
	t.variables[name] = value
	return true
}

func (t *terminal) environ() []string {
	var environ []string
	for _, name := range slices.Sorted(maps.Keys(t.variables)) {
		environ = append(environ, name+"="+t.variables[name])
	}
	return environ
}

// Read gives no key once the session has been ended, however long its console takes to notice.
func (t *terminal) Read(buffer []byte) (int, error) {
	n, err := t.channel.Read(buffer)
	if t.lifetime.Err() != nil {
		return 0, io.EOF
	}
	return n, err
}

// Write puts a carriage return before each bare line feed, as a pty would.
func (t *terminal) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.restored {
		return 0, io.ErrClosedPipe
	}
	entered := bytes.LastIndex(data, []byte(ansi.SetModeAltScreenSaveCursor))
	if left := bytes.LastIndex(data, []byte(ansi.ResetModeAltScreenSaveCursor)); entered != left {
		t.fullScreen = entered > left
	}
	cooked := make([]byte, 0, len(data)+maxSize.Height)
	for _, b := range data {
		if b == '\n' && t.lastByte != '\r' {
			cooked = append(cooked, '\r')
		}
		cooked, t.lastByte = append(cooked, b), b
	}
	defer t.conn.deadline().Stop()
	if _, err := t.channel.Write(cooked); err != nil {
		return 0, err
	}
	return len(data), nil
}

// restore takes the terminal from its console, and leaves the full screen if the console has not.
func (t *terminal) restore() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.restored = true
	if t.fullScreen {
		_, _ = io.WriteString(t.channel, resetModes)
	}
}
