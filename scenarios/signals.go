package scenarios

import (
	"slices"
	"strings"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness/value"
)

var pathKey = observerKey{Name: "path", Read: readPick}

var metricForm = observerForm{
	what: "a metric", example: "error_rate: {prometheus: QUERY}",
	reading: slices.Concat(stateKeys, []observerKey{pathKey}),
	other: []observerKey{
		{Name: "unit", Read: func(o *observerDraft, n *node) (err error) { o.Unit, err = n.Text(); return err }},
		{Name: "worse", Read: func(o *observerDraft, n *node) error {
			worse, err := yamlnode.OneOf(n, "higher", "lower")
			o.LowerIsWorse = worse == "lower"
			return err
		}},
	},
}

var clockForm = observerForm{
	what: "a clock", example: "clock: {http: /api/clock, path: now}",
	reading: slices.Concat(stateKeys, []observerKey{pathKey, {Name: "advance", Read: readAdvance}}),
}

func readPick(o *observerDraft, n *node) error {
	if o.Kind.queries() {
		return n.Errorf("remove it, and narrow the query", `"path" does not go with %q`, o.Kind)
	}
	text, err := n.Text()
	if err != nil {
		return err
	}
	if len(text) > maxPathBytes {
		return n.Errorf("use a shorter path", "%s is longer than %d bytes", n, maxPathBytes)
	}
	if o.Path, err = value.ParsePath(below(o.Name, text)); err != nil {
		return n.Rejected("a path", err, pathHint)
	}
	return nil
}

func readMetrics(s *Scenario, n *node) error {
	entries, err := n.Entries("name each metric, as in " + metricForm.example)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if isReserved(entry.Name) || slices.ContainsFunc(s.Observe, func(o Observer) bool { return o.Name == entry.Name }) {
			return entry.Key.Errorf("choose a name that no observer has, and neither page nor reply",
				"a metric cannot be named %s", entry.Key)
		}
		draft, _, err := metricForm.read(s, entry.Name, entry.Value)
		if err != nil {
			return err
		}
		s.Incident.Metrics = append(s.Incident.Metrics, draft.Metric)
	}
	return nil
}

// eventsKey reads logs, alerts or deploys, which come by http, by command or from their own kind of source.
func eventsKey(name string, field func(*Incident) **Observer, own ...observerKey) scenarioKey {
	form := observerForm{what: name, example: name + ": {http: /api/" + name + "}",
		reading: slices.Concat(own, plainKinds, []observerKey{pathKey})}
	return scenarioKey{Name: name, Read: func(s *Scenario, n *node) error {
		draft, _, err := form.read(s, name, n)
		if err == nil {
			*field(s.Incident) = &draft.Observer
		}
		return err
	}}
}

func readAlertFilter(o *observerDraft, n *node) error {
	all, err := n.Bool()
	switch {
	case err != nil:
		return readQuery(o, n)
	case !all:
		return n.Expected("true or a filter", "to have no alerts, leave the alerts key out")
	}
	return o.needSource(n)
}

func readClock(s *Scenario, n *node) error {
	live, twin, err := clockForm.read(s, "clock", n)
	if err != nil {
		return err
	}
	advance := live.advance.split(twin.advance)
	clock := Clock{Read: &live.Observer, AdvanceURL: advance.Target, AdvanceArgv: advance.Argv}
	if advance.InFork != nil {
		clock.ForkAdvanceURL, clock.ForkAdvanceArgv = advance.InFork.Target, advance.InFork.Argv
	}
	s.Incident.Clock = clock
	return nil
}

func readAdvance(o *observerDraft, n *node) (err error) {
	a := &o.advance
	if n.IsList() {
		a.Kind = ObserveCommand
		a.Argv, err = readArgv(n, o.inFork)
	} else {
		a.Kind = ObserveHTTP
		a.Target, err = readEndpoint(n, o.inFork)
	}
	if err == nil && !strings.Contains(a.Target+strings.Join(a.Argv, " "), SecondsVariable) {
		return n.Errorf(`write it like advance: "/api/clock/advance?seconds=${seconds}"`,
			"advance has no %s, so it cannot be told how far", SecondsVariable)
	}
	return err
}
