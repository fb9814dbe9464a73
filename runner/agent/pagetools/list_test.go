package pagetools_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"crosscheck/runner/agent"
	"crosscheck/runner/agent/pagetools"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/value"
)

// listed opens a page with tools 0 to count-1, of which the one at huge has 200 KB. The first goes with first.abort().
func listed(t *testing.T, count, huge int) (list func(format string, args ...any) value.Value, session *engine.Session) {
	e := enginetest.New(t, engine.Options{})
	site := enginetest.NewSite(t, enginetest.Pages{"/": fmt.Sprintf(`<meta charset=utf-8><script>
		const first = new AbortController();
		for (let i = 0; i < %d; i++) document.modelContext.registerTool({name: 'tool_' + i, execute: () => i,
			description: (i %% 2 ? 'Odd ' : 'Even ') + 'work. '.repeat(i === %[2]d ? 20000 : 40),
			inputSchema: {type: 'object', properties: {kind: {enum: Array.from({length: i === %[2]d ? 6000 : 2}, (_, n) => '"語" ' + n)}}},
		}, i ? {} : {signal: first.signal});
	</script>`, count, huge)}, nil)
	live := e.Open(t, site.Scenario(t, ""))
	live.Session().Tools().Await(enginetest.Context(t), fmt.Sprint("tool_", min(count, 500)-1))
	tools := pagetools.Tools(e.Engine, pagetools.DefaultHold)
	return func(format string, args ...any) value.Value {
		t.Helper()
		result := tools.Call(enginetest.Context(t), agent.Caller{Actor: witness.Agent, Session: live.ID}, "list_page_tools",
			value.MustParse(fmt.Sprintf(format, args...))).Value
		if size := len(result.String()); size > agent.ResultBytes || result.Get("clipped").IsTrue() {
			t.Fatalf("a result has %d bytes, and clipped is %s", size, result.Get("clipped"))
		}
		return result
	}, live.Session()
}

// pages follows the cursors from a first result.
func pages(list func(string, ...any) value.Value, first value.Value) []value.Value {
	all := []value.Value{first}
	for last := first; !last.Get("next_cursor").IsZero(); all = append(all, last) {
		last = list(`{"cursor": %s}`, last.Get("next_cursor"))
	}
	return all
}

func TestAShortListIsOneResultWithNoPaging(t *testing.T) {
	list, session := listed(t, 20, -1)
	want, err := value.From(session.Tools().List(witness.Agent))
	enginetest.Must(t, err)
	if got := list(`{}`); !slices.Equal(got.Keys(), []string{"site", "tools", "next"}) ||
		got.Get("tools").String() != want.String() || want.Len() != 20 {
		t.Fatal(got)
	}
}

func TestALongListComesInPages(t *testing.T) {
	list, session := listed(t, 501, 7)
	for query, every := range map[string]int{"": 1, "WORK even": 2} {
		var got, want []string
		for _, page := range pages(list, list(`{"query": %q}`, query)) {
			for _, tool := range page.Get("tools").Items() {
				got = append(got, tool.Get("name").Str())
				if tool.Get("clipped").IsTrue() != (tool.Get("name").Str() == "tool_7") {
					t.Errorf("only the huge tool should be clipped: %s", tool)
				}
			}
			if !value.Equal(page.Get("total"), value.Int(500/every)) || page.Get("reason").Str() == "" {
				t.Errorf("total is %s, and the reason for the 501st tool %s", page.Get("total"), page.Get("reason"))
			}
		}
		for _, tool := range session.Tools().List(witness.Agent) {
			if query == "" || strings.HasPrefix(tool.Description, "Even") {
				want = append(want, tool.Name)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("with the query %q: %v", query, got)
		}
	}

	var joined strings.Builder
	for _, page := range pages(list, list(`{"name": "tool_7"}`)) {
		joined.WriteString(page.Get("part").Str())
	}
	if tool := value.ParseOrText(joined.String()); value.MustPath("input_schema.properties.kind.enum").Select(
		tool).Len() != 6000 {
		t.Errorf("the parts have %d bytes, and are not the whole tool", joined.Len())
	}
	if one := list(`{"name": "tool_49"}`).Get("tools"); one.Len() != 1 || one.Items()[0].Get("name").Str() != "tool_49" {
		t.Errorf("by name: %s", one)
	}
	if past := list(`{"name": "tool_500"}`).String(); !strings.Contains(past, "more than 500 tools") ||
		strings.Contains(past, "has no tool") {
		t.Errorf("by a name past the limit: %s", past)
	}
	if none := list(`{"query": "odd even"}`); none.Get("tools").String() != "[]" ||
		!strings.Contains(none.Get("reason").Str(), "no tool has all") {
		t.Errorf("with no match: %s", none)
	}

	cursor := list(`{}`).Get("next_cursor").String()
	for arguments, code := range map[string]witness.Code{
		`{"name": "tool_x"}`: witness.CodeUnknownTool, `{"name": "tool_1", "query": "odd"}`: witness.CodeInvalidArguments,
		`{"cursor": "2"}`: witness.CodeInvalidArguments, `{"cursor": "9999:0:q:"}`: witness.CodeInvalidArguments,
		`{"query": "odd", "cursor": ` + cursor + `}`: witness.CodeInvalidArguments,
	} {
		if got := list("%s", arguments); got.Get("code").Str() != string(code) || got.Get("next").Str() == "" {
			t.Errorf("%s gave %s", arguments, got)
		}
	}

	ctx := enginetest.Context(t)
	changed := session.Engine().ToolsChanged()
	abort := scenarios.Observer{Kind: scenarios.ObserveJS, Target: "first.abort(), true"}
	if read := session.Sources().ReadOne(ctx, abort); read.Unavailable != "" {
		t.Fatal(read.Unavailable)
	}
	for ; list(`{"name": "tool_0"}`).Get("code").IsZero() && ctx.Err() == nil; changed = session.Engine().ToolsChanged() {
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	if got := list(`{"cursor": %s}`, cursor); !strings.Contains(got.Get("message").Str(), "have changed") {
		t.Errorf("a cursor that would skip a tool gave %.300s", got)
	}
}
