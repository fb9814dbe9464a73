// Package console is the operator's full-screen view of a board. It draws what the ledger says, and its keyboard is the
// only way to approve. Start with Run, or with Replay for a recording. Each tab is a sub-package, written against view
// and list.
package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"crosscheck/tui/console/replay"
	"crosscheck/tui/console/view"
	"crosscheck/tui/theme"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/value"
)

type (
	// Feed is where a console's entries come from.
	Feed = view.Feed
	// Controls is what an operator can do.
	Controls = view.Controls
	// IncidentControls is what an operator can do with forks and incidents.
	IncidentControls = view.IncidentControls
	// Evals is what anyone at a console may read of scenarios and runs.
	Evals = view.Evals
	// EvalControls is what an operator can do with them.
	EvalControls = view.EvalControls
)

// Options describe one console.
type Options struct {
	Feed Feed
	// Controls is nil for a viewer or a replay: no key that acts is then bound.
	Controls Controls
	// Incidents is nil for a viewer or a replay.
	Incidents IncidentControls
	// Archive, which may be nil, gives fresh readings and past incidents.
	Archive view.Archive
	// With no Evals there is no Runs tab. If it is an EvalControls too, and Controls is set,
	// the keys that run, arm and record are bound.
	Evals Evals
	// Tabs make the further views, which bring their own sources and controls.
	Tabs []Tab
	// Exporter may be empty, and then its key is not bound.
	Exporter Exporter
	// Demo is the story that plays in this console, or nil.
	Demo     Demo
	Operator witness.Actor
	Input    io.Reader
	Output   io.Writer
	// Environ is that of this console's terminal: TERM, NO_COLOR, COLORFGBG and CROSSCHECK_THEME count.
	Environ []string
	// Sizes gives the size, first and at each change, of an Output that is not a local terminal.
	Sizes <-chan Size
}

// Tab makes a view for one console.
type Tab = func(*view.Context) view.View

// Size is a terminal's size in cells.
type Size = tea.WindowSizeMsg

// Run shows the console until the operator quits or ctx ends. Neither is an error.
func Run(ctx context.Context, opts Options) error { return run(ctx, opts, nil) }

// Bubble Tea draws on a timer, which stops when nothing changes. At its fastest a key waits 8 ms at most for its frame.
const framesPerSecond = 120

func run(ctx context.Context, opts Options, player *replay.Player) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	root := newModel(ctx, opts)
	defer root.alarm.close()
	if player != nil {
		root.replay, root.Now = newPlayback(player), player.Now
	}
	if opts.Sizes != nil {
		select {
		case size := <-opts.Sizes:
			root.resize(size)
		case <-ctx.Done():
			return nil
		}
	}
	keys := root.keyboard
	program := tea.NewProgram(root,
		append(terminalOptions(opts), tea.WithInput(keys.reader()), tea.WithOutput(root.output.writer()),
			tea.WithWindowSize(root.width, root.height), tea.WithFPS(framesPerSecond), tea.WithFilter(withoutClusterMode))...)
	keys.send, root.quit = program.Send, stop
	go relay(ctx, opts.Sizes, program)
	_, err := program.Run()
	for _, overlay := range root.Overlays {
		if leaver, ok := overlay.(view.Leaver); ok {
			leaver.Leave()
		}
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, tea.ErrInterrupted) {
		return fmt.Errorf("run the console: %w", err)
	}
	return root.crash
}

// terminalOptions keep Bubble Tea from the process's own environment and signals, which under serve are the server's.
// The theme has already heeded NO_COLOR.
func terminalOptions(opts Options) []tea.ProgramOption {
	// For a newer terminal the renderer looks for the shortest way to erase each gap, which doubles the time of a frame.
	environ := append(slices.Clone(opts.Environ), "TERM=vt220")
	return []tea.ProgramOption{tea.WithEnvironment(environ), tea.WithColorProfile(colorprofile.ANSI), tea.WithoutSignalHandler()}
}

// withoutClusterMode leaves the terminal measuring a cluster by its characters, as package cells does.
func withoutClusterMode(_ tea.Model, msg tea.Msg) tea.Msg {
	if report, ok := msg.(tea.ModeReportMsg); ok && report.Mode == ansi.ModeUnicodeCore {
		return nil
	}
	return msg
}

func newContext(ctx context.Context, opts Options, terminal view.Terminal) *view.Context {
	c := &view.Context{Lifetime: ctx, Feed: opts.Feed, Archive: opts.Archive, Controls: opts.Controls,
		Incidents: opts.Incidents, Terminal: terminal,
		Operator: opts.Operator, Theme: theme.New(opts.Environ), Board: board.NewLive(), Evals: opts.Evals, Now: time.Now,
		Arguments: map[string]value.Value{}, Spinner: spinner.New(spinner.WithSpinner(spinner.MiniDot))}
	if controls, acts := opts.Evals.(EvalControls); acts && opts.Controls != nil {
		c.EvalControls = controls
	}
	return c
}

// relay passes on sizes and the end of ctx.
func relay(ctx context.Context, sizes <-chan Size, program *tea.Program) {
	for {
		select {
		case <-ctx.Done():
			program.Send(tea.QuitMsg{})
			return
		case size, open := <-sizes:
			if open {
				program.Send(size)
			} else {
				sizes = nil
			}
		}
	}
}
