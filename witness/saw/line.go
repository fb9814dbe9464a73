package saw

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

const (
	// A line aims at lineCharacters. It is longer only when its first item and the counts of the rest are.
	lineCharacters = 160
	// briefCharacters is the most of one text or value in a line.
	briefCharacters = 48
	itemCharacters  = 150
	mostItems       = 4
)

// Line says what was seen, on every channel, in one short line.
// It says "no change" only when nothing lasting was seen and nothing is out of sight.
func (s Seen) Line() string {
	writes := slices.DeleteFunc(slices.Clone(s.Requests), func(r witness.Request) bool { return !r.IsToolWrite() })
	network := []channel{
		listing(leading(writes, witness.Request.Failed), briefRequest, "write request"),
		listing(leading(s.Messages, func(m witness.SocketMessage) bool { return m.Sent }), briefMessage, "socket message"),
	}
	if s.Changed() {
		return fit(slices.Concat(s.lasting(), network, s.unreadNote()))
	}
	var parts []string
	switch traffic := fit(network); {
	case s.Unread:
		parts = []string{"could not be observed", traffic}
	case len(s.OutOfSight) > 0 && traffic != "":
		parts = []string{traffic}
	case len(s.OutOfSight) > 0:
		parts = []string{"nothing seen"}
	case traffic != "":
		parts = []string{"no change after " + traffic}
	default:
		parts = []string{"no change"}
	}
	passing := append(each(s.Dialogs, briefDialog), each(s.Passing, func(c witness.PageChange) string { return passed(c, briefCharacters) })...)
	return join(append(parts, labelled("out of sight", s.OutOfSight), labelled("passing", passing)))
}

func (s Seen) lasting() []channel {
	// Changed values read best in little room, and a dialog or a new address is what a person would notice first.
	edited := func(c value.Change) bool { return !c.Before.IsZero() && !c.After.IsZero() }
	striking := func(c witness.PageChange) bool { return c.Role == "dialog" || c.Role == "address" }
	page := listing(leading(s.Page, striking), func(c witness.PageChange) string { return pageChange(c, briefCharacters) }, "page change")
	page.total += s.MorePage
	looks := listing(s.Looks, func(text string) string { return text }, "style change")
	if page.total > 0 {
		looks.items = nil
	} else if looks.total > 0 {
		looks.items[0] = "looks: " + looks.items[0]
	}
	return []channel{
		listing(leading(s.observed(), edited), Change, "observed change"),
		page,
		looks,
		listing(leading(s.Storage, edited), Change, "storage change"),
		listing(s.tools(), func(text string) string { return "tool " + text }, "tool change"),
	}
}

func (s Seen) unreadNote() []channel {
	if !s.Unread {
		return nil
	}
	return []channel{{total: 1, noun: "failed reading"}}
}

// channel is one kind of thing that was seen. A line spells out the first few, and counts the rest.
type channel struct {
	items        []string
	shown, total int
	noun         string
}

func listing[T any](items []T, words func(T) string, noun string) channel {
	clipped := func(item T) string { return escape.Clip(words(item), itemCharacters) }
	return channel{items: each(items[:min(len(items), mostItems)], clipped), total: len(items), noun: noun}
}

func (c channel) String() string {
	switch {
	case c.total == 0:
		return ""
	case c.shown == 0 && c.total == 1:
		return "1 " + c.noun
	case c.shown == 0:
		return fmt.Sprintf("%d %ss", c.total, c.noun)
	case c.shown < c.total:
		return fmt.Sprintf("%s, and %d more", strings.Join(c.items[:c.shown], ", "), c.total-c.shown)
	default:
		return strings.Join(c.items, ", ")
	}
}

// fit spells out one more item of each channel in turn, for as long as there is room.
func fit(channels []channel) string {
	line := func() string { return join(each(channels, channel.String)) }
	first := true
	for round := range mostItems {
		for i := range channels {
			if c := &channels[i]; c.shown == round && round < len(c.items) {
				if c.shown++; !first && utf8.RuneCountInString(line()) > lineCharacters {
					c.shown--
				}
				first = false
			}
		}
	}
	return line()
}

func labelled(label string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	c := listing(items, func(text string) string { return text }, "")
	c.shown = min(2, len(items))
	return label + ": " + c.String()
}

func join(parts []string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}
