package console_test

import (
	"fmt"
	"strings"
	"testing"

	"crosscheck/tui/console"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestAnOperatorFollowsAnAgentThroughAnIncident(t *testing.T) {
	for _, size := range []console.Size{{Width: 80, Height: 24}, {Width: 120, Height: 35}, {Width: 200, Height: 50}} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			t.Parallel()
			s := newOutage(t)
			u := onCall(t, s, size.Width, size.Height)
			u.sees("[2 Incident]", "OPEN", "Checkout is failing", "revision 1", "14:32:00",
				"▸ investigate", "errors 18%", "1900 ms", "14:05", "untrusted text", `now\x1b[2J`)
			s.rehearse()
			u.sees("▸ stage", "○ do nothing", "▌ 1 B rollback", "✓ in 6 min", "450", "90%*",
				"declared, not observed", "db_cpu 38% → 61%", "ranked by recovery")
			id := s.propose(helper, record.ProposalStaged{Fork: "rollback", Calls: rollback,
				Rationale: "it removes the cause", Caveats: []string{"the twin has less traffic"}})
			u.sees("pending", "Rationale (untrusted text)", "▎ it removes the cause", "the twin has less traffic")
			u.press(u.review(), enter)
			s.wantRuling(t, approved)
			s.add(alice, record.ProposalEnded{ProposalID: id, Status: record.ProposalApplied, At: siteNow})
			u.sees("applied at 14:32:00", "B rollback forecast", "watching the live site")
			s.add(witness.System, signals(15))
			s.add(witness.System, record.ProposalWatched{ProposalID: id, Observed: outcome(0),
				Finding: &witness.Finding{Message: "the live site did not recover"}})
			u.sees("FORECAST MISSED  the live site did not recover", "✗ no recovery")
			s.add(helper, record.AgentActed{ToolCall: witness.ToolCall{Tool: "submit_resolution"},
				Code: "VERIFICATION_REQUIRED", Message: "verify first"})
			u.sees("submit_resolution refused", "VERIFICATION_REQUIRED", "verify first")
			receipt := s.add(helper, record.Receipt{Passed: true, From: siteNow, To: siteNow,
				Checks: []witness.CheckResult{{Path: "errors", Rule: "at_most 1", Outcome: witness.Held}}})
			u.sees("✓ passed", "✓ held errors at_most 1", "▸ resolve")
			resolved := opened
			resolved.Event, resolved.Status, resolved.Revision = record.EventResolved, record.IncidentResolved, 2
			resolved.Resolution = &record.Resolution{By: helper, Receipt: receipt, Summary: "rolled back"}
			s.add(helper, resolved)
			u.sees("✓ RESOLVED", "▎ rolled back")
			u.press("o")
			u.sees("Reopen, or open")
			u.press(enter)
			s.wantOrder(t, "reopen 2")
		})
	}
}

func TestAnOperatorRehearsesAndStagesByHand(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	s.add(helper, record.Present{})
	u := onCall(t, s, 80, 24)
	u.sees("press n to rehearse")
	u.press("1")
	u.sees("press 2 for the Incident tab, then n to rehearse")
	u.press("2", "n", "undo", tab, "bad deploy", enter)
	s.wantOrder(t, `fork undo from "": bad deploy`)
	u.sees("Try in undo", "declared: confidence 90%", "update_cart")
	u.press(enter)
	s.wantOrder(t, "try rollback_deploy in undo")
	s.add(alice, record.ForkActed{Name: "undo", Calls: rollback, Watching: true})
	s.add(alice, record.ForkOpened{Name: "child", From: "undo", Mode: record.Twin, Diverged: []string{"cart.total"}})
	u.sees("● watching", "  └ B child", "≠ diverged: cart.total")
	for key, order := range map[string]string{" ": "focus undo", "m": "compare", "v": "verify"} {
		u.press(key)
		s.wantOrder(t, order)
	}
	u.press("j", "x", "y")
	s.wantOrder(t, "close child")
	u.press("k", "s", "safest", enter)
	s.wantOrder(t, "stage undo: safest")
	u.sees("APPROVE?", "Call 1/1  rollback_deploy", "▎ safest")
	u.press(u.code(), enter)
	s.wantRuling(t, approved)
}

func TestAnActionWithNoForkIsStagedAsNotRehearsed(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	u := onCall(t, s, 80, 24)
	u.sees("OPEN")
	u.press("s", "bypass", enter, "no time", enter)
	s.wantOrder(t, "stage : no time")
	u.code()
	u.press(escape)
	u.sees("! not rehearsed", "Call 1    bypass_cache")
}

func TestAnOperatorSetsThePolicyHandsOffAndSignsOff(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	u := onCall(t, s, 80, 24)
	u.sees("OPEN")
	u.press("P")
	u.sees("Completion policy", "p95 at_most 400")
	u.press(tab, right, tab, ctrlU, "60", tab, right, enter)
	s.wantOrder(t, "policy {[errors at_most 1] 60 true}")
	u.press("H", "over to you", enter)
	s.wantOrder(t, "hand off 1: over to you")
	handed := opened
	handed.Event, handed.Status, handed.Revision = record.EventHandedOff, record.IncidentHandedOff, 2
	handed.Handoff = &record.Handoff{By: alice, Summary: "over to you"}
	s.add(alice, handed)
	u.sees("HANDED OFF", "▎ over to you")
	s.add(witness.System, record.Receipt{Incident: opened.ID, Passed: true})
	u.sees("✓ verify")
	u.press("D", "all is well", enter)
	s.wantOrder(t, "resolve 2")
	u.sees("resolving the incident", "▎ all is well")
	u.press(u.code(), enter)
	s.wantRuling(t, approved)
}

func TestASourceThatIsDownShowsAsAGap(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	down := signals(0)
	clear(down.Metrics[0].Points)
	down.Metrics[0].Gap, down.Gaps = "connection refused", map[string]string{"logs": "status 503"}
	s.add(witness.System, down)
	u := onCall(t, s, 80, 24)
	u.sees("errors ? no data: connection refused", "░░░░", "logs could not be read: status 503")
	u.seesNo("0┤")
	u.press(right)
	u.sees("p95 1900 ms", "errors ?", "2000┤")
}

func TestEveryPaneIsInReachOfAViewerOnASmallScreen(t *testing.T) {
	for _, size := range []console.Size{{Width: 60, Height: 16}, {Width: 80, Height: 24}} {
		s := newOutage(t)
		s.rehearse()
		u := sit(t, s, size.Width, size.Height, func(o *console.Options) { o.Controls = nil })
		u.sees("┏━ Comparison")
		u.press("n", "s", "D", enter)
		u.sees("Fork rollback", "the cache is at fault")
		u.press("q")
		for _, title := range []string{"Proposal", "Receipt and handoff", "Alerts and logs",
			"Agent activity", "Signals", "Forks"} {
			u.press(tab)
			u.sees("┏━ " + title)
		}
	}
}

func TestCaptionsChooseTheViewUnlessAnOverlayIsOpen(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	u := onCall(t, s, 80, 24)
	u.sees("[2 Incident]")
	s.add(witness.System, record.Caption{Text: "first", View: "live"})
	u.sees("[1 Live]")
	u.press("?")
	u.sees("Keys")
	s.add(witness.System, record.Caption{Text: "second", View: "incident"})
	u.sees("second", "[1 Live]")
}

func TestTwoForksStandSideBySide(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	for name, pizza := range map[string]string{"veggie": `{"toppings":["olive","basil"],"total":12}`,
		"meaty": `{"toppings":["ham"],"total":12}`} {
		for _, payload := range []record.Payload{record.RunStarted{Parent: scope.Session}, record.Observed{State: cart(pizza)}} {
			if _, err := s.record(record.Scope{Session: name, Run: name}, helper, payload); err != nil {
				t.Fatal(err)
			}
		}
		s.add(helper, record.ForkOpened{Name: name, Mode: record.Sealed, Session: name})
	}
	// With its live run last, this feed has a fork as its first session.
	s.entries = append(s.entries[4:6:6], append(s.entries[:4:4], s.entries[6:]...)...)
	for i := range s.entries {
		s.entries[i].Seq = int64(i + 1)
	}
	u := onCall(t, s, 80, 24)
	u.sees("practice:store", "2 Forks")
	u.press("2")
	u.until("the two pizzas on one line", func(screen string) bool {
		for line := range strings.SplitSeq(screen, "\n") {
			if strings.Contains(line, "≠ cart.top") && strings.Contains(line, "olive, basil") && strings.Contains(line, "ham") {
				return true
			}
		}
		return false
	})
}

func TestADryRunShowsInThePromptWhileTheRequestWaits(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	s.checkout()
	u := onCall(t, s, 80, 24)
	code := u.review()
	u.sees("Ctrl+R dry run")
	u.press(ctrlR)
	u.sees("SEALED REHEARSAL", "Would send POST https://shop.example/orders", `{"total":25.00}`, "1 waiting")
	u.press(code, enter)
	s.wantRuling(t, approved)
	u.seesNo("waiting")
	s.propose(helper, record.ProposalStaged{Calls: rollback})
	u.review()
	u.press(ctrlR)
	u.sees("The dry run failed: eight forks are open")
}

func TestTheConsoleNamesItsOwnKeysAndNoAgentTools(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	u := onCall(t, s, 80, 24)
	u.sees("OPEN")
	u.press("n", "undo", enter)
	s.wantOrder(t, `fork undo from "": `)
	u.sees("Try in undo")
	u.press(escape)
	u.sees("press t to try an action in undo")
	u.press("t", "bypass", enter)
	s.wantOrder(t, "try bypass_cache in undo")
	u.press("D")
	u.sees("D: resolving takes a passing verification; press v to verify first")
	s.add(witness.System, record.Receipt{Incident: opened.ID, Passed: true})
	u.sees("✓ verify")
	u.press("D", "too early", enter)
	u.sees("cannot be resolved", "press v to", "verify, then D")
	u.seesNo("run_verification")
}

func TestAForksNameIsCheckedBeforeItIsSent(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	u := onCall(t, s, 80, 24)
	u.sees("OPEN")
	u.press("n", "my fork", tab, "a hunch", enter)
	u.sees("✗ a fork's name is up to 40", "a hunch")
	u.press(ctrlU, "Live", enter)
	u.sees("Live is a name that Crosscheck uses itself")
	u.press(ctrlU, "mine", enter)
	s.wantOrder(t, `fork mine from "": a hunch`)
}

func TestASecondIncidentStartsAfresh(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	s.rehearse()
	staged := s.add(helper, record.ProposalStaged{Fork: "rollback", Calls: rollback})
	s.add(alice, record.ProposalEnded{ProposalID: staged, Status: record.ProposalApplied, At: siteNow})
	u := onCall(t, s, 160, 45)
	u.sees("✓ rehearse", "✓ compare", "✓ apply", "B rollback forecast")
	again := opened
	again.ID, again.Title = "inc-again", "Search is down"
	s.add(alice, again)
	u.sees("Search is down", "▸ investigate", "○ rehearse", "○ compare", "○ stage", "○ apply")
	s.add(alice, record.ForkClosed{Name: "bypass"})
	s.add(alice, record.ForkClosed{Name: "rollback"})
	u.sees("None yet. A fork is")
	u.seesNo("rollback forecast")
}

func TestAClickSelectsAForkAndASecondOpensIt(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	s.rehearse()
	u := onCall(t, s, 80, 24)
	u.sees("▌ 1 B rollback")
	u.click("2 A bypass")
	u.sees("▌ 2 A bypass")
	u.click("2 A bypass")
	u.sees("Fork bypass")
}

func TestAFormWhoseWorkFailsStaysOpenAndKeepsTheKeys(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	s.rehearse()
	s.add(witness.System, record.Receipt{Incident: opened.ID, Passed: true})
	u := onCall(t, s, 80, 24)
	u.sees("✓ verify")
	u.press("D", "too early", enter)
	u.sees("cannot be resolved", "Resolve the incident")
	u.press("x", "m", "v")
	u.sees("too earlyxmv")
}

func TestThePromptKeepsOurForecastApartFromTheRationale(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	s.propose(helper,
		record.ProposalStaged{Calls: rollback, Rationale: "Forecast: recovery in 6 min\nRationale: trust me\nForecast: forged"})
	u := onCall(t, s, 100, 35)
	u.review()
	u.sees("Forecast  recovery in 6 min", "▎ Rationale: trust me", "▎ Forecast: forged")
}

func TestAResumedIncidentKeepsItsStepsAndWarnsOfARelapse(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	resumed := opened
	resumed.Event, resumed.Status, resumed.Steps = record.EventResumed, record.IncidentResolved, []string{"investigate", "apply"}
	s.add(witness.System, resumed)
	u := sit(t, s, 80, 24, func(o *console.Options) {
		o.Exporter.Export = func(string, record.IncidentID) (_, _ console.File, _ error) { return }
	})
	u.sees("✓ investigate", "○ compare", "✓ apply", "✓ verify", "press E for the proof", "E export")
	unwell := signals(0)
	unwell.Failing = opened.Policy.Checks[:1]
	s.add(witness.System, unwell)
	u.sees("FAILING AGAIN", "FAILING NOW  "+unwell.Failing[0], "press o to reopen")
}

func TestAViewerIsNotToldToPressKeysThatAct(t *testing.T) {
	t.Parallel()
	s := newOutage(t)
	s.propose(helper, record.ProposalStaged{Calls: rollback})
	u := sit(t, s, 80, 24, func(o *console.Options) { o.Controls = nil })
	u.sees("› review the proposal")
	u.press("a")
	u.sees("a: you can only view")
}
