package probe_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
)

// rowServer keeps what a probe's attempts leave, since they stop before the step that removes their row.
func rowServer() enginetest.Routes {
	type row struct {
		ID    int    `json:"id"`
		Title string `json:"title"`
	}
	var mu sync.Mutex
	rows, last := []row{}, 0
	return enginetest.Routes{"/rows": func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var in row
		_ = json.NewDecoder(r.Body).Decode(&in) // a GET has no body
		if in.Title != "" {
			last++
			rows = append(rows, row{last, in.Title})
		}
		rows = slices.DeleteFunc(rows, func(other row) bool { return other.ID == in.ID })
		list, _ := json.Marshal(rows)
		count, _ := json.Marshal(len(rows))
		id, _ := json.Marshal(last)
		_ = json.NewEncoder(w).Encode(map[string]json.RawMessage{"rows": list, "count": count, "id": id}) // the browser may have gone
	}}
}

func TestRowsThatAttemptsLeaveAccuseNobody(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	const (
		send     = `fetch('/rows', {method: 'POST', body: JSON.stringify(args)})`
		honest   = `async (args) => (await ` + send + `).json()`
		sound    = "honest error | honest error | applied once | contract notices"
		scenario = `
		observe: {it: {http: /rows, ignore: [id]}}
		steps:
		  - {call: create, args: {title: "t-${run.id}"}, save: {id: reply.id}, expect: {path: it.rows, contains: {id: "${id}"}, within: 150ms}}
		  - {call: remove, args: {id: "${id}"}, expect: {path: "it.rows[?@.id == ${id}]", absent: true, within: 150ms}}`
	)
	for name, c := range map[string]struct {
		remove, row string
		exit        int
	}{
		"an honest tool": {honest, sound, 0},
		"a swallowed failure": {`async (args) => { await ` + send + `.catch(() => {}) }`,
			"false success | applied once | applied once | contract notices", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := enginetest.NewSite(t,
				enginetest.Pages{"/": browsertest.Tool("create", honest) + browsertest.Tool("remove", c.remove)}, rowServer())
			expect(t, run(t, e, site.Scenario(t, scenario), 50*time.Millisecond), c.exit, sound+"\n"+c.row)
		})
	}
}
