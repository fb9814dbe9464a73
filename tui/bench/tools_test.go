package bench

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crosscheck/witness/value"
)

// pageOfTools has that many tools, and a kilobyte of storage for each.
func pageOfTools(count int) string {
	return fmt.Sprintf(`<!doctype html><title>Many tools</title><script>for (let i = 0; i < %d; i++) {
		localStorage['draft' + i] = 'some words '.repeat(93);
		document.modelContext.registerTool({name: 'get_record_' + i, annotations: {readOnlyHint: true}, execute: () => i,
			description: 'Reads record ' + i + ' of the catalogue, with its title, its owner and the day on which it was last changed.',
			inputSchema: {type: 'object', properties: {language: {type: 'string', description: 'The language of the title.'},
				fields: {type: 'array', items: {type: 'string'}, description: 'The fields to give.'}}}});
	}</script>`, count)
}

// client is an agent that reads its results.
type client struct {
	b *testing.B
	*mcp.ClientSession
	// largest is the most bytes in any of its results, with the text and the structured copy.
	largest int
}

func startClient(b *testing.B, cmd *exec.Cmd) *client {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil).Connect(b.Context(),
		&mcp.CommandTransport{Command: cmd}, nil)
	check(b, err)
	b.Cleanup(func() { _ = session.Close() })
	return &client{b: b, ClientSession: session}
}

func (c *client) use(tool, format string, args ...any) value.Value {
	result, err := c.CallTool(c.b.Context(),
		&mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(fmt.Sprintf(format, args...))})
	check(c.b, err)
	text, ok := result.Content[0].(*mcp.TextContent)
	if !ok || result.IsError {
		c.b.Fatalf("%s gave %+v", tool, result.Content[0])
	}
	whole, err := json.Marshal(result)
	check(c.b, err)
	c.largest = max(c.largest, len(whole))
	return value.ParseOrText(text.Text)
}

// listAll follows the cursors of list_page_tools, and fails unless it gets that many tools.
func (c *client) listAll(want int) (pages int) {
	count := 0
	for arguments := value.ObjectOf(); pages == 0 || arguments.Len() > 0; pages++ {
		page := c.use("list_page_tools", "%s", arguments)
		count, arguments = count+page.Get("tools").Len(), value.ObjectOf(value.Field("cursor", page.Get("next_cursor")))
	}
	if count != want {
		c.b.Fatalf("%d tools were listed, of %d", count, want)
	}
	return pages
}

// BenchmarkToolList lists 500 tools, and gives the size of the largest result as it is sent.
func BenchmarkToolList(b *testing.B) {
	const tools = 500
	agent := startClient(b, exec.Command(given(b, "CROSSCHECK"), "mcp", servePage(b, pageOfTools(tools)), "--home", b.TempDir()))
	agent.use("call_page_tool", `{"name": "get_record_%d"}`, tools-1)
	pages := agent.listAll(tools)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(pages), "pages")
	b.ReportMetric(float64(agent.largest), "bytes-largest")
}
