package worker

import (
	"slices"
	"strings"
	"testing"

	"crosscheck/runner/agent/model/modeltest"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
)

// awkwardPage has a tool whose schema holds all that model APIs refuse. A call of it registers another tool.
var awkwardPage = browsertest.Tool("join", `async (input) => {
		await document.modelContext.registerTool({name: 'leave', description: 'Leaves.', execute: () => 'left'});
		return 'joined ' + input['user[email]'] + ' at ' + input.home['lat,lon'];
	}`, enginetest.ReadOnly+
	`, inputSchema: {$ref: '#/$defs/in', $defs: {in: {type: 'object', required: ['user[email]'], properties: {
		'user[email]': {type: 'string', pattern: '^(?!admin)'}, tags: {type: 'array'},
		home: {type: 'object', properties: {'lat,lon': {type: 'array', items: [{type: 'number'}, {type: 'number'}]}}}}}}}`)

const (
	joinArguments = `{"user_email": "a@example.com", "home": {"lat_lon": [1, 2]}}`
	joined        = "joined a@example.com at 1,2"
)

func TestATrialSurvivesAnAwkwardSchemaAndAChangeOfTools(t *testing.T) {
	e := enginetest.New(t, engine.Options{})
	// The last stands behind a gateway, and takes tools only over the Responses API.
	for _, spec := range []string{"anthropic:m", "openai:m", "openai:gpt-6-luna"} {
		server := modeltest.New(t, func(turn modeltest.Turn) modeltest.Answer {
			if turn.Number == 0 {
				return modeltest.Answer{Thinks: true, Calls: []modeltest.Call{{Name: "join", Arguments: joinArguments}}}
			}
			if !slices.Contains(turn.Tools, "leave") {
				t.Errorf("%s: the tools are still %v", spec, turn.Tools)
			}
			return modeltest.Answer{Text: turn.Results[0]}
		})
		site := enginetest.NewSite(t, enginetest.Pages{"/": awkwardPage}, nil)
		job := Job{Engine: e.Engine, Session: e.Open(t, site.Scenario(t, "")).ID, Task: "Join."}
		if outcome := work(t, parse(t, spec+"@"+server.URL), job); !strings.Contains(outcome.Final, joined) {
			t.Errorf("%s: %+v", spec, outcome)
		}
	}
}
