package pagetools_test

import (
	"slices"
	"strings"
	"testing"

	"crosscheck/runner/agent"
	"crosscheck/runner/agent/pagetools"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

func TestAResultLeadsWithWhatWasSeen(t *testing.T) {
	e := enginetest.New(t, engine.Options{})
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("save", `async () => {
		await fetch('/elsewhere', {method: 'POST'});
		return {content: [{type: 'text', text: '{"id": 7}'}]};
	}`)}, enginetest.Routes{"/elsewhere": enginetest.Answer(200, "{}")})
	for observe, want := range map[string]string{
		"":                             "POST /elsewhere (200); out of sight: the server, which has no observer",
		"observe: {s: {http: /state}}": "no change after POST /elsewhere (200)",
	} {
		live := e.Open(t, site.Scenario(t, "tools: {save: {access: allow}}\n"+observe))
		result := pagetools.Tools(e.Engine, pagetools.DefaultHold).Call(enginetest.Context(t),
			agent.Caller{Actor: witness.Agent, Session: live.ID}, pagetools.CallTool, value.MustParse(`{"name": "save"}`)).Value
		keys := result.Keys()
		if result.Get("saw").Str() != want || result.Get("reply").String() != `{"id":7}` ||
			slices.Index(keys, "saw") > slices.Index(keys, "reply") {
			t.Errorf("with %q: %s", observe, result)
		}
	}
}

func TestAResultIsMaskedBeforeItIsCut(t *testing.T) {
	e := enginetest.New(t, engine.Options{})
	secret := enginetest.Secret("page")
	e.Masker().AddSecret(secret)
	var rows []witness.PageChange
	for i := range 400 {
		rows = append(rows, witness.PageChange{Kind: witness.Added, Role: "row", After: strings.Repeat(" ", 38+10*i) + secret})
	}
	presented := pagetools.Present(e.Engine, agent.Caller{}, judge.Call{CallEnded: record.CallEnded{Status: witness.StatusOK,
		Effects: witness.Effects{Page: rows, Messages: []witness.SocketMessage{{Data: value.Text(secret)}}}}}, nil)
	result, err := value.From(presented)
	enginetest.Must(t, err)
	if text := result.String(); strings.Contains(text, secret[:5]) || len(text) > 15_000 {
		t.Errorf("%d bytes: %s", len(text), text)
	}
	if !presented.Clipped || len(presented.Page)+presented.MorePage != len(rows) {
		t.Errorf("clipped: %t, with %d rows and %d more", presented.Clipped, len(presented.Page), presented.MorePage)
	}
}
