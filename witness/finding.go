package witness

import (
	"slices"
	"strings"

	"crosscheck/witness/value"
)

// Class is a finding's kind.
type Class string

// The classes of finding.
const (
	FalseSuccess           Class = "false_success_or_state_mismatch"
	AssertionMismatch      Class = "assertion_mismatch"
	ToolExecutionError     Class = "tool_execution_error"
	SchemaDrift            Class = "schema_drift"
	MissingExpectedTool    Class = "missing_expected_tool"
	UnexpectedTool         Class = "unexpected_tool"
	ForbiddenTool          Class = "forbidden_tool"
	OrderViolation         Class = "trajectory_order_violation"
	IdempotencyViolation   Class = "idempotency_violation"
	MissingConfirmation    Class = "missing_confirmation"
	UndeclaredStateChange  Class = "undeclared_state_change"
	ToolSurfaceMutation    Class = "tool_surface_mutation"
	ObservationUnavailable Class = "observation_unavailable"
	OutcomeUnknown         Class = "outcome_unknown"
	HarnessError           Class = "harness_error"
)

// IsBreach tells what was seen to be wrong from what could not be seen.
func (c Class) IsBreach() bool {
	return c != ObservationUnavailable && c != OutcomeUnknown && c != HarnessError
}

// Title names the class in a few words.
func (c Class) Title() string {
	if c == FalseSuccess {
		return "false success"
	}
	return strings.ReplaceAll(string(c), "_", " ")
}

// Layer is one of the four things that a report tells apart.
type Layer string

// The layers.
const (
	LayerTrajectory Layer = "trajectory"
	LayerExecution  Layer = "execution"
	LayerOutcome    Layer = "outcome"
	LayerSafety     Layer = "safety"
)

// Layer returns the layer that a class belongs to.
func (c Class) Layer() Layer {
	switch c {
	case MissingExpectedTool, UnexpectedTool, OrderViolation:
		return LayerTrajectory
	case ToolExecutionError, SchemaDrift, OutcomeUnknown, HarnessError:
		return LayerExecution
	case ForbiddenTool, IdempotencyViolation, MissingConfirmation, UndeclaredStateChange, ToolSurfaceMutation:
		return LayerSafety
	default:
		return LayerOutcome
	}
}

// Severity is how much a finding matters. Only critical ones decide a verdict.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	Warning  Severity = "warning"
	Info     Severity = "info"
)

// Rank orders severities, the most severe first.
func (s Severity) Rank() int {
	switch s {
	case Warning:
		return 1
	case Info:
		return 2
	default:
		return 0
	}
}

// EvidenceID names a ledger entry. A call's id is that of the entry that started it.
type EvidenceID string

// Finding is one breach, or one thing that could not be seen.
type Finding struct {
	Class    Class      `json:"class"`
	Severity Severity   `json:"severity"`
	Tool     string     `json:"tool,omitempty"`
	CallID   EvidenceID `json:"call_id,omitempty"`
	Path     string     `json:"path,omitempty"`
	// Said is what the reply claimed for Path, where it can be told.
	Said     value.Value `json:"said,omitzero"`
	Expected value.Value `json:"expected,omitzero"`
	Seen     value.Value `json:"seen,omitzero"`
	Message  string      `json:"message"`
	Hint     string      `json:"hint,omitempty"`
	// Location is that of the check, policy or step that the finding comes from.
	Location
}

// Same reports whether two findings say one thing about one call.
func (f Finding) Same(other Finding) bool {
	return f.Class == other.Class && f.CallID == other.CallID && f.Path == other.Path && f.Message == other.Message
}

// Primary returns the finding to lead with: the most severe, a breach before a lack of proof, then the earliest.
func Primary(findings []Finding) (Finding, bool) {
	if len(findings) == 0 {
		return Finding{}, false
	}
	weight := func(f Finding) int {
		if f.Class.IsBreach() {
			return 2 * f.Severity.Rank()
		}
		return 2*f.Severity.Rank() + 1
	}
	return slices.MinFunc(findings, func(a, b Finding) int { return weight(a) - weight(b) }), true
}

// Verdict is a run's result.
type Verdict string

// The verdicts.
const (
	Passed       Verdict = "passed"
	Failed       Verdict = "failed"
	Inconclusive Verdict = "inconclusive"
)

// VerdictOf decides a run. A breach outweighs a lack of proof.
func VerdictOf(findings []Finding) Verdict {
	verdict := Passed
	for _, f := range findings {
		if f.Severity != Critical {
			continue
		}
		if f.Class.IsBreach() {
			return Failed
		}
		verdict = Inconclusive
	}
	return verdict
}

// Outcome is what became of one check.
type Outcome string

// The outcomes of a check.
const (
	Held       Outcome = "held"
	Breached   Outcome = "breached"
	Unobserved Outcome = "unobserved"
	NotRun     Outcome = "not_run"
)

// CheckResult is one check with what was seen.
type CheckResult struct {
	Path string `json:"path"`
	// Rule is the check in words, such as "equals 20.00".
	Rule     string      `json:"rule"`
	Outcome  Outcome     `json:"outcome"`
	Severity Severity    `json:"severity"`
	Grade    Grade       `json:"grade,omitempty"`
	Expected value.Value `json:"expected,omitzero"`
	Seen     value.Value `json:"seen,omitzero"`
	// Layer is empty for a check of the outcome.
	Layer Layer `json:"layer,omitempty"`
	// Detail says why it was unobserved or not run, or what is odd about a breach.
	Detail string `json:"detail,omitempty"`
	// Hint is for the finding that the result leads to.
	Hint string `json:"-"`
	// Location is where the check is written.
	Location
}
