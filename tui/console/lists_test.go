package console_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"crosscheck/tui/console"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

func withoutColour(o *console.Options) { o.Environ = []string{"NO_COLOR=1"} }

// logs has the site's log hold those numbered lines, of which every tenth is an error.
func (s *site) logs(from, to int) {
	read := signals(0)
	read.Alerts, read.Deploys, read.Logs = nil, nil, nil
	for i := from; i <= to; i++ {
		line := record.Event{Time: siteNow.Add(time.Duration(i) * time.Second), Level: "info",
			Source: "web", Text: fmt.Sprintf("request %03d served", i)}
		if i%10 == 0 {
			line.Level, line.Text = "error", fmt.Sprintf("request %03d failed (cache)", i)
		}
		read.Logs = append(read.Logs, line)
	}
	s.add(witness.System, read)
}

// copies picks what to copy by its name, and returns what reached the clipboard.
func (u *user) copies(what string) string {
	u.t.Helper()
	u.press("Y")
	u.sees("━ Copy")
	u.press(what, enter)
	u.sees("Sent the " + what + " to your clipboard")
	return u.pastes()
}

// styled counts the cells of a kind on the first line that shows text.
func (u *user) styled(text string, is func(uv.Style) bool) (count int) {
	u.mu.Lock()
	defer u.mu.Unlock()
	y := slices.IndexFunc(u.lines, func(line string) bool { return strings.Contains(line, text) })
	for x := range u.size.Width {
		if cell := u.terminal.CellAt(x, y); cell != nil && is(cell.Style) {
			count++
		}
	}
	return count
}

func reversed(style uv.Style) bool { return style.Attrs&uv.AttrReverse != 0 }

func TestAnOperatorNarrowsTheLogsByWordsPatternsAndNegation(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	s.logs(1, 40)
	u := onCall(t, s, 80, 24)
	u.sees("request 040")
	for query, count := range map[string]int{"ERROR": 4, "failed web": 4, "error !030": 3, "0[12]0|007": 3,
		"(cache": 4, "!request": 0} {
		u.press("/", query, enter)
		u.sees(fmt.Sprintf("%d of 40 match", count))
		u.press(escape)
		u.seesNo("of 40 match")
	}
	u.press("/", "020", enter, escape, "/", "\x10", enter, enter) // Ctrl+P recalls the query
	u.sees("Message (untrusted text)", "▎ request 020 failed (cache)")
}

func TestNoFilterClosesAForkAndClosingOneAsks(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	s.rehearse()
	u := onCall(t, s, 80, 24)
	u.sees("▌ 1 B rollback")
	for range 7 {
		u.press("/", "x", "y")
		u.sees("/xy")
		u.press(escape, tab)
		u.seesNo("/xy")
	}
	// The story moves on in the middle of a word.
	u.press("/", "b")
	u.sees("Comparison /b")
	s.propose(helper, record.ProposalStaged{Fork: "rollback", Calls: rollback})
	u.sees("1 waiting")
	u.press("x", "y")
	u.sees("Comparison /bxy")
	u.press(escape, "/", "bypass", enter, "x")
	u.sees("Close the fork bypass?")
	u.press("n", escape, "k", "x")
	u.sees("Close the fork rollback?", "The waiting proposal was staged from this fork")
	u.press("y")
	s.wantOrder(t, "close rollback")
}

func TestAnOperatorSearchesALongReplyWhereverItShows(t *testing.T) {
	for name, open := range map[string]string{"page": enter, "detail box": right} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t.Context())
			items := slices.Repeat([]value.Value{value.Text("plate")}, 200)
			items[60], items[120], items[180] = value.Text("red mug"), value.Text("blue mug"), value.Text("green mug")
			s.called("search_catalog", `{}`, record.CallEnded{Reply: value.ListOf(items...)})
			u := sit(t, s, 160, 40, withoutColour)
			u.sees("Selected call", "Reply (what")
			u.press(open, "/", "mug !blue", enter)
			u.sees("match 1 of 2", `"red mug"`)
			u.until("mug marked", func(string) bool { return u.styled(`"red mug"`, reversed) == len("mug") })
			u.press("n")
			u.sees("match 2 of 2", `"green mug"`)
			u.press("N")
			u.sees("match 1 of 2", `"red mug"`)
			if got := u.copies("matching line"); got != `"red mug",` {
				t.Errorf("copied %q", got)
			}
			u.press(escape, "/", "teapot")
			u.sees("no match")
		})
	}
}

func TestAnOperatorCopiesACallsRowIdAndReply(t *testing.T) {
	s, u := atTheStore(t)
	s.called("search_catalog", `{"query":"Mug"}`, record.CallEnded{Reply: json(`{"name":"Mug\u001b[2J\u009b"}`)})
	u.sees("✓ ok")
	if got, want := u.copies("reply"), `{"name":"Mug\u001b[2J\u009b"}`; got != want {
		t.Errorf("the reply is %q", got)
	}
	id, row := u.copies("id"), u.copies("row")
	if _, ok := record.SeqOf(witness.EvidenceID(id)); !ok || !strings.HasPrefix(row, id+" agent shopper search_catalog ✓ ok") {
		t.Errorf("the id is %q, and the row %q", id, row)
	}
	long := strings.Repeat("mug ", 50_000) + "end"
	s.called("search_catalog", `{"query":"all"}`, record.CallEnded{Reply: value.ListOf(value.Text(long))})
	u.sees(`"all"`, `said ["mug mug`)
	if got := u.copies("reply"); got != `["`+long+`"]` {
		t.Errorf("of a long reply, %d bytes were copied", len(got))
	}
}

func TestAViewerCopiesALogLineAndNoControlCharacter(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	u := sit(t, s, 80, 24, func(o *console.Options) { o.Controls = nil })
	u.sees("apply the fix")
	u.press("G")
	if got := u.copies("row"); got != `14:32:00 log error web apply the fix now\x1b[2J\nNext: You` {
		t.Errorf("copied %q", got)
	}
}

func TestWrappingHidesNoMatchAndBreaksNoCopy(t *testing.T) {
	t.Parallel()
	s, read := newOutage(t), signals(0)
	message := strings.Repeat("slow ", 30) + strings.Repeat("a", 68) + "needle" + strings.Repeat("b", 90) + " done"
	read.Logs[0].Text = message
	s.add(witness.System, read)
	u := onCall(t, s, 80, 24)
	u.sees("slow slow")
	u.press("G", enter, "/", "a{68}needleb{90} done", enter)
	u.sees("match 1 of")
	if got := u.copies("whole text"); !strings.HasSuffix(got, "(untrusted text)\n▎ "+message) {
		t.Errorf("copied %q", got)
	}
}

func TestTheSelectionIsABarThatShrinksToAMarkWithoutTheFocus(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	s.called("search_catalog", `{"query":"teapot"}`, record.CallEnded{})
	u := sit(t, s, 80, 24, withoutColour)
	u.sees("✓ ok")
	u.until("a bar from edge to edge", func(string) bool { return u.styled("teapot", reversed) == 76 })
	u.press(tab)
	u.until("only a mark", func(screen string) bool {
		return u.styled("teapot", reversed) == 0 && strings.Contains(screen, "│ ▌ agent")
	})
}

func TestAScrolledLogHoldsStillWhileLinesComeAndGo(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	s.logs(1, 60)
	u := onCall(t, s, 80, 24)
	u.sees("request 060")
	u.press("z")
	u.sees("request 050")
	u.press(strings.Repeat("j", 30))
	u.sees("▌ ▎ 14:32:30")
	u.press("kkk")
	u.sees("▌ ▎ 14:32:33", "request 030")
	inSight := func() string {
		return strings.Join(regexp.MustCompile(`.*request.*`).FindAllString(u.screen(), -1), "\n")
	}
	before := inSight()
	s.logs(8, 75)
	u.sees("of 68")
	if after := inSight(); after != before {
		t.Errorf("the list moved from\n%s\nto\n%s", before, after)
	}
	u.press("g")
	u.sees("▌ ▎ 14:33:15")
	s.logs(8, 76)
	u.sees("▌ ▎ 14:33:16")
}

func TestAReadingShowsItsAgeAndThenItsTime(t *testing.T) {
	old := time.Now().Add(-time.Hour)
	for want, read := range map[string]time.Time{"read 20 s ago": time.Now().Add(-17 * time.Second),
		old.Format("read at 15:04"): old} {
		s := newSite(t.Context())
		for i := range s.entries {
			s.entries[i].Time = read
		}
		sit(t, s, 80, 24).sees(want)
	}
	for _, later := range []record.Payload{record.Observed{State: cart(oneMug)}, record.Checked{Phase: record.PhaseNow}} {
		s := newSite(t.Context())
		for i := range s.entries {
			s.entries[i].Time = old
		}
		s.add(witness.System, later)
		sit(t, s, 80, 24).sees("read just now")
	}
	s := newOutage(t)
	s.add(witness.System, signals(0))
	onCall(t, s, 80, 24).sees("alert · read just now")
}

func TestForecastsDifferWithNoColour(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	s.rehearse()
	u := sit(t, s, 100, 30, withoutColour)
	u.sees("⠒⠒⠒⠒ observed", "⠂⠀⠂⠀ ○ do nothing", "⠒⠒⠀⠒ A bypass", "⠒⠀⠒⠀ B rollback")
}

func TestASmallScreenShowsFourCalls(t *testing.T) {
	s, u := atTheStore(t)
	for _, query := range []string{"one", "two", "three", "four"} {
		s.called("search_catalog", `{"query":"`+query+`"}`, record.CallEnded{})
	}
	u.sees(`"four"`, `"three"`, `"two"`, `"one"`, "Observed state", "Findings")
	s.shop()
	u.sees("CROSSCHECK SAW", `"four"`, "agent update_cart", "SAVE20")
}
