package browser

import (
	"embed"
	"fmt"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/webmcp"

	"crosscheck/witness"
)

// The names of what we put in a page. None is a secret, and nothing rests on a page not knowing them.
const (
	inPageURL   = "crosscheck:webmcp"
	shimBinding = "__crosscheckSend"
	shimGlobal  = "__crosscheckShim"
	// These are in our own world only.
	formBinding    = "__crosscheckForm"
	watcherBinding = "__crosscheckWatch"
)

var (
	//go:embed inpage/*.js
	scripts embed.FS
	// pageJS runs in the page's own world, and watcherJS in ours.
	pageJS    = joinScripts("thrown", "forms", "shim", "asking", "older", "traces", "answers", "hold", "idle", "work", "start")
	watcherJS = joinScripts("tree", "fields", "stored", "compare", "watch")
)

func joinScripts(names ...string) (source string) {
	for _, name := range names {
		text, err := scripts.ReadFile("inpage/" + name + ".js")
		if err != nil {
			panic(err)
		}
		source += string(text)
	}
	return source
}

// watcherSource is an expression that starts to watch the document of a frame.
func watcherSource(of cdp.FrameID) string {
	return fmt.Sprintf("(() => {'use strict';\n%sreturn watchPage((words) => %s('%s ' + words))})()",
		watcherJS, watcherBinding, of)
}

// watchTools starts to list the tools of a session that has not run yet. A browser with WebMCP needs the shim
// too, for documents on plain HTTP.
func (c *Context) watchTools(s *session) {
	if c.browser.hasDomain {
		post(s, webmcp.Enable, cdp.Empty{})
	}
	post(s, runtime.AddBinding, runtime.AddBindingParams{Name: shimBinding})
	post(s, runtime.AddBinding, runtime.AddBindingParams{Name: formBinding, ExecutionContextName: worldName})
	post(s, runtime.AddBinding, runtime.AddBindingParams{Name: watcherBinding, ExecutionContextName: worldName})
	source := fmt.Sprintf("(() => {'use strict';\n%sstart(%q, %q, %t)})()\n//# sourceURL=%s",
		pageJS, shimBinding, shimGlobal, c.browser.hasDomain, inPageURL)
	post(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: source})
}

type bindingEvent struct {
	Name    string                     `json:"name"`
	Payload string                     `json:"payload"`
	World   runtime.ExecutionContextID `json:"executionContextId"`
}

func (c *Context) onBinding(s *session, event bindingEvent) {
	if event.Name == formBinding {
		c.onFormNews(event.Payload)
	} else if event.Name == watcherBinding {
		c.onWatcherMessage(event.Payload)
	} else if f := c.frameOfWorld(s, event.World); f != nil && event.Name == shimBinding {
		c.onShimPayload(f, event.Payload)
	}
}

// frameOfWorld returns the frame whose page has that world. The browser says which world spoke, so no page can
// speak for another.
func (c *Context) frameOfWorld(s *session, id runtime.ExecutionContextID) *frame {
	for _, f := range c.frames {
		if f.session == s && f.pageWorld.session == s && f.pageWorld.id == id {
			return f
		}
	}
	return nil
}

func (f callFrame) ours() bool { return f.URL == inPageURL }

// registeredBy takes from the stack of a registration the page's code that made it, and under which name.
func (r *registration) registeredBy(s *stack) {
	if s == nil {
		return
	}
	for _, frame := range s.Frames {
		switch {
		case frame.ours() && frame.Function == "viaLegacy":
			r.Route = witness.RouteLegacy
		case frame.ours() && frame.Function == "viaPolyfill":
			r.Route = witness.RoutePolyfill
		}
	}
	if slices.ContainsFunc(s.Frames, func(frame callFrame) bool { return !frame.ours() }) {
		r.doc.entries.learn(s.trace().entry)
	}
}
