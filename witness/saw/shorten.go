package saw

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

// Limit cuts lists to a number of items, and texts and values to a number of characters.
type Limit struct {
	Items, Characters int
	// Cut is set once anything has been left out.
	Cut bool
}

// Seen returns a copy of s within the limit. Of too many requests it keeps the writes.
func (l *Limit) Seen(s Seen) Seen {
	if len(s.Requests) > l.Items {
		s.Requests = leading(s.Requests, witness.Request.IsToolWrite)
	}
	s.MorePage += max(0, len(s.Page)-l.Items)
	s.Changes, s.Storage = First(l, s.Changes, l.change), First(l, s.Storage, l.change)
	s.Page, s.Passing = First(l, s.Page, l.pageChange), First(l, s.Passing, l.pageChange)
	for _, texts := range []*[]string{&s.Looks, &s.OutOfSight, &s.ConsoleErrors, &s.Exceptions, &s.ToolsAdded, &s.ToolsRemoved} {
		*texts = First(l, *texts, l.text)
	}
	s.Requests = First(l, s.Requests, func(r witness.Request) witness.Request {
		r.URL, r.Failure = l.text(r.URL), l.text(r.Failure)
		return r
	})
	s.Messages = First(l, s.Messages, func(m witness.SocketMessage) witness.SocketMessage {
		m.URL, m.Data = l.text(m.URL), l.Value(m.Data)
		return m
	})
	s.Dialogs = First(l, s.Dialogs, func(d witness.Dialog) witness.Dialog {
		d.Message = l.text(d.Message)
		return d
	})
	return s
}

// First returns a copy of as many items as the limit allows, each shortened.
func First[T any](l *Limit, items []T, shorten func(T) T) []T {
	l.Cut = l.Cut || len(items) > l.Items
	items = slices.Clone(items[:min(len(items), l.Items)])
	for i, item := range items {
		items[i] = shorten(item)
	}
	return items
}

// Value returns v, or the start of its text if it is too long.
func (l *Limit) Value(v value.Value) value.Value {
	text := v.PlainStart(l.Characters)
	if short := l.text(text); short != text {
		return value.Text(short)
	}
	return v
}

func (l *Limit) text(text string) string {
	short := escape.Clip(text, l.Characters)
	l.Cut = l.Cut || short != text
	return short
}

func (l *Limit) change(c value.Change) value.Change {
	c.Path, c.Before, c.After = l.text(c.Path), l.Value(c.Before), l.Value(c.After)
	return c
}

func (l *Limit) pageChange(c witness.PageChange) witness.PageChange {
	for _, text := range []*string{&c.Role, &c.Name, &c.Before, &c.After, &c.Selector, &c.Frame} {
		*text = l.text(*text)
	}
	return c
}
