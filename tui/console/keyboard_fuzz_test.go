package console

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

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
		keys := keyboard{in: bytes.NewReader(typed), send: func(msg tea.Msg) { told = append(told, msg) }}
		passed := bytes.NewBuffer(make([]byte, 0, len(typed)+bytes.MinRead))
		if _, err := passed.ReadFrom(&keys); err != nil || !bytes.Equal(passed.Bytes(), typed) {
			t.Fatalf("read %q: %v", passed, err)
		}
		if !slices.Equal(told, []tea.Msg{readMsg{burst: true}, readMsg{}, tea.QuitMsg{}}) {
			t.Errorf("told %+v", told)
		}
	})
}
