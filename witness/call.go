// Package witness holds the types that every part of Crosscheck shares. Start with ToolCall, Observation and Finding.
// It and its sub-packages judge and report, and use no I/O, clock or randomness.
package witness

import (
	"strings"

	"crosscheck/witness/value"
)

// Status is how far a call got.
type Status string

// The statuses of a call.
const (
	StatusOK             Status = "ok"
	StatusError          Status = "error"
	StatusRejected       Status = "rejected"
	StatusDenied         Status = "denied"
	StatusPending        Status = "pending"
	StatusAwaitingSubmit Status = "awaiting_submit"
	StatusUnknown        Status = "unknown"
	// StatusRunning is a call on its way. A call never ends with it.
	StatusRunning Status = "running"
)

// Actor names who made a call or a decision, as "role" or "role:name".
type Actor string

// The roles of an actor.
const (
	Operator Actor = "operator" // the person at a console
	Agent    Actor = "agent"
	Step     Actor = "step"     // a step that the operator wrote
	Import   Actor = "import"   // a call that an imported file chose
	Scripted Actor = "scripted" // a decision written in a scenario
	Page     Actor = "page"     // witnessed, never gated
	System   Actor = "crosscheck"
)

// Named returns the actor of a's role with that name.
func (a Actor) Named(name string) Actor { return a.Role() + ":" + Actor(name) }

// Role returns a without its name.
func (a Actor) Role() Actor {
	role, _, _ := strings.Cut(string(a), ":")
	return Actor(role)
}

// Name returns a's name, or its role when it has none.
func (a Actor) Name() string {
	if _, name, named := strings.Cut(string(a), ":"); named {
		return name
	}
	return string(a)
}

// Access is who may call a tool.
type Access string

// The levels of access. The empty Access leaves it to the tool's hints.
const (
	AccessAllow    Access = "allow"
	AccessConfirm  Access = "confirm"
	AccessOperator Access = "operator"
	AccessDeny     Access = "deny"
)

// Route is the way by which a tool is reached.
type Route string

// The routes of a tool.
const (
	RouteNative   Route = "native"   // the browser's own WebMCP
	RouteLegacy   Route = "legacy"   // navigator.modelContext
	RoutePolyfill Route = "polyfill" // an API that the page installed itself
	RouteShim     Route = "shim"     // Crosscheck's stand-in for a browser without WebMCP
)

// Tool is a page's tool as the page describes it. All of it is untrusted.
type Tool struct {
	// Name is unique in a session. Where two documents register one name, the later ones get a suffix.
	Name        string      `json:"name"`
	Description string      `json:"description"`
	Schema      value.Value `json:"input_schema,omitzero"`
	Origin      string      `json:"origin"`
	Form        bool        `json:"form,omitempty"`
	Hints       Hints       `json:"hints,omitzero"`
	Route       Route       `json:"route,omitempty"`
}

// BaseName returns a tool's name as the page registered it, without the "#2" that tells documents apart.
func BaseName(name string) string {
	base, _, _ := strings.Cut(name, "#")
	return base
}

// Hints are what a page claims about a tool.
type Hints struct {
	ReadOnly         bool `json:"read_only,omitempty"`
	UntrustedContent bool `json:"untrusted_content,omitempty"`
	Consequential    bool `json:"consequential,omitempty"`
	Autosubmit       bool `json:"autosubmit,omitempty"`
	// Debugging marks a tool that is meant for developers' tooling, and not for a visitor's agent.
	Debugging bool `json:"debugging,omitempty"`
}

// ToolCall is a tool's name with arguments.
type ToolCall struct {
	Tool      string      `json:"tool"`
	Arguments value.Value `json:"arguments,omitzero"`
}

// Code says why a call or an agent's request was refused. Codes are stable.
type Code string

// The codes of a call that was never sent.
const (
	CodeUnknownTool      Code = "UNKNOWN_TOOL"
	CodeInvalidArguments Code = "INVALID_ARGUMENTS"
	CodeForbidden        Code = "FORBIDDEN_TOOL"
	CodeDenied           Code = "DENIED"
	CodeExpired          Code = "EXPIRED"
	CodeCanceled         Code = "CANCELED"
	CodeNobodyToAsk      Code = "NOBODY_TO_ASK"
	CodeBusy             Code = "BUSY"
	CodeUnavailable      Code = "UNAVAILABLE"
)

// The codes of other refusals.
const (
	CodeNoConsole            Code = "NO_CONSOLE"
	CodeNotFound             Code = "NOT_FOUND"
	CodeConflict             Code = "CONFLICT"
	CodeLiveSession          Code = "LIVE_SESSION"
	CodeForbiddenScope       Code = "FORBIDDEN_SCOPE"
	CodeUnauthorized         Code = "UNAUTHORIZED"
	CodeNoFocus              Code = "no_focus"
	CodeNoIncident           Code = "NO_INCIDENT"
	CodeBadEvidence          Code = "INVALID_EVIDENCE"
	CodeStaleRevision        Code = "STALE_REVISION"
	CodeVerificationRequired Code = "VERIFICATION_REQUIRED"
)
