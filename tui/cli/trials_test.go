package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crosscheck/runner/agent/model/modeltest"
	"crosscheck/tui/cli/clitest"
)

func TestAnAgentIsTriedAndThenGivenATaskInTheConsole(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t, func(turn modeltest.Turn) modeltest.Answer {
		switch {
		case len(turn.Tools) == 0:
			return modeltest.Answer{Text: `["Fetch a mug", "Browse"]`}
		case turn.Task == "Check out" && turn.Number == 0:
			return modeltest.Answer{Calls: []modeltest.Call{{Name: "update_cart", Arguments: addMug},
				{Name: "proceed_to_checkout"}}}
		case turn.Task == "Buy a mug" && turn.Number == 0:
			return modeltest.Answer{Calls: []modeltest.Call{{Name: "update_cart", Arguments: addMug}}}
		default:
			return modeltest.Answer{Text: "All done."}
		}
	})
	home, agent, file := clitest.NewHome(t), "openai:m@"+model.URL, filepath.Join(t.TempDir(), "mug.yaml")
	text := "site: practice:store\ntask: Buy a mug\nobserve: {cart: {http: /api/cart}}\nexpect: " +
		"[{path: cart.total, equals: 25, within: 50ms}]\n"
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	reword := home.Command("reword", file, "--agent", agent)
	reword.Stdin = strings.NewReader("7\n2\n")
	if out, err := reword.CombinedOutput(); err != nil || !strings.Contains(string(out), "7 is not a number from 1 to 2") {
		t.Fatalf("%v: %s", err, out)
	}
	result, status := home.JSON("run", file, "--agent", agent, "--allow", "update_cart", "--trials",
		"2", "--min-pass-rate", "50%")
	clitest.Want(t, result, "benchmark.trials[*].task", `["Buy a mug","Browse"]`, "runs[*].verdict", `["passed","failed"]`)
	if status != 0 {
		t.Errorf("a pass rate of 50%% gave exit status %d", status)
	}

	console := home.Console("practice:store", "--agent", agent)
	console.See(`proceed_to_checkout`)
	console.Send("4")
	console.See(`50% \(1/2\).*pass\^2 0%`)
	console.See(`1 failed +e\d+ `)
	console.Send("T")
	console.See(`Task for openai:m`)
	// An Enter that comes with the text is taken for part of a paste.
	console.Send("Check out")
	console.See(`\[Check out`)
	console.Send("\r")
	console.See(`1 waiting`)
	console.Approve()
	console.See(`the agent has finished`)
	console.Send("q")
	console.Exit()
	shown, _ := home.JSON("show")
	clitest.Want(t, shown, "runs[0].calls[1].status", `"ok"`, "runs[0].calls[1].decisions[0].decision", `"approved"`)
}
