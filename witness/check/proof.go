package check

import (
	"cmp"
	"regexp"
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

// Gap says why readings show nothing about a path. The zero Gap is none.
type Gap struct{ Why, Hint string }

// NeverMatched starts the detail of a failed check whose observer's selector found nothing at any reading.
const NeverMatched = "its selector never matched"

func (e Evidence) readings(root string) []witness.Reading {
	var readings []witness.Reading
	for _, state := range slices.Concat([]witness.Observation{e.After, e.Before}, e.Earlier) {
		if reading := state.Reading(root); reading.Unavailable == "" {
			readings = append(readings, reading)
		}
	}
	return readings
}

func (e Evidence) trace(path value.Path) value.Trace {
	trace := value.Trace{Path: path}
	add := func(v value.Value) {
		trace.Documents = append(trace.Documents, value.ObjectOf(value.Field(path.Root(), v)))
	}
	if path.Root() == ReplyRoot {
		for _, layer := range slices.Backward(e.Reply.Layers()) {
			add(layer)
		}
	}
	for _, reading := range e.readings(path.Root()) {
		if !IsErrorBody(reading) && (!reading.Matches || !path.IsRoot() || reading.Value.Len() > 0) {
			add(reading.Value)
		}
	}
	return trace
}

func (e Evidence) gap(path value.Path, why, nearest string) Gap {
	readings := e.readings(path.Root())
	switch {
	case nearest != "" && !slices.ContainsFunc(readings, func(r witness.Reading) bool { return r.Secret }):
		return Gap{why, "the nearest real key is " + nearest}
	case path.IsRoot():
		return Gap{why, "check what the observer reads; if it may well find nothing, use `absent`, or give it a `default`"}
	default:
		return Gap{why, "compare the path with what " + path.Root() + " holds"}
	}
}

// NoValue is the gap of a path that had no value at any reading.
func (e Evidence) NoValue(path value.Path) Gap {
	trace := e.trace(path)
	if trace.HasValue() {
		return Gap{}
	}
	if mistake, meant := trace.FilterMistake(); mistake != "" {
		return e.gap(path, mistake, meant)
	}
	return e.gap(path, "it had no value at any reading", trace.NearestKey())
}

// noParent is the gap of a path that could not have had a value at any reading.
func (e Evidence) noParent(path value.Path) Gap {
	trace := e.trace(path)
	// A reply in words does lack every member.
	inWords := path.Root() == ReplyRoot && path.Singular() && len(path.Names()) == 2 && e.Reply.Value().Kind() == value.String
	if !inWords && !trace.HasParent() {
		return e.gap(path, "what would hold it did not exist at any reading", trace.NearestKey())
	}
	if mistake, meant := trace.FilterMistake(); mistake != "" {
		return e.gap(path, mistake, meant)
	}
	return Gap{}
}

// misspelt is the gap of a selector that never matched, while the page had a name that is nearly the same.
// Without such a name nothing tells a mistake from something that rightly never appears, such as an error's banner.
func (e Evidence) misspelt(path value.Path) Gap {
	meant := ""
	for _, reading := range e.readings(path.Root()) {
		if reading.Miss != witness.NoMatch {
			return Gap{}
		}
		meant = cmp.Or(meant, reading.Meant)
	}
	if meant == "" {
		return Gap{}
	}
	return Gap{NeverMatched + " anything, and the page has " + meant,
		"correct the selector; if it is right, write it as [class~=NAME] or [id=NAME], which is taken at its word"}
}

// needsValue reports whether the check would hold on any path that names nothing.
func (c Check) needsValue() bool {
	return c.Operator == Unchanged || c.Operator == NotEquals || c.Operator == ChangedBy && value.Equal(c.Operand, value.Int(0))
}

// asksForNothing reports whether the check says that nothing is there.
func (c Check) asksForNothing() bool {
	return c.Operator == Absent || c.Operator == Count && value.Equal(c.Operand, value.Int(0)) ||
		(c.Operator == Equals || c.Operator == Like) && value.Equal(c.Operand, value.ListOf()) && !c.Path.Singular()
}

// emptyProof says why the readings neither bear out nor refute a check, whatever its test gave.
func (c Check) emptyProof(e Evidence, seen selection, holds bool) Gap {
	bodies := []witness.Observation{e.After}
	if c.Relative() {
		bodies = append(bodies, e.Before)
	}
	for _, state := range bodies {
		if IsErrorBody(state.Reading(c.Path.Root())) && !c.speaksOfError(e.pick(state, c.Path), holds) {
			return ErrorBodyGap(c.Path.Root())
		}
	}
	if other, err := c.otherPath(); err == nil && IsErrorBody(e.After.Reading(other.Root())) && e.pick(e.After, other).absent() {
		return ErrorBodyGap(other.Root())
	}
	switch {
	case !seen.absent() && !holds:
		return c.wrapped(e, seen)
	case !seen.absent(), c.Once && c.Path.IsRoot():
		return Gap{}
	case c.needsValue():
		return e.NoValue(c.Path)
	case c.asksForNothing():
		return cmp.Or(e.misspelt(c.Path), e.noParent(c.Path))
	default:
		return Gap{}
	}
}

// speaksOfError reports whether the check is about the error itself, as one on a health report is.
func (c Check) speaksOfError(seen selection, holds bool) bool {
	switch {
	case holds && (c.needsValue() || c.asksForNothing()):
		return false
	case c.Path.IsRoot():
		return slices.Contains([]Operator{Equals, NotEquals, Like, Matches}, c.Operator) || c.Operator == Contains && holds
	default:
		return !seen.absent() && !isBlank(seen.value) || seen.value.IsFalse()
	}
}

// ErrorBodyGap is the gap of an observer that read an error body.
func ErrorBodyGap(root string) Gap {
	return Gap{root + " answered with an error in place of its data", "look at its reading; it may need a login or a header"}
}

// IsErrorBody reports whether a backend or a tool answered with a refusal in place of data, whatever its status.
// A record that has failed, such as a job, and data that comes with a note of an error are still data.
func IsErrorBody(reading witness.Reading) bool {
	body := reading.Value
	if reading.Grade == witness.GradeBrowser || body.Kind() == value.List {
		return false
	}
	if body.Get("ok").IsFalse() || body.Get("success").IsFalse() {
		return true
	}
	isData := func(m value.Member) bool {
		aboutError := []string{"error", "errors", "detail", "details", "meta", "extensions", "stack", "trace"}
		return m.Value.Len() > 0 && !slices.Contains(aboutError, m.Key)
	}
	isRecord := body.IsRow() && body.Get("status").Kind() == value.String
	if isRecord || slices.ContainsFunc(body.Members(), isData) {
		return false
	}
	_, failed := reply.BodyFailure(body)
	return failed || hasErrorCode(body) ||
		body.Len() == 1 && refusalWords.MatchString(body.Get("message").Or(body.Get("detail")).Str())
}

var refusalWords = regexp.MustCompile(
	`(?i)unauth|forbidden|denied|expired|invalid|error|too many|rate limit|not (signed|logged|auth|found|allowed)|(log|sign).?in`)

func hasErrorCode(body value.Value) bool {
	return body.Get("message").Kind() == value.String && slices.ContainsFunc([]string{"status", "statusCode", "code"},
		func(key string) bool {
			low, isNumber := value.Compare(body.Get(key), value.Int(400))
			high, _ := value.Compare(body.Get(key), value.Int(600))
			return isNumber && low >= 0 && high < 0
		})
}

// isBlank reports whether v is what an error body has where its data would be.
func isBlank(v value.Value) bool {
	return v.Kind() == value.Null || v.Kind() >= value.List && v.Len() == 0 || value.Equal(v, value.Int(0))
}

// neverMatched explains a failed check whose observer's selector found nothing at any reading.
func (e Evidence) neverMatched(path value.Path) Gap {
	readings := e.readings(path.Root())
	switch {
	case len(readings) == 0 || slices.ContainsFunc(readings, func(r witness.Reading) bool { return r.Miss == "" }):
		return Gap{}
	case slices.ContainsFunc(readings, func(r witness.Reading) bool { return r.Miss == witness.OnlyHidden }):
		return Gap{NeverMatched + " anything that is rendered", "to read what is not rendered, give the observer `hidden: true`"}
	default:
		return Gap{NeverMatched + " anything", "compare the observer's selector with the page"}
	}
}
