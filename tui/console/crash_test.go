package console_test

import (
	"context"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"crosscheck/tui/console"
	"crosscheck/tui/console/view"
	"crosscheck/witness/record"
)

type panickyFeed struct{ console.Feed }

func (panickyFeed) Follow(context.Context, int64) ([]record.Entry, error) { panic("hunter2") }

type panickyTab struct{ view.View }

func (panickyTab) Title() string { panic("hunter2") }

func TestAPanicGivesTheTerminalBackAndSaysWhere(t *testing.T) {
	for where, spoil := range map[string]func(*console.Options){
		"panickyFeed.Follow": func(o *console.Options) { o.Feed = panickyFeed{o.Feed} },
		"panickyTab.Title": func(o *console.Options) {
			o.Tabs = []console.Tab{func(*view.Context) view.View { return panickyTab{} }}
		},
	} {
		var ended error
		u := sitAt(t, newSite(t.Context()), 80, 24, func(ctx context.Context, o console.Options) error {
			ended = console.Run(ctx, o)
			return nil
		}, spoil)
		next(t, u.done)
		if ended == nil || !strings.Contains(ended.Error(), "at console_test."+where) ||
			strings.Contains(ended.Error(), "hunter2") {
			t.Errorf("a panic in %s ended the console with: %v", where, ended)
		}
		if !strings.Contains(u.bytes(), ansi.ResetModeAltScreenSaveCursor) {
			t.Errorf("a panic in %s left the terminal on the alternate screen", where)
		}
	}
}
