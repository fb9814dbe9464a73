package evals

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"crosscheck/data/history"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/drafted"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/compare"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// Limits on what agents draft.
const (
	mostDrafts     = 100
	mostDraftBytes = 64 << 10
)

// RunTool is the name under which an agent's run is put to the operator, and which --allow takes for it.
const RunTool = "run_scenario"

// Agent is the service as an agent uses it: within the operator's origins, contract and access rules.
type Agent struct {
	Service *Service
	Actor   witness.Actor
	Session string
}

// reachable lists the scenarios on the origins that the operator has opened or armed.
func (a Agent) reachable() []entry {
	all := a.Service.catalog()
	origins := []string{backendOf(a.Service.options.Target.Site), backendOf(a.Service.declared(a.Session).Site)}
	for i, e := range all {
		if e.err == nil && e.DraftedBy == "" && a.Service.isOpened(a.Session, e.scenario) {
			all[i].opened = true
			origins = append(origins, backendOf(e.scenario.Site))
		}
	}
	return slices.DeleteFunc(all, func(e entry) bool {
		return e.err != nil || !slices.Contains(origins, backendOf(e.scenario.Site))
	})
}

// Scenarios lists what the agent may arm or run.
func (a Agent) Scenarios() []Listed { return listed(a.reachable()) }

// Contract returns a scenario, or for "" the session's, without its setup and what is kept from agents.
func (a Agent) Contract(id string) (value.Value, error) {
	live, err := a.Service.options.Engine.Session(a.Session)
	if err != nil {
		return value.Value{}, err
	}
	scenario := live.Scenario
	if id != "" {
		e, err := find(a.reachable(), id)
		if err != nil {
			return value.Value{}, err
		}
		scenario = e.scenario
	}
	observers, tools := value.ObjectOf(), scenario.Document.Get("tools")
	for _, o := range scenario.Observe {
		observers = observers.With(o.Name, value.Text(string(o.Kind)))
	}
	for name, tool := range scenario.Tools {
		if tool.Access == witness.AccessOperator {
			tools = tools.With(name, value.Value{})
		}
	}
	shown := value.ObjectOf(value.Field("name", value.Text(scenario.Name)), value.Field("observe", observers))
	for _, key := range []string{"given", "steps", "expect", "expect_calls", "policies"} {
		shown = shown.With(key, scenario.Document.Get(key))
	}
	if steps := shown.Get("steps"); steps.Len() > 0 {
		// What an operator types into a form is not the agent's to know.
		shown = shown.With("steps", steps.Map(func(_ string, step value.Value) value.Value {
			if step.Get("call").IsZero() {
				return value.ObjectOf(value.Field("by_operator", value.Boolean(true)), value.Field("expect", step.Get("expect")))
			}
			return step
		}))
	}
	return shown.With("tools", tools), nil
}

// Draft keeps what the agent wrote as a scenario on the operator's site and observers.
func (a Agent) Draft(draft value.Value) (Listed, error) {
	s := a.Service
	if len(draft.String()) > mostDraftBytes {
		return Listed{}, engine.Refuse(witness.CodeInvalidArguments, "a draft has at most %d KB", mostDraftBytes>>10)
	}
	declared := s.declared(a.Session)
	scenario, err := scenarios.Confine(draft.With("name", draft.Get("name").Or(value.Text("draft"))), declared)
	if err == nil {
		err = drafted.Mark(scenario, declared) // it stays screened when the operator runs it
	}
	if err != nil {
		return Listed{}, problem.New(engine.Refuse(witness.CodeInvalidArguments, "%v", err), problem.Hint(err))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.drafts) == mostDrafts {
		return Listed{}, engine.Refuse(witness.CodeBusy, "there are %d drafts already; use one of them", mostDrafts)
	}
	scenario.Source = "draft:" + strconv.Itoa(len(s.drafts)+1)
	e := s.entryOf(scenario.Source, scenario.Source, scenario, nil)
	e.DraftedBy = a.Actor
	s.drafts = append(s.drafts, e)
	return e.Listed, nil
}

// Arm adds a scenario's checks to the operator's contract, in place of what was added before. The page stays as it is.
func (a Agent) Arm(ctx context.Context, id string) error {
	e, err := find(a.reachable(), id)
	if err != nil {
		return err
	}
	return a.Service.addContract(ctx, a.Actor, a.Session, e)
}

func (s *Service) addContract(ctx context.Context, actor witness.Actor, session string, added entry) error {
	s.arming.Lock()
	defer s.arming.Unlock()
	live, err := s.options.Engine.Session(session)
	if err != nil {
		return err
	}
	declared := s.declared(session)
	next, err := overlaid(declared, added.scenario)
	if err != nil {
		return err
	}
	busy, beyond := false, overreach(added.scenario, declared)
	live.View(func(run *board.Run) {
		busy = slices.ContainsFunc(run.Calls, func(c *board.Call) bool { return !c.IsOver() })
	})
	switch {
	case backendOf(added.scenario.Site) != backendOf(declared.Site):
		return engine.Refuse(witness.CodeConflict, "%s is for another site than the session's; run it instead", added.ID)
	case actor.Role() == witness.Operator:
	case declared.Incident != nil || declared.Twin != nil:
		return engine.Refuse(witness.CodeConflict,
			"arming would close the session's forks and proposals, so it is left to the operator")
	case slices.ContainsFunc(next.Observe[len(declared.Observe):], couldWrite):
		return engine.Refuse(witness.CodeConflict,
			"%s has observers that could write, so arming it is left to the operator", added.ID)
	case added.isUntrustedFile() && len(beyond) > 0:
		return engine.Refuse(witness.CodeConflict,
			"the operator has not opened %s as it is now, and it uses %s; arming it is left to the operator",
			added.ID, strings.Join(beyond, "; "))
	case busy:
		return engine.Refuse(witness.CodeBusy, "a call is still open, and arming would cancel it")
	case !live.KeepsPageFor(next):
		return engine.Refuse(witness.CodeConflict,
			"the session cannot take %s without a reset, which is left to the operator", added.ID)
	}
	if err := screen(added, next, declared); err != nil {
		return err
	}
	_, err = live.Arm(ctx, actor, next)
	return err
}

// Run runs a scenario in a fresh session. Each of its calls is gated as the agent's own, whoever wrote it.
func (a Agent) Run(ctx context.Context, id string) (*board.Run, error) {
	e, err := find(a.reachable(), id)
	if err != nil {
		return nil, err
	}
	scenario, err := a.admit(ctx, e)
	if err != nil {
		return nil, err
	}
	runID, err := a.Service.run(ctx, scenario, a.Actor, a.Actor)
	if err != nil {
		return nil, err
	}
	return a.Service.past(runID)
}

// admit returns a scenario as the agent may run it, once the operator has agreed to all in it that no gate sees.
func (a Agent) admit(ctx context.Context, e entry) (*scenarios.Scenario, error) {
	live, err := a.Service.options.Engine.Session(a.Session)
	if err != nil {
		return nil, err
	}
	if e.builtin {
		return e.scenario, nil // it gets a practice site of its own, in memory
	}
	declared := a.Service.declared(a.Session)
	scenario := tightened(e.scenario, declared, e.opened)
	for _, name := range live.Tools().Distrusted() {
		tool := scenario.Tools[name]
		tool.Access = cmp.Or(tool.Access, witness.AccessConfirm)
		scenario.Tools[name], scenario.Document = tool, withAccess(scenario.Document, name, tool.Access) // a case of the run keeps it
	}
	if err := screen(e, scenario, declared); err != nil {
		return nil, err
	}
	var reasons []string
	if ungated := a.ungated(scenario); len(ungated) > 0 {
		reasons = append(reasons, "besides calls, the scenario has steps that are not asked about: "+strings.Join(ungated, ", "))
	}
	if beyond := overreach(e.scenario, declared); e.isUntrustedFile() && len(beyond) > 0 {
		reasons = append(reasons, "the operator has not opened the file as it is now, and it uses "+strings.Join(beyond, "; "))
	}
	if len(reasons) == 0 {
		return scenario, nil
	}
	asked := value.ObjectOf(value.Field("scenario", value.Text(e.Name)), value.Field("source", value.Text(e.Source)))
	return scenario, live.Approvals().Consent(ctx, a.Actor, witness.ToolCall{Tool: RunTool, Arguments: asked},
		strings.Join(reasons, "; "))
}

// ungated names what a scenario does to the site outside the gate: its acts, and observers that the session lacks and
// that could write.
func (a Agent) ungated(scenario *scenarios.Scenario) []string {
	kinds := map[string]bool{}
	for _, step := range scenarios.Flatten(scenario.Setup, scenario.Steps, scenario.Teardown) {
		if step.Act != "" {
			kinds[string(step.Act)] = true
		}
	}
	known := a.Service.declared(a.Session).Document.Get("observe")
	for _, o := range scenario.Observe {
		if couldWrite(o) && !value.Equal(known.Get(o.Name), scenario.Document.Get("observe").Get(o.Name)) {
			kinds[string(o.Kind)+" observer"] = true
		}
	}
	return slices.Sorted(maps.Keys(kinds))
}

func couldWrite(o scenarios.Observer) bool {
	return o.Kind == scenarios.ObserveCommand || o.Kind == scenarios.ObserveJS || o.Kind == scenarios.ObserveTool ||
		!o.Body.IsZero()
}

// Rerun runs again the scenario that a run came from, and compares the two.
func (a Agent) Rerun(ctx context.Context, runID string) (*board.Run, compare.Diff, error) {
	earlier, err := a.Past(runID)
	if err != nil {
		return nil, compare.Diff{}, err
	}
	all := a.reachable()
	i := slices.IndexFunc(all, func(e entry) bool {
		return e.Name == earlier.Name && (e.Source == earlier.Source || sameFile(e.Source, earlier.Source))
	})
	if i < 0 {
		return nil, compare.Diff{}, engine.Refuse(witness.CodeNotFound,
			"the scenario of run %s is not among those listed", earlier.Run)
	}
	later, err := a.Run(ctx, all[i].ID)
	if err != nil {
		return nil, compare.Diff{}, err
	}
	return later, compare.Runs(earlier, later), nil
}

// Past reads a run on one of the operator's origins.
func (a Agent) Past(id string) (*board.Run, error) {
	run, err := a.Service.past(id)
	if err != nil || !within(a.reachable(), run.Site, compare.OriginOf(run)) {
		return nil, engine.Refuse(witness.CodeNotFound, "there is no run %q on the operator's sites", id)
	}
	return run, nil
}

// Latest lists those of the latest runs that are on the operator's origins.
func (a Agent) Latest(limit int) ([]*board.Run, error) {
	runs, err := history.Latest(a.Service.options.Ledger, limit)
	all := a.reachable()
	return slices.DeleteFunc(runs, func(run *board.Run) bool { return !within(all, run.Site, compare.OriginOf(run)) }), err
}

// within reports whether a site, as it was named or where it was opened, is that of any of the scenarios.
func within(all []entry, label, openedAt string) bool {
	name, _, _ := strings.Cut(label, "?")
	return slices.ContainsFunc(all, func(e entry) bool {
		return e.Site == label || slices.Contains([]string{name, openedAt}, backendOf(e.scenario.Site))
	})
}
