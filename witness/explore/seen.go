package explore

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
)

// change is a difference in one reading. Its path has no root.
type change struct {
	reading Reading
	value.Change
}

func (c change) place() string { return c.reading.Name + c.Path }

var indexes = regexp.MustCompile(`\[\d+\]`)

// kind is the place without the numbers of its rows.
func (c change) kind() string { return c.reading.Name + indexes.ReplaceAllString(c.Path, "[*]") }

// incidental reports whether the change is of a kind that looking, or being refused, may rightly cause.
func (c change) incidental() bool {
	if key := c.reading.Observer.Get("storage").Or(c.reading.Observer.Get("session_storage")); !key.IsZero() {
		stored := c.Change
		stored.Path = value.KeyPath(witness.LocalStorage, key.Str()) + c.Path
		return len(judge.StoredData([]value.Change{stored})) == 0 || incidentalWords.in(key.Str()+c.Path)
	}
	return incidentalWords.in(c.place()) || vocabularyOf("current").in(c.Path)
}

// String says what a call did, as in "it set …".
func (c change) String() string {
	place := c.place()
	if key := c.reading.Observer.Get("storage"); !key.IsZero() {
		place = value.KeyPath(witness.LocalStorage, key.Str()) + c.Path
	} else if key := c.reading.Observer.Get("session_storage"); !key.IsZero() {
		place = value.KeyPath(witness.SessionStorage, key.Str()) + c.Path
	}
	switch {
	case c.Reordered:
		return "reordered " + place
	case c.Before.IsZero() && strings.HasSuffix(c.Path, "]"):
		return "added " + brief(c.After) + " as " + place
	case c.Before.IsZero():
		return "set " + place + " to " + brief(c.After)
	case c.After.IsZero():
		return "removed " + place + ", which was " + brief(c.Before)
	default:
		return "changed " + place + " from " + brief(c.Before) + " to " + brief(c.After)
	}
}

func brief(v value.Value) string {
	const characters = 100
	return escape.Clip(v.String(), characters)
}

var moment = regexp.MustCompile(`^(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d.*|1\d{9}(\d{3})?(\.\d+)?)$`)

// differences lists what differs between two states, but for the times of day in them. A key that is not stored is
// absent or empty, whereas a tool that could not be read says nothing.
func differences(before, after State) (changes []change) {
	add := func(r Reading, was, now value.Value) {
		for _, c := range value.Diff("x", was, now) {
			if !moment.MatchString(c.Before.Plain()) || !moment.MatchString(c.After.Plain()) {
				c.Path = strings.TrimPrefix(c.Path, "x")
				changes = append(changes, change{r, c})
			}
		}
	}
	for _, now := range after.Readings {
		if was, read := before.reading(now.Name); read ||
			now.stored() && (now.Value.Kind() < value.List || now.Value.Len() > 0) {
			add(now, was.Value, now.Value)
		}
	}
	for _, was := range before.Readings {
		if _, read := after.reading(was.Name); !read && was.stored() {
			add(was, was.Value, value.Value{})
		}
	}
	return changes
}

// changes lists what a call changed in the readings.
func (e *Explorer) changes(c Call) []change {
	return slices.DeleteFunc(differences(c.Before, c.After), func(d change) bool {
		return len(e.moving) > 0 && e.moving[d.kind()]
	})
}

// dataChanges are the changes that are more than incidental.
func (e *Explorer) dataChanges(c Call) []change {
	return slices.DeleteFunc(e.changes(c), change.incidental)
}

var (
	noticePlaces = regexp.MustCompile(
		`(?i)toast|snack|notif|notice|alert|flash|status|banner|feedback|activity|console|(\b|_)(log|logs|msg)\b`)
	noticeWords = regexp.MustCompile(`(?i)\b(added|created|saved|removed|deleted|updated|success\w*)\b`)
)

// isNotice tells a message about the call, such as a toast that outlasted it or a line of a log, from its effect.
func (e *Explorer) isNotice(p witness.PageChange) bool {
	const sentence = 100
	text := p.After + p.Before
	return e.noise[p.Selector] || noticePlaces.MatchString(p.Role+" "+p.Selector) ||
		p.Role != "row" && len(text) < sentence && noticeWords.MatchString(text)
}

func (e *Explorer) pageChanges(c Call) []witness.PageChange {
	return slices.DeleteFunc(slices.Clone(c.Effects.Page), e.isNotice)
}

// writes lists the requests by which a call did its work.
func (c Call) writes() []witness.Request {
	return slices.DeleteFunc(slices.Clone(c.Effects.Requests), func(r witness.Request) bool { return !r.IsToolWrite() })
}

// reachedServer reports whether a server may have taken part in the call.
func (c Call) reachedServer() bool {
	return slices.ContainsFunc(c.Effects.Messages, func(m witness.SocketMessage) bool { return m.Sent }) ||
		slices.ContainsFunc(c.Effects.Requests, func(r witness.Request) bool {
			address, err := url.Parse(r.URL)
			isFile := err == nil && path.Ext(address.Path) != "" && path.Ext(address.Path) != ".php"
			return r.IsToolWrite() || !r.Analytics && !r.Beacon && !r.Failed() && !isFile && !r.ThirdParty
		})
}

// hindered reports whether Crosscheck itself got in the call's way.
func (c Call) hindered() bool {
	return c.FailWrite > 0 || c.Asked || slices.ContainsFunc(c.Effects.Requests, func(r witness.Request) bool {
		return r.Blocked && !r.Analytics && !r.Beacon
	})
}

// unreadStorage reports whether the call changed a store that no reading holds.
func (c Call) unreadStorage() bool {
	return len(c.Effects.StorageIn(witness.Cookies, witness.IndexedDB)) > 0
}

func (c Call) changedTools() bool { return len(c.Effects.ToolsAdded)+len(c.Effects.ToolsRemoved) > 0 }

// seenToAct reports whether anything lasting was seen to change.
func (e *Explorer) seenToAct(c Call) bool {
	return len(e.changes(c)) > 0 || len(e.pageChanges(c)) > 0 || c.Effects.MorePage > 0 || len(c.Effects.Looks) > 0 ||
		c.unreadStorage() || c.changedTools()
}

// mayHaveActed is seenToAct, or else that something could have changed unseen.
func (e *Explorer) mayHaveActed(c Call) bool {
	return e.seenToAct(c) || c.reachedServer() || len(c.Effects.OutOfSight) > 0
}

// Steady returns a state without the readings that differed between two looks with no call between them.
func (e *Explorer) Steady(first, second State) State {
	moved := e.changes(Call{Before: first, After: second})
	second.Readings = slices.DeleteFunc(slices.Clone(second.Readings), func(r Reading) bool {
		return !r.stored() && slices.ContainsFunc(moved, func(d change) bool {
			return d.reading.Name == r.Name && !d.incidental()
		})
	})
	return second
}

func mentions(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

// mentionsWhole reports whether text has part as a whole word or number.
func mentionsWhole(text, part string) bool {
	if part == "" || !mentions(text, part) {
		return false
	}
	text, part = strings.ToLower(text), strings.ToLower(part)
	inWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for from := 0; ; from++ {
		i := strings.Index(text[from:], part)
		if i < 0 {
			return false
		}
		if from += i; !inWord(utf8.DecodeLastRuneInString(text[:from])) &&
			!inWord(utf8.DecodeRuneInString(text[from+len(part):])) {
			return true
		}
	}
}

func linesWith(lines []string, part string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !mentionsWhole(line, part) })
}
