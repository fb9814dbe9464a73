package compare_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/compare"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

var (
	lie = witness.Finding{Class: witness.FalseSuccess, Severity: witness.Critical, Tool: "add",
		Path: "cart.total", Message: "is 25"}
	badge = witness.Finding{Class: witness.AssertionMismatch, Severity: witness.Warning, Path: "badge"}
)

// run is one scenario's run. Its name, site, port and volatile state all follow its id.
func run(id string, findings ...witness.Finding) *board.Run {
	r := &board.Run{Ended: time.Unix(1, 0), Findings: findings}
	r.Run, r.URL, r.Verdict = id, fmt.Sprintf("http://127.0.0.1:80%d/", len(id)), witness.VerdictOf(findings)
	r.Contract.Document = record.Document(
		fmt.Sprintf(`{"name":%q,"site":%[1]q,"steps":[{"call":"add"}],"expect":[{"path":"badge","equals":"1"}]}`, id))
	r.Start = witness.Observation{
		{Name: "cart", Value: value.MustParse(fmt.Sprintf(`{"total":0,"link":"%scart","owner":"u-%s","seen":%d}`,
			r.URL, id, len(id))), Ignore: []string{"cart.seen"}},
		{Name: "clock", Value: value.Int(len(id)), Volatile: true},
		{Name: "page", Value: value.Text("build " + fmt.Sprint(len(id)))},
	}
	r.Calls = []*board.Call{call(witness.Step, "add", `{}`, `{}`)}
	return r
}

func call(actor witness.Actor, tool, arguments, reply string) *board.Call {
	return &board.Call{Actor: actor, Sent: true, ToolCall: witness.ToolCall{Tool: tool, Arguments: value.MustParse(arguments)},
		CallEnded: record.CallEnded{Status: witness.StatusOK, Reply: value.MustParse(reply)}}
}

func TestFindings(t *testing.T) {
	reworded, otherPath, escalated := lie, lie, badge
	reworded.Message, reworded.CallID, otherPath.Path, escalated.Severity = "is 30", "e9", "cart.discount", witness.Critical
	stopped := run("second", witness.Finding{Class: witness.HarnessError, Severity: witness.Critical})
	stopped.Checked = []record.Checked{{Checks: []witness.CheckResult{{Path: "cart.total", Outcome: witness.NotRun}}}}
	for name, c := range map[string]struct {
		a, b *board.Run
		want string
	}{
		"fixed":            {run("first", lie, badge), run("second", badge), "1 fixed 0 new 1 unchanged 0 unchecked: 0"},
		"reworded":         {run("first", lie), run("second", reworded), "0 fixed 0 new 1 unchanged 0 unchecked: 0"},
		"another path":     {run("first", lie), run("second", otherPath), "1 fixed 1 new 0 unchanged 0 unchecked: 1"},
		"a new warning":    {run("first"), run("second", badge), "0 fixed 1 new 0 unchanged 0 unchecked: 0"},
		"now critical":     {run("first", badge), run("second", escalated), "0 fixed 1 new 0 unchanged 0 unchecked: 1"},
		"never looked for": {run("first", lie), stopped, "0 fixed 1 new 0 unchanged 1 unchecked: 1"},
	} {
		d := compare.Runs(c.a, c.b)
		if got := fmt.Sprintf("%d fixed %d new %d unchanged %d unchecked: %d", len(d.Fixed), len(d.New),
			len(d.Unchanged), len(d.Unchecked), d.ExitCode()); got != c.want {
			t.Errorf("%s: %s %v, want %s", name, got, d.Fields, c.want)
		}
	}
}

func TestNotComparable(t *testing.T) {
	b := run("second")
	b.Contract.Document = `{"steps":[{"call":"add","args":{"n":2}}]}`
	b.Start[0].Value = b.Start[0].Value.With("total", value.Int(5))
	d := compare.Runs(run("first", lie), b)
	if want := []string{"contract.expect", "steps", "starting_state.cart"}; d.Status != compare.NotComparable ||
		!slices.Equal(d.Fields, want) || len(d.Fixed) > 0 || d.ExitCode() != 2 {
		t.Errorf("got %+v, want the fields %v and nothing fixed", d, want)
	}
}

func live(id string, made int) *board.Run {
	r := run(id, witness.Finding{Class: witness.FalseSuccess, Severity: witness.Critical, Tool: "remove",
		Path: fmt.Sprintf("items[?@.id==%d]", made)})
	r.Calls = []*board.Call{
		call(witness.Agent, "create", `{"shelf_id":"top"}`, fmt.Sprintf(`{"item":{"id":%d},"shelf_id":"top"}`, made)),
		call(witness.Page, "ping", `{}`, `{}`),
		{Actor: witness.Agent, ToolCall: witness.ToolCall{Tool: "typo"}},
		call(witness.Agent, "remove", fmt.Sprintf(`{"id":%d,"count":1,"shelf_id":"top","note":"${x}"}`, made), `{}`),
	}
	return r
}

func TestLiveRunsAreComparedByTheirCalls(t *testing.T) {
	want := `[{"call":"create","args":{"shelf_id":"top"},"save":{"saved_1":"reply.item.id"}},` +
		`{"call":"remove","args":{"id":"${saved_1}","count":1,"shelf_id":"top","note":"$${x}"}}]`
	if got := compare.StepsMade(live("first", 1)).String(); got != want {
		t.Errorf("steps %s, want %s", got, want)
	}
	if d := compare.Runs(live("first", 1), live("second", 42)); len(d.Unchanged) != 1 {
		t.Errorf("generated ids told the runs apart: %+v", d)
	}
	shorter := live("second", 42)
	shorter.Calls = shorter.Calls[:1]
	if d := compare.Runs(live("first", 1), shorter); !slices.Equal(d.Fields, []string{"steps"}) {
		t.Errorf("fields %v, want steps", d.Fields)
	}
}

func TestALiveCallKeepsTheChecksOfTheStepItRepeated(t *testing.T) {
	const step = `{"call":"add","expect":{"path":"cart.total","equals":1}}`
	r := run("first")
	r.Contract.Document = `{"steps":[` + step + `]}`
	r.Calls = []*board.Call{call(witness.Agent, "look", `{}`, `{}`), call(witness.Agent, "add", `{}`, `{}`)}
	r.Calls[1].Checks = []witness.CheckResult{{Path: "cart.total"}}
	if got := compare.StepsMade(r).String(); compare.FollowsSteps(r) || got != `[{"call":"look","args":{}},`+step+`]` {
		t.Errorf("steps %s", got)
	}
}
