package engine

import (
	"context"
	"errors"
	"fmt"

	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// Refusal is why a call is not sent.
type Refusal struct {
	Code    witness.Code
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Refuse formats a Refusal.
func Refuse(code witness.Code, format string, args ...any) *Refusal {
	return &Refusal{code, fmt.Sprintf(format, args...)}
}

func (r *Refusal) status() witness.Status {
	if r.Code == witness.CodeUnknownTool || r.Code == witness.CodeInvalidArguments {
		return witness.StatusRejected
	}
	return witness.StatusDenied
}

func notSent(tool string, err error) *Refusal {
	switch {
	case errors.Is(err, context.Canceled):
		return Refuse(witness.CodeCanceled, "%s was cancelled before it was sent", tool)
	case errors.Is(err, gate.ErrBusy):
		return Refuse(witness.CodeBusy, "%s was not sent: %v", tool, err)
	default:
		return Refuse(witness.CodeUnavailable, "%s was not sent: %s", tool, problem.Sentence(err))
	}
}

func refusalOf(ruling gate.Ruling, tool string, rule gate.Rule) *Refusal {
	switch ruling.Decision {
	case record.Denied:
		return Refuse(witness.CodeDenied, "%s was %s", tool, ruling.Denial())
	case record.Expired:
		return Refuse(witness.CodeExpired, "%s was not sent: no operator answered in time", tool)
	case record.Unasked:
		refusal := Refuse(witness.CodeNobodyToAsk, "%s was not sent: %s, and there is nobody to ask", tool, rule.Reason)
		if rule.Allowable {
			refusal.Message += "; --allow " + tool + " would let it run"
		}
		return refusal
	default:
		return notSent(tool, context.Canceled)
	}
}
