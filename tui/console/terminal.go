package console

import (
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"crosscheck/runner/gate"
)

// screen counts writes, so that a prompt can tell when its code has been drawn, and keeps them whole.
type screen struct {
	out    io.Writer
	mu     sync.Mutex
	writes atomic.Int64
}

func (s *screen) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writes.Add(1)
	return s.out.Write(data)
}

func (s *screen) Writes() int64 { return s.writes.Load() }

func (s *screen) Copy(text string) error { return s.signal(ansi.SetSystemClipboard(text)) }

// signal writes a sequence that draws nothing, and so does not count.
func (s *screen) signal(sequence string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := io.WriteString(s.out, sequence)
	return err
}

func (s *screen) writer() io.Writer {
	if file, ok := s.out.(*os.File); ok {
		return tappedFile{file, s, file}
	}
	return s
}

// keyboard announces each read before Bubble Tea splits it into keys, which loses how they arrived.
type keyboard struct {
	in   io.Reader
	send func(tea.Msg)
}

// readMsg comes before the keys of one read.
type readMsg struct{ burst bool }

func (k *keyboard) Read(buffer []byte) (int, error) {
	n, err := k.in.Read(buffer)
	characters := 0
	for _, r := range ansi.Strip(string(buffer[:n])) {
		if !unicode.IsControl(r) {
			characters++
		}
	}
	k.send(readMsg{burst: characters > gate.CodeLength})
	if errors.Is(err, io.EOF) {
		// Bubble Tea would go on with no keyboard, and nobody could quit.
		k.send(tea.QuitMsg{})
	}
	return n, err
}

func (k *keyboard) reader() io.Reader {
	if file, ok := k.in.(*os.File); ok {
		return tappedFile{k, file, file}
	}
	return k
}

// tappedFile is still a file to Bubble Tea, which needs one for raw mode and the window's size.
type tappedFile struct {
	io.Reader
	io.Writer
	descriptor
}

type descriptor interface {
	io.Closer
	Fd() uintptr
	Name() string
}
