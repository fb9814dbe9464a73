package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

const (
	theBrowser subject = "browser"
	webMCP     subject = "webmcp"
	sandbox    subject = "sandbox"

	trialLimit = 30 * time.Second
	newerFix   = "install Chromium or Chrome 156 or later, or name one with --browser PATH"

	trialPage = `<!doctype html><title>doctor</title><script>
document.modelContext.registerTool({name: "echo", description: "Returns its word.", annotations: {consequentialHint: true},
  inputSchema: {type: "object", properties: {word: {type: "string"}}}, execute: ({word}) => ({word})})
</script>`
)

// CheckBrowser starts the browser, calls a tool in it and asks whether it is sandboxed.
func CheckBrowser(ctx context.Context, opts browser.Options) []Check {
	const running = "a browser that starts"
	path, err := browser.Find(opts)
	if err != nil {
		return []Check{theBrowser.failed(err), webMCP.needs(running), sandbox.needs(running)}
	}
	b, err := browser.Launch(ctx, opts)
	switch {
	case errors.Is(err, browser.ErrNoSandbox):
		return []Check{theBrowser.failed(problem.New(fmt.Errorf("%s does not start", path), "see the sandbox check")),
			webMCP.needs(running), sandbox.failed(err)}
	case err != nil:
		return []Check{theBrowser.failed(err), webMCP.needs(running), sandbox.needs(running)}
	}
	defer b.Close()
	return []Check{theBrowser.ok("%s, at %s", b.Version(), b.Path()), CheckWebMCP(ctx, b), checkSandbox(ctx, b)}
}

// CheckWebMCP has a page on loopback register a tool, and calls it.
func CheckWebMCP(ctx context.Context, b *browser.Browser) Check {
	ctx, cancel := context.WithTimeout(ctx, trialLimit)
	defer cancel()
	route, err := callTrialTool(ctx, b)
	switch {
	case err != nil:
		return webMCP.failed(problem.New(fmt.Errorf("a page's tool could not be called: %w", err),
			"check that no proxy or policy keeps the browser from 127.0.0.1; else "+newerFix))
	case b.Lacks() != "":
		return webMCP.warning(newerFix,
			"this browser's own WebMCP %s, so the shim stands in for it, with the same approvals", b.Lacks())
	case route != witness.RouteNative:
		return webMCP.warning("unset CROSSCHECK_ROUTE if it is set; else "+newerFix,
			"a page's tool answered through the %s, not the browser's own WebMCP", route)
	}
	return webMCP.ok("a page's tool answered through the browser's own WebMCP (native)")
}

func callTrialTool(ctx context.Context, b *browser.Browser) (witness.Route, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := &http.Server{ReadHeaderTimeout: trialLimit,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, trialPage) // a page that does not arrive registers no tool
		})}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	tab, err := b.NewContext(ctx, browser.ContextOptions{})
	if err != nil {
		return "", err
	}
	defer tab.Close()
	if err := tab.Navigate(ctx, "http://"+listener.Addr().String()); err != nil {
		return "", err
	}
	tool, err := tab.WaitTool(ctx, "echo")
	if err != nil {
		return "", err
	}
	if !tool.Hints.Consequential {
		return "", errors.New("the browser lost its consequential hint; CROSSCHECK_ROUTE=shim keeps it")
	}
	sent := value.MustParse(`{"word": "` + rand.Text() + `"}`)
	call, err := tab.Invoke(ctx, tool, sent)
	if err != nil {
		return "", err
	}
	defer call.Release()
	answer, err := call.Wait(ctx)
	if err == nil && !value.Equal(answer.Reply, sent) {
		err = fmt.Errorf("it answered %s %s in place of %s", answer.Reply, answer.Message, sent)
	}
	return tool.Route, err
}

func checkSandbox(ctx context.Context, b *browser.Browser) Check {
	ctx, cancel := context.WithTimeout(ctx, trialLimit)
	defer cancel()
	const rule = "; until then, open only sites that you trust"
	ownUser := "runs as a user of its own, not as root"
	if !browser.ReachesClosedFolders() {
		ownUser += " (but as root with a --profile in a closed folder, such as /root)"
	}
	switch on, err := b.Sandboxed(ctx); {
	case err != nil:
		return sandbox.warning(newerFix+rule, "the browser did not say whether its sandbox is on: %v", err)
	case on && os.Geteuid() == 0:
		return sandbox.ok("the browser's sandbox is on, and it %s", ownUser)
	case on:
		return sandbox.ok("the browser's sandbox is on")
	case b.WhyRoot() != nil:
		return sandbox.warning("mend that, or run Crosscheck as another user"+rule,
			"the browser's sandbox is off and it runs as root, since it does not start as a user of its own: %v", b.WhyRoot())
	case b.WhyNoSandbox() != nil:
		return sandbox.warning(problem.Hint(b.WhyNoSandbox())+rule,
			"the browser's sandbox is off, though it %s: %v", ownUser, b.WhyNoSandbox())
	}
	return sandbox.warning("take --no-sandbox out of the browser's wrapper script or its settings"+rule,
		"the browser's sandbox is off: something adds --no-sandbox to its flags")
}
