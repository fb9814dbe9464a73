package console

import (
	"errors"
	"io"
	"os"
	"regexp"
	"sync/atomic"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"crosscheck/runner/gate"
)

// cutSequence is the start of a special key or a mouse report.
var cutSequence = regexp.MustCompile(`\x1b\[[0-?]{0,32}$`)

// keyboard announces each read before Bubble Tea splits it into keys, which loses how they arrived.
type keyboard struct {
	in   io.Reader
	send func(tea.Msg)
	// cut is the start of a letter or a sequence. Bubble Tea would wait only 50 ms for the rest, and a link can take longer.
	cut []byte
	// parsing says that Bubble Tea may still be sending the keys of the last read.
	parsing bool
	// filled says that the last read filled its buffer, so the next is the rest of the same burst.
	filled bool
	// lent says that an editor is taking the terminal. The event loop then waits for the reads, and can take no message.
	lent atomic.Bool
}

// readMsg comes before the keys of one read.
type readMsg struct{ burst bool }

func (k *keyboard) Read(buffer []byte) (int, error) {
	// Bubble Tea reads ahead by one. It takes this empty read only once the earlier keys are sent, so no readMsg overtakes them.
	if k.parsing = !k.parsing; !k.parsing {
		return 0, nil
	}
	held := copy(buffer, k.cut)
	n, err := k.in.Read(buffer[held:])
	read := buffer[:held+n]
	whole := wholePart(read)
	k.cut = append(k.cut[:0], read[len(whole):]...)
	if !k.lent.Load() {
		k.send(readMsg{burst: k.filled || countCharacters(whole) > gate.CodeLength})
	}
	k.filled = len(read) == len(buffer)
	if errors.Is(err, io.EOF) {
		// Bubble Tea would go on with no keyboard, and nobody could quit.
		k.send(tea.QuitMsg{})
	}
	return len(whole), err
}

// wholePart leaves out a letter or a sequence that the read ends in the middle of.
func wholePart(read []byte) []byte {
	for i := max(0, len(read)-utf8.UTFMax+1); i < len(read); i++ {
		if !utf8.FullRune(read[i:]) {
			return read[:i]
		}
	}
	return read[:len(read)-len(cutSequence.Find(read))]
}

// countCharacters counts what would be typed, however the terminal encodes it.
func countCharacters(read []byte) (count int) {
	var decoder uv.EventDecoder
	for len(read) > 0 {
		n, event := decoder.Decode(read)
		switch event := event.(type) {
		case uv.KeyPressEvent:
			count += utf8.RuneCountInString(event.Text)
		case uv.UnknownEvent:
			count += n // a control string that is never closed hides the text after it
		}
		read = read[max(1, n):]
	}
	return count
}

func (k *keyboard) reader() io.Reader {
	if file, ok := k.in.(*os.File); ok {
		return wrappedFile{k, file, file}
	}
	return k
}
