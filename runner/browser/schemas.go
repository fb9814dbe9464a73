package browser

import (
	"context"
	"slices"

	"github.com/chromedp/cdproto/runtime"

	"crosscheck/witness/value"
)

// Chromium 156 announces a tool without its schema when that has a letter such as é. The page's own list of
// tools has it, so a document is asked about its tools that came with none.
const schemasScript = `document.modelContext.getTools().then((tools) => tools
	.filter((tool) => tool.inputSchema && (tool.window ?? window) === window)
	.map(({name, inputSchema}) => ({name, schema: typeof inputSchema === 'string' ? inputSchema : JSON.stringify(inputSchema)}))
	.filter(({schema}) => /[^\0-\x7f]/.test(schema)))`

// askForSchema marks r as incomplete until its document has been asked.
func (c *Context) askForSchema(r *registration) {
	r.doc.unasked = append(slices.DeleteFunc(r.doc.unasked, func(old *registration) bool { return !old.live() }), r)
	if !r.doc.asking {
		r.doc.asking = true
		go c.recoverSchemas(r.frame, r.doc)
	}
}

func (c *Context) recoverSchemas(f *frame, doc *document) {
	for more := true; more; {
		var asked []*registration
		_ = c.await(context.Background(), func() bool {
			asked = slices.Clone(doc.unasked)
			return f.doc != doc || f.steady() && !c.blocked(f.session.tab)
		})
		found := c.readSchemas(f, doc)
		c.update(func() {
			for _, r := range asked {
				c.restoreSchema(r, found)
			}
			doc.unasked = slices.DeleteFunc(doc.unasked, func(r *registration) bool { return slices.Contains(asked, r) })
			more = len(doc.unasked) > 0
			doc.asking = more
		})
	}
}

// readSchemas returns nothing for a document that does not answer, whose tools then stay as announced.
func (c *Context) readSchemas(f *frame, doc *document) []value.Value {
	ctx, cancel := context.WithTimeout(context.Background(), settleLimit)
	defer cancel()
	in, err := c.worldOf(ctx, f)
	if err != nil || in.doc != doc {
		return nil
	}
	found, _ := evaluate(ctx, in.session, runtime.EvaluateParams{Expression: schemasScript, UniqueContextID: in.unique})
	return found.Items()
}

func (c *Context) restoreSchema(r *registration, found []value.Value) {
	at := slices.Index(r.doc.tools, r)
	match := slices.IndexFunc(found, func(tool value.Value) bool { return tool.Get("name").Str() == r.Name })
	if at < 0 || match < 0 {
		return
	}
	// A call that was checked against no schema must not be sent, so this is a new registration.
	complete := c.newRegistration(r.frame, r.Tool, []byte(found[match].Get("schema").Str()))
	if complete == nil || !c.hasRoom(r.frame, 0, complete.bytes-r.bytes) {
		c.unregister(r.frame, r.Name)
		return
	}
	renewed := *r
	renewed.Schema, renewed.serial, renewed.bytes = complete.Schema, complete.serial, complete.bytes
	r.doc.tools[at] = &renewed
	c.toolsChanged()
}
