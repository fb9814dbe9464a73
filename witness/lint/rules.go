package lint

// Rule is one thing that lint looks for.
type Rule struct {
	ID           ID
	Severity     Severity
	Summary, Fix string
}

// Rules lists every rule, in the manual's order. To add one, declare it below, and report it with findings.add from a
// method that Check or Compare calls.
var Rules []*Rule

func rule(id ID, severity Severity, summary, fix string) *Rule {
	r := &Rule{id, severity, summary, fix}
	Rules = append(Rules, r)
	return r
}

// ScriptFix is what to do about a script that did not load.
const ScriptFix = "correct the script's address, or the base path that the site was built for"

// The rules of a page.
var (
	noWebMCP = rule("no-webmcp", Error, "The page shows no sign of using WebMCP",
		"check the address, or register a tool with document.modelContext.registerTool")
	insecureOrigin = rule("insecure-origin", Error, "The origin is one that browsers deny WebMCP",
		"serve the page over HTTPS, or from localhost")
	legacyName = rule("legacy-name", Error, "The page knows only navigator.modelContext",
		"register tools with document.modelContext.registerTool")
	legacyNameFirst = rule("legacy-name-first", Warning, "The page knows both names and takes the old one",
		"try document.modelContext before navigator.modelContext")
	polyfill = rule("polyfill", Warning, "A polyfill stands in for the browser's WebMCP",
		"load the polyfill only where document.modelContext is missing")
	scriptError = rule("script-error", Error, "A script failed during registration",
		"fix the error, then check that every tool is listed")
	otherScriptError = rule("page-error", Warning, "A script failed, with no clear link to the tools",
		"fix the error, in case it keeps a tool from being registered")
	scriptNotLoaded = rule("script-not-loaded", Warning, "A script did not load", ScriptFix)
	noTrialToken    = rule("no-trial-token", Warning,
		"No origin-trial token turns WebMCP on for visitors (info on loopback)",
		"register the origin for the WebMCP origin trial, and send the token in a meta tag or an Origin-Trial header")
	expiredTrialToken = rule("trial-token-expired", Error,
		"The origin-trial token for WebMCP has expired (info on loopback)", "renew the token, and deploy the new one")
	noToolsOnArrival = rule("no-tools-on-arrival", Warning, "The page uses WebMCP but has registered nothing",
		"register a first tool on load; for tools behind a login, lint a scenario with a setup")
	refusedTool = rule("registration-refused", Error, "The browser refused a tool",
		"correct what the browser's message names")
	frameNotAllowed = rule("frame-not-allowed", Warning, `A frame from another origin lacks allow="tools"`,
		`if the frame has tools, add allow="tools" to its iframe element`)
	pastLimit = rule("tools-past-limit", Error, "Some tools are past Crosscheck's limits, and were not checked",
		"register fewer or smaller tools")
	tooManyTools = rule("too-many-tools", Warning, "The page has more than 40 tools",
		"register only the tools of the present view")
)

// The rules of a tool.
var (
	missingDescription = rule("missing-description", Error, "A tool has no description",
		"say what the tool does and when to use it; a form takes tooldescription")
	undescribedArgument = rule("undescribed-argument", Warning, "An argument has no description",
		"describe the argument; a form's field takes a label or toolparamdescription")
	longDescription = rule("long-description", Warning, "A description has more than 1,024 characters",
		"shorten it, and move details to the arguments")
	sameDescription = rule("same-description", Warning, "Two tools have one description", "say what sets each tool apart")
	instruction     = rule("instruction-in-description", Error,
		"A tool's text tries to overrule the agent or to keep something from the user",
		"describe the tool, and give the agent no other orders")
	invisibleText = rule("invisible-text", Error, "A tool's text has characters that a reviewer cannot see",
		"delete them, and find out where they came from")
	duplicateName = rule("duplicate-name", Error, "Two tools have one name",
		"give each tool a name of its own, across frames too")
	similarName = rule("similar-name", Warning, "Two names differ only in case or punctuation",
		"rename one of the tools")
	unsafeName = rule("unsafe-name", Error, "A name is not 1 to 128 ASCII letters, digits, _, - or .",
		"use a name such as add_to_cart")
	unportableName = rule("non-portable-name", Warning, "A name has a dot or more than 64 characters",
		"use at most 64 letters, digits, _ and -")
	invalidSchema = rule("invalid-schema", Error, "The input schema is not a valid JSON Schema of an object",
		`write {"type": "object", "properties": {…}}, and correct the part named`)
	unportableArgument = rule("non-portable-argument", Warning,
		"An argument's name makes some model APIs refuse every request",
		"use at most 64 letters, digits, _, - and .; in a form, that is the field's name")
	unportableSchema = rule("non-portable-schema", Warning, "The schema has a form that some clients or models refuse",
		"use a shallow object of typed properties")
	sensitiveArgument = rule("sensitive-parameter", Warning, "An argument asks the agent for a secret",
		"let the person type it into the page")
	sensitiveAutosubmit = rule("sensitive-autosubmit", Error, "A form with a secret submits itself", "remove toolautosubmit")
	missingHint         = rule("missing-hint", Warning, "A tool's name calls for a hint that it lacks",
		"if the name is right, set that hint in the tool's annotations")
	doubtfulHint = rule("doubtful-hint", Warning, "A tool hinted read-only seems to write",
		"drop readOnlyHint if the tool changes anything")
	stringHint = rule("string-hint", Warning, `A hint is the string "false", which counts as true`,
		"write false without quotes")
	noHints = rule("no-hints", Info, "A script's tool has no annotations",
		"state readOnlyHint, consequentialHint and untrustedContentHint, even as false")
)

// The rules of a change since the baseline.
var (
	toolRemoved      = rule("tool-removed", Error, "A tool of the baseline is gone", breakingFix)
	argumentRemoved  = rule("argument-removed", Error, "An argument is gone", breakingFix)
	argumentRequired = rule("argument-required", Error, "An argument is newly required", breakingFix)
	typeNarrowed     = rule("type-narrowed", Error, "An argument's type or limits refuse what they took before", breakingFix)
	enumValueRemoved = rule("enum-value-removed", Error, "An enum's value is gone or renamed", breakingFix)
	hintDropped      = rule("hint-dropped", Error, "A safety hint is gone, or a form now submits itself", breakingFix)
	toolAdded        = rule("tool-added", Info, "A tool is new", harmlessFix)
	harmlessChange   = rule("harmless-change", Info, "A tool has changed in a way that old calls survive", harmlessFix)
)

const (
	breakingFix = "undo the change, or update its callers and save a new baseline"
	harmlessFix = "save a new baseline"
)
