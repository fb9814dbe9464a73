package browser

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"crosscheck/witness/escape"
)

const maxScriptLoads = 2000

// scriptLoads is what became of the scripts that a document asked for.
type scriptLoads struct {
	// open has the addresses of those under way, by request.
	open map[string]string
	// failed and asHTML each give an address with the reason.
	failed, asHTML []string
}

func (c *Context) noteScript(event requestEvent) {
	f := c.frames[event.FrameID]
	if event.Type != "Script" || f == nil || len(f.doc.scripts.open) >= maxScriptLoads {
		return
	}
	if f.doc.scripts.open == nil {
		f.doc.scripts.open = map[string]string{}
	}
	f.doc.scripts.open[event.ID] = escape.ClipBytes(event.Request.URL, 200)
}

// followScript takes a request's response, or with ended its end.
func (c *Context) followScript(event progressEvent, ended bool) {
	for _, f := range c.frames {
		loads := &f.doc.scripts
		address, open := loads.open[event.ID]
		if !open {
			continue
		}
		note := func(list *[]string, why string) {
			if len(*list) < maxEffects {
				*list = appendNew(*list, fmt.Sprintf("%s (%s)", address, why))
			}
		}
		switch status := event.Response.Status; {
		case status >= http.StatusBadRequest:
			note(&loads.failed, strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status))))
			ended = true
		case event.Response.MimeType == "text/html":
			note(&loads.asHTML, "the server sent HTML")
		case event.Blocked != "" || event.CORS.Error != "":
			note(&loads.failed, "blocked: "+cmp.Or(event.CORS.Error, event.Blocked))
		case event.ErrorText != "" && !event.Canceled:
			note(&loads.failed, event.ErrorText)
		}
		if ended {
			delete(loads.open, event.ID)
		}
	}
}

// FailedScripts lists the scripts of the present documents that did not load, each with the reason.
func (c *Context) FailedScripts() (failed []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range c.frames {
		failed = append(failed, f.doc.scripts.failed...)
		// A classic script runs even if its server calls it HTML, so the label alone proves nothing.
		if len(f.doc.tools) == 0 || strings.Contains(f.doc.scriptError, "'<'") {
			failed = append(failed, f.doc.scripts.asHTML...)
		}
	}
	// The site's own come first, as the likelier to register tools.
	own := c.top().doc.origin + "/"
	order := func(script string) string { return fmt.Sprint(!strings.HasPrefix(script, own), script) }
	slices.SortFunc(failed, func(a, b string) int { return cmp.Compare(order(a), order(b)) })
	return slices.Compact(failed)
}

// ScriptsNote is a clause for the message about a missing tool. It is empty if all scripts have loaded.
func (c *Context) ScriptsNote() string {
	const named = 3
	switch failed := c.FailedScripts(); {
	case len(failed) == 0:
		return ""
	case len(failed) == 1:
		return ", and a script did not load: " + failed[0]
	default:
		return fmt.Sprintf(", and %d scripts did not load, such as %s", len(failed),
			strings.Join(failed[:min(named, len(failed))], ", "))
	}
}
