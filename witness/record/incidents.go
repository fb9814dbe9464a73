package record

import (
	"time"

	"crosscheck/witness"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/value"
)

// Action is a candidate fix as the scenario declares it.
type Action struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Command says that it runs a program rather than a page's tool.
	Command  bool     `json:"command,omitempty"`
	Declared Declared `json:"declared"`
	// Args are a page tool's default arguments.
	Args value.Value `json:"args,omitzero"`
}

// CompletionPolicy is what it takes to resolve an incident. Only an operator sets it.
type CompletionPolicy struct {
	// Checks are the recovery checks that count, in words.
	Checks []string `json:"checks"`
	// FreshSeconds is how old a receipt may be.
	FreshSeconds int `json:"fresh_seconds"`
	// SignOff says that a person must approve the resolution.
	SignOff bool `json:"sign_off"`
}

// IncidentStatus is where an incident stands.
type IncidentStatus string

// The statuses of an incident.
const (
	IncidentOpen      IncidentStatus = "open"
	IncidentHandedOff IncidentStatus = "handed_off"
	IncidentResolved  IncidentStatus = "resolved"
)

// Handoff is one agent's word to the next. Its prose is untrusted.
type Handoff struct {
	By       witness.Actor        `json:"by"`
	Summary  string               `json:"summary"`
	Next     string               `json:"next_steps,omitempty"`
	Evidence []witness.EvidenceID `json:"evidence"`
}

// Resolution is how an incident was closed.
type Resolution struct {
	By      witness.Actor      `json:"by"`
	Receipt witness.EvidenceID `json:"receipt"`
	Summary string             `json:"summary"`
	// SignedOff is the operator who approved it, if one did.
	SignedOff witness.Actor `json:"signed_off,omitempty"`
}

// IncidentEvent is why an incident's state was written.
type IncidentEvent string

// The events of an incident. Resumed and policy leave the revision as it is.
const (
	EventOpened    IncidentEvent = "opened"
	EventResumed   IncidentEvent = "resumed"
	EventHandedOff IncidentEvent = "handed_off"
	EventPolicy    IncidentEvent = "policy"
	EventResolved  IncidentEvent = "resolved"
	EventReopened  IncidentEvent = "reopened"
)

// Incident is an incident's whole state, written at each event. The latest for a Key is the site's current incident.
type Incident struct {
	Event      IncidentEvent    `json:"event"`
	ID         IncidentID       `json:"id"`
	Key        IncidentKey      `json:"key"`
	Title      string           `json:"title"`
	Status     IncidentStatus   `json:"status"`
	Revision   int              `json:"revision"`
	Opened     time.Time        `json:"opened"`
	Policy     CompletionPolicy `json:"policy"`
	Handoff    *Handoff         `json:"handoff,omitempty"`
	Resolution *Resolution      `json:"resolution,omitempty"`
	// Cause lists the troubles that opened it. It is empty if an operator or a staged fix did.
	Cause []string `json:"cause,omitempty"`
	// ReopenedAfter is the last entry about it before it was last reopened. No earlier fix says how the site is now.
	ReopenedAfter int64 `json:"reopened_after,omitempty"`
	// Steps, where it is resumed, names the steps of the progress strip that other runs have taken.
	Steps []string `json:"steps,omitempty"`
	// Notes, where it is resumed, are the latest that operators have added.
	Notes []SignedNote `json:"notes,omitempty"`
}

type (
	// IncidentID names one incident.
	IncidentID string
	// IncidentKey names the site and scenario that an incident is about.
	IncidentKey string
)

// Playbook is what the scenario declares for incidents.
type Playbook struct {
	// Title is what an incident is called when it opens by itself.
	Title   string   `json:"title,omitempty"`
	Actions []Action `json:"actions"`
	// Recovered lists every recovery check, in words. They must hold for RecoveredSeconds.
	Recovered        []string `json:"recovered"`
	RecoveredSeconds float64  `json:"recovered_seconds"`
	HorizonSeconds   float64  `json:"horizon_seconds"`
	Twin             bool     `json:"twin"`
}

// Signals is one reading of an incident's sources.
type Signals struct {
	// Now is the site's time.
	Now     time.Time  `json:"now"`
	Metrics series.Set `json:"metrics"`
	Alerts  []Event    `json:"alerts"`
	Deploys []Event    `json:"deploys"`
	// Logs are oldest first. Their text is untrusted.
	Logs []Event `json:"logs"`
	// Gaps names each of clock, alerts, deploys and logs that could not be read, with the reason.
	Gaps map[string]string `json:"gaps,omitempty"`
	// Failing lists, in words, the recovery checks that the latest points breach.
	Failing []string `json:"failing,omitempty"`
	// Unchecked says why a recovery check could not be made, by the metric or observer that it reads.
	Unchecked map[string]string `json:"unchecked,omitempty"`
	// Down says how the site's own page failed. That is tried only when a check could not be made.
	Down string `json:"down,omitempty"`
	// Stale holds the last good line of each metric that now has no point. It is for charts alone.
	Stale series.Set `json:"stale,omitempty"`
	// TwinAlerts are firing for twins, and say nothing of the live site.
	TwinAlerts []Event `json:"twin_alerts,omitempty"`
}

// Event is an alert, a deploy or a log line. Time is zero where the source gives none.
type Event struct {
	Time time.Time `json:"time,omitzero"`
	// Level is a severity or a log level, and Source a service or an alert's name.
	Level  string `json:"level,omitempty"`
	Source string `json:"source,omitempty"`
	Text   string `json:"text"`
	// Labels and Runbook are an alert's labels and the link to its runbook. Both are untrusted.
	Labels  map[string]string `json:"labels,omitempty"`
	Runbook string            `json:"runbook,omitempty"`
	// Receivers are where Alertmanager routed an alert.
	Receivers []string `json:"receivers,omitempty"`
}

// Receipt is one verification of the live site. Its entry's id is the receipt's id.
type Receipt struct {
	Incident IncidentID            `json:"incident"`
	Passed   bool                  `json:"passed"`
	Checks   []witness.CheckResult `json:"checks"`
	// From and To are the span of the site's time over which the checks were made.
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// The kinds of entry about incidents.
const (
	KindIncident Kind = "incident"
	KindPlaybook Kind = "playbook"
	KindSignals  Kind = "signals"
	KindReceipt  Kind = "receipt"
)

func (Incident) Kind() Kind { return KindIncident }
func (Playbook) Kind() Kind { return KindPlaybook }
func (Signals) Kind() Kind  { return KindSignals }
func (Receipt) Kind() Kind  { return KindReceipt }
