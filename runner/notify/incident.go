package notify

import (
	"fmt"
	"strings"
	"time"

	"crosscheck/witness/board"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
)

// incidentNotice calls a person to an incident. Its text holds nothing from the site or its alerts.
type incidentNotice struct {
	Text string `json:"text"`
	// Markup is false, which has Slack show the text as it is.
	Markup   bool              `json:"mrkdwn"`
	Event    string            `json:"event"`
	Incident record.IncidentID `json:"incident"`
	Title    string            `json:"title"`
	Session  string            `json:"session"`
	Causes   []string          `json:"causes"`
	SSH      string            `json:"ssh"`
}

// slackText escapes the characters with which Slack's mentions and links are written.
var slackText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// pager turns alarms into notices.
type pager struct {
	ssh   string
	board *board.Board
	// sent is when each notice last went, so that a session that keeps restarting does not repeat it.
	sent map[string]time.Time
}

// notice folds in an entry, and returns a notice if that raised an alarm.
func (p *pager) notice(entry record.Entry) (incidentNotice, bool) {
	p.board.Apply(entry)
	run := p.board.Run(entry.Run)
	if run == nil || run.Alarm == nil || run.Alarm.ID != entry.ID() {
		return incidentNotice{}, false
	}
	n := incidentNotice{Event: "opened", Incident: run.Incident.ID, Title: escape.Line(run.Incident.Title), Session: entry.Session, SSH: p.ssh}
	what := "an incident has opened"
	if run.Alarm.Again {
		n.Event, what = "failing_again", "the site is failing again"
	}
	key := fmt.Sprint(n.Incident, run.Incident.Revision)
	if entry.Time.Sub(p.sent[key]) < board.SameOutage {
		return n, false
	}
	p.sent[key] = entry.Time
	for _, cause := range run.Alarm.Causes {
		n.Causes = append(n.Causes, escape.Line(cause))
	}
	n.Text = slackText.Replace(fmt.Sprintf("Crosscheck: %s in session %s: %s\n%s", what, n.Session, n.Title, n.SSH))
	return n, true
}
