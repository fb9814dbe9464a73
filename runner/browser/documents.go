package browser

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"crosscheck/runner/engine/wake"
)

// A frame that never stops loading is read as it is after this long, unless tools come from its origin.
const frameLoadLimit = 500 * time.Millisecond

var errErrorPage = errors.New("the tab shows the browser's error page, not the site")

// documentReader reads one document, and reports whether that was enough.
type documentReader func(ctx context.Context, f *frame, in world) (done bool, err error)

// eachDocument reads the main tab, then the frames and popups that are the site's own or come from where tools do.
// Where the main page has no tools, the frames that have come before it.
func (c *Context) eachDocument(ctx context.Context, toolOrigins []string, read documentReader) error {
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	for _, other := range c.framesToRead(toolOrigins) {
		done, err := c.readDocument(ctx, other.frame, other.ofTools, read)
		var gone bool
		c.update(func() { gone = c.frames[other.id] != other.frame })
		switch {
		case gone, errors.Is(err, errErrorPage) && !other.ofTools:
		case done, err != nil:
			return err
		}
	}
	return nil
}

type frameToRead struct {
	*frame
	// ofTools says that the frame is the main page, has tools, or is of another site that has had some.
	ofTools bool
}

// framesToRead lists what is in sight, in the order in which it is read.
func (c *Context) framesToRead(toolOrigins []string) []frameToRead {
	c.mu.Lock()
	defer c.mu.Unlock()
	top := c.top()
	var first, others []frameToRead
	for _, f := range slices.SortedFunc(maps.Values(c.frames), func(a, b *frame) int {
		return cmp.Compare(a.serial, b.serial)
	}) {
		site := siteOf(f.doc.origin)
		if !strings.HasPrefix(f.doc.url, "about:") {
			// An error page and a sandboxed frame have no origin of their own.
			site = cmp.Or(siteOf(f.doc.url), site)
		}
		blankPopup := f.parent == nil && strings.HasPrefix(f.doc.url, "about:")
		own := site == siteOf(top.doc.origin) || blankPopup
		ofTools := len(f.doc.tools) > 0 || !own && slices.ContainsFunc(toolOrigins, func(origin string) bool {
			return siteOf(origin) == site
		})
		switch {
		case f == top:
		case ofTools && len(top.doc.tools) == 0:
			first = append(first, frameToRead{f, true})
		case own || ofTools:
			others = append(others, frameToRead{f, ofTools})
		}
	}
	return slices.Concat(first, []frameToRead{{top, true}}, others)
}

// readDocument tries again if a navigation gets in the way. Unless it is patient, it does not wait long for one to end.
func (c *Context) readDocument(ctx context.Context, f *frame, patient bool, read documentReader) (done bool, err error) {
	for range readTries {
		var in world
		if patient {
			in, err = c.worldOf(ctx, f)
		} else {
			brief, cancel := context.WithTimeout(ctx, frameLoadLimit)
			_, err = c.awaitSteady(brief, f)
			if cancel(); !errors.Is(err, errBlocked) {
				in, err = c.worldAsItIs(ctx, f)
			}
		}
		if err == nil && in.doc.unreachable {
			return false, errErrorPage
		}
		if err == nil {
			done, err = read(ctx, f, in)
		}
		if _, refused := errors.AsType[*refusal](err); !refused || !wake.Sleep(ctx, chainGrace) {
			break
		}
	}
	return done, err
}
