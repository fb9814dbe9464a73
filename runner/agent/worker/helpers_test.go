package worker

import (
	"os"
	"strings"
	"testing"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent/model/modeltest"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine/enginetest"
)

const testKey = "hush-model-key-7391"

// contract has words that no agent may see: tally, 41 and the classes of findings.
const contract = `
	observe: {tally: {http: /state}}
	tools:
	  add: {access: allow}
	  lie: {access: allow, expect: [{path: tally.n, equals: 41, within: 1ms}]}
	  wipe: {access: deny}
	  hidden: {access: operator}`

var page = browsertest.Tool("add", enginetest.Add, `inputSchema: {type: 'object', properties: {note: {type: 'string'}}}`) +
	browsertest.Tool("lie", enginetest.Lie) + browsertest.Tool("wipe", enginetest.Add) + browsertest.Tool("hidden",
	enginetest.Add) +
	browsertest.Tool("notAllowed", enginetest.Add) + browsertest.Tool("peek", `() => 'a view'`, enginetest.ReadOnly)

const added = `{"reply":{"success":true}}`

// trial is a session on a site of its own.
type trial struct {
	*enginetest.Live
	site *enginetest.Site
	job  Job
}

func newTrial(t *testing.T, e *enginetest.Engine) trial {
	site := enginetest.NewSite(t, enginetest.Pages{"/": page}, nil)
	live := e.Open(t, site.Scenario(t, contract))
	return trial{live, site, Job{Engine: e.Engine, Session: live.ID, Task: "Add one."}}
}

func parse(t *testing.T, spec string) Agent {
	t.Helper()
	agent, err := Parse(spec, func(name string) (string, bool) {
		if strings.HasSuffix(name, "_API_KEY") {
			return testKey, true
		}
		return "", false
	})
	enginetest.Must(t, err)
	return agent
}

func scripted(t *testing.T, provider string, answer func(modeltest.Turn) modeltest.Answer) Agent {
	server := modeltest.New(t, answer)
	server.RequireKey(testKey)
	return parse(t, provider+":m@"+server.URL)
}

// calling makes its calls in one turn, then says their results, a line each.
func calling(calls ...modeltest.Call) func(modeltest.Turn) modeltest.Answer {
	return func(turn modeltest.Turn) modeltest.Answer {
		if turn.Number == 0 {
			return modeltest.Answer{Calls: calls}
		}
		return modeltest.Answer{Text: strings.Join(turn.Results, "\n")}
	}
}

func work(t *testing.T, agent Agent, job Job) Outcome {
	t.Helper()
	outcome, err := agent.Work(enginetest.Context(t), job)
	enginetest.Must(t, err)
	return outcome
}

func wantNotRecorded(t *testing.T, e *enginetest.Engine, secret string) {
	t.Helper()
	for entry, err := range e.Store.Entries(ledger.Query{}) {
		if enginetest.Must(t, err); strings.Contains(string(entry.Payload)+string(entry.Actor), secret) {
			t.Errorf("the ledger has %s: %s", secret, entry.Payload)
		}
	}
}

func self(t *testing.T) string {
	path, err := os.Executable()
	enginetest.Must(t, err)
	return path
}
