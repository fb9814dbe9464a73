package screen

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/muesli/termenv"
)

// Size is a terminal's size in cells.
type Size struct{ Width, Height int }

// MakeRaw has a local terminal pass on each key as it is pressed. It leaves any other in and out alone.
func MakeRaw(in io.Reader, out io.Writer) (restore func(), err error) {
	keyboard, ok := in.(*os.File)
	if !ok || !term.IsTerminal(keyboard.Fd()) {
		return func() {}, nil
	}
	// Only Windows needs this.
	restoreOutput, err := termenv.EnableVirtualTerminalProcessing(termenv.NewOutput(out, termenv.WithProfile(termenv.ANSI)))
	if err != nil {
		return nil, fmt.Errorf("turn on the terminal's escape sequences: %w", err)
	}
	before, err := term.MakeRaw(keyboard.Fd())
	if err != nil {
		return nil, fmt.Errorf("put the terminal in raw mode: %w", err)
	}
	return func() {
		_ = term.Restore(keyboard.Fd(), before) // it fails only for a terminal that has gone
		_ = restoreOutput()
	}, nil
}

// Sizes gives a local terminal's size, first and at each change, until ctx ends. It is nil for any other out.
func Sizes(ctx context.Context, out io.Writer) <-chan Size {
	file, ok := out.(*os.File)
	if !ok || !term.IsTerminal(file.Fd()) {
		return nil
	}
	sizes, resized := make(chan Size), make(chan os.Signal, 1)
	onResize(ctx, resized)
	go func() {
		for {
			var size Size
			size.Width, size.Height, _ = term.GetSize(file.Fd()) // no size reads as a terminal that was never given one
			select {
			case sizes <- size:
			case <-ctx.Done():
				return
			}
			select {
			case <-resized:
			case <-ctx.Done():
				return
			}
		}
	}()
	return sizes
}
