package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crosscheck/witness/value"
)

const (
	calls       = 3_000
	starts      = 5
	trivialPage = `<!doctype html><title>Trivial</title><script>document.modelContext.registerTool({name: 'ping', description: 'Answers.',
		inputSchema: {type: 'object', properties: {n: {type: 'number'}}}, annotations: {readOnlyHint: true}, execute: ({n}) => 'pong ' + n})</script>`
)

func trivialSite(b *testing.B) (url string) { return servePage(b, trivialPage) }

func servePage(b *testing.B, page string) (url string) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) }))
	b.Cleanup(site.Close)
	return site.URL
}

func pingPage(use func(tool, arguments, want string), n int) {
	use("call_page_tool", fmt.Sprintf(`{"name":"ping","arguments":{"n":%d}}`, n), fmt.Sprint("pong ", n))
}

// caller is a started program with the page open. A pid of 0 has no memory of its own to report.
type caller struct {
	ping func(n int)
	stop func()
	pid  int
}

// BenchmarkCall gives the time from start to the first result, the median of 3,000 calls, and the memory after them.
func BenchmarkCall(b *testing.B) {
	site := trivialSite(b)
	b.Run("chrome-devtools-mcp", func(b *testing.B) { measure(b, func() caller { return startDevtools(b, site) }) })
	for _, browser := range browsers {
		b.Run("crosscheck/"+browser, func(b *testing.B) {
			measure(b, func() caller {
				c, use := connect(b,
					exec.Command(given(b, "CROSSCHECK"), "mcp", site, "--home", b.TempDir(), "--browser", browserAt(b, browser)))
				c.ping = func(n int) { pingPage(use, n) }
				return c
			})
		})
		b.Run("crosscheck-console/"+browser, func(b *testing.B) {
			measure(b, func() caller {
				home := b.TempDir()
				console := openConsole(b, home, site, toolRow, "--browser", browserAt(b, browser))
				c, use := connect(b, exec.Command(given(b, "CROSSCHECK"), "mcp", "--home", home))
				return caller{pid: console.cmd.Process.Pid, ping: func(n int) { pingPage(use, n) }, stop: func() {
					c.stop()
					console.close()
				}}
			})
		})
		b.Run("floor/"+browser, func(b *testing.B) {
			measure(b, func() caller {
				c, stop := startBare(b, browserAt(b, browser))
				c.open(site)
				return caller{stop: stop, ping: func(n int) { c.call("ping", value.ObjectOf(value.Field("n", value.Int(n)))) }}
			})
		})
	}
}

func measure(b *testing.B, start func() caller) {
	var firsts, times []time.Duration
	for i := range starts {
		began := time.Now()
		c := start()
		c.ping(0)
		firsts = append(firsts, time.Since(began))
		if i == starts-1 {
			for n := 1; n <= calls; n++ {
				began = time.Now()
				c.ping(n)
				times = append(times, time.Since(began))
			}
			if c.pid != 0 {
				reportResident(b, c.pid)
			}
		}
		c.stop()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMS(firsts), "ms-to-first")
	b.ReportMetric(medianMS(times), "ms/call")
}

func startDevtools(b *testing.B, url string) caller {
	cmd := exec.Command("node", given(b, "DEVTOOLS_MCP"), "--headless", "--isolated", "--executablePath",
		browserAt(b, "chromium"), "--categoryExperimentalWebmcp",
		"--no-usage-statistics", "--no-performance-crux", "--no-page-id-routing",
		"--chromeArg=--enable-features=WebMCP,WebMCPTesting")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--chromeArg=--no-sandbox")
	}
	cmd.Env = append(os.Environ(), "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1")
	c, use := connect(b, cmd)
	use("navigate_page", fmt.Sprintf(`{"url":%q}`, url), url)
	c.ping = func(n int) {
		use("execute_webmcp_tool", fmt.Sprintf(`{"toolName":"ping","input":"{\"n\":%d}"}`, n), fmt.Sprint("pong ", n))
	}
	return c
}

// connect starts an MCP server. Use fails unless the result says what is wanted.
func connect(b *testing.B, cmd *exec.Cmd) (c caller, use func(tool, arguments, want string)) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil).Connect(b.Context(),
		&mcp.CommandTransport{Command: cmd}, nil)
	check(b, err)
	return caller{pid: cmd.Process.Pid, stop: func() { _ = session.Close() }}, func(tool, arguments, want string) {
		result, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		check(b, err)
		if text, ok := result.Content[0].(*mcp.TextContent); !ok || result.IsError || !strings.Contains(text.Text, want) {
			b.Fatalf("%s gave %+v, want %q", tool, result.Content[0], want)
		}
	}
}
