package record

import (
	"time"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// RunStarted opens a run. Resetting a session ends its run and starts another.
type RunStarted struct {
	Name string `json:"name"`
	// Site is the site as the user named it, and URL where it was opened.
	Site   string `json:"site"`
	URL    string `json:"url,omitempty"`
	Source string `json:"source,omitempty"`
	// Attended says that an operator can be asked.
	Attended bool `json:"attended,omitempty"`
	// Parent is the live session that a fork's run belongs to.
	Parent string `json:"parent,omitempty"`
	// Checks counts the contract's checks.
	Checks int `json:"checks"`
}

// Contract is the scenario that a run is held to.
type Contract struct {
	Document Document `json:"document"`
	// Dir is what its relative paths start from.
	Dir string `json:"dir,omitempty"`
}

// Document is a scenario as JSON text: its includes merged, its references as written, and its secrets masked.
type Document string

// Performed is a goto, fill, click or command that is about to be made.
type Performed struct {
	Act    string `json:"act"`
	Target string `json:"target"`
}

// RunEnded closes a run. In ledgers of earlier releases, a second one withdraws the verdict of the first.
type RunEnded struct {
	Verdict witness.Verdict `json:"verdict"`
	Grade   witness.Grade   `json:"grade"`
	// Withdrawn says why the run does not count, and takes the place of its findings.
	Withdrawn string `json:"withdrawn,omitempty"`
}

// ToolsListed is the page's whole tool list, whenever it has changed.
type ToolsListed struct {
	Tools []ListedTool `json:"tools"`
	// Reason says why the list is empty, and what to do about it.
	Reason string `json:"reason,omitempty"`
	// AfterMS is how long after the site was opened the first tool came.
	AfterMS float64 `json:"after_ms,omitempty"`
}

// ListedTool is a tool with the access that an agent has to it now.
type ListedTool struct {
	witness.Tool
	Access witness.Access `json:"access"`
	// Allowable says that the operator may allow the tool for the session.
	Allowable bool `json:"allowable,omitempty"`
}

// ToolDistrusted says that a site's tool, hinted read-only, was seen to change state. It belongs to no run.
type ToolDistrusted struct {
	Site string `json:"site"`
	Tool string `json:"tool"`
}

// ToolAllowed is the operator allowing agents a tool for the session, or taking that back.
type ToolAllowed struct {
	Tool    string `json:"tool"`
	Allowed bool   `json:"allowed"`
}

// Observed is the observed state, whenever it differs from the last one recorded.
type Observed struct {
	State witness.Observation `json:"state"`
}

// CallStarted is the intent to call, committed before anything leaves. Its entry's id is the call's id.
type CallStarted struct {
	witness.ToolCall
	// Held says that the call cannot leave without a CallSent.
	Held bool `json:"held,omitempty"`
}

// CallSent is committed just before a held call leaves.
type CallSent struct {
	CallID witness.EvidenceID `json:"call_id"`
}

// ObserverCalled is the intent of a tool observer's read.
type ObserverCalled struct{ witness.ToolCall }

// CallAwaited says whether the caller still waits for a call's result.
type CallAwaited struct {
	CallID  witness.EvidenceID `json:"call_id"`
	Waiting bool               `json:"waiting"`
}

// CallEnded is a call's result. A form that was awaiting_submit ends again once it is submitted.
type CallEnded struct {
	CallID witness.EvidenceID `json:"call_id"`
	Status witness.Status     `json:"status"`
	// Code says why a call was stopped, and Message explains any status but ok.
	Code    witness.Code `json:"code,omitempty"`
	Message string       `json:"message,omitempty"`
	// Reply is what the tool said, and Changes what the observers saw.
	Reply   value.Value     `json:"reply,omitzero"`
	Changes []value.Change  `json:"changes,omitempty"`
	Effects witness.Effects `json:"effects,omitzero"`
	// Route is how the tool was reached.
	Route witness.Route `json:"route,omitempty"`
	// LatencyMS runs from dispatch to reply.
	LatencyMS float64               `json:"latency_ms,omitempty"`
	Checks    []witness.CheckResult `json:"checks,omitempty"`
	Findings  []witness.Finding     `json:"findings,omitempty"`
}

// WasSent reports whether the call reached the page. One that was denied did if only its write was blocked.
func (c CallEnded) WasSent() bool {
	return c.Status == witness.StatusDenied && c.Route != "" ||
		c.Status != witness.StatusRejected && c.Status != witness.StatusDenied && c.Status != witness.StatusPending
}

// CallAmended is all that a call has been seen to do, once more has landed after its result.
type CallAmended struct {
	CallID  witness.EvidenceID `json:"call_id"`
	Effects witness.Effects    `json:"effects,omitzero"`
	// Code and Message are set once a write of the call's has been blocked.
	Code    witness.Code `json:"code,omitempty"`
	Message string       `json:"message,omitempty"`
}

// Amend brings a result up to date. A call whose write was blocked does not stay ok, however late that was.
func (c *CallEnded) Amend(later CallAmended) {
	if c.Effects = later.Effects; later.Code != "" {
		c.Status, c.Code, c.Message = witness.StatusDenied, later.Code, later.Message
	}
}

// PageShown is the page as a person would read it out, for a console with no observer to show.
type PageShown struct {
	// Lines are such as `heading "Cart"` or `checkbox "Gift wrap" checked`, and More counts those left out.
	Lines []string `json:"lines"`
	More  int      `json:"more,omitempty"`
}

// RequestKind is what the operator is asked about.
type RequestKind string

// The kinds of request.
const (
	RequestCall     RequestKind = "call"
	RequestConfirm  RequestKind = "confirm"  // the page's confirm()
	RequestPrompt   RequestKind = "prompt"   // the page's prompt(), which takes an answer
	RequestSubmit   RequestKind = "submit"   // a filled form
	RequestWrite    RequestKind = "write"    // a write of a tool that is hinted read-only
	RequestProposal RequestKind = "proposal" // an ordered list of calls
	RequestSignOff  RequestKind = "sign_off" // resolving an incident
	RequestChange   RequestKind = "change"   // a credential, a policy or a claim's admission, which Message spells out
	RequestAllow    RequestKind = "allow"    // allowing agents a tool for the session
)

// AskedAgain begins the reason of a request whose earlier approval no longer holds.
const AskedAgain = "asked again, because "

// RequestOpened puts a question to the operator. Its entry's id is the request's id, and its actor is who asks.
type RequestOpened struct {
	About  RequestKind        `json:"about"`
	CallID witness.EvidenceID `json:"call_id,omitempty"`
	Origin string             `json:"origin"`
	// Calls are what an approval sends, in order. For a form, the arguments are its fields.
	Calls []witness.ToolCall `json:"calls,omitempty"`
	// Write is the request or socket message that is held.
	Write *witness.Request `json:"write,omitempty"`
	// Topic names a change in a few words.
	Topic string `json:"topic,omitempty"`
	// Reason says why a person is needed, and Message is a dialog's text.
	Reason  string    `json:"reason"`
	Message string    `json:"message,omitempty"`
	Expires time.Time `json:"expires"`
}

// RequestViewed says that its actor has opened or left a request's prompt.
type RequestViewed struct {
	RequestID witness.EvidenceID `json:"request_id"`
	Open      bool               `json:"open"`
}

// Decision is how a request ended.
type Decision string

// The decisions.
const (
	Approved Decision = "approved"
	Denied   Decision = "denied"
	Expired  Decision = "expired"
	Canceled Decision = "canceled"
	Unasked  Decision = "nobody_to_ask"
)

// RequestClosed ends a request. Its actor is who decided.
type RequestClosed struct {
	RequestID witness.EvidenceID `json:"request_id"`
	Decision  Decision           `json:"decision"`
	// Reason is why the operator denied, if they said.
	Reason string `json:"reason,omitempty"`
}

// Phase is when checks outside a call were made.
type Phase string

// The phases.
const (
	PhaseGiven Phase = "given"
	PhaseStep  Phase = "step" // after a step that is no call
	PhaseEnd   Phase = "end"
	// PhaseNow is the operator's check of a live session. It replaces the one before it.
	PhaseNow Phase = "now"
	// PhaseCall is what came to light about a call after its result.
	PhaseCall Phase = "call"
)

// Checked holds checks and findings that belong to the run rather than to one call's result.
type Checked struct {
	Phase    Phase                 `json:"phase"`
	Checks   []witness.CheckResult `json:"checks,omitempty"`
	Findings []witness.Finding     `json:"findings,omitempty"`
}

// Noted is something a person should know, such as an alert or a crash.
type Noted struct {
	Severity witness.Severity `json:"severity"`
	Text     string           `json:"text"`
	// Delivered names the notice that the webhook has taken, so that a restart does not send it again.
	Delivered string `json:"delivered,omitempty"`
}

// Present says that its actor, an agent or an operator, has come or gone.
type Present struct {
	Here bool `json:"here"`
	// Role is empty for an agent, and where a ledger is older than roles.
	Role ConsoleRole `json:"role,omitempty"`
}

// ConsoleRole is what a person at a console may do.
type ConsoleRole string

// The roles at a console.
const (
	Approver ConsoleRole = "approver"
	Viewer   ConsoleRole = "viewer"
)

// AgentActed is an agent's use of one of Crosscheck's own tools: reads and refusals too.
type AgentActed struct {
	witness.ToolCall
	// Code and Message are set for a refusal.
	Code    witness.Code `json:"code,omitempty"`
	Message string       `json:"message,omitempty"`
}

// Caption narrates a demo. An empty one clears the last.
type Caption struct {
	Text string `json:"text"`
	// View names the console's view that shows what the caption is about.
	View string `json:"view,omitempty"`
}
