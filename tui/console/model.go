package console

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/approval"
	"crosscheck/tui/console/evals"
	"crosscheck/tui/console/incident"
	"crosscheck/tui/console/live"
	"crosscheck/tui/console/view"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

const (
	// Keys get a turn between batches of this many entries.
	entriesPerTurn = 200
	// Entries that stream in are gathered, and drawn this often.
	followPause = time.Second / 30
	retryPause  = 2 * time.Second
)

// model is the root: it follows the feed, routes keys, and frames the view on show.
type model struct {
	*view.Context
	views          []view.View
	shown          view.View
	live, incident view.View
	// replay is nil in a live console.
	replay   *playback
	demo     Demo
	alarm    *alarm
	exporter Exporter
	readings []board.Reading
	// declared and captionView are what the choice of view last followed.
	declared      bool
	captionView   string
	width, height int
	// feedErr is why the board is out of date.
	feedErr           error
	ticking, spinning bool
	// opened is when the console was. What started earlier does not take the screen.
	opened time.Time

	// local says that the terminal is this process's own. quitQuestion is the latest question whether to quit.
	local        bool
	quitQuestion view.Overlay
	clicked      hintClick

	keyboard *keyboard
	output   *output
	// drawn is the last frame. It is empty once something may have changed.
	drawn string
	// crash is why the console ended, if it was a panic. quit ends it from where no command can be returned.
	crash error
	quit  func()
}

func newModel(ctx context.Context, opts Options) *model {
	terminal := &output{to: opts.Output}
	c := newContext(ctx, opts, terminal)
	m := &model{Context: c, live: live.New(c), incident: incident.New(c), opened: time.Now(),
		alarm: newAlarm(terminal, opts.Environ), exporter: opts.Exporter, demo: opts.Demo, output: terminal,
		keyboard: &keyboard{in: opts.Input}}
	m.resize(Size{})
	in, fromFile := opts.Input.(*os.File)
	out, toFile := opts.Output.(*os.File)
	if m.local = fromFile && toFile && opts.Sizes == nil; m.local {
		c.Edit = editor{c, m.keyboard, opts.Environ, in, out}.edit
	}
	m.views, m.shown = []view.View{m.live, m.incident}, m.live
	if c.Evals != nil {
		m.views = append(m.views, evals.New(c))
	}
	for _, tab := range opts.Tabs {
		m.views = append(m.views, tab(c))
	}
	return m
}

// resize takes a terminal that reports no size to have the usual one.
func (m *model) resize(size Size) {
	m.width, m.height = cmp.Or(size.Width, 80), cmp.Or(size.Height, 24)
}

func (m *model) Init() tea.Cmd { return guarded(tea.Batch(m.play(), m.follow(0), m.followReadings(0))) }

func (m *model) Update(msg tea.Msg) (self tea.Model, cmd tea.Cmd) {
	self = m
	defer m.catchPanic()
	switch msg := msg.(type) {
	case crashMsg:
		m.end(msg)
	case readMsg:
		m.Burst = msg.burst
	case Size, tea.KeyPressMsg, tea.PasteMsg, tea.MouseClickMsg, tea.MouseWheelMsg, view.Resume:
		// Nothing else that a terminal sends, such as its answer to a query, reaches a view.
		if m.crash == nil {
			m.drawn, cmd = "", guarded(m.update(msg))
		}
	}
	return m, cmd
}

func (m *model) View() (shown tea.View) {
	shown.AltScreen, shown.MouseMode = true, tea.MouseModeCellMotion
	defer m.catchPanic()
	if m.drawn == "" && m.crash == nil {
		m.drawn = strings.Join(m.frame(), "\n")
	}
	shown.SetContent(m.output.withMark(m.drawn))
	return shown
}

func (m *model) update(msg tea.Msg) tea.Cmd {
	var cmd tea.Cmd
	before := m.shown
	switch msg := msg.(type) {
	case Size:
		m.resize(msg)
	case tea.KeyPressMsg:
		cmd = m.key(msg)
	case tea.PasteMsg:
		if typist := m.typist(); typist != nil && !m.tooSmall() {
			cmd = typist.Type(msg)
		}
	case tea.MouseMsg:
		cmd = m.mouse(msg.Mouse())
	case view.Resume:
		cmd = msg()
	}
	m.shown, m.Wanted = m.viewCalled(m.Wanted, m.shown), ""
	cmd = tea.Batch(cmd, m.play())
	if fetcher, ok := m.shown.(view.Fetcher); ok {
		cmd = tea.Batch(cmd, fetcher.Fetch(m.shown != before))
	}
	return tea.Batch(cmd, m.openExpected(), m.tick(), m.spin())
}

func (m *model) follow(pause time.Duration) tea.Cmd {
	after := m.Board.Seq
	return view.Await(func() ([]record.Entry, error) {
		time.Sleep(pause)
		return m.Feed.Follow(m.Lifetime, after)
	}, m.fold)
}

func (m *model) fold(entries []record.Entry, err error) tea.Cmd {
	if m.Lifetime.Err() != nil {
		return nil
	}
	if m.feedErr = err; err != nil {
		return m.follow(retryPause)
	}
	turn := min(len(entries), entriesPerTurn)
	for _, entry := range entries[:turn] {
		m.Apply(entry)
		m.followOwnRun(entry)
		m.tellOfVoidedApproval(entry)
	}
	m.showReadings()
	m.chooseView()
	if turn < len(entries) {
		return view.Await(func() ([]record.Entry, error) { return entries[turn:], nil }, m.fold)
	}
	return tea.Batch(m.alert(), m.follow(followPause))
}

// tellOfVoidedApproval corrects the word "Approved", which the operator has just read.
func (m *model) tellOfVoidedApproval(entry record.Entry) {
	if request := m.Board.Request(entry.ID()); request != nil && strings.HasPrefix(request.Reason, record.AskedAgain) {
		m.Say("Approved " + request.Subject() + " was not sent. It is " + request.Reason + ".")
	}
}

// chooseView shows the incident view once a run turns out to have an incident, and then what captions are about.
func (m *model) chooseView() {
	wanted := m.shown
	if !m.declared && incident.Declared(m.Run()) {
		m.declared, wanted = true, m.incident
	}
	if m.captionView != m.Board.CaptionView {
		m.captionView = m.Board.CaptionView
		wanted = m.viewCalled(m.captionView, wanted)
	}
	if len(m.Overlays) == 0 && m.typist() == nil {
		m.shown = wanted
	}
}

func (m *model) viewCalled(title string, otherwise view.View) view.View {
	if i := slices.IndexFunc(m.views, func(v view.View) bool { return strings.EqualFold(v.Title(), title) }); i >= 0 {
		return m.views[i]
	}
	return otherwise
}

// openExpected opens a request that this console's operator has just asked for. No other takes the focus.
func (m *model) openExpected() tea.Cmd {
	waiter, waits := m.top().(view.Waiter)
	if (!waits || !waiter.Waiting()) && (len(m.Overlays) > 0 || m.typist() != nil) {
		return nil
	}
	if request := m.TakeExpected(); request != nil {
		m.Close(m.top())
		return approval.Open(m.Context, request)
	}
	return nil
}

// tick keeps one timer going for as long as something on screen shows time passing.
func (m *model) tick() tea.Cmd {
	if !m.Status.Working && time.Now().After(m.Status.Until) {
		m.Status = view.Status{}
	}
	moves := slices.ContainsFunc([]view.Layer{m.shown, m.top()}, func(layer view.Layer) bool {
		ticker, ok := layer.(view.Ticker)
		return ok && ticker.Ticking()
	})
	if m.ticking || !moves && m.Status.Text == "" {
		return nil
	}
	m.ticking = true
	return tea.Every(time.Second, func(time.Time) tea.Msg {
		return view.Resume(view.Now(func() { m.ticking = false }))
	})
}

// spin turns the spinner for as long as something on screen is at work.
func (m *model) spin() tea.Cmd {
	worker, works := m.top().(view.Worker)
	if m.spinning || !m.Status.Working && (!works || !worker.Working()) {
		return nil
	}
	m.spinning = true
	return tea.Tick(m.Spinner.Spinner.FPS, func(time.Time) tea.Msg {
		return view.Resume(view.Now(func() {
			m.Spinner, _ = m.Spinner.Update(m.Spinner.Tick())
			m.spinning = false
		}))
	})
}

// top is the layer that has the keys.
func (m *model) top() view.Layer {
	if n := len(m.Overlays); n > 0 {
		return m.Overlays[n-1]
	}
	return m.shown
}

// typist returns the top layer if it is taking text, or nil.
func (m *model) typist() view.Typist {
	if typist, ok := m.top().(view.Typist); ok && typist.Typing() {
		return typist
	}
	return nil
}
