package signals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"crosscheck/scenarios"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// The most events that one source gives, and the most characters of an event's text and of its other fields.
const (
	maxEvents = 200
	maxText   = 500
	maxLabel  = 80
	maxLabels = 30
)

var (
	timeFields   = []string{"time", "at", "timestamp", "ts", "@timestamp", "startsAt"}
	levelFields  = []string{"level", "severity"}
	sourceFields = []string{"alertname", "service", "source", "app", "name"}
	textFields   = []string{"message", "msg", "text", "summary", "description"}
	linkFields   = []string{"runbook_url", "runbook"}

	webPage = regexp.MustCompile(`(?i)^<(!doctype|html)`)
)

// events returns the latest events of a source, oldest first.
func (r *Reader) events(ctx context.Context, o *scenarios.Observer, from, to time.Time) (events []record.Event, err error) {
	switch o.Kind {
	case scenarios.ObserveLoki:
		events, err = r.loki(ctx, *o, from, to)
		err = fromServer("Loki", err)
	case scenarios.ObserveAlertmanager:
		events, err = r.alertmanager(ctx, *o)
		err = fromServer("Alertmanager", err)
	default:
		events, err = r.listed(ctx, *o)
	}
	if err != nil {
		return nil, err
	}
	if len(events) == 0 && o == r.incident.Logs { // having no alerts is normal, but no logs usually means a wrong query
		return nil, errors.New("the source has no log lines")
	}
	events = oldestFirst(events)
	events = slices.Clone(events[max(0, len(events)-maxEvents):])
	for i, e := range events {
		events[i] = r.masked(e)
		if !e.Time.IsZero() {
			events[i].Time = e.Time.In(to.Location())
		}
	}
	return events, nil
}

// masked returns an event's texts, masked and then clipped: half a secret would not be recognised.
func (r *Reader) masked(e record.Event) record.Event {
	clip := func(text string, limit int) string { return escape.Clip(r.masker.Text(text), limit) }
	safe := record.Event{Level: clip(e.Level, maxLabel), Source: clip(e.Source, maxLabel), Text: clip(e.Text, maxText),
		Runbook: clip(e.Runbook, maxText)}
	for _, name := range slices.Sorted(maps.Keys(e.Labels))[:min(len(e.Labels), maxLabels)] {
		if safe.Labels == nil {
			safe.Labels = map[string]string{}
		}
		safe.Labels[clip(name, maxLabel)] = clip(e.Labels[name], maxLabel)
	}
	for _, receiver := range e.Receivers[:min(len(e.Receivers), maxLabels)] {
		safe.Receivers = append(safe.Receivers, clip(receiver, maxLabel))
	}
	return safe
}

// oldestFirst keeps an event that has no time, such as a line of a stack trace, behind the one before it.
func oldestFirst(events []record.Event) []record.Event {
	var groups [][]record.Event
	for _, e := range events {
		if last := len(groups) - 1; last >= 0 && e.Time.IsZero() {
			groups[last] = append(groups[last], e)
		} else {
			groups = append(groups, []record.Event{e})
		}
	}
	slices.SortStableFunc(groups, func(a, b []record.Event) int { return a[0].Time.Compare(b[0].Time) })
	return slices.Concat(groups...)
}

// listed reads a JSON list, JSON lines or plain lines.
func (r *Reader) listed(ctx context.Context, o scenarios.Observer) ([]record.Event, error) {
	read := r.sources.ReadOne(ctx, o)
	var events []record.Event
	switch v := read.Value; {
	case read.Unavailable != "":
		return nil, errors.New(read.Unavailable)
	case v.Kind() == value.List, v.Kind() == value.Null:
		events = eventsOf(v.Items())
	case v.Kind() == value.String && webPage.MatchString(v.Str()):
		return nil, errors.New("the answer is a web page, not a list")
	case v.Kind() == value.String:
		for line := range strings.Lines(v.Str()) {
			if line = strings.TrimRight(line, " \t\r\n"); line != "" {
				events = append(events, eventOfLine(line))
			}
		}
	case v.Kind() == value.Object && isEvent(v):
		events = eventsOf([]value.Value{v}) // a single JSON line
	default:
		return nil, fmt.Errorf("the answer is %s, not a list; pick the list with path", r.quote(v))
	}
	return events, nil
}

// isEvent tells a lone event from an object that wraps a list of them.
func isEvent(object value.Value) bool {
	hasText := !field(object, textFields).Or(object.Get("version")).IsZero()
	hasList := slices.ContainsFunc(object.Members(), func(m value.Member) bool { return m.Value.Kind() == value.List })
	return hasText && (!hasList || !field(object, timeFields).IsZero())
}

func eventsOf(items []value.Value) []record.Event {
	var events []record.Event
	for _, item := range items {
		switch {
		case item.Kind() != value.Object:
			events = append(events, eventOfLine(item.Plain()))
		case !isSuppressed(item):
			events = append(events, eventOfObject(item))
		}
	}
	return events
}

// eventOfLine reads a JSON object, or text that may start with its time.
func eventOfLine(line string) record.Event {
	if object := value.ParseOrText(line); object.Kind() == value.Object {
		return eventOfObject(object)
	}
	first, rest, _ := strings.Cut(line, " ")
	if at, err := time.Parse(time.RFC3339, first); err == nil {
		return record.Event{Time: at, Text: rest}
	}
	return record.Event{Text: line}
}

func eventOfObject(object value.Value) record.Event {
	words := func(names ...string) string { return field(object, names).Or(value.Text("")).Plain() }
	e := record.Event{Level: words(levelFields...), Source: words(sourceFields...)}
	e.Time, _ = parseTime(field(object, timeFields))
	e.Text = cmp.Or(strings.TrimSpace(words("version")+" "+words(textFields...)), words("alertname"), object.String())
	e.Runbook = words(linkFields...)
	for _, label := range object.Get("labels").Members() {
		if e.Labels == nil {
			e.Labels = map[string]string{}
		}
		e.Labels[label.Key] = label.Value.Plain()
	}
	for _, receiver := range object.Get("receivers").Items() {
		e.Receivers = append(e.Receivers, receiver.Get("name").Or(receiver).Plain())
	}
	return e
}

// field returns the first of names that has a value, in the object or in its labels or annotations.
func field(object value.Value, names []string) value.Value {
	for _, name := range names {
		for _, within := range []value.Value{object, object.Get("labels"), object.Get("annotations")} {
			if found := within.Get(name); !found.IsZero() && found.Kind() != value.Null && found.Plain() != "" {
				return found
			}
		}
	}
	return value.Value{}
}
