package explore_test

import (
	"slices"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/explore"
)

const takesID = `inputSchema: {type: 'object', properties: {id: {type: 'integer'}}, required: ['id']}`

var listsTasks = `<script>const tasks = [{id: 11, title: 'Milk'}, {id: 12, title: 'Rent'}]</script>` +
	browsertest.Tool("list_tasks", `() => ({tasks})`, enginetest.ReadOnly)

func TestAPartOfARowNeedNotShowInItsList(t *testing.T) {
	t.Parallel()
	const saves = `async ({id}) => ({success: tasks.some((task) => task.id === id) && (await fetch('/add', {method: 'POST'})).ok})`
	site := enginetest.NewSite(t, enginetest.Pages{"/": listsTasks + browsertest.Tool("remove_task_reminder", saves, takesID) +
		browsertest.Tool("add_task_comment", saves,
			`inputSchema: {type: 'object', properties: {id: {type: 'integer'}, text: {type: 'string'}}, required: ['id', 'text']}`)}, nil)
	if document := run(t, enginetest.New(t, engine.Options{}), site.Scenario(t, "name: site"),
		explore.Options{}, false); len(document.Findings) > 0 {
		t.Errorf("it accuses %+v", document.Findings)
	}
}

func TestAGatedReaderIsNeverCalledForRealAndHidesNoLie(t *testing.T) {
	t.Parallel()
	const counts = `async () => (await fetch('/add')).json()`
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("get_account", counts, enginetest.ReadOnly) +
		browsertest.Tool("get_report", counts, `annotations: {readOnlyHint: true, consequentialHint: true}`) + listsTasks +
		browsertest.Tool("remove_task", `({id}) => ({success: tasks.some((task) => task.id === id)})`, takesID) +
		browsertest.Tool("set_title",
			`() => { document.title = 'Set'; document.body.append('Set'); return {success: true} }`)}, nil)
	target := site.Scenario(t, `tools: {get_account: {access: confirm}, get_report: {access: allow}}`)
	document := run(t, enginetest.New(t, engine.Options{}), target, explore.Options{}, false)
	if found := ids(document.Findings); site.Writes() > 0 || !slices.Contains(found, "remove_task:not-removed critical") {
		t.Errorf("%d calls reached the server, and it found %v", site.Writes(), found)
	}
}
