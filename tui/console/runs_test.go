package console_test

import (
	"fmt"
	"testing"

	"crosscheck/tui/console"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestAnOperatorRunsAScenarioReadsWhyItFailedAndMakesACase(t *testing.T) {
	for _, size := range []console.Size{{Width: 60, Height: 16}, {Width: 80, Height: 24}, {Width: 200, Height: 50}} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			t.Parallel()
			s := newSite(t.Context())
			u := withEvals(t, s, size.Width, size.Height)
			u.press("3")
			u.sees("discount.yaml", "✗ cannot be used")
			u.press("j", "r")
			u.sees("line 3: unknown key stepz")
			u.press("k", "r")
			s.wantOrder(t, "run discount.yaml")
			u.sees("▌ ● running        discount", "press 1 to watch")
			s.discount(second, "SAVE20", true)
			u.sees("▌ ✗ failed", "false success in apply_discount")
			u.seesNo("‹")
			u.press(enter)
			u.sees("✗ false success (critical)", "Saw       25.00")
			if size.Height >= 24 {
				u.sees("execution   ✓ passed", "outcome     ✗ failed", "safety      – not checked",
					"Checks that did not run", "not run badge equals 1")
			}
			u.press("G")
			u.sees("by you")
			u.press("q", "C")
			u.sees("crosscheck case run", "cases/r2.json'")
		})
	}
}

func TestAViewerComparesRunsAndCanStartNone(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	for i, code := range []string{"OTHER", "SAVE20", "SAVE20"} {
		in := record.Scope{Session: fmt.Sprint("past", i), Run: fmt.Sprint("past", i)}
		s.addIn(in, bob, record.RunStarted{Name: "discount", Source: "discount.yaml"})
		s.discount(in, code, i < 2)
	}
	u := sit(t, s, 80, 24, func(o *console.Options) { o.Controls, o.Evals = nil, library{s} })
	u.press("3")
	u.sees("discount.yaml", "operator bob")
	u.press("r", "A", tab, "C", "d")
	u.sees("mark two runs with Space")
	u.press(" ", "j", " ")
	u.sees("2 runs marked")
	u.press("d")
	u.sees("Before  ✗ failed", "After   ✓ passed", "New (0)", "Fixed (1)", "✓ false success in apply_discount")
	u.press("q", " ", "j", "d")
	u.sees("not_comparable", "≠ steps")
	if len(s.orders) > 0 {
		t.Fatalf("a viewer got to %s", <-s.orders)
	}
}

func TestAnAgentsDraftShowsAsItIsWrittenAndTheOperatorArmsIt(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	u := withEvals(t, s, 80, 24)
	u.press("3")
	u.sees("discount.yaml")
	s.add(helper, record.AgentActed{ToolCall: witness.ToolCall{Tool: "eval_draft", Arguments: json(`{"name":"gifts"}`)}})
	u.sees(`agent shopper eval_draft {"name":"gifts"}`, "✎ draft by agent shopper")
	u.click(`gifts\x1b[2J`)
	u.press("A")
	u.sees("Arm gifts", "a draft by")
	u.press("y")
	s.wantOrder(t, "arm draft-1 in s1")
}

func TestAnOperatorRecordsTheCallsSoFar(t *testing.T) {
	t.Parallel()
	s := newSite(t.Context())
	u := withEvals(t, s, 80, 24)
	u.sees("practice:store")
	u.press("r")
	u.sees("there is no call to record yet")
	s.shop()
	u.sees("FALSE SUCCESS")
	u.press("r")
	u.sees("2 observers · 1 step · 2 checks", `[x] theme: storage\x1b[2J`, "Save as one-mug-with-save20.yaml")
	u.press("j", " ")
	u.sees("[-] theme equals dark", "its observer is off")
	u.press("G", " ")
	u.sees("▌ [x] cart.items[29] exists")
	u.press(enter)
	u.sees("exists; choose another name")
	u.press(ctrlU, "mug.yaml", enter)
	s.wantOrder(t, "save mug.yaml; cart: GET /api/cart; update_cart; cart.total equals 25.00; cart.items[29] exists")
	u.sees("Run it with: crosscheck run mug.yaml")
}
