package incident_test

import (
	"testing"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/incident"
	"crosscheck/witness/board"
)

func TestANoteOutlivesItsRun(t *testing.T) {
	t.Parallel()
	e, ctx := enginetest.New(t, engine.Options{Attended: true}), enginetest.Context(t)
	responders, scenario := incident.New(e.Engine, incident.Options{}), newService(t).Scenario(t, playbook)
	first, controls := e.Open(t, scenario), incident.Controls{Service: responders, Operator: "operator:kim"}
	responder, err := responders.Of(first.ID)
	enginetest.Must(t, err)
	current, err := responder.Current()
	enginetest.Must(t, err)
	if controls.AddNote(ctx, first.ID, current.ID, " ") == nil || controls.AddNote(ctx, first.ID, "inc-other", "text") == nil {
		t.Error("an empty note, or one for another incident, was taken")
	}
	enginetest.Must(t, controls.AddNote(ctx, first.ID, current.ID, "paged the database team"))
	responder, err = responders.Of(e.Open(t, scenario).ID)
	enginetest.Must(t, err)
	responder.Live().View(func(run *board.Run) {
		if notes := run.Timeline; len(notes) != 1 || notes[0].Text != "paged the database team" ||
			notes[0].By != "operator:kim" || notes[0].At.IsZero() {
			t.Errorf("the next run has %+v", notes)
		}
	})
}
