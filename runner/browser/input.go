package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"crosscheck/runner/engine/wake"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

const elementPoll = 25 * time.Millisecond

// Each script gives {wait: why} while the element is not ready, and {error: why} when it never will be.
var (
	pickScript = `const matches = (` + findJS + `).findInFrames(selector);
		if (!matches) return {invalid: true};
		const element = matches.find((match) => match.checkVisibility({visibilityProperty: true})) ?? matches[0];
		if (!element) return {missing: true};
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

// tabsToActIn lists the tabs' top frames as a person would find them: a popup that was asked for lies over the main tab.
func (c *Context) tabsToActIn() []*frame {
	c.mu.Lock()
	defer c.mu.Unlock()
	top := c.top()
	var over, under []*frame
	for _, f := range slices.SortedFunc(maps.Values(c.frames), func(a, b *frame) int {
		return cmp.Compare(b.serial, a.serial)
	}) {
		switch {
		case f == top || f.session.tab != f.session || f.id != cdp.FrameID(f.session.target):
		case f.prompted && f.serial > top.doc.serial:
			over = append(over, f)
		default:
			under = append(under, f)
		}
	}
	return slices.Concat(over, []*frame{top}, under)
}

// tryElement runs a script in the first tab that has a match for its selector.
func (c *Context) tryElement(ctx context.Context, expression string) (result value.Value, at *frame, err error) {
	top := c.topFrame()
	for _, at = range c.tabsToActIn() {
		_, err := c.readDocument(ctx, at, at == top, func(ctx context.Context, f *frame, in world) (_ bool, err error) {
			c.awaitStartup(ctx, f, in)
			result, err = in.evaluate(ctx, expression)
			return true, err
		})
		switch {
		case err != nil && (at == top || ctx.Err() != nil):
			return result, at, err
		case err != nil:
			// A popup may close at any time.
		case !result.Get("missing").IsTrue():
			return result, at, nil
		}
	}
	return value.ObjectOf(value.Field("wait", value.Text("nothing matches it"))), nil, nil
}

// onElement runs a script until its element is ready, and returns the top frame of the element's tab.
func (c *Context) onElement(ctx context.Context, verb, script, selector string,
	args ...value.Value) (value.Value, *frame, error) {
	const hint = "check the selector against the page, for instance with --headed"
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	expression := fmt.Sprintf("(%s)(...%s)", script, value.ListOf(append([]value.Value{value.Text(selector)}, args...)...))
	why := "the page did not answer"
	for {
		result, at, err := c.tryElement(ctx, expression)
		switch {
		case errors.Is(err, errBlocked) && ctx.Err() == nil:
			why = err.Error()
		case err != nil && ctx.Err() != nil:
			return result, at, problem.New(fmt.Errorf("cannot %s %q: %s", verb, selector, why), hint)
		case err != nil:
			return result, at, fmt.Errorf("cannot %s %q: %w", verb, selector, err)
		case result.Get("invalid").IsTrue():
			return result, at, badSelector(selector)
		case !result.Get("error").IsZero():
			return result, at, problem.New(fmt.Errorf("cannot %s %q: %s", verb, selector, result.Get("error").Str()),
				hint)
		case result.Get("wait").IsZero():
			return result, at, nil
		default:
			why = result.Get("wait").Str()
		}
		// The next read reports the end of ctx.
		wake.Sleep(ctx, elementPoll)
	}
}

// Fill waits for a field and gives it a value: text, a select's option by value or label, or "true" or "false".
func (c *Context) Fill(ctx context.Context, selector, text string) error {
	if err := c.learnFilled(ctx, selector, text); err != nil {
		return err
	}
	_, _, err := c.onElement(ctx, "fill", fillScript, selector, value.Text(text))
	return err
}

// Click waits for an element, clicks it with the mouse, and then settles as a call does.
func (c *Context) Click(ctx context.Context, selector string) error {
	aim, at, err := c.onElement(ctx, "click", aimScript, selector)
	if err != nil {
		return err
	}
	var click *Invocation
	c.update(func() {
		click = c.newCall(&registration{frame: at, doc: at.doc})
		click.click = true
		click.finish(Answer{})
		c.begin(click, "")
	})
	defer click.Release()
	if err := c.press(ctx, at, aim); err != nil {
		return fmt.Errorf("cannot click %q: %w", selector, err)
	}
	click.Settle(ctx)
	var submitted *Invocation
	if c.update(func() { submitted = click.handedTo }); submitted != nil {
		submitted.Settle(ctx)
	}
	return nil
}

// ClickInCall is Click for a call that waits. What follows from the click is that call's doing.
func (c *Context) ClickInCall(ctx context.Context, selector string) error {
	aim, at, err := c.onElement(ctx, "click", aimScript, selector)
	if err != nil {
		return err
	}
	if err := c.press(ctx, at, aim); err != nil {
		return fmt.Errorf("cannot click %q: %w", selector, err)
	}
	return nil
}

// press clicks the point that aimScript gave, in the tab whose top frame is at.
func (c *Context) press(ctx context.Context, at *frame, aim value.Value) error {
	point, err := decode[struct {
		X float64 `json:"x"`
		Y float64 `json:"y"`
	}]([]byte(aim.String()))
	if err != nil {
		return err
	}
	var tab *session
	c.update(func() { tab = at.session })
	for _, event := range []input.DispatchMouseEventParams{
		{Type: "mouseMoved"},
		{Type: "mousePressed", Button: "left", Buttons: 1, ClickCount: 1},
		{Type: "mouseReleased", Button: "left", ClickCount: 1},
	} {
		event.X, event.Y = point.X, point.Y
		if _, err := command(ctx, tab, input.DispatchMouseEvent, event); err != nil {
			// A popup's button often closes it before the browser has answered.
			if event.Button != "" && tab != c.main && c.awaitClosed(ctx, at) {
				return nil
			}
			return err
		}
	}
	return nil
}

func (c *Context) awaitClosed(ctx context.Context, popup *frame) bool {
	ctx, cancel := context.WithTimeout(ctx, frameLoadLimit)
	defer cancel()
	return c.await(ctx, func() bool { return c.frames[popup.id] != popup }) == nil
}
