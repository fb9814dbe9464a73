package explore

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

func givesLink(tool witness.Tool) bool {
	return vocabularyOf("share permalink link url export backup").in(tool.Name) &&
		!vocabularyOf("import restore load open add").in(tool.Name) &&
		verbOf(tool.Name) != removes && verbOf(tool.Name) != sets
}

// Restoration is how to bring back the state that a call has put in a link or an export.
type Restoration struct {
	// Open are the addresses to open in turn. The first differs from the last in more than its fragment, so that the
	// page loads anew.
	Open []string
	// Import, if it names a tool, is then called.
	Import witness.ToolCall
	// path is where the reply has the link or the export. A link within prose has none.
	path    string
	inProse bool
}

var linkPattern = regexp.MustCompile(`https?://[^\s"'<>]+[^\s"'<>.,)]|^/[^\s]*[?#]\S+$`)

// Restoration returns the way to restore what a trace's last call returned, if there is one and the trace has changed anything.
func (e *Explorer) Restoration(t Trace) (r Restoration, found bool) {
	c := t.last()
	here, err := url.Parse(t.Start.Address)
	if !givesLink(c.tool()) || c.refused() || c.Sealed || err != nil || !slices.ContainsFunc(t.earlier(), e.seenToAct) {
		return r, false
	}
	r.Open = []string{(&url.URL{Path: here.Path, RawQuery: strings.TrimPrefix(here.RawQuery+"&reload", "&")}).String()}
	for _, l := range leaves(c.said()) {
		text := linkPattern.FindString(l.value.Str())
		link, err := here.Parse(text)
		if text != "" && err == nil && link.Host == here.Host && link.Scheme == here.Scheme &&
			link.Path == here.Path && link.RawQuery+link.Fragment != "" {
			link.Scheme, link.Host, link.User = "", "", nil
			r.Open, r.path, r.inProse = append(r.Open, link.String()), l.path, text != l.value.Str()
			return r, true
		}
	}
	for _, tool := range c.After.Tools {
		properties := tool.Schema.Get("properties").Members()
		if !vocabularyOf("import restore").in(tool.Name) || !vocabularyOf("export backup").in(c.Tool) || len(properties) != 1 ||
			!slices.Equal(words(tool.Name)[1:], words(c.Tool)[1:]) || e.known(tool.Name).barred != "" {
			continue
		}
		exported, wanted := c.said(), typeOf(properties[0].Value)
		if inner := exported.Get(properties[0].Key); !inner.IsZero() {
			exported, r.path = inner, member(properties[0].Key)
		} else if exported.Kind() == value.Object && c.flagsSuccess() {
			continue
		}
		if r.inProse = wanted == "string" && exported.Kind() != value.String; r.inProse {
			exported = value.Text(exported.String())
		}
		r.Import = witness.ToolCall{Tool: tool.Name, Arguments: value.ObjectOf(value.Field(properties[0].Key, exported))}
		return r, true
	}
	return r, false
}

// steps writes a restoration for a scenario, with what its call must save.
func (r Restoration) steps() (steps []value.Value, save value.Value) {
	for _, address := range r.Open {
		steps = append(steps, value.ObjectOf(value.Field("goto", literal(value.Text(address)))))
	}
	kept := value.Text("${kept}")
	if r.Import.Tool != "" {
		steps = append(steps, value.ObjectOf(value.Field("call", literal(value.Text(r.Import.Tool))),
			value.Field("args", literal(r.Import.Arguments))))
	}
	last := &steps[len(steps)-1]
	switch {
	case r.Import.Tool != "" && r.inProse:
		// Within other text, a variable is written as JSON.
		*last = last.With("args", value.ObjectOf(value.Field(r.Import.Arguments.Keys()[0], value.Text("${kept} "))))
	case r.Import.Tool != "":
		*last = last.With("args", value.ObjectOf(value.Field(r.Import.Arguments.Keys()[0], kept)))
	case r.inProse:
		return steps, save
	default:
		*last = last.With("goto", kept)
	}
	return steps, value.ObjectOf(value.Field("kept", value.Text("reply"+r.path)))
}

var positionWords = vocabularyOf("id key x y left top position angle rotation index created updated time timestamp")

// tally counts the values of a reading, whatever their order, ids and positions.
func tally(v value.Value) map[string]int {
	counts := map[string]int{}
	for _, l := range leaves(v) {
		if keys := strings.Join(l.keys, " "); !positionWords.in(l.key()) && !incidentalWords.in(keys) &&
			!moment.MatchString(l.value.Plain()) {
			counts[indexes.ReplaceAllString(l.path, "[*]")+"\x00"+l.value.String()]++
		}
	}
	return counts
}

// wrongRestore accuses a call whose link or export brings back another state than the one that it was made from.
func (e *Explorer) wrongRestore(t Trace) *accusation {
	c := t.last()
	r, found := e.Restoration(t)
	if c.Restored == nil || !found {
		return nil
	}
	p := proof{}
	p.then, p.save = r.steps()
	for _, before := range c.Before.Readings {
		start, _ := t.Start.reading(before.Name)
		restored, read := c.Restored.reading(before.Name)
		was, now, first := tally(before.Value), tally(restored.Value), tally(start.Value)
		// A link that restores nothing of a reading may be about something else.
		meant := overlap(before.subject(), words(c.Tool+" "+c.tool().Description)) || !sameCounts(now, first)
		if before.tool() == "" || !read || sameCounts(was, first) || !meant {
			continue
		}
		for _, key := range slices.Concat(sortedKeys(was), sortedKeys(now)) {
			path, text, _ := strings.Cut(key, "\x00")
			// An import may add to what is there.
			if was[key] == now[key] || e.moving[before.Name+path] || r.Import.Tool != "" && now[key] > was[key] {
				continue
			}
			p.observe = []Reading{before}
			p.save = p.save.Or(value.ObjectOf()).With("before", value.Text(before.Name+path))
			p.thenExpect = []value.Value{checkThat(before.Name+path, "equals", value.Text("${before}"))}
			if list, _, isList := strings.Cut(path, "[*]"); isList &&
				(at(before.Value, path).Len() < 2 || was[key] == 0 || now[key] > was[key]) {
				p.save, p.thenExpect = p.save.With("before",
					value.Value{}), []value.Value{checkThat(before.Name+path, "equals", literal(at(before.Value, path)))}
				path = list
			}
			return accuse(witness.Warning, p, "once it is restored, %s has %s %s, where it had it %s",
				before.Name+path, text, times(now[key]), times(was[key]))
		}
		return nil
	}
	return e.wrongRestoreOnPage(t, p)
}

func (e *Explorer) wrongRestoreOnPage(t Trace, p proof) *accusation {
	c := t.last()
	if c.Before.Cut || c.Restored.Cut {
		return nil
	}
	count := func(s State, text string) int { return strings.Count(strings.Join(s.Lines, "\n"), text) }
	// Only what earlier calls brought is compared, since a shared page may rightly look different.
	var brought []witness.PageChange
	for _, earlier := range t.earlier() {
		for _, shown := range e.pageChanges(earlier) {
			if fields := strings.Fields(shown.After); len(fields) > 0 && shown.Selector != "" && shown.Kind == witness.Added {
				// A run of one word is that many things.
				if len(slices.Compact(fields)) == 1 {
					shown.After = fields[0]
				}
				if count(c.Before, shown.After) > count(t.Start, shown.After) {
					brought = append(brought, shown)
				}
			}
		}
	}
	for _, shown := range brought {
		was, now, first := count(c.Before, shown.After), count(*c.Restored, shown.After), count(t.Start, shown.After)
		othersCame := slices.ContainsFunc(brought, func(other witness.PageChange) bool {
			return other.Selector == shown.Selector && count(*c.Restored, other.After) == count(c.Before, other.After)
		})
		if now == was || now == first && !othersCame {
			continue
		}
		page, part := pageRows(shown.Selector), regexp.QuoteMeta(shown.After)
		p.observe, p.thenExpect = []Reading{page}, []value.Value{lacks(page, atLeast(part, was+1))}
		if now < was {
			p.thenExpect = []value.Value{checkThat(page.Name, "matches", literal(value.Text(atLeast(part, was))))}
		}
		return accuse(witness.Warning, p, "once it is restored, the page has %q %s, where it had it %s",
			shown.After, times(now), times(was))
	}
	return nil
}

func atLeast(pattern string, n int) string {
	return "(" + pattern + `(.|\n)*){` + value.Int(n).String() + "}"
}

func sameCounts(a, b map[string]int) bool {
	return len(a) == len(b) && !slices.ContainsFunc(sortedKeys(a), func(key string) bool { return a[key] != b[key] })
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return value.Int(n).String() + " times"
}
