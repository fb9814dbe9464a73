// Package screen puts frames on a terminal as they come. Bubble Tea's own renderer draws on a timer, which
// delays the answer to a key and wakes an idle console many times a second.
package screen

import (
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"crosscheck/tui/cells"

	"github.com/charmbracelet/x/ansi"
)

// With wrapping off, a line that a terminal takes for wider than it is cannot move the lines below.
const (
	enter = ansi.HideCursor + ansi.SetModeAltScreenSaveCursor + ansi.EraseEntireScreen + ansi.ResetModeAutoWrap +
		ansi.SetModeBracketedPaste + ansi.SetModeMouseButtonEvent + ansi.SetModeMouseExtSgr
	leave = ansi.ResetModeMouseExtSgr + ansi.ResetModeMouseButtonEvent + ansi.ResetModeBracketedPaste + ansi.SetModeAutoWrap +
		ansi.ResetModeAltScreenSaveCursor + ansi.ShowCursor
)

// Screen is a terminal's alternate screen, with the mouse and bracketed paste on.
type Screen struct {
	out     io.Writer
	writing sync.Mutex
	// next holds the newest frame that is not yet written, so a slow terminal skips frames and delays nobody.
	next    chan frame
	painted chan struct{}
	closing sync.Once
	handed  int64
	resizes int
	shown   atomic.Int64
}

type frame struct {
	number  int64
	resizes int
	lines   []string
}

// Open takes the terminal until Close.
func Open(out io.Writer) *Screen {
	s := &Screen{out: out, next: make(chan frame, 1), painted: make(chan struct{})}
	_ = s.Signal(enter) // a terminal that has gone ends the console by its input
	go s.paint()
	return s
}

// Close writes the last frame, and gives the terminal back.
func (s *Screen) Close() {
	s.closing.Do(func() {
		close(s.next)
		<-s.painted
		_ = s.Signal(leave)
	})
}

// Show hands over a frame whose lines fill the terminal. It never waits. Show, Resized, Handed and Close
// belong to one goroutine.
func (s *Screen) Show(lines []string) {
	s.handed++
	select {
	case <-s.next:
	default:
	}
	s.next <- frame{s.handed, s.resizes, lines}
}

// Resized makes the next frame whole, since the terminal may have moved what it showed.
func (s *Screen) Resized() { s.resizes++ }

// Handed counts the frames given to Show.
func (s *Screen) Handed() int64 { return s.handed }

// Shown is the number of the newest frame that has gone to the terminal.
func (s *Screen) Shown() int64 { return s.shown.Load() }

// Copy offers text to the clipboard.
func (s *Screen) Copy(text string) error { return s.Signal(ansi.SetSystemClipboard(text)) }

// Signal writes a sequence that draws nothing, between two frames.
func (s *Screen) Signal(sequence string) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := io.WriteString(s.out, sequence)
	return err
}

func (s *Screen) paint() {
	defer close(s.painted)
	var last frame
	for now := range s.next {
		changes := now.since(last)
		s.writing.Lock()
		s.shown.Store(now.number)
		if changes != "" {
			_, _ = io.WriteString(s.out, changes)
		}
		s.writing.Unlock()
		last = now
	}
}

// since gives what turns the last frame into f: the lines that differ, from the top left.
func (f frame) since(last frame) string {
	whole := f.resizes != last.resizes || len(f.lines) != len(last.lines)
	var out strings.Builder
	out.WriteString(ansi.CursorHomePosition)
	changed := false
	for y, line := range f.lines {
		if y > 0 {
			out.WriteString("\r\n")
		}
		if whole || line != last.lines[y] {
			out.WriteString(cells.Pin(line))
			changed = true
		}
	}
	if !changed {
		return ""
	}
	return out.String()
}
