package lint

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"crosscheck/witness"
)

// Page is what was seen of a page without calling a tool.
type Page struct {
	// URL is the page's address, and Now the time of the visit.
	URL string
	Now time.Time
	// TrialTokens are its origin-trial tokens, from meta tags and headers, for any feature.
	TrialTokens []string
	// FailedScripts are the addresses of scripts that did not load, each with the reason.
	FailedScripts []string

	Tools    []witness.Tool
	Insecure bool
	// Polyfill says that a modelContext of the page's own making is in place.
	Polyfill bool
	// OldName and NewName say which names of the API the page's scripts spell out, and Mentioned that they name it at all.
	OldName, NewName, Mentioned bool
	// Unlisted says why Tools is not all that the page has.
	Unlisted string
	// ScriptError is the first uncaught exception.
	ScriptError string
	// BarredFrames are the addresses of frames from other origins that may have no tools.
	BarredFrames []string
	// Forms are the forms with a toolname, and Attempts the calls of registerTool, whether or not they gave a tool.
	Forms    []Form
	Attempts []Attempt
}

// Form is a form that is marked as a tool.
type Form struct {
	Name, Description string
	// Secrets are the fields that its markup gives away as secret, which its schema does not.
	Secrets []string
}

// Attempt is one call of registerTool.
type Attempt struct {
	Name, Description string
	// Annotated says that it stated hints. The browser reports a false hint and a missing one alike.
	Annotated bool
	// Refusal is the browser's error, if it gave one.
	Refusal string
	// ListSchema says that its schema was a list, which the browser accepts and does not pass on.
	ListSchema bool
	// FalseTexts names the hints that it gave as the string "false".
	FalseTexts string
	// Interrupted says that its script went on to throw.
	Interrupted bool
}

func (p Page) annotated(tool witness.Tool) bool {
	return slices.ContainsFunc(p.Attempts, func(a Attempt) bool { return a.Name == tool.Name && a.Annotated })
}

func (p Page) secretFields(tool witness.Tool) []string {
	if i := slices.IndexFunc(p.Forms, func(f Form) bool { return f.Name == tool.Name }); i >= 0 && tool.Form {
		return p.Forms[i].Secrets
	}
	return nil
}

func (p Page) namesBy(route witness.Route) (names []string) {
	for _, tool := range p.Tools {
		if tool.Route == route {
			names = append(names, tool.Name)
		}
	}
	return names
}

func (p Page) listed(name string) (witness.Tool, bool) {
	if i := slices.IndexFunc(p.Tools, func(t witness.Tool) bool { return t.Name == name }); i >= 0 {
		return p.Tools[i], true
	}
	return witness.Tool{}, false
}

var aboutRegistration = regexp.MustCompile(`(?i)modelContext|registerTool|provideContext|tool name|description is required`)

func (f *findings) page(p Page) {
	f.route(p)
	f.refusals(p)
	f.forms(p)
	if p.Unlisted != "" {
		f.add(pastLimit, "", "%s", p.Unlisted)
	}
	empty, uses := len(p.Tools) == 0, p.Mentioned || len(p.Forms)+len(p.Attempts) > 0
	interrupted := slices.ContainsFunc(p.Attempts, func(a Attempt) bool { return a.Interrupted })
	switch {
	case p.ScriptError == "":
	case empty && uses || interrupted || aboutRegistration.MatchString(p.ScriptError):
		f.add(scriptError, "", "a script failed during registration: %s", p.ScriptError)
	case empty:
		f.add(scriptError, "", "a script failed, and no tool was registered: %s", p.ScriptError)
	default:
		f.add(otherScriptError, "", "a script failed as the page loaded: %s", p.ScriptError)
	}
	switch explained := len(*f) > 0; {
	case !empty || explained:
	case uses:
		f.add(noToolsOnArrival, "", "the page uses WebMCP, but has no tools on arrival")
	default:
		f.add(noWebMCP, "", "the page has no tools, and no sign of WebMCP in its forms or its own scripts")
	}
	f.list(frameNotAllowed, "", `without allow="tools", no tool can come from %s`, p.BarredFrames)
	for _, script := range p.FailedScripts {
		f.add(scriptNotLoaded, "", "a script did not load: %s", script)
	}
	f.originTrial(p)
}

// route reports tools that the browser's own agent does not see.
func (f *findings) route(p Page) {
	if p.Insecure {
		f.add(insecureOrigin, "", "the origin is not secure, so browsers offer it no WebMCP")
	}
	legacy := p.namesBy(witness.RouteLegacy)
	switch polyfilled := p.namesBy(witness.RoutePolyfill); {
	case len(polyfilled) > 0:
		f.list(polyfill, "", "a polyfill keeps these tools from the browser: %s", polyfilled)
	case p.Polyfill && len(p.Tools) == 0:
		f.add(polyfill, "", "a polyfill stands in for the browser's WebMCP, and no tool reaches the browser")
		return
	}
	switch {
	case p.NewName:
		f.list(legacyNameFirst, "", "offered both names, the page registers under the old navigator.modelContext: %s", legacy)
	case len(legacy) > 0:
		f.list(legacyName, "", "the browser has dropped navigator.modelContext, under which the page registers %s", legacy)
	case p.OldName && len(p.Tools) == 0:
		f.add(legacyName, "", "the page uses navigator.modelContext, a name that the browser has dropped")
	}
}

func (f *findings) refusals(p Page) {
	seen := map[Attempt]bool{}
	for _, attempt := range p.Attempts {
		if seen[attempt] {
			continue
		}
		seen[attempt] = true
		if attempt.FalseTexts != "" {
			f.add(stringHint, attempt.Name, `%s is the string "false", which the browser reads as true`, attempt.FalseTexts)
		}
		holder, taken := p.listed(attempt.Name)
		switch {
		case attempt.ListSchema && holder.Schema.IsZero():
			f.add(invalidSchema, attempt.Name, "the schema is a list, not an object")
		case attempt.Refusal == "":
		case taken && holder.Description == attempt.Description:
			// Registering the same tool twice, as under both names, loses nothing.
		case !f.unlisted(attempt.Name, attempt.Description, taken):
			f.add(refusedTool, attempt.Name, "the browser refused the tool: %s", attempt.Refusal)
		}
	}
}

// forms explains the marked forms that the browser passes over in silence.
func (f *findings) forms(p Page) {
	seen := map[string]int{}
	for _, form := range p.Forms {
		holder, listed := p.listed(form.Name)
		seen[form.Name]++
		if taken := listed &&
			(seen[form.Name] == 2 || !holder.Form && holder.Description != form.Description); taken || !listed {
			f.unlisted(form.Name, form.Description, taken)
		}
	}
}

// unlisted says why a declared tool is not listed, if its declaration shows why.
func (f *findings) unlisted(name, description string, taken bool) bool {
	switch {
	case !validName.MatchString(name):
		f.add(unsafeName, name, "the browser refuses the name %q, so agents never see the tool", name)
	case strings.TrimSpace(description) == "":
		f.add(missingDescription, name, "the tool has no description, so the browser refuses it")
	case taken:
		f.add(duplicateName, name, "the name is declared twice, and the browser keeps only the first")
	default:
		return false
	}
	return true
}
