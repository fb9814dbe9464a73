package signals

import (
	"slices"
	"sync"

	"crosscheck/witness/incident/series"
)

// lastGood is each metric's line as it was when it last had a present value.
type lastGood struct {
	mu    sync.Mutex
	lines map[string]series.Series
}

// update remembers the metrics that were read, and returns the last good line of those that have no point at all.
func (g *lastGood) update(metrics series.Set) (stale series.Set) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, metric := range metrics {
		kept, known := g.lines[metric.Name]
		_, present := metric.Last()
		switch empty := !slices.ContainsFunc(metric.Points, func(point *float64) bool { return point != nil }); {
		case empty && known:
			stale = append(stale, kept)
		case present, !empty && !known:
			g.lines[metric.Name] = metric
		}
	}
	return stale
}
