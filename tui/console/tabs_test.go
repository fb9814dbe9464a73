package console_test

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"crosscheck/runner/gate"
	"crosscheck/tui/console"
	"crosscheck/tui/console/live"
	"crosscheck/tui/console/view"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

type retitled struct {
	view.View
	title string
}

func (r *retitled) Title() string { return r.title }

func TestSixTabsAndWhoIsThereShowAtEightyColumns(t *testing.T) {
	t.Parallel()
	bob := witness.Operator.Named("bob SHA256:iEs3yu7YExvd")
	s := newSite(t.Context())
	s.shop()
	s.checkout()
	s.add(bob, record.Present{Here: true})
	u := sit(t, s, 80, 24, func(opts *console.Options) {
		for _, title := range []string{"Runs", "Trials", "Review", "Admin"} {
			opts.Tabs = append(opts.Tabs, func(c *view.Context) view.View { return &retitled{live.New(c), title} })
		}
	})
	u.sees("[1 Live] 2 Forks 3 Runs 4 Trials 5 Review 6 Admin", "practice:store", "1 finding",
		"1 waiting", "● 1 agent  ● 1 operator")
	u.click("6 Admin")
	u.sees("[6 Admin]")

	other := sit(t, s, 80, 24, func(opts *console.Options) {
		opts.Operator, opts.Controls = bob, seatOf{s, s.gate.Desk(bob)}
	})
	other.review()
	u.sees("agent waits · bob has it open")
	u.press("2")
	u.sees("[2 Forks]", "proceed_to_checkout · bob has it open")
	other.press(escape)
	u.seesNo("has it open")
}

// seatOf is the site's controls with another operator's desk.
type seatOf struct {
	*site
	desk *gate.Desk
}

func (s seatOf) Open(id witness.EvidenceID) (gate.Prompt, error) { return s.desk.Open(id) }
func (s seatOf) Leave(id witness.EvidenceID) error               { return s.desk.Leave(id) }

func TestAKeyTypedAheadOfTheFirstSizeIsKept(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		t.Cleanup(func() { time.Sleep(time.Minute) }) // on the bubble's clock, so that the console's timers end
		s, sizes := newSite(t.Context()), make(chan console.Size)
		u := sit(t, s, 80, 24, func(o *console.Options) {
			o.Evals, o.Sizes, o.Input = library{s}, sizes, io.MultiReader(strings.NewReader("3"), o.Input)
		})
		synctest.Wait() // the console has done all that it can without a size
		sizes <- u.size
		u.sees("[3 Runs]")
	})
}
