// Package scenarios reads scenario files: a site, what to observe, what to call and what must hold. Start with Resolve
// for a target from the command line, or with Load for a file. What an agent wrote goes through Confine.
package scenarios

import (
	"time"

	"crosscheck/scenarios/login"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
)

// DefaultTimeout is how long one call may take.
const DefaultTimeout = 30 * time.Second

// Scenario is a valid scenario file, with its defaults filled in.
type Scenario struct {
	Name string
	// Source is the file or built-in name that it came from, and Dir what its relative paths start from.
	Source string
	Dir    string
	Site   Site
	// Server is nil where no command starts the site.
	Server *Server
	// Timeout is 0 when the file sets none.
	Timeout time.Duration
	Observe []Observer
	Given   []check.Check
	Steps   []Step
	// Tasks are the task for an agent, and then its rewordings.
	Tasks   []string
	Expect  []check.Check
	Tools   map[string]ToolPolicy
	Sources Sources
	// Twin and Incident are nil where the file has no fork or incident section.
	Twin     *Twin
	Incident *Incident
	Policies judge.Policies
	// Setup and Teardown run before and after every attempt.
	Setup, Teardown []Step
	Browser         Browser
	// Login is how a session gets in, with what flags have added.
	Login login.Settings
	// Serial says that it shares a backend, so it never runs beside another such scenario.
	Serial bool
	// Unreadable says why this case of a suite cannot be run. It then has a name and a site, and nothing else.
	Unreadable error
	// Document is the file as JSON, with its includes merged and its references as written.
	Document value.Value
	// Secrets are the values that ${env:NAME} brought in, and a password in the URL of the site, its twin or a source.
	Secrets []string

	locations map[string]witness.Location
}

// Browser is how the browser presents itself.
type Browser struct{ Timezone, Locale string }

// Site is where a scenario runs. Exactly one of URL, Practice and Dir is set.
type Site struct {
	// Label is the site as the user wrote it.
	Label string
	URL   string
	// Practice is a practice site's name.
	Practice string
	// Dir is an absolute folder to serve on loopback.
	Dir string
	// Page is what to open below a practice site's or folder's root, as a relative URL: a file name, a query, or both.
	Page string
	// Mount is the path below which a folder is served. SPA serves its index.html for any page that it lacks.
	Mount string
	SPA   bool
}

// ObserverKind is the key that declares an observer. docs/architecture.md lists the places to change for a new one.
type ObserverKind string

// The kinds of observer.
const (
	ObserveHTTP           ObserverKind = "http"
	ObserveCommand        ObserverKind = "command"
	ObservePrometheus     ObserverKind = "prometheus"
	ObserveDOM            ObserverKind = "dom"
	ObserveDOMAll         ObserverKind = "dom_all"
	ObserveStorage        ObserverKind = "storage"
	ObserveSessionStorage ObserverKind = "session_storage"
	ObserveCookie         ObserverKind = "cookie"
	ObserveJS             ObserverKind = "js"
	ObserveTool           ObserverKind = "tool"
	// ObserveLoki is only for an incident's logs, and ObserveAlertmanager for its alerts.
	ObserveLoki         ObserverKind = "loki"
	ObserveAlertmanager ObserverKind = "alertmanager"
)

// Backend reports whether the kind reads from outside the browser.
func (k ObserverKind) Backend() bool { return k == ObserveHTTP || k == ObserveCommand || k.queries() }

// queries reports whether the kind asks one of the Sources.
func (k ObserverKind) queries() bool {
	return k == ObservePrometheus || k == ObserveLoki || k == ObserveAlertmanager
}

// Observer reads one root of the observed state.
type Observer struct {
	Name string
	Kind ObserverKind
	// Target is the URL, query, filter, selector, key, expression or tool name.
	Target string
	Argv   []string    // for a command
	Attr   string      // for dom and dom_all
	Hidden bool        // for dom and dom_all: also read what is not rendered
	Args   value.Value // for a tool
	// Headers and Body belong to an http observer, which posts if it has a body.
	Headers, Body value.Value
	// Dir is where a command runs, if not in the scenario's folder.
	Dir string
	// As converts what was read, and Default stands in when it is absent.
	As      Conversion
	Default value.Value
	// Range and Step make a prometheus observer read a list of points.
	Range, Step time.Duration
	// Path, if set, picks a part of what was read. Its root is Name.
	Path value.Path
	// InFork is what a twin reads instead, with its variables not yet filled in.
	InFork *Observer
	// Unavailable says why the observer must not be read.
	Unavailable string
	// Volatile state moves by itself. Ignore holds full paths of the parts that do.
	Volatile bool
	Ignore   []string
	Secret   bool
}

// Conversion is a type that a reading is turned into.
type Conversion string

// The conversions.
const (
	AsNumber Conversion = "number"
	AsText   Conversion = "text"
	AsJSON   Conversion = "json"
)

// Decision is a step's scripted answer to what it asks of the operator.
type Decision string

// The scripted decisions.
const (
	Approve Decision = "approve"
	Deny    Decision = "deny"
)

// Step is one call, whose Args are always an object, or else one Act.
type Step struct {
	Line     int
	Location witness.Location
	Call     string
	Args     value.Value
	Expect   []check.Check
	Decision Decision
	// Status is what the call must end with; empty means ok or awaiting_submit.
	Status        witness.Status
	SkipPreflight bool
	Save          []Saved
	// During are the acts that answer the page's own dialog while the call waits.
	During []Step
	// Optional is a call that is left out if its tool is missing, and may fail.
	Optional bool
	// MakeUp turns matchers in Args, and required arguments that are missing, into values.
	MakeUp bool
	// Drafted marks a step that an agent may have written, and which so must not read what is masked.
	Drafted bool

	Act Act
	// Target is a goto's URL or a click's selector.
	Target string
	Fields []Field
	// Argv runs in Dir.
	Argv []string
	Dir  string
}

// ToolPolicy is what a scenario says about one tool, whoever calls it.
type ToolPolicy struct {
	Access witness.Access
	// Changes are the paths that the tool is expected to change. It is empty but not nil for "changes: []".
	Changes []value.Path
	// Expect must hold whenever a call has said it succeeded.
	Expect []check.Check
	// FailsWhen holds checks on the reply, any of which means that the tool refused.
	FailsWhen []check.Check
	// Idempotent names the argument that holds a request id, or is SameArguments.
	Idempotent string
}

// SameArguments says that a tool is idempotent for a call that is repeated exactly.
const SameArguments = "*"
