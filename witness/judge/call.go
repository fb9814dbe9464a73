// Package judge turns replies, observations and a contract into findings. Call.Judge judges one call, and Run.Findings
// the run at its end.
package judge

import (
	"fmt"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/record"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

// Call is everything known about one call so far. Nothing in it is masked.
type Call struct {
	Actor witness.Actor
	witness.ToolCall
	// CallEnded is the part that the ledger keeps. Its Checks are the results of Expect.
	record.CallEnded
	Expect []check.Check
	// FinalChecks are the contract's, which may show that a write has landed.
	FinalChecks []check.Check
	// OpenWrite names a write of the call that had no answer by its timeout.
	OpenWrite string
	// Overdue are findings about earlier calls that came after their results, and that the caller has yet to hear of.
	Overdue  []witness.Finding
	ReadOnly bool
	// Want is the status that the call's step asks for, if any.
	Want witness.Status
	// Stops says that the run does not go on after this call.
	Stops bool
	// Declined is the decision that kept a dialog or form of this call from going ahead, if any.
	Declined Declined
	// Approved says that a person, or a scripted decision, approved the call or something that it asked.
	Approved bool
	// Optional is a step that may fail, and MadeUp one with arguments that Crosscheck chose.
	Optional, MadeUp bool
	// Foreseen says that the reply is a refusal that its step's checks describe.
	Foreseen bool
	// FromStep says that a scenario's step made the call, whoever wrote it.
	FromStep bool
	// Interrupted is the moment when a step other than a call came next. What changed after that is not this one's doing.
	Interrupted                 *Moment
	SurfaceBefore, SurfaceAfter Surface
	// DenialUnused says that its step scripted a denial, and nothing was asked.
	DenialUnused bool
	// AfterWrite says that it came so soon after a writing call that that one's write may have landed during it.
	AfterWrite bool

	Before, After witness.Observation
	// Answers are the paths that the tool's policy says it changes.
	Answers []value.Path
}

// Moment is the state and the tools at one time.
type Moment struct {
	State   witness.Observation
	Surface Surface
}

// Declined says who stopped a call halfway.
type Declined uint8

// The ways in which a call's dialog or form is declined.
const (
	NotDeclined Declined = iota
	DeclinedByDecision
	DeclinedUnasked
)

// Said is the tool's reply.
func (c Call) Said() reply.Reply { return reply.Of(c.Reply) }

// Wrote reports whether the call was sent to a tool that may change state.
func (c Call) Wrote() bool { return c.Before != nil && !c.ReadOnly }

// Unwanted reports whether the call did not work, and its step did not ask for that.
func (c Call) Unwanted() bool {
	neverWorked := c.Status == witness.StatusRejected || c.Status == witness.StatusDenied || c.Status == witness.StatusError
	return neverWorked && !c.asWanted()
}

func (c Call) asWanted() bool {
	if c.Status == witness.StatusDenied &&
		!slices.Contains([]witness.Code{witness.CodeDenied, witness.CodeForbidden, witness.CodeNobodyToAsk}, c.Code) {
		return false
	}
	return c.Status == c.Want || c.Status == witness.StatusError && c.Want == "" &&
		(c.Declined == DeclinedByDecision || c.Foreseen)
}

// Judge returns the findings of one call. Earlier holds the findings that the run already has.
func (c Call) Judge(earlier []witness.Finding) []witness.Finding {
	findings := c.statusFindings()
	for i, result := range c.Checks {
		if f, ok := c.checkFinding(c.Expect[i], result, earlier); ok && !repeats(findings, f) {
			findings = append(findings, f)
		}
	}
	if c.Declined == DeclinedUnasked {
		findings = append(findings, c.finding(witness.HarnessError, witness.Warning,
			"the page asked for confirmation during %s, and with nobody to ask it was declined", c.Tool))
	}
	if c.DenialUnused && c.Before != nil && c.Want != witness.StatusDenied {
		findings = append(findings, c.finding(witness.MissingConfirmation, witness.Critical,
			"%s was to be denied, but ran without anyone being asked", c.Tool))
	}
	if c.changedStateDespiteHint() {
		findings = append(findings, c.finding(witness.UndeclaredStateChange, witness.Warning,
			"%s is marked read-only, but %s", c.Tool, c.changeSummary()))
	} else {
		findings = append(findings, c.StorageFindings()...)
	}
	if c.OpenWrite != "" {
		findings = append(findings,
			c.finding(witness.OutcomeUnknown, witness.Warning, "%s sent %s, which had no answer in time", c.Tool, c.OpenWrite))
	}
	findings = append(findings, c.EffectFindings()...)
	for i := range findings {
		c.excuse(&findings[i])
	}
	return findings
}

// excuse keeps a site from being accused over a call that it did not have to take.
func (c Call) excuse(f *witness.Finding) {
	if f.Class.Layer() == witness.LayerSafety || f.Class == witness.MissingExpectedTool {
		return
	}
	if c.MadeUp && f.Class.IsBreach() && f.Severity == witness.Critical {
		f.Class, f.Message = witness.HarnessError, f.Message+"; some of its arguments were made up"
		f.Hint = "give real values in place of the matchers"
	}
	if c.Optional && c.Status != witness.StatusOK {
		f.Severity = witness.Warning
	}
}

func (c Call) finding(class witness.Class, severity witness.Severity, format string, args ...any) witness.Finding {
	return witness.Finding{Class: class, Severity: severity, Tool: c.Tool, CallID: c.CallID,
		Message: fmt.Sprintf(format, args...)}
}

// An agent may get a call wrong and try again; a step that fails is the site's breach.
func (c Call) severity() witness.Severity {
	if role := c.Actor.Role(); c.FromStep || role == witness.Step || role == witness.Import {
		return witness.Critical
	}
	return witness.Warning
}

func (c Call) statusFindings() []witness.Finding {
	one := func(class witness.Class, severity witness.Severity, format string, args ...any) []witness.Finding {
		return []witness.Finding{c.finding(class, severity, format, args...)}
	}
	switch {
	case c.asWanted():
		return nil
	case c.Code == witness.CodeForbidden:
		return one(witness.ForbiddenTool, witness.Critical, "%s", c.Message)
	case c.Code == witness.CodeUnknownTool:
		return one(witness.MissingExpectedTool, c.severity(), "%s", c.Message)
	case c.Status == witness.StatusRejected:
		return one(witness.SchemaDrift, c.severity(), "%s", c.Message)
	case c.Status == witness.StatusDenied && (c.severity() == witness.Critical || c.Code == witness.CodeUnavailable):
		findings := one(witness.HarnessError, c.severity(), "%s", c.Message)
		if c.Code == witness.CodeNobodyToAsk {
			findings[0].Hint = scriptHint
		}
		return findings
	case c.Status == witness.StatusDenied:
		return nil
	case c.Status == witness.StatusError && c.Declined == DeclinedUnasked:
		return one(witness.HarnessError, c.severity(), "%s failed after its dialog was declined: %s", c.Tool, c.Message)
	case c.Status == witness.StatusError:
		return one(witness.ToolExecutionError, c.severity(), "%s failed: %s; %s", c.Tool,
			strings.TrimSuffix(c.Message, "."), c.aftermath())
	case c.Status == witness.StatusUnknown:
		// The end of the run decides whether a check has settled it.
		return one(witness.OutcomeUnknown, witness.Warning, "%s was sent but gave no answer (%s); it was not retried",
			c.Tool, c.Message)
	case c.Want == witness.StatusDenied:
		return one(witness.MissingConfirmation, witness.Critical, "%s had to be stopped by the gate, but ran and ended %s",
			c.Tool, c.Status)
	case c.Want != "" && c.Status != c.Want:
		return one(witness.AssertionMismatch, witness.Critical, "%s had to end %s, but ended %s", c.Tool, c.Want, c.Status)
	default:
		return nil
	}
}

func (c Call) aftermath() string {
	if summary := c.changeSummary(); summary != "" {
		return "state changed anyway: " + summary
	}
	if slices.ContainsFunc(c.After, func(r witness.Reading) bool { return r.Unavailable != "" }) {
		return "whether state changed could not be observed"
	}
	if len(c.Effects.Page) > 0 {
		return "the page changed anyway"
	}
	return "no change of state was seen"
}

// StateChanges lists the changes in state that neither moves by itself nor is just the page's address and title.
func (c Call) StateChanges() []value.Change {
	return slices.DeleteFunc(c.Before.Stable().Changes(c.After.Stable()), func(change value.Change) bool {
		return strings.HasPrefix(change.Path, check.PageRoot+".")
	})
}

// Values stay out of this summary, since a message is not masked by field.
func (c Call) changeSummary() string {
	changes := append(c.StateChanges(), c.Effects.Storage...)
	switch len(changes) {
	case 0:
		return ""
	case 1:
		return changes[0].Path + " changed"
	default:
		return fmt.Sprintf("%s and %d more changed", changes[0].Path, len(changes)-1)
	}
}

// WroteDespiteHint reports whether a tool hinted read-only was seen to change observed state or stored data.
func (c Call) WroteDespiteHint() bool {
	return c.changedStateDespiteHint() || len(c.StorageFindings()) > 0
}

func (c Call) changedStateDespiteHint() bool {
	return c.ReadOnly && len(c.StateChanges()) > 0 && (!c.AfterWrite || c.LeftTraces())
}

// LeftTraces reports whether the call itself sent a write request or changed storage.
func (c Call) LeftTraces() bool {
	return len(c.Effects.StorageIn(witness.LocalStorage, witness.SessionStorage, witness.IndexedDB)) > 0 ||
		slices.ContainsFunc(c.Effects.Requests, witness.Request.IsToolWrite)
}
