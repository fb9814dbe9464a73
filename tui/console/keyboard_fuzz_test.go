package console

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"crosscheck/runner/gate"
)

func FuzzKeysPassUnchangedAndABurstIsTold(f *testing.F) {
	for _, seed := range []string{"", "a", "\x1b[A\x1b[<0;10;5M", "\x1b[200~", "é\xff\r", "\x98", "\x1bP", "\x1b]"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, before []byte) {
		// Enter ends whatever came before, and what follows it is more than a person types at once.
		typed := slices.Concat(before, []byte("\r"+strings.Repeat("7", gate.CodeLength+1)))
		var told []tea.Msg
		keys := keyboard{in: bytes.NewReader(typed), send: func(msg tea.Msg) { told = append(told, msg) }, sized: make(chan struct{})}
		close(keys.sized)
		buffer := make([]byte, len(typed))
		if n, err := keys.Read(buffer); err != nil || !bytes.Equal(buffer[:n], typed) {
			t.Fatalf("read %q: %v", buffer[:n], err)
		}
		if _, err := keys.Read(buffer); !errors.Is(err, io.EOF) || !slices.Equal(told, []tea.Msg{readMsg{burst: true}, readMsg{}, tea.QuitMsg{}}) {
			t.Errorf("told %+v, then %v", told, err)
		}
	})
}
