package notify

import (
	"fmt"
	"strings"
	"time"

	"crosscheck/data/ledger"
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

	// key names a notice that must not be sent twice.
	key string
}

// slackText escapes the characters with which Slack's mentions and links are written.
var slackText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// pager turns alarms into notices.
type pager struct {
	ssh   string
	board *board.Board
	// sent is when each notice last went, so that a restart of a session or of the server does not repeat it.
	sent map[string]time.Time
}

// newPager knows which notices earlier processes got through. If the ledger cannot say, they are sent again.
func newPager(entries ledger.Reader, ssh string) *pager {
	p := &pager{ssh: ssh, board: board.NewLive(), sent: map[string]time.Time{}}
	for entry, err := range entries.Entries(ledger.Query{Kinds: []record.Kind{record.KindNoted}, Newest: true}) {
		if err != nil || time.Since(entry.Time) >= board.SameOutage {
			break
		}
		if note, _ := record.Decode[record.Noted](entry); note.Delivered != "" {
			p.sent[note.Delivered] = entry.Time
		}
	}
	return p
}

// notice folds in an entry, and returns a notice if that raised an alarm, or resumed an incident that nobody was told of.
func (p *pager) notice(entry record.Entry) (incidentNotice, bool) {
	p.board.Apply(entry)
	run := p.board.Run(entry.Run)
	if run == nil {
		return incidentNotice{}, false
	}
	raised := func(alarm *board.Alarm) bool { return alarm != nil && alarm.ID == entry.ID() }
	state, _ := record.Decode[record.Incident](entry)
	switch {
	case raised(run.Alarm) && run.Alarm.Again:
		return p.once(entry, run, p.write(run, "failing_again", "the site is failing again", run.Alarm.Causes))
	case raised(run.Alarm),
		state.Event == record.EventResumed && state.Revision == 1 && len(state.Cause) > 0 &&
			entry.Time.Sub(state.Opened) < board.SameOutage:
		return p.once(entry, run, p.write(run, "opened", "an incident has opened", run.Incident.Cause))
	case raised(run.Blindness):
		return p.write(run, "signals_lost", "the signals cannot be read", run.Blindness.Causes), true
	default:
		return incidentNotice{}, false
	}
}

// once lets one notice through for each revision of an incident and each outage.
func (p *pager) once(entry record.Entry, run *board.Run, n incidentNotice) (incidentNotice, bool) {
	n.key = fmt.Sprintf("incident %s at revision %d", n.Incident, run.Incident.Revision)
	if entry.Time.Sub(p.sent[n.key]) < board.SameOutage {
		return n, false
	}
	p.sent[n.key] = entry.Time
	return n, true
}

func (p *pager) write(run *board.Run, event, what string, causes []string) incidentNotice {
	n := incidentNotice{Event: event, Title: escape.Line(run.Playbook.Title), Session: run.Session, SSH: p.ssh}
	if run.Incident != nil {
		n.Incident, n.Title = run.Incident.ID, escape.Line(run.Incident.Title)
	}
	for _, cause := range causes {
		n.Causes = append(n.Causes, escape.Line(cause))
	}
	n.Text = slackText.Replace(fmt.Sprintf("Crosscheck: %s in session %s: %s\n%s", what, n.Session, n.Title, n.SSH))
	return n
}
