package saw

import (
	"cmp"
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
	passing := append(each(s.Dialogs, briefDialog), each(s.Passing, func(c witness.PageChange) string {
		return passed(c, briefCharacters)
	})...)
	return join(append(parts, labelled("out of sight", s.OutOfSight), labelled("passing", passing)))
}

func (s Seen) lasting() []channel {
	// Changed values read best in little room.
	edited := func(c value.Change) bool { return !c.Before.IsZero() && !c.After.IsZero() }
	observed, onPage := s.withOneAddress()
	page := pageListing(onPage)
	page.total += s.MorePage
	tools := listing(s.tools(), func(text string) string { return "tool " + text }, "tool change")
	if len(page.items) > 1 {
		tools.items = nil // they came with the new view, which says more
	}
	looks := listing(s.Looks, func(text string) string { return text }, "style change")
	if page.total > 0 {
		looks.items = nil
	} else if looks.total > 0 {
		looks.items[0].words = "looks: " + looks.items[0].words
	}
	return []channel{
		listing(leading(observed, edited), Change, "observed change"),
		page,
		looks,
		listing(leading(s.Storage, edited), Change, "storage change"),
		tools,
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
	items        []item
	shown, total int
	noun         string
}

// item is the words for a count of things. short, if any, stands in where they do not fit.
type item struct {
	words, short string
	count        int
}

func listing[T any](things []T, words func(T) string, noun string) channel {
	c := channel{total: len(things), noun: noun}
	for _, thing := range things[:min(len(things), mostItems)] {
		c.items = append(c.items, item{words: escape.Clip(words(thing), itemCharacters), count: 1})
	}
	return c
}

func (c channel) String() string {
	rest, spelled := c.total, strings.Join(each(c.items[:c.shown], func(i item) string { return i.words }), ", ")
	for _, shown := range c.items[:c.shown] {
		rest -= shown.count
	}
	switch {
	case c.total == 0:
		return ""
	case c.shown == 0 && c.total == 1:
		return "1 " + c.noun
	case c.shown == 0:
		return fmt.Sprintf("%d %ss", c.total, c.noun)
	case rest > 0:
		return fmt.Sprintf("%s, and %d more", spelled, rest)
	default:
		return spelled
	}
}

// fit spells out one more item of each channel in turn, for as long as there is room.
func fit(channels []channel) string {
	line := func() string { return join(each(channels, channel.String)) }
	first := true
	tooLong := func() bool { return !first && utf8.RuneCountInString(line()) > lineCharacters }
	for round := range mostItems {
		for i := range channels {
			if c := &channels[i]; c.shown == round && round < len(c.items) {
				next := &c.items[round]
				if c.shown++; tooLong() {
					next.words = cmp.Or(next.short, next.words)
				}
				if tooLong() {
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
