package view

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"crosscheck/witness/board"
)

// Layer is something that has keys: a view or an overlay.
type Layer interface {
	// Actions lists the keys as they stand now. It feeds handling, the hint bar and the help.
	Actions() []Action
	// Draw returns lines of equal width that fit in width by height cells. A view fills them.
	Draw(width, height int) []string
}

// View is one of the console's screens.
type View interface {
	Layer
	Title() string
	// Mouse gets a press or a wheel step, placed within the view.
	Mouse(event tea.Mouse) tea.Cmd
}

// Overlay lies over the view and takes all keys. The wheel reaches it as the up and down keys.
type Overlay = Layer

// Typist is a layer that takes text.
type Typist interface {
	// Typing reports whether it does so now. If so, it gets pastes and each key that is not one of its actions.
	Typing() bool
	// Type gets a tea.KeyPressMsg or a tea.PasteMsg.
	Type(key tea.Msg) tea.Cmd
}

// Ticker is a layer that shows time passing.
type Ticker interface {
	// Ticking reports whether it must be drawn again each second.
	Ticking() bool
}

// Worker is a layer that shows the spinner.
type Worker interface {
	// Working reports whether it does so now.
	Working() bool
}

// Requester is a view with a pane that says "press a".
type Requester interface {
	// Request returns that pane's waiting request, or nil.
	Request() *board.Request
}

// KeysOnly is an overlay whose hints take no click.
type KeysOnly interface{ KeysOnly() }

// Guide is a layer that knows the operator's next step. A waiting request comes before a view's.
type Guide interface {
	// Guidance stands in for the board's, unless it is empty.
	Guidance() string
}

// Fetcher is a view that shows more than the board has.
type Fetcher interface {
	// Fetch is called after each event while the view is on show. Arrived says that it has just come on show.
	Fetch(arrived bool) tea.Cmd
}

// Everywhere is a view with keys that work on the other views too.
type Everywhere interface {
	ActionsEverywhere() []Action
}

// Waiter is an overlay that waits for work which may ask for approval.
type Waiter interface {
	// Waiting reports whether it does so now. If so, it gives way to the prompt that the operator expects.
	Waiting() bool
}

// Leaver is an overlay that holds something outside the console.
type Leaver interface {
	// Leave gives it up when the console closes. It may block.
	Leave()
}

// Action is a key and what it does.
type Action struct {
	// Keys are named as Bubble Tea names them. Label stands for them on screen, if the first will not do.
	Keys  []string
	Label string
	// Hint is a word for the hint bar, and Help a line for the help. Either may be empty.
	Hint, Help string
	// Acts marks a key that is never bound for a viewer.
	Acts bool
	// InBurst lets the key work within a burst of characters, where others are taken for stray text.
	InBurst bool
	// Moves marks a key that only moves. The help lists those apart, and the palette leaves them out.
	Moves bool
	// Disabled says why the key does nothing now.
	Disabled string
	Run      func() tea.Cmd
}

// Name is how the action's key is shown.
func (a Action) Name() string {
	if a.Label != "" {
		return a.Label
	}
	return a.Keys[0]
}

// Binding is the action's keys and hint, as Bubbles takes them.
func (a Action) Binding() key.Binding {
	return key.NewBinding(key.WithKeys(a.Keys...), key.WithHelp(a.Name(), a.Hint))
}

// Now makes an action's Run from something that needs no waiting.
func Now(do func()) func() tea.Cmd {
	return func() tea.Cmd {
		do()
		return nil
	}
}

// Unless returns why if ok is false, as an action's Disabled.
func Unless(ok bool, why string) string {
	if ok {
		return ""
	}
	return why
}

// Moves returns the keys that move through lines. Without letters, j, k, g and G stay free for typing.
func Moves(move func(by int), page int, letters bool) []Action {
	const far = 1 << 30
	by := func(lines int) func() tea.Cmd { return Now(func() { move(lines) }) }
	moves := []Action{
		{Keys: []string{"down"}, Label: "j k ↓ ↑", Help: "move down, up", Run: by(1)},
		{Keys: []string{"up"}, Run: by(-1)},
		{Keys: []string{"pgdown"}, Label: "PgDn PgUp", Help: "move by a page", Run: by(page)},
		{Keys: []string{"pgup"}, Run: by(-page)},
	}
	if letters {
		moves[0].Keys, moves[1].Keys = []string{"down", "j"}, []string{"up", "k"}
		moves = append(moves,
			Action{Keys: []string{"g", "home"}, Label: "g G", Help: "go to the first, the last", Run: by(-far)},
			Action{Keys: []string{"G", "end"}, Run: by(far)})
	}
	for i := range moves {
		moves[i].InBurst, moves[i].Moves = true, true
	}
	return moves
}
