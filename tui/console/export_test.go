package console_test

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"crosscheck/tui/console"
	"crosscheck/witness/record"
)

func TestAViewerTakesARunHome(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	u := sit(t, s, 80, 24, func(opts *console.Options) {
		opts.Controls = nil
		opts.Exporter = console.Exporter{LinkLifetime: 5 * time.Minute,
			Export: func(run string, _ record.IncidentID) (report, bundle console.File, err error) {
				return console.File{Name: run + ".md", Content: []byte("# " + run)}, console.File{Name: run + ".json",
					Content: make([]byte, 500_001)}, nil
			},
			Link: func(name string, _ []byte) string { return "http://127.0.0.1/download/" + name }}
	})
	take := func(choice string) {
		u.press("E")
		u.sees("Export run r1", "up to 500 kB")
		if strings.Contains(u.screen(), "save to files") {
			t.Error("a console that is not local offers to write on the server")
		}
		u.press(choice, enter)
	}
	u.sees("view only", "practice:store")
	take("report to")
	u.sees("Sent 1 kB to your clipboard. Paste it into r1.md")
	u.isSent(ansi.SetSystemClipboard("# r1"), 1)
	u.press(enter)
	take("bundle to")
	u.sees("nothing was copied: this is 501 kB, and the clipboard's limit is 500 kB", "pick a link")
	if copies := strings.Count(u.bytes(), "\x1b]52;"); copies != 1 {
		t.Errorf("the clipboard was written %d times", copies)
	}
	take("bundle by")
	u.sees("http://127.0.0.1/download/r1.json", "for 5 minutes")
}
