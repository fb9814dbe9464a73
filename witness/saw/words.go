package saw

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

// Change is one change of observed state or storage, in a few words.
func Change(c value.Change) string {
	const characters = 60
	if c.After.IsZero() && !c.Reordered {
		return c.Path + " removed"
	}
	return change(c, characters)
}

func change(c value.Change, characters int) string {
	switch {
	case c.Reordered:
		return c.Path + " reordered"
	case c.Before.IsZero():
		return c.Path + " added: " + escape.Clip(c.After.String(), characters)
	case c.After.IsZero():
		return c.Path + " removed: " + escape.Clip(c.Before.String(), characters)
	}
	before, after := difference(c.Before.String(), c.After.String(), characters)
	return c.Path + " " + before + " → " + after
}

// difference clips two texts so that the place where they part stays in view.
func difference(before, after string, characters int) (string, string) {
	a, b, shared := []rune(before), []rune(after), 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if max(len(a), len(b)) > characters && shared > characters/2 {
		from := shared - characters/4
		before, after = "…"+string(a[from:]), "…"+string(b[from:])
	}
	return escape.Clip(before, characters), escape.Clip(after, characters)
}

// quoted keeps the page's text from reading as Crosscheck's own words.
func quoted(text string, characters int) string {
	return value.Text(escape.Clip(text, characters)).String()
}

// part names a part of the page by its role, and by its label or else its text.
func part(c witness.PageChange, characters int) string {
	if name := cmp.Or(c.Name, c.After, c.Before); name != "" {
		return c.Role + " " + quoted(name, characters)
	}
	return c.Role
}

func pageChange(c witness.PageChange, characters int) string {
	switch {
	case c.Kind == witness.Changed:
		return edit(c, characters)
	case c.Kind == witness.Reordered:
		return c.Role + " reordered to " + quoted(c.After, characters)
	case c.Role == "dialog" && c.Kind == witness.Added:
		return part(c, characters) + " opened"
	case c.Role == "dialog" && c.Kind == witness.Removed:
		return part(c, characters) + " closed"
	default:
		return part(c, characters) + " " + string(c.Kind)
	}
}

// edit is a part that stayed, with a new text, value or state.
func edit(c witness.PageChange, characters int) string {
	subject := c.Role
	if c.Name != "" {
		subject = part(c, characters)
	}
	switch {
	case c.Before == "" && isState(c, c.After):
		return subject + " now " + c.After
	case c.After == "" && isState(c, c.Before):
		return subject + " no longer " + c.Before
	case c.Role == "address":
		// Where it is now matters more than where it was.
		if c.Before, c.After = withoutSharedOrigin(c.Before, c.After); len(c.Before)+len(c.After) > characters {
			return "address now " + quoted(c.After, characters)
		}
	}
	before, after := difference(c.Before, c.After, characters)
	return fmt.Sprintf("%s %s → %s", subject, content(c, before, characters), content(c, after, characters))
}

func withoutSharedOrigin(before, after string) (string, string) {
	if u, err := url.Parse(before); err == nil {
		if origin := u.Scheme + "://" + u.Host; strings.HasPrefix(before, origin+"/") && strings.HasPrefix(after, origin+"/") {
			return before[len(origin):], after[len(origin):]
		}
	}
	return before, after
}

var states = []string{"checked", "unchecked", "selected", "not selected", "expanded", "collapsed",
	"pressed", "not pressed", "playing", "paused", "disabled"}

// isState tells a control's states from text that a person or the page wrote.
func isState(c witness.PageChange, text string) bool {
	isText := func(word string) bool { return !slices.Contains(states, word) }
	return !slices.Contains([]string{"text", "title", "heading", "alert", "icon"}, c.Role) &&
		!slices.ContainsFunc(strings.Split(text, ", "), isText)
}

// content is a part's text in quotes, or a control's states without them.
func content(c witness.PageChange, text string, characters int) string {
	if isState(c, text) {
		return text
	}
	return quoted(text, characters)
}

// passed is a change that was undone again.
func passed(c witness.PageChange, characters int) string {
	if c.Kind == witness.Added {
		return part(c, characters)
	}
	return pageChange(c, characters)
}

// briefRequest leaves out the query, and the site's own origin.
func briefRequest(r witness.Request) string {
	if u, err := url.Parse(r.URL); err == nil && u.Host != "" {
		if r.URL = cmp.Or(u.EscapedPath(), "/"); r.ThirdParty {
			r.URL = u.Host + r.URL
		}
	}
	r.URL, r.Failure = escape.Clip(r.URL, briefCharacters), escape.Clip(r.Failure, briefCharacters)
	return r.String()
}

func request(r witness.Request) string {
	switch {
	case r.Analytics:
		return r.String() + " analytics"
	case r.Beacon:
		return r.String() + " beacon"
	case r.ThirdParty:
		return r.String() + " third party"
	default:
		return r.String()
	}
}

func briefMessage(m witness.SocketMessage) string {
	if m.Sent {
		return "socket sent " + escape.Clip(m.Data.String(), briefCharacters)
	}
	return "socket received " + escape.Clip(m.Data.String(), briefCharacters)
}

func message(m witness.SocketMessage) string {
	if m.Sent {
		return "sent to " + m.URL + ": " + m.Data.String()
	}
	return "received from " + m.URL + ": " + m.Data.String()
}

func briefDialog(d witness.Dialog) string { return d.Type + " " + quoted(d.Message, briefCharacters) }

func dialog(d witness.Dialog) string {
	if d.Accepted {
		return d.Type + ", accepted: " + d.Message
	}
	return d.Type + ", dismissed: " + d.Message
}

func (s Seen) tools() []string {
	return append(each(s.ToolsAdded, func(name string) string { return name + " added" }),
		each(s.ToolsRemoved, func(name string) string { return name + " removed" })...)
}
