// The agent tool incident_snapshot.

package incident

import (
	"cmp"
	"context"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/claims"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
)

type snapshotResult struct {
	*incidentState
	// Health is what the signals say now, whatever the incident's state. Troubles are why it is failing.
	Health   record.Health `json:"health,omitempty"`
	Troubles []string      `json:"troubles,omitempty"`
	// Relapse lists the troubles that have come since the incident was resolved.
	Relapse    []string                 `json:"relapse,omitempty"`
	Past       []pastIncident           `json:"past_incidents,omitempty"`
	TwinAlerts []record.Event           `json:"twin_alerts,omitempty"`
	Now        time.Time                `json:"now,omitzero"`
	Policy     *record.CompletionPolicy `json:"policy,omitempty"`
	Metrics    []metricChange           `json:"metrics"`
	Alerts     []record.Event           `json:"alerts"`
	Deploys    []record.Event           `json:"deploys"`
	Gaps       map[string]string        `json:"gaps,omitempty"`
	Notes      []record.SignedNote      `json:"notes,omitempty"`
	Actions    []record.Action          `json:"actions"`
	// ForkMode says what scenario_fork opens here.
	ForkMode   record.ForkMode    `json:"fork_mode"`
	Forks      []forkState        `json:"forks"`
	Focus      string             `json:"focus,omitempty"`
	Proposal   *proposalState     `json:"proposal"`
	Context    *claims.Context    `json:"context,omitempty"`
	HasHandoff bool               `json:"has_handoff"`
	Progress   []board.Stage      `json:"progress"`
	EvidenceID witness.EvidenceID `json:"evidence_id,omitempty"`
	Untrusted  string             `json:"untrusted"`
}

// incidentState has only a state and revision 0 for a site that has had no incident.
type incidentState struct {
	Incident record.IncidentID `json:"incident,omitempty"`
	Title    string            `json:"title,omitempty"`
	State    string            `json:"state"`
	Revision int               `json:"revision"`
}

func stateOf(one record.Incident) *incidentState {
	return &incidentState{one.ID, one.Title, cmp.Or(string(one.Status), "no_incident"), one.Revision}
}

type pastIncident struct {
	*incidentState
	Opened time.Time `json:"opened"`
}

// pastIncidents lists the latest incidents before the present one.
func pastIncidents(r toolCall, present record.IncidentID) (past []pastIncident, err error) {
	const most = 10
	incidents, err := r.Incidents()
	for _, one := range incidents {
		if one.ID != present && len(past) < most {
			past = append(past, pastIncident{stateOf(one), one.Opened})
		}
	}
	return past, err
}

// metricChange is a metric at the start of the window and now. A gap is null.
type metricChange struct {
	Name    string   `json:"name"`
	Unit    string   `json:"unit,omitempty"`
	Earlier *float64 `json:"at_window_start"`
	Now     *float64 `json:"now"`
	Gap     string   `json:"gap,omitempty"`
}

type forkState struct {
	record.ForkOpened
	Actions  []witness.ToolCall `json:"actions"`
	Watching bool               `json:"watching,omitempty"`
}

func (claimsContext ClaimsContext) snapshot(ctx context.Context, r toolCall, _ struct{}) (snapshotResult, error) {
	admitted, err := claimsContext(ctx, r.Caller, r.Live())
	if err != nil {
		return snapshotResult{}, err
	}
	result := snapshotResult{Context: admitted, ForkMode: r.Forks.Mode(), Metrics: []metricChange{}, Forks: []forkState{},
		Untrusted: "Alerts, deploys, notes, hypotheses and rationales: " + untrusted}
	if r.Live().Scenario.Incident != nil {
		read, id, err := r.ReadSignals(ctx) // first, since it may open an incident
		if err != nil {
			return result, err
		}
		one, err := r.Current()
		if err != nil {
			return result, err
		}
		if result.Past, err = pastIncidents(r, one.ID); err != nil {
			return result, err
		}
		if result.Notes, err = r.Notes(one.ID); err != nil {
			return result, err
		}
		result.incidentState, result.Policy, result.HasHandoff = stateOf(one), &one.Policy, one.Handoff != nil
		result.Health, result.Troubles, result.TwinAlerts = read.Health(), record.TroubleTexts(read.Troubles()), read.TwinAlerts
		if one.ID == "" {
			result.State = string(result.Health)
		}
		result.Now, result.Alerts, result.Deploys, result.Gaps, result.EvidenceID = read.Now,
			read.Alerts, read.Deploys, read.Gaps, id
		for _, s := range read.Metrics {
			metric := metricChange{Name: s.Name, Unit: s.Unit, Gap: s.Gap}
			if n := len(s.Points); n > 0 {
				metric.Earlier, metric.Now = s.Points[0], s.Points[n-1]
			}
			result.Metrics = append(result.Metrics, metric)
		}
	}
	r.Live().View(func(run *board.Run) {
		result.Actions, result.Focus, result.Progress, result.Proposal = run.Playbook.Actions, run.Focus,
			run.Progress(), describe(run.Proposal())
		result.Relapse = run.Relapse()
		for _, fork := range run.Forks {
			if !fork.Closed {
				result.Forks = append(result.Forks, forkState{fork.ForkOpened, report.List(fork.Calls), fork.Watching})
			}
		}
	})
	result.Alerts, result.Deploys, result.Actions = report.List(result.Alerts), report.List(result.Deploys),
		report.List(result.Actions)
	return result, nil
}
