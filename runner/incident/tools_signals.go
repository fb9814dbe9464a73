// The agent tool signals_query.

package incident

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
	"crosscheck/witness/report"
)

type queryInput struct {
	Signal   string `json:"signal,omitempty" jsonschema:"metrics, logs, alerts, deploys or one metric's name; all of them if left out"`
	Fork     string `json:"fork,omitempty" jsonschema:"read this fork's metrics since its actions, not the live site's"`
	Contains string `json:"contains,omitempty" jsonschema:"keep only log lines with this text"`
	Limit    int    `json:"limit,omitempty" jsonschema:"the most points of a metric, and the most log lines; 60 if left out"`
}

type queryResult struct {
	Now        time.Time          `json:"now,omitzero"`
	Metrics    series.Set         `json:"metrics,omitzero"`
	Alerts     []record.Event     `json:"alerts,omitzero"`
	Deploys    []record.Event     `json:"deploys,omitzero"`
	Untrusted  string             `json:"untrusted,omitempty"`
	Logs       []record.Event     `json:"logs,omitzero"`
	Gaps       map[string]string  `json:"gaps,omitempty"`
	EvidenceID witness.EvidenceID `json:"evidence_id"`
}

func query(ctx context.Context, r toolCall, in queryInput) (result queryResult, err error) {
	const defaultLimit, greatestLimit = 60, 200
	limit := defaultLimit
	if in.Limit > 0 {
		limit = min(in.Limit, greatestLimit)
	}
	var read record.Signals
	if r.Forks.IsLive(in.Fork) {
		read, result.EvidenceID, err = r.ReadSignals(ctx)
	} else {
		read.Metrics, result.EvidenceID, err = r.forkMetrics(in.Fork)
		in.Signal = cmp.Or(in.Signal, "metrics")
	}
	if err != nil {
		return result, err
	}
	result.Now, result.Gaps = read.Now, read.Gaps
	known := []string{"metrics"}
	wants := func(name string) bool {
		known = append(known, name)
		return in.Signal == "" || in.Signal == name
	}
	for _, s := range read.Metrics {
		if wants(s.Name) || in.Signal == "metrics" {
			result.Metrics = append(result.Metrics, s.Thinned(limit+1))
		}
	}
	if r.Forks.IsLive(in.Fork) {
		if wants("alerts") {
			result.Alerts, result.Untrusted = report.List(read.Alerts), "Alerts: "+untrusted
		}
		if wants("deploys") {
			result.Deploys, result.Untrusted = report.List(read.Deploys), "Deploys: "+untrusted
		}
		if wants("logs") {
			lines := slices.DeleteFunc(read.Logs, func(line record.Event) bool {
				return !strings.Contains(strings.ToLower(line.Text), strings.ToLower(in.Contains))
			})
			result.Logs, result.Untrusted = report.List(lines[max(0, len(lines)-limit):]), "Logs, alerts and deploys: "+untrusted
		}
	}
	if in.Signal != "" && !slices.Contains(known, in.Signal) {
		return result, engine.Refuse(witness.CodeInvalidArguments, "there is no signal %s; choose from %s",
			in.Signal, strings.Join(known, ", "))
	}
	return result, nil
}
