package console_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"crosscheck/runner/evals"
	"crosscheck/tui/console"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/compare"
	"crosscheck/witness/explore"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/recording"
	"crosscheck/witness/report"
)

// library is a site's scenarios, and its runs as the feed has them.
type library struct{ s *site }

func withEvals(t *testing.T, s *site, width, height int) *user {
	return sit(t, s, width, height, func(o *console.Options) { o.Evals = library{s} })
}

func (l library) board() *board.Board {
	l.s.mu.Lock()
	defer l.s.mu.Unlock()
	b := board.New()
	for _, entry := range l.s.entries {
		b.Apply(entry)
	}
	return b
}

func (l library) Scenarios() ([]evals.Listed, error) {
	listed := []evals.Listed{
		{ID: "discount.yaml", Source: "discount.yaml", Name: "discount", Site: "practice:store", Steps: 2, Checks: 3},
		{ID: "broken.yaml", Problem: "line 3: unknown key stepz"},
	}
	if len(l.board().Run(scope.Run).Activity) > 0 {
		listed = append(listed, evals.Listed{ID: "draft-1", Name: "gifts\x1b[2J", DraftedBy: helper, Checks: 1})
	}
	return listed, nil
}

func (l library) Runs(int) ([]report.Run, error) {
	var runs []report.Run
	for _, run := range l.board().Runs {
		runs = append(runs, report.Of(run))
	}
	return runs, nil
}

func (l library) Diff(a, b string) (compare.Diff, error) {
	return compare.Runs(l.board().Run(a), l.board().Run(b)), nil
}

func (l library) Run(_ context.Context, id string) (string, error) {
	l.s.addIn(second, alice, record.RunStarted{Name: "discount", Source: id, Site: "practice:store", Attended: true})
	return second.Run, l.s.order("run " + id)
}

func (l library) Arm(_ context.Context, session, id string) error {
	return l.s.order("arm " + id + " in " + session)
}

func (l library) Explore(context.Context, string) (explore.Document, error) {
	return explore.Document{Tools: []explore.Coverage{{Name: "apply_discount", Calls: 7}}, Findings: []explore.Finding{
		{ID: "apply_discount:wrong-value", Saw: "cart.total is 25, not 20", Command: "run", Scenario: "finding.yaml"}}}, nil
}

func (l library) MakeCase(run string) (string, error) { return "my cases/" + run + ".json", nil }

func (l library) Propose(context.Context, string) (recording.Draft, error) {
	draft := recording.Draft{Name: "One mug, with SAVE20", Items: []recording.Item{
		{Kind: recording.Observer, Label: "cart: GET /api/cart", Observer: "cart", On: true},
		{Kind: recording.Observer, Label: "theme: storage\x1b[2J", Observer: "theme", On: true},
		{Kind: recording.Step, Label: "update_cart", Step: 1, On: true},
		{Kind: recording.Check, Label: "cart.total equals 25.00", Observer: "cart", Step: 1, On: true},
		{Kind: recording.Check, Label: "theme equals dark", Observer: "theme", On: true},
	}}
	for i := range 30 {
		draft.Items = append(draft.Items,
			recording.Item{Kind: recording.Check, Label: fmt.Sprintf("cart.items[%d] exists", i), Observer: "cart"})
	}
	return draft, nil
}

func (l library) Save(_ string, draft recording.Draft, path string) error {
	if path == "one-mug-with-save20.yaml" {
		return problem.New(fmt.Errorf("%s exists", path), "choose another name")
	}
	for _, item := range slices.DeleteFunc(draft.Items, func(item recording.Item) bool { return !item.On }) {
		path += "; " + item.Label
	}
	return l.s.order("save " + path)
}

// discount plays a run's one call and its end. With the fault, the call's word is wrong and the last check is not run.
func (s *site) discount(in record.Scope, code string, fault bool) {
	s.addIn(in, witness.System,
		record.Contract{Document: record.Document(`{"steps":[{"call":"apply_discount","args":{"code":"` + code + `"}}]}`)})
	call := s.addIn(in, witness.System,
		record.CallStarted{ToolCall: witness.ToolCall{Tool: "apply_discount", Arguments: json(`{"code":"` + code + `"}`)}})
	ended := record.CallEnded{CallID: call, Status: witness.StatusOK, Reply: json(`{"total":20.00}`),
		Checks: []witness.CheckResult{{Path: "cart.total", Rule: "equals 20.00", Outcome: witness.Held,
			Severity: witness.Critical}}}
	last := witness.CheckResult{Path: "badge", Rule: "equals 1", Outcome: witness.Held, Severity: witness.Critical}
	if fault {
		ended.Checks[0].Outcome, last.Outcome = witness.Breached, witness.NotRun
		ended.Findings = []witness.Finding{{Class: witness.FalseSuccess, Severity: witness.Critical,
			Tool: "apply_discount", CallID: call, Path: "cart.total",
			Said: json("20.00"), Seen: json("25.00"), Message: "cart.total is 25.00, not 20.00"}}
	}
	s.addIn(in, witness.System, ended)
	s.addIn(in, witness.System, record.Checked{Phase: record.PhaseEnd, Checks: []witness.CheckResult{last}})
	s.addIn(in, witness.System, record.RunEnded{Verdict: witness.VerdictOf(ended.Findings), Grade: witness.GradeBackend})
}
