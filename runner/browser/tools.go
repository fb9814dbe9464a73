package browser

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/chromedp/cdproto/cdp"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

const (
	maxTools = 500
	// A tool whose description and schema together are larger is not listed.
	maxToolBytes = 1 << 20
	// The whole list is recorded each time that it changes.
	maxListBytes = 8 << 20
)

// Tool is one registration of a page's tool.
type Tool struct {
	witness.Tool
	// Registration differs whenever the tool has been registered again, or its page reloaded.
	Registration uint64
	at           *registration
}

// registration is a tool in one document, under the page's own name for it.
type registration struct {
	witness.Tool
	serial uint64
	bytes  int
	frame  *frame
	doc    *document
	via    route
	// id is the route's own, where it has one.
	id string
	// form is the node of a form tool.
	form cdp.BackendNodeID
}

// newRegistration returns nil for a tool that is too large, or whose schema cannot be read.
func (c *Context) newRegistration(f *frame, tool witness.Tool, schema []byte) *registration {
	size := len(tool.Name) + len(tool.Description) + len(schema)
	if size > maxToolBytes {
		c.leaveOut(f, fmt.Sprintf("a tool is not listed, because its name, description and schema are larger than %d MB",
			maxToolBytes>>20))
		return nil
	}
	parsed, err := value.Parse(schema)
	if err != nil && len(schema) > 0 {
		c.leaveOut(f, fmt.Sprintf("a tool is not listed, because its schema is not JSON or is more than %d levels deep",
			value.MaxDepth))
		return nil
	}
	tool.Schema, tool.Origin = parsed, f.doc.origin
	return &registration{Tool: tool, serial: serials.Add(1), bytes: size, frame: f, doc: f.doc}
}

func (r *registration) live() bool { return slices.Contains(r.doc.tools, r) }

func (c *Context) register(r *registration) {
	c.unregister(r.frame, r.Name)
	if c.hasRoom(r.frame, 1, r.bytes) {
		r.doc.tools = append(r.doc.tools, r)
		c.toolsChanged()
	}
}

// hasRoom reports whether the list can grow by so many tools and bytes. If not, it notes that one of in's is left out.
func (c *Context) hasRoom(in *frame, count, size int) bool {
	for _, f := range c.frames {
		count += len(f.doc.tools)
		for _, other := range f.doc.tools {
			size += other.bytes
		}
	}
	switch {
	case count > maxTools:
		c.leaveOut(in, fmt.Sprintf("the page has more than %d tools, and the later ones are not listed", maxTools))
	case size > maxListBytes:
		c.leaveOut(in,
			fmt.Sprintf("the page's tools are larger than %d MB in all, and the later ones are not listed", maxListBytes>>20))
	default:
		return true
	}
	return false
}

func (c *Context) leaveOut(f *frame, reason string) {
	f.doc.unlisted = cmp.Or(f.doc.unlisted, reason)
	c.tellOnce(ToolsUnlisted{reason})
}

// Unlisted says why Tools leaves out some tools of the present documents, or is empty.
func (c *Context) Unlisted() (reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range c.frames {
		reason = max(reason, f.doc.unlisted)
	}
	return reason
}

func (c *Context) unregister(f *frame, name string) {
	if i := slices.IndexFunc(f.doc.tools, func(r *registration) bool { return r.Name == name }); i >= 0 {
		f.doc.tools = slices.Delete(f.doc.tools, i, i+1)
		c.toolsChanged()
	}
}

func (c *Context) toolsChanged() {
	c.listing = nil
	if !c.toolNews.Swap(true) {
		c.events.push(ToolsChanged{})
	}
}

// Tools lists the tools of all frames and popups, the main tab's top frame first. Where documents share a
// name, the later ones get "name#2" and so on.
func (c *Context) Tools() []Tool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.tools())
}

// tools returns a list that is never changed afterwards.
func (c *Context) tools() []Tool {
	if c.listing != nil || c.err != nil {
		return c.listing
	}
	c.listing = []Tool{}
	taken := map[string]bool{}
	// The main tab's top frame is the oldest.
	for _, f := range slices.SortedFunc(maps.Values(c.frames), func(a, b *frame) int {
		return cmp.Compare(a.serial, b.serial)
	}) {
		if f.doc.permit == checking {
			continue
		}
		for _, r := range f.doc.tools {
			tool := Tool{Tool: r.Tool, Registration: r.serial, at: r}
			for n := 2; taken[tool.Name]; n++ {
				tool.Name = fmt.Sprintf("%s#%d", r.Name, n)
			}
			taken[tool.Name] = true
			c.listing = append(c.listing, tool)
		}
	}
	return c.listing
}

// WaitTool waits for the tool of that name, or with "" for any, in a document that is neither parsing nor leaving.
func (c *Context) WaitTool(ctx context.Context, name string) (Tool, error) {
	var found Tool
	err := c.await(ctx, func() bool {
		for _, tool := range c.tools() {
			// While its tab still parses, a frame's tool may yet lose its name to the top frame.
			if (name == "" || tool.Name == name) && tool.at.frame.steady() && !c.top().doc.parsing &&
				!slices.Contains(tool.at.doc.unasked, tool.at) {
				found = tool
				return true
			}
		}
		return false
	})
	return found, err
}
