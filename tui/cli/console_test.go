package cli_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/tui/cli/clitest"
)

const addMug = `{"product_id":"mug-ceramic-001","quantity":1}`

func TestDemoShowsTheLieAndWaitsForTheCode(t *testing.T) {
	t.Parallel()
	home := clitest.NewHome(t)
	console := home.Console("demo", "store", "--pace", "0s")
	console.See(`FALSE SUCCESS`)
	console.See(`cart.total = 20\.00.*cart.total = 25\.00`)
	console.See(`1 waiting`)
	console.Approve()
	console.See(`charged \$25`)
	console.Send("q")
	if status := console.Exit(); status != 0 {
		t.Fatalf("exit status %d", status)
	}
	shown, _ := home.JSON("show")
	clitest.Want(t, shown, "runs[0].verdict", `"failed"`, "runs[0].calls[3].decisions[0].decision", `"approved"`)
}

func TestOnlyTheTypedCodeOrders(t *testing.T) {
	t.Parallel()
	home := clitest.NewHome(t)
	agent := home.Agent("shopper")
	clitest.Want(t, agent.Use("list_page_tools", `{}`), "code", `"NO_CONSOLE"`)

	console := home.Console("practice:store", "--hold", "200ms")
	console.See(`proceed_to_checkout`)
	clitest.Want(t, agent.Finish(agent.Use("update_cart", addMug)), "status", `"ok"`,
		`changes[?@.path=="cart.total"].after`, `[25]`)
	checkout := agent.Use("proceed_to_checkout", `{}`)
	console.See(`1 waiting`)
	stillPending := func() {
		t.Helper()
		retry := agent.Use("call_page_tool", `{"name":"proceed_to_checkout"}`)
		clitest.Want(t, retry, "status", `"pending"`, "call_id", checkout.Get("call_id").String())
	}
	stillPending()

	code := console.OpenRequest()
	console.Send("\x1b[200~" + code + "\r\x1b[201~")
	stillPending()
	console.Send("y\ryes\r" + code + "\r")
	stillPending()
	console.Send("\x1b")
	console.See(`a review|to review`)

	console.Approve()
	done := agent.Finish(agent.Use("proceed_to_checkout", `{}`))
	clitest.Want(t, done, "status", `"ok"`, "call_id", checkout.Get("call_id").String(),
		`changes[?@.path=="orders.count"].after`, `[1]`)
	shown, _ := home.JSON("show")
	clitest.Want(t, shown, "runs[0].calls[*].tool", `["update_cart","proceed_to_checkout"]`,
		"runs[0].calls[1].actor", `"agent:shopper"`)
}

func TestAnAgentsCancelWithdrawsItsRequestButLeavingDoesNot(t *testing.T) {
	t.Parallel()
	home := clitest.NewHome(t)
	console := home.Console("practice:store")
	console.See(`proceed_to_checkout`)
	agent := home.Agent("shopper")
	ctx, cancel := context.WithCancel(context.Background())
	go func() { _, _ = agent.CallTool(ctx, &mcp.CallToolParams{Name: "proceed_to_checkout"}) }()
	console.See(`1 waiting`)
	cancel()
	console.See(`was not sent`)

	console.Send("j")
	shell := home.Command("call", "proceed_to_checkout")
	if err := shell.Start(); err != nil {
		t.Fatal(err)
	}
	console.See(`1 waiting`)
	_ = shell.Process.Kill()
	_ = shell.Wait()
	console.See(`agent stopped waiting`)
	shown, _ := home.JSON("show")
	clitest.Want(t, shown, "runs[0].calls[*].status", `["denied","pending"]`)
}

func TestAKilledConsoleLeavesItsCallUnknown(t *testing.T) {
	t.Parallel()
	home := clitest.NewHome(t)
	site := browsertest.Serve(t,
		map[string]string{"/": browsertest.Tool("hang", "() => new Promise(() => {})",
			"annotations: {readOnlyHint: true}")}, nil)
	console := home.Console(site, "--hold", "200ms")
	console.See(`hang`)
	result, _ := home.JSON("call", "hang")
	clitest.Want(t, result, "status", `"running"`)
	shown, _ := home.JSON("show")
	clitest.Want(t, shown, "runs[0].verdict", `"running"`, "runs[0].calls[0].status", `"running"`)

	_ = console.Cmd.Process.Kill()
	console.Exit()
	shown, _ = home.JSON("show")
	clitest.Want(t, shown, "runs[0].verdict", `"inconclusive"`, "runs[0].calls[0].status", `"unknown"`)
	verified, _ := home.JSON("verify")
	clitest.Want(t, verified, "intact", `true`)
	home.Console(site).See(`hang`)
}

func TestAloneAnAgentHasNobodyToAsk(t *testing.T) {
	t.Parallel()
	home := clitest.NewHome(t)
	file := filepath.Join(home.Dir, "store.yaml")
	scenario := `
site: practice:store?fault=discount
observe: {cart: {http: /api/cart}}
tools:
  get_cart: {access: operator}
  apply_discount: {expect: [{path: cart.total, same_as: reply.total, within: 0s}]}`
	if err := os.WriteFile(file, []byte(scenario), 0o600); err != nil {
		t.Fatal(err)
	}
	agent := home.Agent("shopper", file, "--allow", "update_cart,apply_discount,proceed_to_checkout")
	if names := agent.ToolNames(); slices.Contains(names, "get_cart") || !slices.Contains(names, "update_cart") ||
		!slices.Contains(names, "wait_for_call") {
		t.Fatalf("tools: %v", names)
	}
	clitest.Want(t, agent.Use("call_page_tool", `{"name":"get_cart"}`), "status", `"denied"`, "code", `"FORBIDDEN_TOOL"`)
	clitest.Want(t, agent.Use("update_cart", `{"product_id":"mug","quantity":1}`), "status", `"rejected"`,
		"code", `"INVALID_ARGUMENTS"`)
	clitest.Want(t, agent.Use("update_cart", addMug), "status", `"ok"`, "findings", `[]`)
	clitest.Want(t, agent.Use("apply_discount", `{"code":"SAVE20"}`), "status", `"ok"`,
		"findings[0].class", `"false_success_or_state_mismatch"`, "findings[0].said", `20`, "findings[0].seen", `25`)
	clitest.Want(t, agent.Use("proceed_to_checkout", `{}`), "status", `"denied"`, "code", `"NOBODY_TO_ASK"`)
	clitest.Want(t, agent.Use("wait_for_call", `{"call_id":"e1"}`), "code", `"NOT_FOUND"`)
}
