package console

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/admin"
	"crosscheck/tui/console/approval"
	"crosscheck/tui/console/claims"
	"crosscheck/tui/console/replay"
	"crosscheck/tui/console/trials"
	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

const (
	playbackFrame = 100 * time.Millisecond
	// A seek moves by one in this many of the recording.
	seekParts = 10
)

// playback is a replay's state. Its model's board is the fold of what has been played.
type playback struct {
	*replay.Player
	folded  int
	owner   string
	ticking bool
	// bar is where the seek bar was last drawn.
	bar widget.Rect
	// prompt is the one that was open at the playhead, or nil. It stays here once the viewer has put it away.
	prompt *recordedPrompt
	// states holds what had been observed when each request was made.
	states map[witness.EvidenceID]witness.Observation
}

func newPlayback(player *replay.Player) *playback {
	return &playback{Player: player, states: map[witness.EvidenceID]witness.Observation{}}
}

// Replay shows a recording. Of terminal it takes only the input, output, environment and sizes, so nothing can act.
func Replay(ctx context.Context, terminal Options, player *replay.Player) error {
	held := replay.Holdings{Player: player}
	trialsTab := func(c *view.Context) view.View { return trials.New(c, trials.Options{Benchmarks: held.Benchmarks}) }
	return run(ctx, Options{Feed: player, Evals: held, Tabs: []Tab{trialsTab, claims.Tab(held, nil), admin.Tab(held, nil)},
		Input: terminal.Input, Output: terminal.Output, Environ: terminal.Environ, Sizes: terminal.Sizes}, player)
}

// recordedPrompt lies over the view as the prompt did, but leaves the console's keys working.
type recordedPrompt struct {
	*approval.Replayed
	m *model
}

func (r *recordedPrompt) Actions() []view.Action {
	hide := view.Action{Keys: []string{"esc"}, Label: "Esc", Hint: "hide", Help: "put a recorded prompt away",
		Run: view.Now(func() { r.m.Close(r) })}
	return slices.Concat(r.Replayed.Actions(), []view.Action{hide}, r.m.consoleActions())
}

// showPrompt keeps on screen the prompt that an operator had open.
func (m *model) showPrompt() {
	p := m.replay
	var open *board.Request
	if i := slices.IndexFunc(m.Board.Requests, func(r *board.Request) bool { return len(r.Viewers) > 0 }); i >= 0 {
		open = m.Board.Requests[i]
	}
	if p.prompt != nil && p.prompt.Request != open {
		m.Close(p.prompt)
		p.prompt = nil
	}
	m.chooseView()
	if p.prompt == nil && open != nil && len(m.Overlays) == 0 && m.typist() == nil {
		p.prompt = &recordedPrompt{approval.Replay(m.Context, open, p.states[open.ID]), m}
		m.Push(p.prompt)
	}
}

// inDialog reports whether the viewer has opened something over the view.
func (m *model) inDialog() bool {
	_, recorded := m.top().(*recordedPrompt)
	return len(m.Overlays) > 0 && !recorded
}

// play brings the board to the playhead, and keeps a timer going while that moves. A dialog holds it still.
func (m *model) play() tea.Cmd {
	p := m.replay
	if p == nil {
		return nil
	}
	played := p.Played()
	if len(played) < p.folded {
		m.Rewind()
		p.folded = 0
	}
	for _, entry := range played[p.folded:] {
		m.replayEntry(entry)
	}
	p.folded = len(played)
	m.showPrompt()
	if p.ticking || !p.Playing() || m.inDialog() {
		return nil
	}
	p.ticking = true
	from := time.Now()
	return tea.Tick(playbackFrame, func(now time.Time) tea.Msg {
		return view.Resume(view.Now(func() {
			if p.ticking = false; !m.inDialog() {
				p.Advance(now.Sub(from))
			}
		}))
	})
}

// replayEntry puts each run on show as it starts: an incident's story may pass through several, and several processes.
// A demo stays on the session that it tells of.
func (m *model) replayEntry(entry record.Entry) {
	if started, ok := record.Decode[record.RunStarted](entry); ok && started.Parent == "" {
		if entry.Owner != m.replay.owner {
			m.replay.owner, m.Board.Requests, m.Board.Present, m.Board.Caption = entry.Owner, nil, nil, ""
		}
		if m.Board.Caption == "" {
			m.Show(entry.Session)
		}
	}
	if run := m.Board.Run(entry.Run); run != nil && entry.Kind == record.KindRequestOpened {
		m.replay.states[entry.ID()] = run.State
	}
	m.Apply(entry)
}

// hidesPause reports whether a view's key would take Space from a replay, where it pauses on every tab.
func (m *model) hidesPause(action view.Action) bool {
	return m.replay != nil && len(m.Overlays) == 0 && slices.Contains(action.Keys, "space")
}

// replayActions are the keys that pause and step a replay, or else a demo.
func (m *model) replayActions() []view.Action {
	p := m.replay
	if p == nil {
		return m.demoActions()
	}
	toggle := "play"
	if p.Playing() {
		toggle = "pause"
	}
	by := func(move func(int), n int) func() tea.Cmd { return view.Now(func() { move(n) }) }
	seek := func(parts int) { p.Seek(p.At() + time.Duration(parts)*(p.Length()/seekParts+1)) }
	actions := []view.Action{
		{Keys: []string{"space", "p"}, Label: "Space", Hint: toggle,
			Help: "pause or play, as p does; at the end, play again", Run: view.Now(p.Toggle)},
		{Keys: []string{"."}, Label: ", .", Hint: "step", Help: "step back, forward", Run: by(p.Step, 1)},
		{Keys: []string{","}, Run: by(p.Step, -1)},
		{Keys: []string{">"}, Label: "< >", Hint: "seek",
			Help: "seek back, forward by a tenth; a click on the bar seeks too", Run: by(seek, 1)},
		{Keys: []string{"<"}, Run: by(seek, -1)},
		{Keys: []string{"0"}, Label: "0 $", Help: "go to the start, the end", Run: by(seek, -seekParts)},
		{Keys: []string{"$"}, Run: by(seek, seekParts)},
		{Keys: []string{"+", "="}, Label: "- +", Hint: "speed", Help: "play slower, faster", Run: by(p.Shift, 1)},
		{Keys: []string{"-"}, Run: by(p.Shift, -1)},
	}
	for i := range actions {
		// A key that is held down repeats in bursts.
		actions[i].InBurst = true
	}
	return actions
}

// transport draws the replay's controls in place of the guidance line, since a replay has no next step to suggest.
func (m *model) transport() string {
	t, p := m.Theme, m.replay
	state := fmt.Sprintf("▶ %g×", p.Speed)
	switch run := m.Run(); {
	case p.Ended() && run.IsOver():
		state = "■ end: " + widget.Cell(string(run.Verdict), 12)
	case p.Ended():
		state = "■ end: no verdict"
	case p.Paused:
		state = fmt.Sprintf("‖ paused %g×", p.Speed)
	}
	left := " " + t.Strong.Draw(widget.Fit(state, 20))
	right := " " + widget.Countdown(p.At()) + "/" + widget.Countdown(p.Length()) + " " +
		t.Faint.Draw(p.Now().Local().Format(time.DateTime)) + " "
	p.bar = widget.Rect{X: widget.Width(left), Y: m.height - 2, Width: max(2, m.width-widget.Width(left+right)), Height: 1}
	done := int(float64(p.bar.Width-1) * float64(p.At()) / float64(max(1, p.Length())))
	return widget.Fit(left+t.Key.Draw(strings.Repeat("━", done)+"●")+t.Faint.Draw(strings.Repeat("─", p.bar.Width-1-done))+
		right, m.width)
}

// seekTo takes a click, and reports whether it was on the seek bar.
func (p *playback) seekTo(click tea.Mouse) bool {
	if p == nil || click.Button != tea.MouseLeft || !p.bar.Holds(click.X, click.Y) {
		return false
	}
	p.Seek(p.Length() * time.Duration(click.X-p.bar.X) / time.Duration(p.bar.Width-1))
	return true
}
