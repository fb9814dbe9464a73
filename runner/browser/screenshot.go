package browser

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domsnapshot"
	"github.com/chromedp/cdproto/page"
)

var (
	coverColor   = image.NewUniform(color.Gray{Y: 0x60})
	outlineColor = image.NewUniform(color.RGBA{R: 0xff, B: 0xb0, A: 0xff})
)

// Screenshot returns a PNG of what the main tab shows, with its secrets covered. The covers go on the picture and not
// in the page, which could see them and act on that. If the secrets cannot be located, there is no picture.
// The first of the subjects that the page shows is brought into view and outlined.
func (c *Context) Screenshot(ctx context.Context, subjects ...Subject) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	if _, err := c.awaitSteady(ctx, c.topFrame()); err != nil {
		return nil, err
	}
	c.LearnSecrets(ctx)
	subject, scrollBack := c.bringIntoView(ctx, subjects)
	defer scrollBack()
	before, err := c.secretAreas(ctx, c.main)
	if err != nil {
		return nil, err
	}
	shot, err := command(ctx, c.main, bare[struct {
		PNG []byte `json:"data"`
	}](page.CommandCaptureScreenshot), cdp.Empty{})
	if err != nil {
		return nil, err
	}
	after, err := c.secretAreas(ctx, c.main)
	if err != nil {
		return nil, err
	}
	// What moved while the picture was taken was somewhere between its two places.
	areas := slices.Concat(before.areas, after.areas)
	for i := range min(len(before.areas), len(after.areas)) {
		areas[i] = before.areas[i].Union(after.areas[i])
	}
	return painted(shot.PNG, areas, outlineOf(subject), after.viewport)
}

// painted returns a picture with covers and the lines of an outline on it. Both are given in the viewport's pixels.
func painted(picture []byte, covers, outline []image.Rectangle, viewport image.Point) ([]byte, error) {
	if len(covers)+len(outline) == 0 {
		return picture, nil
	}
	decoded, err := png.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil, fmt.Errorf("read the screenshot: %w", err)
	}
	canvas := image.NewRGBA(decoded.Bounds())
	draw.Draw(canvas, canvas.Bounds(), decoded, image.Point{}, draw.Src)
	width := max(viewport.X, 1)
	fill := func(areas []image.Rectangle, paint image.Image) {
		for _, area := range areas {
			area = image.Rectangle{area.Min.Mul(canvas.Rect.Dx()).Div(width), area.Max.Mul(canvas.Rect.Dx()).Div(width)}
			draw.Draw(canvas, area, paint, image.Point{}, draw.Src)
		}
	}
	fill(covers, coverColor)
	fill(outline, outlineColor)
	var out bytes.Buffer
	err = png.Encode(&out, canvas)
	return out.Bytes(), err
}

// secretAreas locates the secrets of a tab or a cross-site frame, and of all frames within it.
func (c *Context) secretAreas(ctx context.Context, s *session) (shownSecrets, error) {
	read, err := command(ctx, s, returning[layoutSnapshot](domsnapshot.CaptureSnapshot),
		domsnapshot.CaptureSnapshotParams{ComputedStyles: []string{"display"}})
	if err == nil && len(read.Documents) == 0 {
		err = errors.New("the page has no document")
	}
	if err != nil {
		return shownSecrets{}, fmt.Errorf("locate the page's secrets: %w", err)
	}
	var children []*session
	c.update(func() {
		for _, child := range c.sessions {
			if child.parent == s && child.tab != nil && !child.worker {
				children = append(children, child)
			}
		}
	})
	read.masker, read.crossSite = c.opts.Masker, map[cdp.BackendNodeID]shownSecrets{}
	for _, child := range children {
		owner, err := command(ctx, s, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: cdp.FrameID(child.target)})
		if err != nil {
			continue // it has been removed
		}
		reading, cancel := context.WithTimeout(ctx, learnLimit)
		inner, err := c.secretAreas(reading, child)
		cancel()
		inner.unread = err != nil
		read.crossSite[owner.BackendNodeID] = inner
	}
	return read.secretsOf(0), nil
}
