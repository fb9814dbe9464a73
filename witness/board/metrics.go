package board

import (
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

// KeptPoints bounds how far back a chart can be widened.
const KeptPoints = 3000

func (r *Run) extendMetrics(_ record.Entry, p record.Signals) {
	if p.Gaps["clock"] != "" {
		return
	}
	extended := make(series.Set, len(p.Metrics))
	for i, window := range p.Metrics {
		extended[i] = r.AllMetrics.Named(window.Name).Extended(window, KeptPoints)
	}
	r.AllMetrics = extended
}
