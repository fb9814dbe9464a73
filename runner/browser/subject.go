package browser

import (
	"context"
	_ "embed"
	"image"

	"crosscheck/witness/value"
)

//go:embed inpage/subject.js
var subjectJS string

// Subject is a part of the page that a screenshot should show.
type Subject struct {
	// Selector finds it. All takes every match, and not only the first.
	Selector string `json:"selector"`
	All      bool   `json:"all"`
	// Text finds it if no other element shows that text.
	Text string `json:"text"`
}

// bringIntoView scrolls to the first subject that is rendered, unless it is in view, and returns where it is.
// A picture of the page as it stands is still of use, so a failure only leaves that place empty.
func (c *Context) bringIntoView(ctx context.Context, subjects []Subject) (place image.Rectangle, scrollBack func()) {
	const mostSubjects = 30
	asked, err := value.From(subjects[:min(len(subjects), mostSubjects)])
	if len(subjects) == 0 || err != nil {
		return place, func() {}
	}
	if result, _, err := c.read(ctx, "("+subjectJS+")("+findJS+")", asked); err == nil && result.Kind() == value.Object {
		place, _ = decode[image.Rectangle]([]byte(result.String()))
	}
	return place, func() { _, _, _ = c.read(ctx, "() => globalThis.scrollBack?.()") }
}

// outlineOf returns the four lines around a place.
func outlineOf(place image.Rectangle) []image.Rectangle {
	if place.Empty() {
		return nil
	}
	const gap, width = 3, 3
	in, out := place.Inset(-gap), place.Inset(-gap-width)
	return []image.Rectangle{
		image.Rect(out.Min.X, out.Min.Y, out.Max.X, in.Min.Y), image.Rect(out.Min.X, in.Max.Y, out.Max.X, out.Max.Y),
		image.Rect(out.Min.X, in.Min.Y, in.Min.X, in.Max.Y), image.Rect(in.Max.X, in.Min.Y, out.Max.X, in.Max.Y),
	}
}
