package console

import (
	"fmt"
	"path"
	"runtime"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/witness/problem"
)

// crashMsg ends the console after a panic. Bubble Tea would print the panic raw on this process's own output, which
// under serve is the server's log, and is otherwise a screen that is about to vanish.
type crashMsg struct{ err error }

// crashed describes a panic from within its deferred call. It leaves out a value that could quote a payload.
func crashed(fault any) crashMsg {
	what := fmt.Sprintf("a panic with a %T", fault)
	if err, ok := fault.(runtime.Error); ok {
		what = err.Error()
	}
	const toThePanic = 4
	callers := make([]uintptr, 8)
	frames := runtime.CallersFrames(callers[:runtime.Callers(toThePanic, callers)])
	var places []string
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		places = append(places, fmt.Sprintf("%s:%d", path.Base(frame.Function), frame.Line))
	}
	return crashMsg{problem.New(fmt.Errorf("the console crashed: %s, at %s", what, strings.Join(places, " < ")),
		"the ledger has lost nothing; open the console again, and report this line")}
}

// catchPanic, when deferred, ends the console after a panic on the event loop.
func (m *model) catchPanic() {
	if fault := recover(); fault != nil {
		m.end(crashed(fault))
	}
}

func (m *model) end(crash crashMsg) {
	m.crash = crash.err
	m.quit()
}

// guarded turns a panic in cmd, or in the commands of its batch, into a message.
func guarded(cmd tea.Cmd) tea.Cmd {
	if cmd == nil {
		return nil
	}
	return func() (msg tea.Msg) {
		defer func() {
			if fault := recover(); fault != nil {
				msg = crashed(fault)
			}
		}()
		msg = cmd()
		if batch, ok := msg.(tea.BatchMsg); ok {
			for i, each := range batch {
				batch[i] = guarded(each)
			}
		}
		return msg
	}
}
