package browser

import (
	"context"
	"fmt"

	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// surveyScript looks at what the page cannot disguise, and at the text of its own scripts.
const surveyScript = `async () => {
	const own = (address) => new URL(address, location).origin === location.origin;
	const sources = await Promise.all([...document.scripts].slice(0, 30).map((script) => {
		if (!script.src || !own(script.src)) return script.text;
		return fetch(script.src, {cache: 'force-cache', signal: AbortSignal.timeout(1000)}).then((r) => r.text(), () => '');
	}));
	const says = (pattern) => sources.some((source) => pattern.test(source));
	const foreign = [...document.querySelectorAll('iframe[src^=http], iframe[src^="//"]')].filter((frame) => !own(frame.src));
	return {
		secure: isSecureContext,
		native: 'modelContext' in document,
		oldName: says(/navigator\s*\??\.\s*modelContext|modelContext['"]\s*in\s*navigator/) && !says(/document\s*\??\.\s*modelContext/),
		barred: foreign.find((frame) => !/\btools\b/.test(frame.allow))?.src,
	};
}`

// polyfillScript has to run in the page's own world, where a polyfill lives.
const polyfillScript = `[document.modelContext, navigator.modelContext].some(
	(api) => api && !String(api.registerTool).includes('[native code]'))`

// WhyNoTools returns the likeliest reason, with a hint, that the main tab has no tools.
func (c *Context) WhyNoTools(ctx context.Context) error {
	survey, doc, err := c.read(ctx, surveyScript)
	if err != nil {
		return problem.New("check that the page loads in a browser", "the page has no WebMCP tools, and cannot be examined: %w", err)
	}
	var loaded document
	c.update(func() { loaded = *doc })
	polyfill, err := c.Eval(ctx, polyfillScript)
	if err != nil {
		polyfill = value.Boolean(false)
	}
	none := func(hint, format string, args ...any) error {
		return problem.New(hint, "%s has no WebMCP tools%s", clip(loaded.url, 200), fmt.Sprintf(format, args...))
	}
	barred := clip(survey.Get("barred").Str(), 200)
	switch {
	case loaded.unreachable:
		return none(addressHint, ": it did not load")
	case !survey.Get("secure").IsTrue():
		return none("serve it over HTTPS, or from localhost", ": browsers offer WebMCP only to secure origins")
	case !survey.Get("native").IsTrue():
		return none(installHint, ": this browser (%s) does not offer it document.modelContext", c.browser.version)
	case polyfill.IsTrue():
		return none("load the polyfill only where document.modelContext is missing", ": a polyfill keeps them from the browser")
	case survey.Get("oldName").IsTrue():
		return none("register them with document.modelContext.registerTool", ": it uses navigator.modelContext, a name that the browser has dropped")
	case loaded.scriptError != "" && barred == "":
		return none("fix that error, which may have stopped the registration", ", and a script failed as it loaded: %s", clip(loaded.scriptError, 300))
	case barred != "":
		return none(`if the tools are in that frame, add allow="tools" to its <iframe>`, ", and its frame %s is not allowed to have any", barred)
	}
	return none("check the address, or register one with document.modelContext.registerTool; for tools behind a login, use --headed --profile DIR", "")
}
