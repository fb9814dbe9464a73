package browser

import (
	"context"

	"github.com/chromedp/cdproto/page"

	"crosscheck/witness/escape"
	"crosscheck/witness/lint"
)

// attemptsScript notes each call of registerTool and passes its outcome on. A Proxy still looks native to the page.
const attemptsScript = `(() => {
	const api = document.modelContext && Object.getPrototypeOf(document.modelContext);
	if (window !== top || !api?.registerTool) return;
	const attempts = window[Symbol.for('crosscheck.attempts')] = [];
	// The error of a script that has just registered a tool comes before any microtask.
	let recent;
	addEventListener('error', () => recent && (recent.interrupted = true));
	api.registerTool = new Proxy(api.registerTool, {apply(register, context, args) {
		const {name, description, annotations, inputSchema} = args[0] ?? {};
		const attempt = {name: String(name ?? ''), description: String(description ?? ''), annotated: Object.keys(annotations ?? {}).length > 0};
		attempt.listSchema = Array.isArray(inputSchema);
		attempt.falseTexts = Object.keys(annotations ?? {}).filter((hint) => /^false$/i.test(annotations[hint]) && typeof annotations[hint] === 'string').join(', ');
		recent = attempt;
		queueMicrotask(() => recent = undefined);
		if (attempts.length < 1000) attempts.push(attempt);
		const refused = (error) => {
			if (!args[1]?.signal?.aborted) attempt.refusal = String(error);
			throw error;
		};
		try {
			return Reflect.apply(register, context, args)?.catch?.(refused);
		} catch (error) {
			refused(error);
		}
	}});
})()`

// RecordAttempts has the main tab's later documents note their calls of registerTool. The protocol says nothing
// of a tool that the browser refuses.
func (c *Context) RecordAttempts(ctx context.Context) error {
	_, err := command(ctx, c.main, page.AddScriptToEvaluateOnNewDocument,
		page.AddScriptToEvaluateOnNewDocumentParams{Source: attemptsScript})
	return err
}

// Attempts returns what the main tab's document has noted since RecordAttempts.
func (c *Context) Attempts(ctx context.Context) ([]lint.Attempt, error) {
	noted, err := c.Eval(ctx, `window[Symbol.for('crosscheck.attempts')]`)
	var attempts []lint.Attempt
	for _, attempt := range noted.Items() {
		attempts = append(attempts, lint.Attempt{
			Name: escape.ClipBytes(attempt.Get("name").Str(), 200), Description: attempt.Get("description").Str(),
			Annotated: attempt.Get("annotated").IsTrue(), Refusal: escape.ClipBytes(attempt.Get("refusal").Str(), 300),
			ListSchema: attempt.Get("listSchema").IsTrue(), Interrupted: attempt.Get("interrupted").IsTrue(),
			FalseTexts: escape.ClipBytes(attempt.Get("falseTexts").Str(), 200),
		})
	}
	return attempts, err
}
