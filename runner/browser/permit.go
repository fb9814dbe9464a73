package browser

import (
	"context"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
)

// permit says whether a document may have tools. The browser decides that for its own WebMCP, and we for the shim.
type permit int

const (
	unchecked permit = iota
	checking
	permitted
	barred
)

// crossing is a frame whose origin is not its parent's.
type crossing struct {
	frame  cdp.FrameID
	origin string
	parent *session
}

// checkPermit finds out, once, whether each <iframe> between f's document and another origin allows tools.
func (c *Context) checkPermit(f *frame) {
	doc := f.doc
	if doc.permit != unchecked {
		return
	}
	var crossings []crossing
	top := f
	for ; top.parent != nil; top = top.parent {
		if top.doc.origin != top.parent.doc.origin {
			crossings = append(crossings, crossing{top.id, top.doc.origin, top.parent.session})
		}
	}
	switch {
	case top.session.parent != nil:
		doc.permit = barred
	case len(crossings) == 0:
		doc.permit = permitted
	default:
		doc.permit = checking
		go c.decidePermit(doc, crossings)
	}
}

func (c *Context) decidePermit(doc *document, crossings []crossing) {
	refused := slices.ContainsFunc(crossings, func(at crossing) bool { return !at.allowsTools() })
	c.update(func() {
		if doc.permit = permitted; refused {
			doc.permit, doc.tools = barred, nil
		}
		c.toolsChanged()
	})
}

func (at crossing) allowsTools() bool {
	ctx, cancel := context.WithTimeout(context.Background(), readLimit)
	defer cancel()
	owner, err := command(ctx, at.parent, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: at.frame})
	if err != nil {
		return false
	}
	iframe, err := describeNode(ctx, at.parent, dom.DescribeNodeParams{BackendNodeID: owner.BackendNodeID})
	if err != nil {
		return false
	}
	for directive := range strings.SplitSeq(iframe.attribute("allow"), ";") {
		words := strings.Fields(directive)
		if len(words) == 0 || words[0] != "tools" {
			continue
		}
		// With no list, the permission is for the origin in src, and not for one that the frame has moved on to.
		if len(words) == 1 || slices.Contains(words, "'src'") {
			words = append(words, iframe.attribute("src"))
		}
		return slices.ContainsFunc(words[1:], at.isNamedBy)
	}
	return false
}

func (at crossing) isNamedBy(address string) bool {
	origin := at.origin
	if strings.HasPrefix(address, "//") {
		_, origin, _ = strings.Cut(origin, ":")
	}
	rest, found := strings.CutPrefix(address, origin)
	return address == "*" || found && (rest == "" || strings.ContainsAny(rest[:1], "/?#"))
}

type node struct {
	ID cdp.BackendNodeID `json:"backendNodeId"`
	// Attributes has each name followed by its value.
	Attributes []string `json:"attributes"`
}

func (n node) attribute(name string) string {
	for pair := range slices.Chunk(n.Attributes, 2) {
		if pair[0] == name {
			return pair[len(pair)-1]
		}
	}
	return ""
}

func describeNode(ctx context.Context, s *session, params dom.DescribeNodeParams) (node, error) {
	described, err := command(ctx, s, returning[struct {
		Node node `json:"node"`
	}](dom.DescribeNode), params)
	return described.Node, err
}
