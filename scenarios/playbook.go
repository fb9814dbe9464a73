package scenarios

import (
	"slices"
	"strconv"
	"time"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/value"
)

// MaxPoints is the most points that a window, a horizon or a range may have.
const MaxPoints = 2000

const recoveredExample = "recovered: {for: 3m, checks: [{path: error_rate, at_most: 1}]}"

type scenarioKey = yamlnode.Key[*Scenario]

// Metrics come before the keys that name them.
var incidentTable = yamlnode.Table[*Scenario]{
	What:    "an incident",
	Example: "incident: {metrics: {…}, " + recoveredExample + "}",
	Keys: []scenarioKey{
		{Name: "title", Read: func(s *Scenario, n *node) (err error) { s.Incident.Title, err = n.Text(); return err }},
		{Name: "window", Read: func(s *Scenario, n *node) (err error) { s.Incident.Window, err = readSpan(n); return err }},
		{Name: "step", Read: func(s *Scenario, n *node) (err error) { s.Incident.Step, err = readSpan(n); return err }},
		{Name: "horizon", Read: func(s *Scenario, n *node) (err error) { s.Incident.Horizon, err = readSpan(n); return err }},
		{Name: "clock", Read: readClock},
		{Name: "metrics", Read: readMetrics},
		eventsKey("logs", func(i *Incident) **Observer { return &i.Logs }, kindKey(ObserveLoki, readQuery)),
		eventsKey("alerts", func(i *Incident) **Observer { return &i.Alerts }, kindKey(ObserveAlertmanager, readAlertFilter)),
		eventsKey("deploys", func(i *Incident) **Observer { return &i.Deploys }),
		{Name: "recovered", Read: func(s *Scenario, n *node) error {
			s.Incident.RecoveredFor = s.Incident.Step
			return recoveredTable.Decode(n, s)
		}},
		{Name: "loss", Read: readLoss},
		{Name: "actions", Read: readActions},
	},
}

var recoveredTable = yamlnode.Table[*Scenario]{
	What:    "recovered",
	Example: recoveredExample,
	Keys: []scenarioKey{
		{Name: "for", Read: func(s *Scenario, n *node) (err error) { s.Incident.RecoveredFor, err = n.Duration(); return err }},
		{Name: "checks", Read: readRecoveryChecks},
	},
}

var lossTable = yamlnode.Table[*Incident]{
	What:    "loss",
	Example: "loss: {metric: failed_per_minute, per: 1m}",
	Keys: []yamlnode.Key[*Incident]{
		{Name: "metric", Read: func(i *Incident, n *node) (err error) {
			if len(i.Metrics) == 0 {
				return n.Errorf("declare it under metrics", "there is no metric %s", n)
			}
			i.Loss, err = yamlnode.OneOf(n, i.metricNames()...)
			return err
		}},
		{Name: "per", Read: func(i *Incident, n *node) (err error) { i.LossPer, err = readSpan(n); return err }},
	},
}

func readIncident(s *Scenario, n *node) error {
	i := &Incident{Title: s.Name, Window: time.Hour, Step: time.Minute, Horizon: 15 * time.Minute, LossPer: time.Minute}
	s.Incident = i
	if err := incidentTable.Decode(n, s); err != nil {
		return err
	}
	if err := checkPoints(keyOr(n, "window"), "window", i.Window, i.Step); err != nil {
		return err
	}
	if err := checkPoints(keyOr(n, "horizon"), "horizon", i.Horizon, i.Step); err != nil {
		return err
	}
	switch at := keyOr(n, "recovered"); {
	case !slices.ContainsFunc(i.Recovered, func(c check.Check) bool { return c.Severity == witness.Critical }):
		return at.Errorf("write it like "+recoveredExample,
			`the incident has no critical check under "recovered", so nothing could prove that it is over`)
	case i.RecoveredFor > i.Horizon:
		return at.Errorf("shorten for, or lengthen the horizon",
			"recovery must hold for %s, but a fix is only watched for %s", i.RecoveredFor, i.Horizon)
	}
	return nil
}

// keyOr returns the node to blame for a key that may have been left to its default.
func keyOr(n *node, name string) *node {
	if found := n.Get(name); found != nil {
		return found
	}
	return n
}

func readSpan(n *node) (time.Duration, error) {
	d, err := n.Duration()
	if err == nil && d < time.Millisecond {
		return 0, n.Expected("1ms or longer", "write a number and a unit, such as 30s or 5m")
	}
	return d, err
}

func checkPoints(n *node, what string, span, step time.Duration) error {
	switch points := int64(span/step) + 1; {
	case span < step:
		return n.Errorf("shorten the step", "the %s of %s is shorter than the step of %s", what, span, step)
	case points > MaxPoints:
		return n.Errorf("lengthen the step, or shorten the "+what,
			"the %s of %s has %d points at a step of %s, and the limit is %d", what, span, points, step, MaxPoints)
	}
	return nil
}

func (i *Incident) metricNames() []string {
	names := make([]string, len(i.Metrics))
	for at, metric := range i.Metrics {
		names[at] = metric.Name
	}
	return names
}

func readLoss(s *Scenario, n *node) error {
	err := lossTable.Decode(n, s.Incident)
	if err == nil && s.Incident.Loss == "" {
		return n.Errorf("write it like "+lossTable.Example, `loss has no "metric"`)
	}
	return err
}

func readRecoveryChecks(s *Scenario, n *node) error {
	sc := scope{observers: slices.Clone(s.Observe), state: true, earlier: true}
	for _, name := range s.Incident.metricNames() {
		sc.observers = append(sc.observers, Observer{Name: name})
	}
	for _, item := range n.OneOrMore() {
		checks, err := readCheck(item, sc)
		if err != nil {
			return err
		}
		if item.Get("within") != nil || item.Get("holds_for") != nil {
			return item.Errorf(`"for" says how long recovery must hold`, "a recovery check takes neither within nor holds_for")
		}
		for _, c := range checks {
			if err := vetRecoveryCheck(c, s.Incident.metricNames(), item); err != nil {
				return err
			}
		}
		s.Incident.Recovered = append(s.Incident.Recovered, checks...)
	}
	return nil
}

func vetRecoveryCheck(c check.Check, metrics []string, n *node) error {
	onMetric := slices.ContainsFunc(c.Roots(), func(root string) bool { return slices.Contains(metrics, root) })
	switch {
	case c.Relative():
		return n.Errorf("say what the value must be, as with at_most",
			"recovery has no earlier reading for %s to compare with", c.Operator)
	case !onMetric:
		return nil
	case !slices.Contains([]check.Operator{check.AtMost, check.AtLeast, check.Equals, check.NotEquals}, c.Operator):
		return n.Errorf("use at_most, at_least, equals or not_equals", "a metric cannot be checked with %s", c.Operator)
	case !c.Path.IsRoot():
		return n.Errorf("use the metric's name alone", "%s looks inside a metric, which is one number", n.Get("path"))
	case c.Operand.Kind() != value.Number:
		return n.Get(string(c.Operator)).Expected("a number", "a metric is a number; write it without quotes")
	}
	return nil
}

// Programs says, in words, what in the file runs a program.
func (s *Scenario) Programs() []string {
	var found []string
	note := func(runs bool, what string) {
		if runs {
			found = append(found, what)
		}
	}
	for _, o := range s.Observe {
		note(o.runsProgram(), "the observer "+strconv.Quote(o.Name))
	}
	for _, step := range slices.Concat(s.Setup, s.Steps, s.Teardown) {
		note(step.Act == Command, "the command on line "+strconv.Itoa(step.Line))
	}
	note(s.Twin != nil && len(s.Twin.Start)+len(s.Twin.Stop) > 0, "the twin")
	if i := s.Incident; i != nil {
		note(i.Clock.Read.runsProgram() || len(i.Clock.AdvanceArgv)+len(i.Clock.ForkAdvanceArgv) > 0, "the clock")
		for _, metric := range i.Metrics {
			note(metric.runsProgram(), "the metric "+strconv.Quote(metric.Name))
		}
		note(i.Logs.runsProgram(), "the source of logs")
		note(i.Alerts.runsProgram(), "the source of alerts")
		note(i.Deploys.runsProgram(), "the source of deploys")
		for _, action := range i.Actions {
			note(len(action.Argv)+len(action.ForkArgv) > 0, "the action "+strconv.Quote(action.Name))
		}
	}
	return found
}

func (o *Observer) runsProgram() bool {
	return o != nil && (o.Kind == ObserveCommand && o.Unavailable == "" || o.InFork.runsProgram())
}
