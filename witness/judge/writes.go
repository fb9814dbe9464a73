package judge

import (
	"regexp"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

// HTTP's names, since witness does not import net/http.
const (
	methodDelete = "DELETE"

	statusTemporaryRedirect = 307
	statusPermanentRedirect = 308
	statusBadRequest        = 400
	statusNotFound          = 404
	statusConflict          = 409
	statusGone              = 410
)

// EffectFindings checks a call that said ok against its own requests and exceptions. It needs no scenario.
func (c Call) EffectFindings() []witness.Finding {
	if c.Status != witness.StatusOK {
		return nil
	}
	var findings []witness.Finding
	if f, failed := c.WriteFinding(); failed {
		findings = append(findings, f)
	}
	if thrown := c.Effects.Exceptions; len(thrown) > 0 {
		findings = append(findings, c.finding(witness.ToolExecutionError, witness.Warning,
			"%s said ok, but caused an uncaught exception: %s", c.Tool, escape.Clip(thrown[0], 300)))
	}
	return findings
}

// WriteFinding returns the gravest finding about the call's write requests that failed for good.
func (c Call) WriteFinding() (witness.Finding, bool) {
	if c.Status != witness.StatusOK {
		return witness.Finding{}, false
	}
	var findings []witness.Finding
	for i, request := range c.Effects.Requests {
		later := slices.DeleteFunc(slices.Clone(c.Effects.Requests[i+1:]), func(other witness.Request) bool {
			return other.Method != request.Method || withoutQuery(other.URL) != withoutQuery(request.URL) || !other.Writes()
		})
		// Of several tries, only the last counts.
		retried := slices.ContainsFunc(later, func(other witness.Request) bool {
			return other.BodySum == request.BodySum && !other.Blocked
		})
		switch {
		case !request.IsToolWrite() || retried:
		case request.Failed() && (!request.MaybeAnalytics || request.Awaited || c.tookBack()):
			severity, doubt := c.weigh(request)
			findings = append(findings,
				c.finding(witness.FalseSuccess, severity, "%s said ok, but its request failed: %s%s", c.Tool, request, doubt))
		case request.Aborted && !request.MaybeAnalytics && len(later) == 0 && !c.backendShowsWrite():
			findings = append(findings, c.finding(witness.OutcomeUnknown, witness.Warning,
				"%s said ok, but gave up on its request: %s", c.Tool, request))
		}
	}
	return witness.Primary(findings)
}

// Retrying reports whether a write of the call's has failed, and another has no answer yet.
func (c Call) Retrying() bool {
	has := func(wanted func(witness.Request) bool) bool {
		return slices.ContainsFunc(c.Effects.Requests, func(r witness.Request) bool {
			return r.IsToolWrite() && !r.Blocked && wanted(r)
		})
	}
	return has(witness.Request.Failed) && has(func(r witness.Request) bool {
		return r.Status == 0 && !r.Failed() && !r.Canceled
	})
}

// tookBack reports whether the page showed a change and undid it.
func (c Call) tookBack() bool { return len(c.Effects.Passing) > 0 && len(c.Effects.Page) == 0 }

// weigh says how surely a failed write makes the call's success false, and why less than surely.
func (c Call) weigh(failed witness.Request) (severity witness.Severity, doubt string) {
	switch {
	case c.backendShowsWrite():
		return witness.Info, "; a backend check shows that the write landed"
	case failed.Status == statusConflict,
		failed.Method == methodDelete && (failed.Status == statusNotFound || failed.Status == statusGone):
		return witness.Warning, "; it may have been done already"
	case slices.ContainsFunc(c.Effects.Requests, gotThrough):
		return witness.Warning, "; another of its writes succeeded"
	case failed.MaybeAnalytics && len(c.Effects.Page)+len(c.Effects.Storage)+len(c.Effects.Messages)+len(c.StateChanges()) > 0:
		return witness.Warning, "; it may be only a report about the visit"
	case c.ReadOnly:
		return witness.Warning, "; it is marked read-only, so that may be a search"
	case admitsFailure(c.Said().Unwrapped()):
		return witness.Warning, "; its reply says so only in words"
	default:
		return witness.Critical, ""
	}
}

// A request that fetches a token prepares a write, and is none.
var preparation = regexp.MustCompile(`(?i)/(csrf|xsrf|csrf.?token|token|refresh|refresh.?token)/?$`)

func gotThrough(r witness.Request) bool {
	sentOn := r.Status == statusTemporaryRedirect || r.Status == statusPermanentRedirect
	return r.IsToolWrite() && !r.MaybeAnalytics && r.Status != 0 && !sentOn && !r.Failed() &&
		!preparation.MatchString(withoutQuery(r.URL))
}

func withoutQuery(address string) string {
	base, _, _ := strings.Cut(address, "?")
	return base
}

// backendShowsWrite reports whether a check on a backend holds, and has come to hold since before the call.
func (c Call) backendShowsWrite() bool {
	return slices.ContainsFunc(slices.Concat(c.Expect, c.FinalChecks), func(made check.Check) bool {
		after := c.evaluate(made)
		before := made.Evaluate(check.Evidence{Before: c.Before, After: c.Before, Reply: c.Said()})
		return after.Grade == witness.GradeBackend && after.Outcome == witness.Held && before.Outcome != witness.Held
	})
}

var failureWords = regexp.MustCompile(
	`(?i)\b(could ?n[o'’]t|can ?n?[o'’]t|unable to|failed|sorry|went wrong|try again|an error|not (be )?(saved|added|created|sent))\b`)

// admitsFailure reports whether a reply is prose that tells the agent of a failure, or gives a failure's HTTP status.
func admitsFailure(said value.Value) bool {
	status, isNumber := value.Compare(said.Get("status"), value.Int(statusBadRequest))
	return !said.Get("success").IsTrue() &&
		(isNumber && status >= 0 || failureWords.MatchString(said.Get("message").Or(said).Str()))
}
