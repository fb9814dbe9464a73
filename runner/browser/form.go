package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"crosscheck/runner/engine/wake"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// A page's own handler may submit the form in a task that follows the filling in.
const selfSubmitGrace = 30 * time.Millisecond

// A control named "action" or "elements" hides the form's own property, so these go through the prototypes.
const (
	formFieldsScript = `function () {
		const own = (name) => Reflect.get(HTMLFormElement.prototype, name, this);
		const submitter = ` + submitterScript + `;
		const fields = new Map();
		for (const [name, entry] of new FormData(this, submitter)) {
			const text = typeof entry === 'string' ? entry : entry.name;
			fields.set(name, fields.has(name) ? [fields.get(name), text].flat() : text);
		}
		return JSON.stringify({
			action: submitter?.hasAttribute('formaction') ? submitter.formAction : own('action'),
			method: (submitter?.formMethod || own('method')).toUpperCase(),
			fields: Object.fromEntries(fields),
		});
	}`
	obstacleScript = `function () {
		const own = (name) => Reflect.get(HTMLFormElement.prototype, name, this);
		const submitter = ` + submitterScript + `;
		if (!Reflect.get(Node.prototype, 'isConnected', this)) return 'it is no longer on the page';
		if (submitter?.disabled) return 'its submit button is disabled';
		const checked = !own('noValidate') && !submitter?.formNoValidate;
		const bad = checked && [...own('elements')].find((control) => control.willValidate && !control.validity.valid);
		if (bad) return 'the field ' + (bad.name || bad.id || bad.type) + ' is invalid (' + bad.validationMessage + ')';
		return '';
	}`
	submitFormScript = `function () {
		const own = (name) => Reflect.get(HTMLFormElement.prototype, name, this);
		const submitter = ` + submitterScript + `;
		submitter ? submitter.click() : HTMLFormElement.prototype.requestSubmit.call(this);
	}`
	submitterScript = `[...own('elements')].find((control) => control.type === 'submit')`
)

var errNoForm = errors.New("the call's form is not on the page")

// refusedArguments tells the browser's check of a form's arguments from a failure after the form was submitted.
func refusedArguments(errorText string) bool {
	return slices.ContainsFunc([]string{"Input ", "Invalid ", "Form validation failed", "No submit button", "JSON input"},
		func(start string) bool { return strings.HasPrefix(errorText, start) })
}

// resolveForm returns the id of a form tool's element in our own world.
func (c *Context) resolveForm(ctx context.Context, r *registration, form cdp.BackendNodeID) (string, error) {
	in, err := c.worldOf(ctx, r.frame)
	if err != nil {
		return "", err
	}
	if in.doc != r.doc || form == 0 {
		return "", errNoForm
	}
	resolved, err := command(ctx, in.session, returning[struct {
		Object remoteObject `json:"object"`
	}](dom.ResolveNode), dom.ResolveNodeParams{BackendNodeID: form, ExecutionContextID: in.id})
	return resolved.Object.ID, err
}

func (c *Context) watchForm(ctx context.Context, r *registration) (cdp.BackendNodeID, error) {
	form, err := r.via.formNode(ctx, r)
	if err != nil {
		return 0, err
	}
	object, err := c.resolveForm(ctx, r, form)
	if err != nil {
		return form, err
	}
	var s *session
	c.update(func() { s = r.frame.session })
	_, err = callOn(ctx, s, object, fmt.Sprintf(watchFormScript, r.serial))
	return form, err
}

func callOn(ctx context.Context, s *session, object, function string) (value.Value, error) {
	result, err := command(ctx, s, returning[evaluation](runtime.CallFunctionOn), runtime.CallFunctionOnParams{
		ObjectID: runtime.RemoteObjectID(object), FunctionDeclaration: function, ReturnByValue: new(true),
	})
	if err != nil {
		return value.Value{}, err
	}
	return result.value()
}

// awaitsSubmit reports, once, that the call has filled in a form which nothing has submitted.
func (i *Invocation) awaitsSubmit(ctx context.Context) bool {
	if !i.tool.Form || i.tool.Hints.Autosubmit {
		return false
	}
	waiting := false
	check := func() { waiting = i.answer == nil && i.left == nil && !i.submitted && !i.announced }
	if i.context.update(check); !waiting || !wake.Sleep(ctx, selfSubmitGrace) {
		return false
	}
	// Behind this, news of a submit, or of a refusal of the arguments, has arrived.
	if _ = barrier(ctx, i.session); ctx.Err() != nil {
		return false
	}
	i.context.update(func() {
		check()
		i.announced = true
	})
	return waiting
}

// FormFields returns what submitting the call's form now would send, as {action, method, fields}.
func (i *Invocation) FormFields(ctx context.Context) (value.Value, error) {
	object, err := i.context.resolveForm(ctx, i.tool, i.formNode)
	if err != nil {
		return value.Value{}, err
	}
	text, err := callOn(ctx, i.session, object, formFieldsScript)
	i.context.update(func() { i.lastRead = false })
	if err != nil {
		return value.Value{}, err
	}
	return value.Parse([]byte(text.Str()))
}

// SubmitForm presses the submit button of the call's form. Wait then gives the answer. After an error, the
// button has not been pressed.
func (i *Invocation) SubmitForm(ctx context.Context) error {
	c := i.context
	object, err := c.resolveForm(ctx, i.tool, i.formNode)
	if err != nil {
		return err
	}
	obstacle, err := callOn(ctx, i.session, object, obstacleScript)
	if err != nil {
		return err
	}
	if obstacle.Str() != "" {
		return problem.New(fmt.Errorf("the form cannot be submitted: %s", escape.ClipBytes(obstacle.Str(), maxText)),
			"call the tool again with arguments that the form accepts")
	}
	c.mark(ctx, i, false)
	c.update(func() {
		if i.answer != nil || i.submitted {
			err = errors.New("the form's call no longer waits for a submit")
			return
		}
		i.submitted = true
		i.resume()
		// The page's handler may block on a dialog, so this is not waited for.
		post(i.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
			ObjectID: runtime.RemoteObjectID(object), FunctionDeclaration: submitFormScript, UserGesture: new(true),
		})
	})
	return err
}
