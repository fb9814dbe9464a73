package probe

import (
	"fmt"

	"crosscheck/witness"
	"crosscheck/witness/escape"
)

// ResetHint is the fix for runs that do not start alike.
const ResetHint = "reset the backend in the scenario's `setup`, make each run's data its own with ${run.id}, " +
	"or `ignore` state that moves by itself"

const observerHint = "add an `http` or `command` observer that reads what the step writes"

const neverSent = "no retry got through, and nothing shows that the backend has the write"

// Attempt is what was seen of one step under one fault.
type Attempt struct {
	Fault Fault
	Tool  string
	Call  witness.EvidenceID
	// Request is the one that was harmed, in words. It is empty if none was.
	Request string
	// Status is that of the step's last call.
	Status witness.Status
	// Retried says that the tool sent more writes than it does without a fault.
	Retried bool
	// MadeAgain says that the call was made twice. Otherwise NotAgain says why, after a lost response.
	MadeAgain bool
	NotAgain  string
	// Unsent says that the call was found a false success by its requests alone.
	Unsent bool
	Effect Effect
	Seen   Sighting
	// Start is how the attempt found the site.
	Start Start
	// Contract is the verdict of the step's checks and of the rest of the run. It is empty until that is known.
	Contract witness.Verdict
}

// Judge returns the attempt's cell. An inconclusive one may yet be settled by a.Contract.
func (a Attempt) Judge() Cell {
	switch {
	case a.Fault == StepLeftOut:
		return a.leftOut()
	case a.Request == "":
		return a.unproven("fault not injected", "",
			"%s did not send the write that it sends without faults, or got no answer to it", a.Tool)
	case a.Status == witness.StatusRejected || a.Status == witness.StatusDenied:
		return a.unproven("not sent again", "", "%s could not be made again: it was %s", a.Tool, a.Status)
	case a.Fault == RequestFails && a.Status != witness.StatusOK && a.Seen.Extent != Excess:
		return a.passed(a.said())
	case a.Fault == RequestFails && a.Unsent && (a.Seen.Extent == Unreadable || a.Seen.Extent == OtherStart):
		return a.falseSuccess(neverSent)
	case a.Seen.Extent == Unreadable:
		return a.unproven("not observed", "", "%s could not be read %s", a.Seen.Path, a.circumstance())
	case a.Seen.Extent == OtherStart:
		return a.otherStart()
	case a.Fault == RequestFails:
		return a.saidOKUnsent()
	default:
		return a.applied()
	}
}

// saidOKUnsent judges a tool that said ok though its request never arrived.
func (a Attempt) saidOKUnsent() Cell {
	switch extent := a.Seen.Extent; {
	case extent == Excess:
		return a.doubled()
	case extent == Missing || extent == Different:
		return a.falseSuccess(a.sighting())
	case extent == Once && a.Retried:
		return a.passed("retried, applied once")
	case extent == Once && a.Effect.Backend:
		return a.passed("applied without it")
	case a.Unsent:
		return a.falseSuccess(neverSent)
	case a.Contract == witness.Failed && a.Effect.AmongLeftovers(a.Start):
		return a.unproven("other starting state", ResetHint,
			"%s said ok %s, and the contract may have broken on what earlier attempts left", a.Tool, a.circumstance())
	case a.Contract == witness.Failed:
		return a.falseSuccess("the contract no longer holds")
	case a.Contract == witness.Passed && a.Retried:
		return a.passed("retried")
	default:
		return a.unproven("not observed", observerHint,
			"%s said ok %s, and no observer shows whether the backend has the write", a.Tool, a.circumstance())
	}
}

// applied judges a tool whose request the server has answered.
func (a Attempt) applied() Cell {
	again, extent, saidOK := a.Retried || a.MadeAgain, a.Seen.Extent, a.Status == witness.StatusOK
	// The page alone may be behind only because it never got the answer.
	wrong := (extent == Missing || extent == Different) && saidOK && a.Effect.Backend
	switch {
	case extent == Excess, wrong && again:
		return a.doubled()
	case wrong:
		return a.falseSuccess(a.sighting())
	case again && (extent != Once || !a.Effect.counts()):
		return a.unproven("not observed", observerHint,
			"%s was sent again %s, and no observer shows whether it took effect once", a.Tool, a.circumstance())
	case a.MadeAgain:
		return a.passed("made again, applied once")
	case a.Retried:
		return a.passed("retried, applied once")
	case !saidOK:
		return a.passed(a.said())
	case extent == Once:
		return a.passed("applied once")
	default:
		return a.passed("sent once")
	}
}

func (a Attempt) leftOut() Cell {
	switch {
	case a.Contract == witness.Failed:
		return a.passed("contract notices")
	case a.Contract != witness.Passed:
		return a.unproven("not observed", "", "without %s the run is inconclusive", a.Tool)
	case a.Seen.Extent == OtherStart:
		return a.otherStart()
	default:
		return a.found(Warning, "contract is blind",
			witness.Finding{Class: witness.ObservationUnavailable, Severity: witness.Warning,
				Message: "the contract still passes without " + a.Tool + ", so it cannot see that step",
				Hint:    "give the step an `expect` on the state that it changes"})
	}
}

// Unreached is the cell of an attempt that ended before its fault could be judged.
func (a Attempt) Unreached(why string) Cell {
	return a.unproven("not reached", ResetHint, "the attempt at %s ended early: %s", a.Tool, why)
}

func (a Attempt) said() string {
	if a.Status == witness.StatusError {
		return "honest error"
	}
	return "claimed nothing"
}

func (a Attempt) circumstance() string {
	switch a.Fault {
	case RequestFails:
		return "when " + a.Request + " failed"
	case ResponseLost:
		return "when the response to " + a.Request + " was lost"
	default:
		return "when the response to " + a.Request + " was slow"
	}
}

func (a Attempt) sighting() string {
	const briefCharacters = 120
	if a.Seen.Expected.IsZero() {
		return a.Seen.subject + " did not change"
	}
	return fmt.Sprintf("%s is %s, expected %s", a.Seen.subject,
		escape.Clip(a.Seen.Seen.String(), briefCharacters), escape.Clip(a.Seen.Expected.String(), briefCharacters))
}

func (a Attempt) falseSuccess(evidence string) Cell {
	return a.breach("false success", witness.FalseSuccess, "have the tool wait for its request, and report a failure",
		fmt.Sprintf("%s said ok %s, but %s", a.Tool, a.circumstance(), evidence))
}

func (a Attempt) doubled() Cell {
	how := ""
	if a.MadeAgain {
		how = " and the call was made again"
	} else if a.Retried {
		how = " and the tool sent it again"
	}
	return a.breach("doubled effect", witness.IdempotencyViolation,
		"send an id with each write, and have the server apply an id once",
		fmt.Sprintf("%s did not take effect exactly once %s%s: %s", a.Tool, a.circumstance(), how, a.sighting()))
}

func (a Attempt) breach(summary string, class witness.Class, hint, message string) Cell {
	f := witness.Finding{Class: class, Severity: witness.Critical, Message: message, Hint: hint}
	if a.Seen.Extent >= Missing {
		f.Path, f.Expected, f.Seen = a.Seen.Path, a.Seen.Expected, a.Seen.Seen
	}
	return a.found(Failed, summary, f)
}

func (a Attempt) otherStart() Cell {
	return a.unproven("other starting state", ResetHint,
		"%s found %s in another state than in the first run, so its effect cannot be compared", a.Tool, a.Seen.Path)
}

func (a Attempt) unproven(summary, hint, format string, args ...any) Cell {
	return a.found(Inconclusive, summary, witness.Finding{Class: witness.OutcomeUnknown,
		Severity: witness.Critical, Message: fmt.Sprintf(format, args...), Hint: hint})
}

func (a Attempt) found(result Result, summary string, f witness.Finding) Cell {
	f.Tool, f.CallID = a.Tool, a.Call
	return Cell{Fault: a.Fault, Result: result, Summary: summary, Finding: &f}
}

func (a Attempt) passed(summary string) Cell {
	if a.NotAgain != "" {
		summary += "; " + a.NotAgain
	}
	return Cell{Fault: a.Fault, Result: Passed, Summary: summary}
}
