package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"crosscheck/witness/escape"
	"crosscheck/witness/lint"
	"crosscheck/witness/problem"
)

// surveyScript looks at what the page cannot disguise, and at the text of its own scripts.
const surveyScript = `async () => {
	const own = (address) => URL.canParse(address, location) && new URL(address, location).origin === location.origin;
	const imported = performance.getEntriesByType('resource').map((entry) => entry.name).filter((name) => /\.m?js(\?|$)/.test(name));
	const addresses = [...new Set([...document.scripts].map((script) => script.src).concat(imported))].filter((src) => src && own(src));
	const sources = await Promise.all(addresses.slice(0, 60).map((address) =>
		fetch(address, {cache: 'force-cache', signal: AbortSignal.timeout(1000)}).then((r) => r.text(), () => '')));
	sources.push(...[...document.scripts].map((script) => script.text));
	const says = (pattern) => sources.some((source) => pattern.test(source));
	const foreign = [...document.querySelectorAll('iframe[src^=http], iframe[src^="//"]')].filter((frame) => !own(frame.src));
	return {
		secure: isSecureContext,
		tokens: [...document.querySelectorAll('meta[http-equiv=origin-trial i]')].slice(0, 100).map((meta) => meta.content),
		mentioned: says(/modelContext/),
		oldName: says(/navigator\s*\??\.\s*modelContext|modelContext['"]\s*in\s*navigator/),
		newName: says(/document\s*\??\.\s*modelContext/),
		barred: foreign.filter((frame) => !/\btools\b(?!\s+'none')/.test(frame.allow)).map((frame) => frame.src),
		forms: [...document.querySelectorAll('form[toolname]')].slice(0, 500).map((form) => ({
			name: form.getAttribute('toolname'),
			description: form.getAttribute('tooldescription'),
			secrets: [...form.querySelectorAll('[type=password], [autocomplete~=cc-number], [autocomplete~=cc-csc], [autocomplete~=one-time-code]')]
				.map((field) => field.name),
		})),
	};
}`

// polyfillScript has to run in the page's own world, where a polyfill lives.
const polyfillScript = `[document.modelContext, navigator.modelContext].some(
	(api) => api && !String(api.registerTool).includes('[native code]'))`

// diagnosis is what lint is told of a page, with what else may explain a lack of tools.
type diagnosis struct {
	lint.Page
	loaded document
}

func (c *Context) diagnose(ctx context.Context) (diagnosis, error) {
	survey, doc, err := c.read(ctx, surveyScript)
	if err != nil {
		return diagnosis{}, err
	}
	polyfill, _ := c.Eval(ctx, polyfillScript) // a page that makes this throw has shown no polyfill
	found := diagnosis{Page: lint.Page{
		Insecure: !survey.Get("secure").IsTrue(), Polyfill: polyfill.IsTrue(), Mentioned: survey.Get("mentioned").IsTrue(),
		OldName: survey.Get("oldName").IsTrue(), NewName: survey.Get("newName").IsTrue(),
	}}
	c.update(func() { found.loaded, found.TrialTokens = *doc, slices.Clone(c.top().trialTokens) })
	found.URL, found.Now, found.FailedScripts = found.loaded.url, time.Now(), c.FailedScripts()
	for _, token := range survey.Get("tokens").Items() {
		found.TrialTokens = append(found.TrialTokens, token.Str())
	}
	found.ScriptError = escape.ClipBytes(found.loaded.scriptError, 300)
	for _, frame := range survey.Get("barred").Items() {
		found.BarredFrames = append(found.BarredFrames, escape.ClipBytes(frame.Str(), 200))
	}
	for _, form := range survey.Get("forms").Items() {
		marked := lint.Form{Name: escape.ClipBytes(form.Get("name").Str(), 200), Description: form.Get("description").Str()}
		for _, field := range form.Get("secrets").Items() {
			marked.Secrets = append(marked.Secrets, field.Str())
		}
		found.Forms = append(found.Forms, marked)
	}
	found.Unlisted = c.Unlisted()
	for _, tool := range c.Tools() {
		found.Tools = append(found.Tools, tool.Tool)
	}
	return found, c.Err()
}

// trialTokensIn reads an Origin-Trial header: a list whose items may be quoted. The protocol joins repeats by line breaks.
func trialTokensIn(headers map[string]string) []string {
	for name, list := range headers {
		if strings.EqualFold(name, "Origin-Trial") {
			return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(",\"' \t\n", r) })
		}
	}
	return nil
}

// Survey returns the main tab's tools, and what can be seen of how it registers them.
func (c *Context) Survey(ctx context.Context) (lint.Page, error) {
	found, err := c.diagnose(ctx)
	if err == nil && found.loaded.unreachable {
		err = fmt.Errorf("%s did not load", escape.ClipBytes(found.loaded.url, 200))
	}
	return found.Page, err
}

// WhyNoTools returns the likeliest reason, with a hint, that the main tab has no tools.
func (c *Context) WhyNoTools(ctx context.Context) error {
	found, err := c.diagnose(ctx)
	if err != nil {
		return problem.New(fmt.Errorf("the page has no WebMCP tools, and cannot be examined: %w", err),
			"check that the page loads in a browser")
	}
	none := func(hint, format string, args ...any) error {
		return problem.New(fmt.Errorf("%s has no WebMCP tools%s%s", escape.ClipBytes(found.loaded.url, 200),
			fmt.Sprintf(format, args...), c.ScriptsNote()),
			hint)
	}
	switch {
	case found.loaded.unreachable:
		return none(addressHint, ": it did not load")
	case found.Unlisted != "":
		return none("make the tool smaller", ": %s", found.Unlisted)
	case found.Polyfill:
		return none("load the polyfill only where document.modelContext is missing", ": a polyfill keeps them from the browser")
	case len(found.FailedScripts) > 0 && strings.HasPrefix(found.FailedScripts[0], found.loaded.origin+"/"):
		return none(lint.ScriptFix, "")
	case found.ScriptError != "" && found.BarredFrames == nil:
		return none("fix that error, which may have stopped the registration", ", and a script failed as it loaded: %s",
			found.ScriptError)
	case found.BarredFrames != nil:
		return none(`if the tools are in that frame, add allow="tools" to its <iframe>`,
			", and its frame %s is not allowed to have any", found.BarredFrames[0])
	case found.Insecure:
		return none("serve it over HTTPS, or from localhost",
			", and its origin is not secure, which a page may check before it registers any")
	case found.OldName && !found.NewName:
		return none("check when it registers them; document.modelContext is the name to use",
			", though its scripts mention the old name navigator.modelContext")
	}
	return none("check the address, or register one with document.modelContext.registerTool; "+
		"for tools behind a login, save one with `crosscheck login URL` and pass --state, "+
		"or log in under a scenario's setup", "")
}
