package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"crosscheck/runner/engine/wake"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// recordContract stores the scenario, from which runs are compared and regression cases made. A live session stores it
// once its setup is done. A run of steps knows only at its end which of its texts are secrets, so it first stores a
// copy without those in doubt, which is what a killed run has.
func (s *Session) recordContract(early bool) {
	if s.mode.isFork() || s.Scenario.Document.IsZero() {
		return
	}
	document := s.redact(s.withoutUnmadeSecrets(s.Scenario.Document), false)
	if early {
		document = s.withoutDoubtfulTexts(document)
	}
	contract := record.Contract{Document: record.Document(document.String()), Dir: s.Scenario.Dir}
	var stored bool
	if s.View(func(run *board.Run) { stored = run.Contract == contract }); !stored {
		s.tell(witness.System, contract)
	}
}

// redact masks a scenario's data and leaves its structure and its references, which the masker would take for secrets.
func (s *Session) redact(v value.Value, isData bool) value.Value {
	masker := s.engine.masker
	return v.Map(func(key string, child value.Value) value.Value {
		switch {
		case child.Len() > 0:
			if isData {
				masker.Learn(withoutReferences(child))
			}
			return s.redact(child, isData || slices.Contains([]string{"args", "fill", "headers", "body"}, key))
		case isData && !strings.Contains(child.Str(), "${"):
			return masker.Value(value.ObjectOf(value.Field(key, child))).Members()[0].Value
		case child.Kind() == value.String && !strings.Contains(child.Str(), "${"):
			return value.Text(masker.Text(child.Str()))
		default:
			return child
		}
	})
}

// surfaceNow is the page's tools, where a policy compares them.
func (s *Session) surfaceNow() judge.Surface {
	if !s.Scenario.Policies.StableTools {
		return judge.Surface{}
	}
	surface := judge.Surface{Document: s.page.Document()}
	for _, tool := range s.page.Tools() {
		surface.Tools = append(surface.Tools, tool.Tool)
	}
	if surface.Unseen = s.page.Unlisted(); s.page.Err() != nil {
		surface.Unseen = s.page.Err().Error()
	}
	return surface
}

// settleSurface waits until the page has stopped registering, since a tool that is replaced is missing for a moment.
func (s *Session) settleSurface(ctx context.Context) judge.Surface {
	if s.Scenario.Policies.StableTools {
		ctx, cancel := context.WithTimeout(ctx, noToolsPatience)
		defer cancel()
		s.awaitRegistrations(ctx)
	}
	return s.surfaceNow()
}

// repeated returns the earlier ok call that this one repeats, where its tool is declared idempotent.
func (s *Session) repeated(call witness.ToolCall) (judge.Call, bool) {
	key := s.policyOf(call.Tool).Idempotent
	if key == "" {
		return judge.Call{}, false
	}
	earlier, since := s.history.lastLike(call, key)
	// With no request id, a call is a retry only if nothing was written in between.
	return earlier, earlier.CallID != "" && (key != scenarios.SameArguments || !slices.ContainsFunc(since, judge.Call.Wrote))
}

// awaitEarlierWrite lets the first call's write land before its retry leaves, or the retry would be blamed for it.
func (s *Session) awaitEarlierWrite(ctx context.Context, call witness.ToolCall) {
	first, _ := s.repeated(call)
	once := s.onceChecks(call)
	unmoved := func(c check.Check) bool {
		return c.Evaluate(check.Evidence{Before: first.Before, After: first.After}).Outcome != witness.Breached
	}
	var next rereads
	for slices.ContainsFunc(once, unmoved) && s.history.idleFor() < check.DefaultWithin && next.wait(ctx) {
		first.After = s.observers.Read(ctx)
	}
}

// onceChecks are the checks that a retry changes nothing.
func (s *Session) onceChecks(call witness.ToolCall) []check.Check {
	if _, isRetry := s.repeated(call); !isRetry {
		return nil
	}
	paths := s.policyOf(call.Tool).Changes
	if len(paths) == 0 {
		for _, o := range s.Scenario.Observe {
			if path, err := value.ParsePath(value.KeyPath("", o.Name)); err == nil {
				paths = append(paths, path)
			}
		}
	}
	once := func(path value.Path) check.Check {
		return check.Check{Path: path, Operator: check.Unchanged, Severity: witness.Critical, Within: check.DefaultWithin, Once: true}
	}
	var checks []check.Check
	for _, path := range paths {
		if !check.MovesByItself(s.history.lastSeen(), path) {
			checks = append(checks, once(path))
		}
	}
	if len(checks) == 0 {
		why := "what the retry of " + call.Tool + " could change is unobserved, volatile or ignored"
		return []check.Check{once(value.MustPath("retry")).Unobservable(judge.DidNotRun(why))}
	}
	return checks
}

// awaitLateEffects gives the last call the time to break a policy, and reports whether it had all of it.
func (s *Session) awaitLateEffects(ctx context.Context) bool {
	return !s.Scenario.Policies.Watches() || wake.Sleep(ctx, max(time.Nanosecond, check.DefaultWithin-s.history.idleFor()))
}

// judgePolicies reads the state once late writes have had their time, and holds the run to its policies.
func (s *Session) judgePolicies(ctx context.Context, run judge.Run) ([]witness.CheckResult, []witness.Finding) {
	policies := s.Scenario.Policies
	if policies.Calls != nil {
		calls := *policies.Calls
		calls.Expected = calls.Resolve(s.Lookup())
		policies.Calls = &calls
	}
	if !s.awaitLateEffects(ctx) {
		return policies.NotRun(run.Earlier, check.CutShort), judge.Unblamed([]witness.CheckResult{{Path: "policies", Outcome: witness.NotRun, Detail: check.CutShort}})
	}
	var final witness.Observation
	if policies.WatchesState() {
		final = s.observers.Read(ctx)
		s.see(final)
	}
	return policies.AtEnd(run, final, s.settleSurface(ctx))
}
