package browser

import (
	"image"
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/chromedp/cdproto/cdp"

	"crosscheck/witness/mask"
	"crosscheck/witness/value"
)

// This file finds where a page draws its secrets, in what DOMSnapshot.captureSnapshot gives. That reaches into closed
// shadow roots, and runs no script.

// Letters can reach a little out of their line.
const coverMargin = 2

// shownSecrets are the areas of a viewport that show secrets.
type shownSecrets struct {
	viewport image.Point
	areas    []image.Rectangle
	// unread says that any of it may.
	unread bool
}

// layoutSnapshot has its nodes as columns, and gives texts by their index in Strings.
type layoutSnapshot struct {
	Strings   []string         `json:"strings"`
	Documents []layoutDocument `json:"documents"`

	masker *mask.Masker
	// crossSite has the frames of other processes, by their elements.
	crossSite map[cdp.BackendNodeID]shownSecrets
}

type layoutDocument struct {
	ScrollX float64 `json:"scrollOffsetX"`
	ScrollY float64 `json:"scrollOffsetY"`
	Nodes   struct {
		Parent     []int               `json:"parentIndex"`
		Name       []int               `json:"nodeName"`
		Text       []int               `json:"nodeValue"`
		ID         []cdp.BackendNodeID `json:"backendNodeId"`
		Attributes [][]int             `json:"attributes"`
		Input      sparseColumn        `json:"inputValue"`
		TextArea   sparseColumn        `json:"textValue"`
		Content    sparseColumn        `json:"contentDocumentIndex"`
		Selected   sparseColumn        `json:"optionSelected"`
	} `json:"nodes"`
	Layout struct {
		Node   []int        `json:"nodeIndex"`
		Styles [][]int      `json:"styles"`
		Bounds [][4]float64 `json:"bounds"`
		Text   []int        `json:"text"`
	} `json:"layout"`
	Lines struct {
		Layout []int        `json:"layoutIndex"`
		Bounds [][4]float64 `json:"bounds"`
		Start  []int        `json:"start"`
		Length []int        `json:"length"`
	} `json:"textBoxes"`
}

type sparseColumn struct {
	Node  []int `json:"index"`
	Value []int `json:"value"`
}

// laidOut is one document, indexed.
type laidOut struct {
	*layoutSnapshot
	layoutDocument
	// boxesOf has each node's entries in Layout, and linesOf each such entry's in Lines.
	boxesOf, linesOf map[int][]int
	shownSecrets
}

func (s *layoutSnapshot) secretsOf(document int) shownSecrets {
	d := &laidOut{layoutSnapshot: s, layoutDocument: s.Documents[document], boxesOf: map[int][]int{}, linesOf: map[int][]int{}}
	for box, node := range d.Layout.Node {
		d.boxesOf[node] = append(d.boxesOf[node], box)
	}
	for line, box := range d.Lines.Layout {
		d.linesOf[box] = append(d.linesOf[box], line)
	}
	if root := d.boxesOf[0]; len(root) > 0 {
		d.viewport = image.Pt(int(math.Round(d.Layout.Bounds[root[0]][2])), int(math.Round(d.Layout.Bounds[root[0]][3])))
	}
	// A secret may be split over several elements, or stand right against other text.
	d.coverTexts("")
	d.coverTexts(" ")
	d.coverFields(d.Nodes.Input)
	d.coverFields(d.Nodes.TextArea)
	for i, node := range d.Nodes.Content.Node {
		d.coverFrame(node, s.secretsOf(d.Nodes.Content.Value[i]))
	}
	for node, id := range d.Nodes.ID {
		if inner, isFrame := s.crossSite[id]; isFrame {
			d.coverFrame(node, inner)
		}
	}
	return d.shownSecrets
}

func (s *layoutSnapshot) text(index int) string {
	if index < 0 || index >= len(s.Strings) {
		return ""
	}
	return s.Strings[index]
}

func (d *laidOut) nameOf(node int) string {
	if node < 0 {
		return ""
	}
	return d.text(d.Nodes.Name[node])
}

func (d *laidOut) rectangle(bounds [4]float64) image.Rectangle {
	x, y := bounds[0]-d.ScrollX, bounds[1]-d.ScrollY
	return image.Rect(int(math.Floor(x)), int(math.Floor(y)), int(math.Ceil(x+bounds[2])), int(math.Ceil(y+bounds[3])))
}

// areaOf is empty for a node that is not drawn.
func (d *laidOut) areaOf(node int) (area image.Rectangle) {
	for _, box := range d.boxesOf[node] {
		area = area.Union(d.rectangle(d.Layout.Bounds[box]))
	}
	return area
}

func (d *laidOut) cover(area image.Rectangle) {
	if !area.Empty() {
		d.areas = append(d.areas, area.Inset(-coverMargin))
	}
}

// writtenIn is a text node's text, or what a pseudo-element's style gives it.
func (d *laidOut) writtenIn(node int) (text string) {
	switch name := d.nameOf(node); {
	case strings.HasPrefix(name, "::"):
		for _, box := range d.boxesOf[node] {
			text += d.text(d.Layout.Text[box])
		}
	case name == "#text" && !slices.Contains([]string{"SCRIPT", "STYLE", "NOSCRIPT"}, d.nameOf(d.Nodes.Parent[node])):
		text = d.text(d.Nodes.Text[node])
	}
	return text
}

// coverTexts covers the secrets in the document's texts, read with a separator between them.
func (d *laidOut) coverTexts(separator string) {
	var all strings.Builder
	var nodes, ends []int
	for node := range d.Nodes.Name {
		text := d.writtenIn(node)
		if text == "" {
			continue
		}
		all.WriteString(text + separator)
		nodes, ends = append(nodes, node), append(ends, all.Len())
		if d.masker.IsShortSecret(strings.TrimSpace(text)) {
			d.coverText(node, 0, len(text))
		}
	}
	for start, end := range d.masker.Find(all.String()) {
		for i, _ := slices.BinarySearch(ends, start+1); i < len(nodes); i++ {
			length := len(d.writtenIn(nodes[i]))
			from := ends[i] - len(separator) - length
			if from >= end {
				break
			}
			d.coverText(nodes[i], min(max(start-from, 0), length), min(end-from, length))
		}
	}
}

// coverText covers the lines that show some bytes of a node's text. Each is covered across its block, so that the
// cover does not tell the secret's width.
func (d *laidOut) coverText(node, start, end int) {
	if parent := d.Nodes.Parent[node]; d.nameOf(parent) == "OPTION" {
		d.coverOption(parent)
	}
	units := func(text string) int { return len(utf16.Encode([]rune(text))) }
	text, block := d.writtenIn(node), d.blockAround(node)
	start, end = units(text[:start]), units(text[:end])
	for _, box := range d.boxesOf[node] {
		if len(d.linesOf[box]) == 0 {
			d.cover(d.rectangle(d.Layout.Bounds[box]))
		}
		// Lines count in the text as it is drawn, which a style may have changed.
		aligned := units(d.text(d.Layout.Text[box])) == units(text)
		for _, line := range d.linesOf[box] {
			if from := d.Lines.Start[line]; !aligned || from < end && start < from+d.Lines.Length[line] {
				area := d.rectangle(d.Lines.Bounds[line])
				area.Min.X, area.Max.X = min(area.Min.X, block.Min.X), max(area.Max.X, block.Max.X)
				d.cover(area)
			}
		}
	}
}

func (d *laidOut) coverOption(option int) {
	d.cover(d.areaOf(option))
	for node := option; node >= 0 && slices.Contains(d.Nodes.Selected.Node, option); node = d.Nodes.Parent[node] {
		if d.nameOf(node) == "SELECT" {
			d.cover(d.areaOf(node))
		}
	}
}

func (d *laidOut) blockAround(node int) image.Rectangle {
	for parent := d.Nodes.Parent[node]; parent > 0; parent = d.Nodes.Parent[parent] {
		if d.nameOf(parent) == "text" {
			continue // SVG's is a block that is no wider than its letters
		}
		for _, box := range d.boxesOf[parent] {
			if styles := d.Layout.Styles[box]; len(styles) > 0 && !strings.HasPrefix(d.text(styles[0]), "inline") {
				return d.areaOf(parent)
			}
		}
	}
	return d.areaOf(node)
}

// coverFields covers a filled password field too, since its dots can be counted.
func (d *laidOut) coverFields(values sparseColumn) {
	for i, node := range values.Node {
		attributes := map[string]string{}
		for pair := range slices.Chunk(d.Nodes.Attributes[node], 2) {
			attributes[d.text(pair[0])] = d.text(pair[len(pair)-1])
		}
		shown, about := d.text(values.Value[i]), field{}
		if !slices.Contains([]string{"checkbox", "radio", "button", "submit", "reset", "image"}, attributes["type"]) {
			about.Names = []string{attributes["type"], attributes["name"], attributes["id"],
				attributes["autocomplete"], attributes["aria-label"]}
		}
		if shown == "" {
			shown, about = attributes["placeholder"], field{}
		}
		if about.isSecret(shown) || d.masker.Value(value.Text(shown)).Str() != shown {
			d.cover(d.areaOf(node))
		}
	}
}

// coverFrame moves a frame's areas into its element. The snapshot does not say how the element's border and padding lie
// around the frame, so each area grows by both sides' worth.
func (d *laidOut) coverFrame(node int, inner shownSecrets) {
	element := d.areaOf(node)
	slack := element.Size().Sub(inner.viewport)
	if inner.unread || len(inner.areas) > 0 && (slack.X < 0 || slack.Y < 0) {
		d.cover(element)
		return
	}
	for _, area := range inner.areas {
		d.cover(image.Rectangle{area.Min, area.Max.Add(slack)}.Add(element.Min).Intersect(element))
	}
}
