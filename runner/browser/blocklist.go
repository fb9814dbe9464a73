package browser

import (
	"context"
	"regexp"
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

const maxBlocked = 1_000

// Outgoing is a request that is about to leave.
type Outgoing struct {
	Method, URL string
	// Writes is set for every method but GET, HEAD and OPTIONS, unless the body is a GraphQL query.
	Writes bool
	// OpensPage is set, for a Blocklist, where the answer would be the main tab's document.
	OpensPage bool
	// Navigates is set for the page of a tab or popup, and not for that of a frame.
	Navigates bool
}

// Blocklist is the record of what Block has kept from leaving.
type Blocklist struct {
	context *Context
	matches func(Outgoing) bool
	blocked []Outgoing
}

// Block keeps matching requests from leaving, each hop of a redirect included, in place of any earlier Block.
// matches runs under the Context's lock. Sockets pass unasked: only a network policy seals a Context.
func (c *Context) Block(ctx context.Context, matches func(Outgoing) bool) (*Blocklist, error) {
	list := &Blocklist{context: c, matches: matches}
	return list, c.meddle(ctx, func() { c.meddling.blocklist = list })
}

// Blocked lists the first thousand requests that were kept from leaving.
func (b *Blocklist) Blocked() []Outgoing {
	b.context.mu.Lock()
	defer b.context.mu.Unlock()
	return slices.Clone(b.blocked)
}

func (b *Blocklist) stops(p paused) bool {
	if b == nil {
		return false
	}
	// A preflight stands for the request that follows it.
	preflight := p.isPreflight()
	if preflight {
		p.Request.Method = p.header().Get("Access-Control-Request-Method")
	}
	request := p.outgoing()
	request.OpensPage = p.Type == "Document" && p.FrameID == b.context.top().id
	if !b.matches(request) {
		return false
	}
	if !preflight && len(b.blocked) < maxBlocked {
		request.URL = clip(request.URL, maxText)
		b.blocked = append(b.blocked, request)
	}
	return true
}

func (p paused) outgoing() Outgoing {
	writes := witness.Request{Method: p.Request.Method}.Writes() && !p.isGraphQLQuery()
	navigates := p.Type == "Document" && p.session.tab != nil && string(p.FrameID) == string(p.session.tab.target)
	return Outgoing{Method: p.Request.Method, URL: p.Request.URL, Writes: writes, Navigates: navigates}
}

var (
	graphQLRead     = regexp.MustCompile(`^(\s|#.*)*((query|fragment)\b[^{]*)?\{\s*[A-Za-z_.#]`)
	graphQLMutation = regexp.MustCompile(`(^|\})(\s|#.*)*mutation\b`)
)

func (p paused) isGraphQLQuery() bool {
	var body []byte
	for _, part := range p.Request.Body {
		body = append(body, part.Bytes...)
	}
	return isGraphQLQuery(body)
}

// isGraphQLQuery is false for a batch with a mutation in it, and for a persisted operation, which could be either.
func isGraphQLQuery(body []byte) bool {
	parsed, err := value.Parse(body)
	if err != nil {
		return false
	}
	operations := parsed.Items()
	if len(operations) == 0 {
		operations = []value.Value{parsed}
	}
	return !slices.ContainsFunc(operations, func(operation value.Value) bool {
		text := operation.Get("query").Str()
		return !graphQLRead.MatchString(text) || graphQLMutation.MatchString(text)
	})
}
