package scenarios

import "crosscheck/scenarios/yamlnode"

var sourceKinds = []ObserverKind{ObservePrometheus, ObserveAlertmanager, ObserveLoki}

// For returns the base URL that a kind of observer asks, or "".
func (s Sources) For(kind ObserverKind) string {
	if !kind.queries() {
		return ""
	}
	return *s.field(kind)
}

func (s *Sources) field(kind ObserverKind) *string {
	switch kind {
	case ObserveAlertmanager:
		return &s.Alertmanager
	case ObserveLoki:
		return &s.Loki
	default:
		return &s.Prometheus
	}
}

func (s Sources) filled(v ForkVars) Sources {
	return Sources{Prometheus: v.fill(s.Prometheus), Alertmanager: v.fill(s.Alertmanager), Loki: v.fill(s.Loki)}
}

func readSources(n *node, twinOnly bool) (Sources, error) {
	table := yamlnode.Table[*Sources]{What: "sources", Example: "sources: {prometheus: http://localhost:9090}"}
	for _, kind := range sourceKinds {
		table.Keys = append(table.Keys, yamlnode.Key[*Sources]{Name: string(kind), Read: func(s *Sources, n *node) (err error) {
			*s.field(kind), err = readEndpoint(n, twinOnly)
			return err
		}})
	}
	var sources Sources
	err := table.Decode(n, &sources)
	return sources, err
}

// readLiveSources hands a URL that has a variable on to the twin, unless that names its own.
func readLiveSources(s *Scenario, n *node) error {
	written, err := readSources(n, false)
	s.Sources = written.filled(liveVars)
	for _, kind := range sourceKinds {
		if s.Twin != nil && s.Twin.Sources.For(kind) == "" && written.For(kind) != s.Sources.For(kind) {
			*s.Twin.Sources.field(kind) = written.For(kind)
		}
	}
	return err
}
