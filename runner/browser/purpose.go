package browser

import (
	"maps"
	"net/http"
	"regexp"
	"slices"

	"crosscheck/witness"
)

// A write that has failed this often is not waited for again.
const mostTries = 20

var credentialHeader = regexp.MustCompile(`(?i)^authorization$|api-?key|token`)

// classify tells a tool's own write from a report about the visit, as far as the request shows that.
func (r *request) classify(headers map[string]string, withoutAnswer bool) {
	if !r.Writes() || r.navigation {
		return
	}
	surely, maybe := witness.NamesAnalytics(r.URL, r.call.tool.Tool)
	// Another site's API mostly takes a credential.
	anonymous := r.ThirdParty && r.Method == http.MethodPost && !slices.ContainsFunc(slices.Collect(maps.Keys(headers)),
		credentialHeader.MatchString)
	r.Analytics = surely || anonymous && (withoutAnswer || maybe)
	r.MaybeAnalytics = !r.Analytics && (maybe || anonymous)
}

// failedBefore returns a call's last write to an address, if it has failed.
func (c *Context) failedBefore(method, address string) *request {
	for _, call := range slices.Backward(c.calls) {
		for _, r := range slices.Backward(call.effects.requests) {
			if r.Method != method || r.address != address {
				continue
			}
			if r.sure && r.IsToolWrite() && r.Failed() {
				return r
			}
			return nil
		}
	}
	return nil
}

// mayBeRetried reports whether r is the latest of a series of failed tries.
func (r *request) mayBeRetried() bool {
	return r.tries > 0 && r.tries < mostTries && !r.retried && r.Failed()
}

// isShowing reports whether a document is in its frame, and is not being left.
func (c *Context) isShowing(doc *document) bool {
	for _, f := range c.frames {
		if f.doc == doc {
			return !f.leaving()
		}
	}
	return false
}
