package clitest

import (
	"bytes"
	"io"
	"regexp"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

var insertion = regexp.MustCompile(`(?s)\x1b\[4h(.*?)\x1b\[4l`)

// Screen is an emulated terminal. Its answers to queries go nowhere.
type Screen struct {
	*vt.Emulator
	// unfinished is an insertion whose end has yet to come.
	unfinished []byte
}

// NewScreen returns a screen that lasts as long as the test.
func NewScreen(tb testing.TB, width, height int) *Screen {
	screen := &Screen{Emulator: vt.NewEmulator(width, height)}
	go func() { _, _ = io.Copy(io.Discard, screen.Emulator) }()
	tb.Cleanup(func() {
		if answers, ok := screen.InputPipe().(io.Closer); ok {
			_ = answers.Close()
		}
	})
	return screen
}

// Write adds insert mode, which terminals have and the emulator lacks.
func (s *Screen) Write(data []byte) (int, error) {
	whole := insertion.ReplaceAllFunc(append(s.unfinished, data...), func(found []byte) []byte {
		text := string(insertion.FindSubmatch(found)[1])
		return []byte(ansi.InsertCharacter(ansi.StringWidth(text)) + text)
	})
	s.unfinished = nil
	if start := bytes.Index(whole, []byte(ansi.SetModeInsertReplace)); start >= 0 {
		whole, s.unfinished = whole[:start], whole[start:]
	}
	_, err := s.Emulator.Write(whole)
	return len(data), err
}
