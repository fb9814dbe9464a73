package console

import (
	"errors"
	"io"
	"os"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"crosscheck/runner/gate"
)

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

// tappedFile is still a file to Bubble Tea, which needs one to cancel a read.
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
