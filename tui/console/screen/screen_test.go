package screen

import (
	"slices"
	"testing"
)

// terminal takes a write only when the test asks for one.
type terminal chan string

func (t terminal) Write(data []byte) (int, error) {
	t <- string(data)
	return len(data), nil
}

func TestOnlyChangedLinesAreWrittenUntilAResize(t *testing.T) {
	out := make(terminal, 1)
	s := Open(out)
	got := []string{<-out}
	for i, lines := range [][]string{{"a", "b"}, {"a", "c"}, {"a", "c"}} {
		if i == 2 {
			s.Resized()
		}
		s.Show(lines)
		got = append(got, <-out)
	}
	s.Show([]string{"a", "c"})
	s.Close()
	got = append(got, <-out)
	if want := []string{enter, "\x1b[Ha\r\nb", "\x1b[H\r\nc", "\x1b[Ha\r\nc", leave}; !slices.Equal(got, want) {
		t.Errorf("wrote %q, want %q", got, want)
	}
}

func TestAStalledTerminalSkipsFrames(t *testing.T) {
	out := make(terminal, 1)
	s := Open(out) // fills the terminal
	for _, line := range []string{"1", "2", "3", "4"} {
		s.Show([]string{line})
	}
	if s.Handed() != 4 {
		t.Fatalf("%d frames were handed over", s.Handed())
	}
	writes := 0
	for <-out != "\x1b[H4" {
		writes++
	}
	if writes > 2 || s.Shown() != 4 {
		t.Errorf("%d writes came before the last frame, and frame %d is shown", writes, s.Shown())
	}
	s.Close()
}
