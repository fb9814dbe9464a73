package outage

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The part of PromQL and LogQL that the site speaks: name{label="value"} |= "text".
const quoted = `("(?:[^"\\]|\\.)*"|` + "`[^`]*`)"

var (
	metricName   = regexp.MustCompile(`^\s*([a-zA-Z_:][\w:]*)`)
	labelMatcher = regexp.MustCompile(`^\s*(\w+)\s*(=~|!~|!=|=)\s*` + quoted + `\s*,?`)
	lineFilter   = regexp.MustCompile(`^\s*(\|=|\|~|!=|!~)\s*` + quoted)
)

type labels map[string]string

type matcher struct {
	label   string
	pattern *regexp.Regexp
	negated bool
}

func (m matcher) accepts(text string) bool { return m.pattern.MatchString(text) != m.negated }

type selector struct{ labels, lines []matcher }

func (s selector) selects(l labels) bool {
	return !slices.ContainsFunc(s.labels, func(m matcher) bool { return !m.accepts(l[m.label]) })
}

func (s selector) keeps(line string) bool {
	return !slices.ContainsFunc(s.lines, func(m matcher) bool { return !m.accepts(line) })
}

func parseSelector(query string) (selector, error) {
	var s selector
	var err error
	rest := query
	take := func(part *regexp.Regexp) []string {
		found := part.FindStringSubmatch(rest)
		if found != nil {
			rest = rest[len(found[0]):]
		}
		return found
	}
	skip := func(mark string) (found bool) {
		rest, found = strings.CutPrefix(strings.TrimSpace(rest), mark)
		return found
	}
	add := func(to *[]matcher, label, operator, literal string) {
		var m matcher
		m, err = newMatcher(label, operator, literal)
		*to = append(*to, m)
	}
	if name := take(metricName); name != nil {
		add(&s.labels, "__name__", "=", strconv.Quote(name[1]))
	}
	closed := true
	if skip("{") {
		for m := take(labelMatcher); m != nil && err == nil; m = take(labelMatcher) {
			add(&s.labels, m[1], m[2], m[3])
		}
		closed = skip("}")
	}
	for m := take(lineFilter); m != nil && err == nil; m = take(lineFilter) {
		add(&s.lines, "", m[1], m[2])
	}
	if err != nil {
		return s, fmt.Errorf("parse error: %w", err)
	}
	if !closed || len(s.labels) == 0 || strings.TrimSpace(rest) != "" {
		return s, fmt.Errorf("parse error at char %d: this server takes only selectors, with no functions or operators",
			len(query)-len(rest)+1)
	}
	return s, nil
}

// newMatcher matches the whole of a label or, with no label, any part of a line.
func newMatcher(label, operator, literal string) (matcher, error) {
	text, err := strconv.Unquote(literal)
	if err != nil {
		return matcher{}, err
	}
	if !strings.HasSuffix(operator, "~") {
		text = regexp.QuoteMeta(text)
	}
	if label != "" {
		text = "^(?:" + text + ")$"
	}
	pattern, err := regexp.Compile(text)
	return matcher{label, pattern, operator[0] == '!'}, err
}

// parseTime reads Unix seconds or RFC 3339.
func parseTime(name, text string) (time.Time, error) {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(seconds) < 9e9 {
		return time.Unix(0, 0).Add(duration(seconds)), nil
	}
	t, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		return t, fmt.Errorf("invalid parameter %q: cannot parse %q to a valid timestamp", name, text)
	}
	return t, nil
}

func duration(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds*1000)) * time.Millisecond
}
