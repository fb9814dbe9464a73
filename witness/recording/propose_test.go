package recording_test

import (
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/mask"
	"crosscheck/witness/record"
	"crosscheck/witness/recording"
	"crosscheck/witness/value"
)

// recorded is the file for calls that each take an own observer of shared state from one reading to the next.
// A call is its arguments, its reply and the reading after it.
func recorded(start string, calls ...[3]string) string {
	read := func(text string) witness.Observation {
		return witness.Observation{{Name: "db", Value: value.MustParse(text)}}
	}
	session := recording.Session{Name: "x", Masker: mask.New(), Run: judge.Run{Start: read(start)}}
	state := session.Start
	for _, call := range calls {
		session.Calls = append(session.Calls,
			judge.Call{ToolCall: witness.ToolCall{Tool: "edit", Arguments: value.MustParse(call[0])},
				CallEnded: record.CallEnded{Status: witness.StatusOK, Reply: value.MustParse(call[1])},
				Before:    state, After: read(call[2])})
		state = read(call[2])
	}
	session.Sources = []recording.Source{{Name: "db", Own: true, Declaration: value.MustParse(`{"http": "/db"}`),
		Now: state[0], Again: state[0], Stranger: state[0].Value}}
	return string(recording.Propose(session).File(value.Text("localhost")))
}

func TestSharedStateIsCheckedByItsChange(t *testing.T) {
	file := recorded(`{"n": 4, "rows": [], "saved_at": 1}`,
		[3]string{`{"quantity": 7}`, `{"id": 7}`, `{"n": 5, "rows": [{"id": 7, "quantity": 7}], "saved_at": 2}`},
		[3]string{`{"id": 7, "product_id": 7}`, `{}`, `{"n": 4, "rows": [], "saved_at": 3}`})
	for _, want := range []string{"{path: db.n, changed_by: 1}", "{path: db.n, changed_by: -1}",
		`contains: {id: "${id}", quantity: 7}`,
		`args: {id: "${id}", product_id: 7}`, `{path: "db.rows[?@.id == ${id}]", absent: true}`} {
		if !strings.Contains(file, want) {
			t.Errorf("the file lacks %s:\n%s", want, file)
		}
	}
	for _, unwanted := range []string{"saved_at", "count:", "equals"} {
		if strings.Contains(file, unwanted) {
			t.Errorf("the file has %s:\n%s", unwanted, file)
		}
	}
}

func TestThePageNamesNoVariableOfTheUsers(t *testing.T) {
	file := recorded(`{}`, [3]string{`{"github_token": "k3Jd9x7Qw2Lp"}`, `{"${env:HOME}": {"id": "n-1"}}`, `{}`},
		[3]string{`{"id": "n-1"}`, `{}`, `{}`})
	if strings.Count(file, "${env:") != 1 || !strings.Contains(file, "${env:RECORDED_GITHUB_TOKEN}") {
		t.Errorf("the file should read only RECORDED_GITHUB_TOKEN:\n%s", file)
	}
}
