package cli_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"crosscheck/tui/cli/clitest"
)

// joinPage has a tool whose schema holds all that clients refuse.
const joinPage = `<script>document.modelContext.registerTool({name: 'join', description: 'Joins.', annotations: {readOnlyHint: true},
	inputSchema: {$ref: '#/$defs/in', $defs: {in: {type: 'object', required: ['user[email]'], properties: {
		'user[email]': {type: 'string', pattern: '^(?!admin)'}, tags: {type: 'array'},
		home: {type: 'object', properties: {'lat,lon': {type: 'array', items: [{type: 'number'}, {type: 'number'}]}}}}}}},
	execute: (input) => 'joined ' + input['user[email]'] + ' at ' + input.home['lat,lon']})</script>`

const (
	joinArguments = `{"user_email": "a@example.com", "home": {"lat_lon": [1, 2]}}`
	inPageNames   = `{"name": "join", "arguments": {"user[email]": "a@example.com", "home": {"lat,lon": [1, 2]}}}`
	joined        = "joined a@example.com at 1,2"
)

// heldSite answers nothing until release is called.
func heldSite(t *testing.T, answer http.HandlerFunc) (url string, release func()) {
	held := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-held:
			answer(w, r)
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, func() { close(held) }
}

func serveJoinPage(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	_, _ = io.WriteString(w, joinPage)
}

func TestAClientStartsAndListsBeforeThePageHasLoaded(t *testing.T) {
	t.Parallel()
	url, release := heldSite(t, serveJoinPage)
	agent := clitest.NewHome(t).Agent("early", url)
	if names := agent.ToolNames(); !slices.Equal(names, []string{"call_page_tool", "list_page_tools", "wait_for_call"}) {
		t.Errorf("the tools are %v", names)
	}
	release()
	clitest.Want(t, agent.Use("call_page_tool", inPageNames), "reply", `"`+joined+`"`)
	clitest.Want(t, agent.Use("join", joinArguments), "reply", `"`+joined+`"`)
}

func TestAClientIsToldWhyThePageDidNotOpen(t *testing.T) {
	t.Parallel()
	url, release := heldSite(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	home := clitest.NewHome(t)
	agent := home.Agent("codex-mcp-client", url)
	agent.ToolNames()
	release()
	if result := agent.Use("list_page_tools", `{}`); result.Get("code").Str() != "UNAVAILABLE" ||
		!strings.Contains(result.String(), url) {
		t.Errorf("got %s", result)
	}
	if output, err := home.Command("mcp", url).CombinedOutput(); err == nil || !strings.Contains(string(output), url) {
		t.Errorf("with no client: %v: %s", err, output)
	}
}
