// Package console is the operator's full-screen view of a board. It draws what the ledger says, and its
// keyboard is the only way to approve.
package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"crosscheck/tui/console/replay"
	"crosscheck/tui/console/screen"
	"crosscheck/tui/console/view"
	"crosscheck/tui/theme"
	"crosscheck/witness"
	"crosscheck/witness/board"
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
	// Evals is nil in a replay, which then has no Runs tab. If it is an EvalControls too, and Controls is set,
	// the keys that run, arm and record are bound.
	Evals Evals
	// Tabs make the further views, which bring their own sources and controls.
	Tabs []Tab
	// TakeHome may be empty, and then its key is not bound.
	TakeHome TakeHome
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
type Size = screen.Size

// Run shows the console until the operator quits or ctx ends. Neither is an error.
func Run(ctx context.Context, opts Options) error { return run(ctx, opts, nil) }

// Replay shows a recording. Of terminal it takes only the input, output, environment and sizes, so nothing can act.
func Replay(ctx context.Context, terminal Options, player *replay.Player) error {
	return run(ctx, Options{Feed: player, Input: terminal.Input, Output: terminal.Output, Environ: terminal.Environ, Sizes: terminal.Sizes}, player)
}

func run(ctx context.Context, opts Options, player *replay.Player) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	restore, err := screen.MakeRaw(opts.Input, opts.Output)
	if err != nil {
		return err
	}
	defer restore()
	display := screen.Open(opts.Output)
	defer display.Close()
	root := newModel(ctx, opts, display)
	defer root.alarm.close()
	if player != nil {
		root.replay, root.Now = &playback{Player: player}, player.Now
	}
	keys := &keyboard{in: opts.Input, sized: make(chan struct{})}
	shown := &painted{model: root, screen: display}
	program := tea.NewProgram(shown, tea.WithInput(keys.reader()), tea.WithoutRenderer(),
		tea.WithEnvironment(opts.Environ), tea.WithMouseCellMotion(), tea.WithoutSignalHandler())
	keys.send = program.Send
	if opts.Sizes == nil {
		opts.Sizes = screen.Sizes(ctx, opts.Output)
	}
	go relay(ctx, opts.Sizes, program, keys.sized)
	_, err = program.Run()
	for _, overlay := range root.Overlays {
		if leaver, ok := overlay.(view.Leaver); ok {
			leaver.Leave()
		}
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, tea.ErrInterrupted) {
		return fmt.Errorf("run the console: %w", err)
	}
	return shown.crash
}

func newContext(ctx context.Context, opts Options, terminal view.Terminal) *view.Context {
	c := &view.Context{Lifetime: ctx, Feed: opts.Feed, Controls: opts.Controls, Incidents: opts.Incidents, Terminal: terminal,
		Operator: opts.Operator, Theme: theme.New(opts.Environ), Board: board.NewLive(), Evals: opts.Evals, Now: time.Now}
	if controls, acts := opts.Evals.(EvalControls); acts && opts.Controls != nil {
		c.EvalControls = controls
	}
	return c
}

// relay passes on sizes and the end of ctx. It closes sized after the first size.
func relay(ctx context.Context, sizes <-chan Size, program *tea.Program, sized chan struct{}) {
	release := sync.OnceFunc(func() { close(sized) })
	defer release()
	if sizes == nil {
		release()
	}
	for {
		select {
		case <-ctx.Done():
			program.Quit()
			return
		case size, open := <-sizes:
			if open {
				program.Send(tea.WindowSizeMsg(size))
			} else {
				sizes = nil
			}
			release()
		}
	}
}
