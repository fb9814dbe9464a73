package browser

import (
	"slices"
	"strconv"
	"strings"
)

// watchFormScript reports from our own world, where the page cannot see or change it, what happens to a waiting
// form. A script's form.submit() fires only formdata, as does reading the form, so that alone proves nothing.
const watchFormScript = `function () {
	const mark = Symbol.for('registration'), root = Node.prototype.getRootNode.call(this);
	if (!(mark in this)) {
		const report = (news) => ` + formBinding + `(this[mark] + ' ' + news);
		const listen = (type, hear) => (root.defaultView ?? root).addEventListener(type, (event) => event.isTrusted && hear(event.target === this), true);
		listen('submit', (mine) => mine && report('submitted'));
		listen('formdata', (mine) => report(mine ? 'read' : 'passed'));
	}
	this[mark] = %d;
}`

func (c *Context) onFormNews(payload string) {
	serial, news, _ := strings.Cut(payload, " ")
	for _, call := range slices.Backward(c.calls) {
		if call.answer == nil && strconv.FormatUint(call.tool.serial, 10) == serial {
			if call.lastRead = news == "read"; news == "submitted" {
				call.sawSubmit()
			}
			return
		}
	}
}

// sawFormLeave finds the call whose form has just been sent to a frame or a popup.
func (c *Context) sawFormLeave() {
	for _, call := range slices.Clone(c.calls) {
		if call.lastRead && call.answer == nil {
			call.sawSubmit()
		}
	}
	// A form that waits has spoken for itself above, and it may be another that left.
	if call := c.currentCall(); call != nil && call.tool.Form && !call.announced {
		call.submitted = true
	}
}

// sawSubmit notes that the call's form was submitted by a person, a click or a script.
func (i *Invocation) sawSubmit() {
	if i.submitted {
		return
	}
	i.submitted = true
	switch current := i.context.currentCall(); {
	case current.click:
		current.handedTo = i
		i.resume()
	case current.settled || current == i || current.announced && !current.submitted:
		i.resume()
	}
}

// resume makes what follows this call's doing, whatever was called while it waited.
func (i *Invocation) resume() {
	c := i.context
	i.settled, i.answered, i.effects.toolsAfter, c.marked = false, false, nil, i
	c.calls = append(slices.DeleteFunc(c.calls, func(other *Invocation) bool { return other == i }), i)
}
