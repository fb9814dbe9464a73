package browser

import (
	"context"
	"fmt"
	"slices"
	"time"

	"crosscheck/witness/record"
)

const mostOutlineLines = 200

// outline is the page as it was last read out, with the sums of its documents at the Look before that.
type outline struct {
	record.PageShown
	sums []string
}

// Outline reads the page out as a person would, and counts the lines that it leaves out.
func (c *Context) Outline(ctx context.Context) (lines []string, more int) {
	var frames []*frame
	var last, next outline
	c.update(func() {
		frames = slices.DeleteFunc(c.framesInSight(nil), func(f *frame) bool { return f != c.top() && !f.steady() })
		last, next.sums = c.outline, sumsJustRead(frames)
	})
	if next.sums != nil && slices.Equal(next.sums, last.sums) {
		return last.Lines, last.More
	}
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	for _, f := range frames {
		read, err := askWatcher[record.PageShown](ctx, c, f, fmt.Sprintf("outline(%d)", mostOutlineLines-len(next.Lines)))
		if err != nil {
			next.sums = nil
		}
		next.Lines, next.More = append(next.Lines, read.Lines...), next.More+read.More
	}
	c.update(func() { c.outline = next })
	return next.Lines, next.More
}

// sumsJustRead returns the sum of each frame's document, or nil unless all have only just been read.
func sumsJustRead(frames []*frame) (sums []string) {
	for _, f := range frames {
		if f.doc.sum == "" || time.Since(f.doc.workAt) > chainGrace {
			return nil
		}
		sums = append(sums, f.doc.sum)
	}
	return sums
}
