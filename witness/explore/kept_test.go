package explore_test

import (
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/explore"
	"crosscheck/witness/recording"
	"crosscheck/witness/value"
)

func TestARecordingMustNotExpectAnotherValueThanWasSent(t *testing.T) {
	for _, c := range []struct {
		tool, args, check string
		contradicts       bool
	}{
		{"update_plan", `{"id": 1, "premium": 12345}`, `{"path": "rows", "contains": {"id": 1, "premium": 23700}}`, true},
		{"update_plan", `{"id": 1, "premium": 2}`, `{"path": "rows[?@.id == 1].premium", "equals": 10000}`, true},
		{"update_plan", `{"patch": {"active": true}}`, `{"path": "plan.active", "equals": false}`, true},
		{"rename_plan", `{"newName": "zqabcdef-${run.id}"}`, `{"path": "plan.name", "equals": "Basic"}`, true},
		{"create_task", `{"priority": "high"}`, `{"path": "rows", "contains": {"priority": "low"}}`, true},
		{"set_quantity", `{"quantity": 2}`, `{"path": "cart.quantity", "equals": 3}`, true},
		{"update_plan", `{"premium": 12345}`, `{"path": "plan.premium", "equals": 12345}`, false},
		{"update_plan", `{"premium": 12345}`, `{"path": "plan.premium", "equals": 12300}`, false},
		{"update_plan", `{"premium": 12.349}`, `{"path": "plan.premium", "equals": "$12.35"}`, false},
		{"update_plan", `{"premium": 12.5}`, `{"path": "plan.premium", "equals": 1250}`, false},
		{"update_plan", `{"state": " On Hold"}`, `{"path": "plan.state", "equals": "on_hold"}`, false},
		{"add_to_cart", `{"quantity": 2}`, `{"path": "cart", "contains": {"quantity": 5}}`, false},
		{"search_plans", `{"name": "bas"}`, `{"path": "plan.name", "equals": "Gold"}`, false},
	} {
		draft := recording.Draft{Items: []recording.Item{
			{Kind: recording.Step, On: true, Step: 1, Body: value.MustParse(`{"call": "` + c.tool + `", "args": ` + c.args + `}`)},
			{Kind: recording.Check, On: true, Body: value.MustParse(c.check)},
		}}
		call := explore.Call{Step: explore.Step{Tool: c.tool, Args: value.MustParse(c.args)},
			Before: explore.State{Tools: []witness.Tool{{Name: c.tool}}}}
		if err := explore.Contradiction(draft, explore.Trace{Calls: []explore.Call{call}}); (err != nil) != c.contradicts {
			t.Errorf("%s %s with %s: %v", c.tool, c.args, c.check, err)
		}
	}
}

// plans keeps its one row between contexts, as a server does, and stores what keep makes of a premium.
func plans(keep func(sent int) int) func(*site) {
	premium := 23700
	return func(s *site) {
		s.tool("list_plans() read-only", func(args) any { return []obj{{"id": "P-1", "premium": premium}} })
		s.tool("open_help()", func(args) any { return obj{"ok": true, "note": "Nothing has been created yet."} })
		s.tool("update_plan(plan_id, premium:integer)", func(a args) any {
			if a.text("plan_id") != "P-1" || a.number("premium") < 1000 || !s.post("/plans") {
				return obj{"error": "Refused"}
			}
			premium = keep(a.number("premium"))
			return obj{"ok": true}
		})
	}
}

var updatePlan = explore.Options{Examples: []witness.ToolCall{
	{Tool: "update_plan", Arguments: value.MustParse(`{"plan_id": "P-1", "premium": 12345}`)}}}

func TestAServerMayRoundOrComputeWhatItKeeps(t *testing.T) {
	for name, keep := range map[string]func(int) int{
		"rounds":   func(sent int) int { return sent / 100 * 100 },
		"adds tax": func(sent int) int { return sent * 119 / 100 },
	} {
		for _, suspect := range exploreModel(t, plans(keep), "", updatePlan).suspects {
			t.Errorf("a server that %s is accused: %s", name, suspect.Finding().Message)
		}
	}
}

func TestOnlyReadersGoBeforeTheUsersCalls(t *testing.T) {
	for _, call := range exploreModel(t, plans(func(sent int) int { return sent }), "", updatePlan).calls {
		if !strings.HasPrefix(call, "list_plans") {
			if want := "update_plan" + updatePlan.Examples[0].Arguments.String(); call != want {
				t.Errorf("the first call is %s, want %s", call, want)
			}
			return
		}
	}
	t.Error("only the reader was called")
}

func TestCoverageAgreesWithTheRepliesAndFindings(t *testing.T) {
	x := exploreModel(t, plans(func(int) int { return 23700 }), "", updatePlan)
	tools := x.Coverage()
	if len(x.suspects) == 0 || tools[2].Why+tools[2].Help != "" {
		t.Errorf("%d findings, and %+v", len(x.suspects), tools[2])
	}
	if !strings.HasPrefix(tools[1].Why, "its replies could mean that it did nothing") {
		t.Errorf("a tool that said ok: %+v", tools[1])
	}
}

func TestASecondAddIsToldInASentence(t *testing.T) {
	x := exploreModel(t, func(s *site) {
		s.tool("add_to_cart()", func(args) any { s.stored["cart-count"] = 1; return obj{"success": true} })
	}, "", explore.Options{})
	want := `this second call changed nothing, though the first one set localStorage["cart-count"] to 1`
	if len(x.suspects) != 1 {
		t.Fatalf("%d findings", len(x.suspects))
	}
	if got := x.suspects[0].Finding().Saw; got != want {
		t.Errorf("%s, want %s", got, want)
	}
}
