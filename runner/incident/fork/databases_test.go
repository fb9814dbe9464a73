package fork_test

import (
	"strings"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/incident/fork"
	"crosscheck/witness"
)

func TestADryRunStartsFromTheSessionsIndexedDB(t *testing.T) {
	const app = `<script>const got = (request) => new Promise((done) => request.onsuccess = () => done(request.result));
		const opening = indexedDB.open('app'), opened = got(opening);
		opening.onupgradeneeded = () => opening.result.createObjectStore('notes', {autoIncrement: true});
		const notes = async () => (await opened).transaction('notes', 'readwrite').objectStore('notes');
		const add = async (note) => { await got((await notes()).add(note)); return 'notes: ' + await got((await notes()).count()) }</script>`
	site := enginetest.NewSite(t, enginetest.Pages{"/": app + browsertest.Tool("add", `() => add({at: new Date()})`) +
		browsertest.Tool("attach", `() => add(new Blob(['a']))`) +
		browsertest.Tool("leave", `() => { location.reload(); return 'ok' }`)}, nil)
	live := enginetest.New(t, engine.Options{Allow: []string{"add", "attach", "leave"}}).Open(t, site.Scenario(t, ""))
	dryRunAfter := func(tools ...string) (reply, message string) {
		for _, tool := range tools {
			live.Result(live.Start(tool, "{}"))
		}
		results, err := (&fork.Set{Live: live.Session()}).DryRun(enginetest.Context(t), witness.Agent,
			[]witness.ToolCall{{Tool: "add"}})
		enginetest.Must(t, err)
		return results[0].Reply.String(), results[0].Message
	}
	if reply, message := dryRunAfter("add", "leave", "add"); !strings.Contains(reply, "notes: 3") || message != "" {
		t.Errorf("the dry run gives %s: %s", reply, message)
	}
	if _, message := dryRunAfter("attach"); !strings.Contains(message, "IndexedDB (not copied: its values of type Blob)") {
		t.Errorf("a dry run on an inexact copy says %q", message)
	}
}
