package agent_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"crosscheck/runner/agent"
	"crosscheck/witness/value"
)

func answering(t *testing.T, answer value.Value) value.Value {
	tool := agent.Define(agent.Spec{Name: "tool"}, func(context.Context, agent.Caller, struct{}) (agent.Result, error) {
		return agent.Result{Value: answer}, nil
	})
	return agent.Registry{tool}.Call(t.Context(), agent.Caller{}, "tool", value.Value{}).Value
}

func TestALargeResultKeepsItsSmallPartsAndCountsWhatItLost(t *testing.T) {
	var rows []value.Value
	for i := range 1000 {
		rows = append(rows, value.Text(fmt.Sprintf("%d %s", i, strings.Repeat("語", 40))))
	}
	small := value.ObjectOf(value.Field("rows", value.ListOf(rows[:200]...)), value.Field("next", value.Text("go on")))
	if got := answering(t, small); got.String() != small.String() {
		t.Fatalf("a result that fits became %s", got)
	}
	got := answering(t, small.With("rows", value.ListOf(rows...)).With("logs", value.ListOf(rows...)))
	first, last := got.Get("rows").Items(), got.Get("logs").Items()
	if size := len(got.String()); size > agent.ResultBytes || size < agent.ResultBytes*9/10 {
		t.Errorf("it has %d bytes", size)
	}
	if !slices.EqualFunc(first, rows[:len(first)], value.Equal) ||
		!slices.EqualFunc(last, rows[len(rows)-len(last):], value.Equal) {
		t.Errorf("it should keep the first rows and the last logs: %s", got)
	}
	lost := value.MustParse(fmt.Sprintf(`{"rows": %d, "logs": %d}`, len(rows)-len(first), len(rows)-len(last)))
	if !value.Equal(got.Get("left_out"), lost) || !got.Get("clipped").IsTrue() || got.Get("next").Str() != "go on" {
		t.Errorf("left_out is %s, clipped %s and next %s", got.Get("left_out"), got.Get("clipped"), got.Get("next"))
	}
}

func anyValue(t *rapid.T, depth int) value.Value {
	kind := rapid.IntRange(0, min(depth, 2)).Draw(t, "kind")
	if kind == 0 {
		return value.Text(strings.Repeat(rapid.SampledFrom([]string{"a", `"`, "\x01", "語"}).Draw(t, "letter"),
			rapid.IntRange(0, 300).Draw(t, "length")))
	}
	var items []value.Value
	var members []value.Member
	for i := range rapid.IntRange(0, 8).Draw(t, "count") {
		items = append(items, anyValue(t, depth-1))
		members = append(members, value.Field(strings.Repeat("k", 1+i*i), items[i]))
	}
	if kind == 1 {
		return value.ListOf(items...)
	}
	return value.ObjectOf(members...)
}

func TestWhatIsCutAlwaysFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole, room := anyValue(t, 4), rapid.IntRange(64, 3000).Draw(t, "room")
		short, _ := agent.Cut(whole, room)
		if text := short.String(); len(text) > room || !utf8.ValidString(text) ||
			len(whole.String()) <= room && text != whole.String() {
			t.Fatalf("%d bytes in a room of %d: %s", len(text), room, text)
		}
	})
}

func TestAResultWithAReplyIsStillCut(t *testing.T) {
	reply, rest := value.Text(strings.Repeat("語", 20_000)), value.Text(strings.Repeat("a", 100_000))
	got := answering(t, value.ObjectOf(value.Field("reply", reply), value.Field("page", rest)))
	if size := len(got.String()); size > agent.ResultBytes+2*20_000 || !got.Get("clipped").IsTrue() {
		t.Errorf("it has %d bytes", size)
	}
}
