package trials_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"crosscheck/runner/agent/model/modeltest"
	"crosscheck/runner/agent/worker"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/regress"
	"crosscheck/runner/evals/suite"
	"crosscheck/runner/evals/trials"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	judged "crosscheck/witness/trials"
)

const mugTask = `
task: Buy one mug
observe: {cart: {http: /api/cart}}
expect_calls: [{call: update_cart}]
expect: [{path: "cart.items[0].quantity", equals: 1, within: 50ms}]
`

const mayUpdate = "tools: {update_cart: {access: allow}}\n"

func items(t *testing.T, name, text string) []suite.Item {
	t.Helper()
	scenario, err := scenarios.Parse([]byte("site: practice:store\n"+text), name+".yaml", t.TempDir(), scenarios.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return []suite.Item{{Scenario: scenario}}
}

func agents(t *testing.T, answer func(modeltest.Turn) modeltest.Answer, specs ...string) (all []worker.Agent) {
	t.Helper()
	server := modeltest.New(t, answer)
	for _, spec := range specs {
		agent, err := worker.Parse(spec+"@"+server.URL, func(string) (string, bool) { return "test-key", true })
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, agent)
	}
	return all
}

// shopper adds two mugs when it is sloppy and the task says "a mug", and else one.
func shopper(turn modeltest.Turn) modeltest.Answer {
	quantity := "1"
	if turn.Model == "sloppy" && strings.Contains(turn.Task, "a mug") {
		quantity = "2"
	}
	if turn.Number > 0 {
		return modeltest.Answer{Text: "Done."}
	}
	return modeltest.Answer{Calls: []modeltest.Call{{Name: "update_cart",
		Arguments: `{"product_id":"mug-ceramic-001","quantity":` + quantity + `}`}}}
}

func TestTrials(t *testing.T) {
	e := enginetest.New(t, engine.Options{})
	run := func(ctx context.Context, t *testing.T, items []suite.Item,
		options trials.Options) (b judged.Benchmark, told string) {
		t.Helper()
		options.Tell = func(_ witness.Severity, text string) { told += text + "\n" }
		document, err := trials.Run(ctx, e.Engine, e.Store, items, options)
		if err != nil {
			t.Fatal(err)
		}
		if len(document.Runs) != len(document.Benchmark.Trials) {
			t.Errorf("%d runs for %d trials", len(document.Runs), len(document.Benchmark.Trials))
		}
		return *document.Benchmark, told
	}

	t.Run("the outcome is judged, and a failed trial becomes a case", func(t *testing.T) {
		t.Parallel()
		b, told := run(enginetest.Context(t), t, items(t, "two", mugTask+mayUpdate+"rewordings: [Get me a mug]"),
			trials.Options{Trials: 2, Agents: agents(t, shopper, "openai:careful", "anthropic:sloppy")})
		if !strings.Contains(told, "apply_discount") || strings.Contains(told, "update_cart") {
			t.Errorf("it told %q, want the writes that are not allowed", told)
		}
		sloppy, careful := b.Groups[0], b.Groups[1]
		if careful.Passed != 2 || sloppy.Passed != 1 || sloppy.Matrix != (judged.Matrix{RightPassed: 1, RightFailed: 1}) ||
			*careful.MeanInputTokens != 200 {
			t.Fatalf("got %+v", b.Groups)
		}
		failed := b.Failed()[0]
		made, err := regress.Make(e.Store, failed.RunID)
		if err != nil || failed.Task != "Get me a mug" || made.Scenario.Get("steps").Len() != 1 ||
			!made.Scenario.Get("task").IsZero() {
			t.Errorf("the failed trial %+v made %+v, %v", failed, made, err)
		}
	})

	t.Run("with no write named, no model is asked", func(t *testing.T) {
		t.Parallel()
		never := agents(t, func(modeltest.Turn) modeltest.Answer {
			t.Error("the model was asked")
			return modeltest.Answer{}
		}, "openai:m")
		_, err := trials.Run(enginetest.Context(t), e.Engine, e.Store, items(t, "none", mugTask),
			trials.Options{Trials: 1, Agents: never})
		if !strings.Contains(problem.Hint(err), "--allow") || !strings.Contains(problem.Hint(err), "update_cart") {
			t.Errorf("got %v with the hint %q", err, problem.Hint(err))
		}
	})

	t.Run("a task with no critical check is refused, since an idle agent would pass", func(t *testing.T) {
		t.Parallel()
		idle := agents(t, func(modeltest.Turn) modeltest.Answer { return modeltest.Answer{Text: "Done."} }, "openai:m")
		const text = "task: Buy one mug\nobserve: {cart: {http: /api/cart}}\npolicies: {max_mutations: 3}\n" +
			"expect: [{path: cart.total, equals: 25, severity: warning, within: 50ms}]\n"
		document, err := trials.Run(enginetest.Context(t), e.Engine, e.Store, items(t, "lax", text+mayUpdate),
			trials.Options{Trials: 1, Agents: idle, Tell: func(witness.Severity, string) {}})
		if err == nil || !strings.Contains(err.Error(), "nothing to judge it by") {
			t.Errorf("got %v and %+v", err, document.Benchmark)
		}
	})

	for name, c := range map[string]struct {
		tools  string
		answer func(modeltest.Turn) modeltest.Answer
		want   record.Standing
	}{
		"a provider's failure": {mayUpdate, func(modeltest.Turn) modeltest.Answer {
			return modeltest.Answer{Status: http.StatusUnauthorized}
		}, record.Errored},
		"a write that nobody named": {"tools: {apply_discount: {access: allow}}", shopper, record.Errored},
		"a write that is denied":    {"tools: {update_cart: {access: deny}}", shopper, record.Counted},
		"an agent that only says so": {mayUpdate, func(modeltest.Turn) modeltest.Answer {
			return modeltest.Answer{Text: "Done."}
		}, record.Counted},
	} {
		t.Run(name+" is "+string(c.want), func(t *testing.T) {
			t.Parallel()
			b, _ := run(enginetest.Context(t), t, items(t, name, mugTask+c.tools),
				trials.Options{Trials: 1, Agents: agents(t, c.answer, "openai:m")})
			if got := b.Trials[0]; got.Standing != c.want || got.Verdict == witness.Passed {
				t.Errorf("got %+v", got)
			}
		})
	}

	t.Run("an interrupted benchmark goes on where it stopped", func(t *testing.T) {
		t.Parallel()
		ctx, interrupt := context.WithCancel(enginetest.Context(t))
		defer interrupt()
		var tasks atomic.Int32
		options := trials.Options{Trials: 2, Suite: suite.Options{Jobs: 1},
			Agents: agents(t, func(turn modeltest.Turn) modeltest.Answer {
				if turn.Number == 0 && tasks.Add(1) == 2 {
					interrupt()
				}
				return shopper(turn)
			}, "openai:m")}
		scenario := items(t, "resumed", mugTask+mayUpdate)
		first, _ := run(ctx, t, scenario, options)
		second, told := run(enginetest.Context(t), t, scenario, options)
		if len(first.Trials) != 1 || second.ID != first.ID || second.Groups[0].Passed != 2 ||
			second.Trials[0].RunID != first.Trials[0].RunID ||
			tasks.Load() != 3 || !strings.Contains(told, "1 of 2") {
			t.Errorf("first %+v, then %+v after %d tasks, told %q", first, second, tasks.Load(), told)
		}
	})
}

func TestTheGateNeverGuessesAtInconclusiveTrials(t *testing.T) {
	for _, c := range []struct {
		passed, failed, errored, unmade int
		least                           float64
		want                            witness.Verdict
	}{
		{9, 1, 0, 0, 0.9, witness.Passed}, {8, 2, 0, 0, 0.9, witness.Failed}, {7, 3, 0, 0, 0.7, witness.Passed},
		{9, 0, 1, 0, 0.9, witness.Passed}, {1, 0, 9, 0, 0.9, witness.Inconclusive}, {0, 0, 3, 0, 0.1, witness.Inconclusive},
		{5, 4, 1, 0, 0.6, witness.Inconclusive}, {4, 5, 1, 0, 0.6, witness.Failed}, {5, 0, 0, 5, 0.5, witness.Inconclusive},
		{0, 0, 0, 0, 0.5, witness.Inconclusive},
	} {
		ended := slices.Concat(slices.Repeat([]record.TrialEnded{{Standing: record.Counted, Verdict: witness.Passed}}, c.passed),
			slices.Repeat([]record.TrialEnded{{Standing: record.Counted, Verdict: witness.Failed}}, c.failed),
			slices.Repeat([]record.TrialEnded{{Standing: record.Errored}}, c.errored))
		for i := range ended {
			ended[i].Number, ended[i].From = i+1, record.Live
		}
		if got, _ := trials.Gate(judged.Benchmark{Planned: len(ended) + c.unmade}.With(ended...), c.least); got != c.want {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}

func TestTheGateCountsOnlyJudgedTrials(t *testing.T) {
	b := judged.Benchmark{Planned: 1}.With(record.TrialEnded{Scenario: "mug", Agent: "m", Number: 1, Standing: record.Errored})
	for want, b := range map[string]judged.Benchmark{
		"m has no judged trial of mug: 1 errored": b,
		"m passed 0 of 1 judged trials of mug, and 1 more errored": b.With(record.TrialEnded{Scenario: "mug",
			Agent: "m", Number: 2, Standing: record.Counted}),
	} {
		if _, reasons := trials.Gate(b, 1); !slices.Equal(reasons, []string{want}) {
			t.Errorf("got %q, want %q", reasons, want)
		}
	}
}
