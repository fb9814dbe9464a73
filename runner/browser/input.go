package browser

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/input"

	"crosscheck/runner/wake"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

const elementPoll = 25 * time.Millisecond

// Each script gives {wait: why} while the element is not ready, and {error: why} when it never will be.
var (
	pickScript = `const matches = (` + findJS + `).findInFrames(selector);
		if (!matches) return {invalid: true};
		const element = matches.find((match) => match.checkVisibility({visibilityProperty: true})) ?? matches[0];
		if (!element) return {wait: 'nothing matches it'};
		if (element.matches(':disabled')) return {wait: 'it is disabled'};`

	// A value set from our own world passes React's tracker by, so React sees the input event as a change.
	fillScript = `(selector, text) => {` + pickScript + `
		if (element.localName === 'input' && ['checkbox', 'radio'].includes(element.type)) {
			const wanted = !['', 'false', 'off', 'no', '0'].includes(text.toLowerCase());
			if (element.checked !== wanted) element.click();
			return {};
		}
		element.focus();
		if (element.localName === 'select') {
			const options = [...element.options];
			const option = options.find((o) => o.value === text) ?? options.find((o) => o.label.trim() === text);
			if (!option) return {wait: 'it has no such option'};
			option.selected = true;
		} else if (['input', 'textarea'].includes(element.localName)) {
			if (element.readOnly) return {wait: 'it is read-only'};
			if (element.type === 'file') return {error: 'it takes a file'};
			element.value = text;
			if (text.trim() && !element.value) return {error: 'the text is not a valid ' + element.type};
		} else if (element.isContentEditable) {
			element.ownerDocument.getSelection().selectAllChildren(element);
			element.ownerDocument.execCommand('insertText', false, text);
			return {};
		} else {
			return {error: 'it is a <' + element.localName + '>, not a field'};
		}
		element.dispatchEvent(new InputEvent('input', {bubbles: true, composed: true, inputType: 'insertText'}));
		element.dispatchEvent(new Event('change', {bubbles: true}));
		return {};
	}`

	aimScript = `(selector) => {` + pickScript + `
		element.scrollIntoView({block: 'center', inline: 'center', behavior: 'instant'});
		const box = [...element.getClientRects()].find((rect) => rect.width && rect.height);
		if (!box) return {wait: 'it is not visible'};
		let x = box.x + box.width / 2, y = box.y + box.height / 2;
		const hit = element.getRootNode().elementFromPoint(x, y);
		if (!element.contains(hit) && hit?.closest('label')?.control !== element) return {wait: 'something covers it'};
		for (let view = element.ownerDocument.defaultView; view.frameElement; view = view.parent) {
			const outer = view.frameElement.getBoundingClientRect();
			x += outer.x + view.frameElement.clientLeft;
			y += outer.y + view.frameElement.clientTop;
		}
		return {x: Math.round(x), y: Math.round(y)};
	}`
)

// onElement runs a script until its element is ready.
func (c *Context) onElement(ctx context.Context, verb, script, selector string, args ...value.Value) (value.Value, error) {
	const hint = "check the selector against the page, for instance with --headed"
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	why := "the page did not answer"
	for {
		result, err := c.readSite(ctx, script, append([]value.Value{value.Text(selector)}, args...)...)
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			return result, problem.New(hint, "cannot %s %q: %s", verb, selector, why)
		case err != nil:
			return result, fmt.Errorf("cannot %s %q: %w", verb, selector, err)
		case result.Get("invalid").IsTrue():
			return result, badSelector(selector)
		case !result.Get("error").IsZero():
			return result, problem.New(hint, "cannot %s %q: %s", verb, selector, result.Get("error").Str())
		case result.Get("wait").IsZero():
			return result, nil
		}
		why = result.Get("wait").Str()
		// The next read reports the end of ctx.
		wake.Sleep(ctx, elementPoll)
	}
}

// Fill waits for a field and gives it a value: text, a select's option by value or label, or "true" or "false".
func (c *Context) Fill(ctx context.Context, selector, text string) error {
	if err := c.learnFilled(ctx, selector, text); err != nil {
		return err
	}
	_, err := c.onElement(ctx, "fill", fillScript, selector, value.Text(text))
	return err
}

// Click waits for an element, clicks it with the mouse, and then settles as a call does.
func (c *Context) Click(ctx context.Context, selector string) error {
	aim, err := c.onElement(ctx, "click", aimScript, selector)
	if err != nil {
		return err
	}
	point, err := decode[struct {
		X float64 `json:"x"`
		Y float64 `json:"y"`
	}]([]byte(aim.String()))
	if err != nil {
		return err
	}
	var click *Invocation
	c.update(func() {
		click = c.newCall(&registration{frame: c.top(), doc: c.top().doc})
		click.click = true
		click.finish(Answer{})
		c.begin(click, "")
	})
	defer click.Release()
	for _, event := range []input.DispatchMouseEventParams{
		{Type: "mouseMoved"},
		{Type: "mousePressed", Button: "left", Buttons: 1, ClickCount: 1},
		{Type: "mouseReleased", Button: "left", ClickCount: 1},
	} {
		event.X, event.Y = point.X, point.Y
		if _, err := command(ctx, c.main, input.DispatchMouseEvent, event); err != nil {
			return fmt.Errorf("cannot click %q: %w", selector, err)
		}
	}
	click.Settle(ctx)
	var submitted *Invocation
	if c.update(func() { submitted = click.handedTo }); submitted != nil {
		submitted.Settle(ctx)
	}
	return nil
}
