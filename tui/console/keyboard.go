package console

import (
	"errors"
	"io"
	"os"
	"regexp"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"

	"crosscheck/runner/gate"
)

// keySequence is a special key or a mouse report. Other escapes are left in, since a control string that is never
// closed would hide all the text after it.
var keySequence = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*|O)[@-~]`)

// keyboard announces each read before Bubble Tea splits it into keys, which loses how they arrived.
type keyboard struct {
	in   io.Reader
	send func(tea.Msg)
	// sized is closed once the console has a size. A key typed ahead would be dropped before that.
	sized chan struct{}
}

// readMsg comes before the keys of one read.
type readMsg struct{ burst bool }

func (k *keyboard) Read(buffer []byte) (int, error) {
	<-k.sized
	n, err := k.in.Read(buffer)
	characters := 0
	for _, r := range string(keySequence.ReplaceAll(buffer[:n], nil)) {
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
