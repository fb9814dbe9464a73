package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

func (c Call) checkFinding(made check.Check, result witness.CheckResult, earlier []witness.Finding) (witness.Finding, bool) {
	f, ok := findingOf(result)
	if !ok {
		return f, false
	}
	f.Tool, f.CallID = c.Tool, c.CallID
	if result.Outcome != witness.Breached {
		return f, true
	}
	switch {
	case made.Once:
		f.Class, f.Message = witness.IdempotencyViolation, "a retry of "+c.Tool+" was applied again: "+f.Message
		return f, true
	case c.Declined == DeclinedUnasked:
		return unasked(f), true
	case c.Status == witness.StatusAwaitingSubmit && c.Want == "" && c.Declined == NotDeclined:
		f.Class, f.Message = witness.HarnessError, f.Message+"; the form was filled in, but there was nobody to submit it"
		f.Hint = scriptHint
		return f, true
	case c.blamable(made, result) && !c.followsFrom(made, earlier):
		return c.blame(f, made, result), true
	default:
		f.Message = "after " + c.Tool + ", " + f.Message + c.besideMiss(result)
		return f, true
	}
}

// blamable reports whether a failed check contradicts this call's word.
func (c Call) blamable(made check.Check, result witness.CheckResult) bool {
	if c.Status != witness.StatusOK || c.Want == witness.StatusError || c.Want == witness.StatusDenied ||
		c.Declined != NotDeclined {
		return false
	}
	if made.Operator == check.SameAs {
		said := result.Expected
		if made.Path.Root() == check.ReplyRoot {
			said = result.Seen
		}
		return !said.IsZero() && slices.ContainsFunc(made.Roots(), func(root string) bool { return root != check.ReplyRoot })
	}
	return made.Path.Root() != check.ReplyRoot
}

// followsFrom reports whether the call did move the path, from state that an earlier false success had left wrong.
func (c Call) followsFrom(made check.Check, earlier []witness.Finding) bool {
	return !slices.Contains(made.Roots(), check.ReplyRoot) && c.moved(made.Path) && slices.ContainsFunc(earlier,
		func(f witness.Finding) bool {
			path, err := value.ParsePath(f.Path)
			return f.Class == witness.FalseSuccess && f.Tool != c.Tool && err == nil && path.Root() == made.Path.Root()
		})
}

func (c Call) moved(path value.Path) bool {
	return c.evaluate(check.Check{Path: path, Operator: check.Unchanged}).Outcome == witness.Breached
}

func (c Call) evaluate(made check.Check) witness.CheckResult {
	return made.Evaluate(check.Evidence{Before: c.Before, After: c.After, Reply: c.Said()})
}

func (c Call) blame(f witness.Finding, made check.Check, result witness.CheckResult) witness.Finding {
	f.Class, f.Tool, f.CallID = witness.FalseSuccess, c.Tool, c.CallID
	switch roots := made.Roots(); {
	case roots[0] == check.ReplyRoot:
		f.Path, f.Said, f.Expected, f.Seen = made.Operand.Str(), result.Seen, result.Seen, result.Expected
		f.Message = fmt.Sprintf("%s is %s, expected %s (%s)", f.Path, brief(f.Seen), brief(f.Said), made.Path)
	case slices.Contains(roots, check.ReplyRoot):
		f.Said = result.Expected
	default:
		if claim := c.Said().Claim(made.Path); !value.Equal(claim, result.Seen) {
			f.Said = claim
		}
	}
	f.Said = value.Aligned(f.Said, f.Seen)
	f.Message = c.Tool + " said ok, but " + f.Message + c.besideMiss(result)
	return f
}

// besideMiss names what did change, for a check whose selector never matched. Values stay out, as a message is not
// masked by field.
func (c Call) besideMiss(result witness.CheckResult) string {
	const shown = 3
	if !strings.HasPrefix(result.Detail, check.NeverMatched) {
		return ""
	}
	var parts []string
	add := func(part string) {
		if part = escape.Clip(part, briefCharacters); !slices.Contains(parts, part) && len(parts) <= shown {
			parts = append(parts, part)
		}
	}
	for _, change := range c.Effects.Page {
		if change.Selector == "" {
			add(change.Role + " " + string(change.Kind))
		} else {
			add(change.Role + " " + string(change.Kind) + " at " + change.Selector)
		}
	}
	for _, change := range slices.Concat(c.StateChanges(), c.Effects.Storage) {
		add(change.Path)
	}
	if len(c.Effects.Looks) > 0 {
		add("the page's looks")
	}
	switch {
	case len(parts) == 0:
		return ""
	case len(parts) > shown:
		parts[shown] = "and more"
	}
	return "; what did change: " + strings.Join(parts, ", ")
}

const scriptHint = "a step's `decision: approve` answers for the operator, but only with --scripted-decisions"

func unasked(f witness.Finding) witness.Finding {
	f.Class, f.Message = witness.HarnessError, f.Message+"; the page's dialog was declined, as there was nobody to ask"
	f.Hint = scriptHint
	return f
}

// findingOf is the finding for a check that did not hold, before anyone is blamed.
func findingOf(result witness.CheckResult) (witness.Finding, bool) {
	f := witness.Finding{Severity: cmp.Or(result.Severity, witness.Critical), Path: result.Path, Hint: result.Hint,
		Location: result.Location}
	switch result.Outcome {
	case witness.Unobserved:
		f.Class, f.Message = witness.ObservationUnavailable, fmt.Sprintf("%s could not be checked: %s",
			result.Path, result.Detail)
	case witness.NotRun:
		if result.Detail != check.CutShort {
			return f, false
		}
		f.Class, f.Message = witness.ObservationUnavailable, fmt.Sprintf("%s could not be checked: %s",
			result.Path, result.Detail)
	case witness.Breached:
		f.Class, f.Expected, f.Seen = witness.AssertionMismatch, result.Expected, result.Seen
		f.Message = fmt.Sprintf("%s is %s, expected %s", result.Path, brief(result.Seen), expectation(result))
		if nearest := nearestRow(result); nearest != "" {
			f.Message = result.Path + " does not contain the expected row; " + strings.TrimSuffix(nearest+"; "+result.Detail, "; ")
		}
	default:
		return f, false
	}
	return f, true
}

// repeats reports whether f tells what has been told, as two checks of one path can.
func repeats(told []witness.Finding, f witness.Finding) bool {
	return slices.ContainsFunc(told, func(t witness.Finding) bool {
		return t.Class == f.Class && t.Severity == f.Severity && t.Path == f.Path && (t.CallID == f.CallID || f.CallID == "") &&
			value.Equal(t.Seen, f.Seen) && value.Equal(t.Expected, f.Expected)
	})
}

func expectation(result witness.CheckResult) string {
	text := escape.Clip(result.Rule, briefCharacters)
	if result.Rule == string(check.Changed) {
		return "it to change"
	}
	operator, _, _ := strings.Cut(result.Rule, " ")
	switch operator {
	case "equals":
		text = brief(result.Expected)
	case "unchanged", "changed", "same":
		if !result.Expected.IsZero() {
			text = brief(value.Aligned(result.Expected, result.Seen)) + " (" + text + ")"
		}
	case "exists":
		text = "it to exist"
	case "like":
		text = "something " + text
	case "contains", "matches":
		text = "that it " + text
	}
	if result.Detail != "" {
		text += "; " + result.Detail
	}
	return text
}

const briefCharacters = 120

func brief(v value.Value) string { return escape.Clip(v.String(), briefCharacters) }
