package explore

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

func holders(readings []Reading, markers []string) []Reading {
	return slices.DeleteFunc(slices.Clone(readings), func(r Reading) bool {
		return !slices.ContainsFunc(markers, func(marker string) bool { return mentions(r.Value.String(), marker) })
	})
}

// subject is what a reading is about, by its name.
func (r Reading) subject() []string {
	return slices.DeleteFunc(nouns(cmp.Or(r.tool(), r.Name)), vocabularyOf("storage session api v 1 2 json app content").has)
}

// isAbout reports whether a list within a reading is the whole of what some nouns name. A reader with a further word,
// such as list_overdue_tasks, returns only a part.
func (r Reading) isAbout(things []string, list leaf) bool {
	specific := func(all []string) []string { return slices.DeleteFunc(slices.Clone(all), anyThing.has) }
	subject, keys := r.subject(), words(strings.Join(list.keys, " "))
	if len(specific(things)) > 0 {
		things = specific(things)
		subject = specific(subject)
	}
	within := func(all []string) bool {
		return !slices.ContainsFunc(all, func(word string) bool { return !slices.Contains(things, word) && word != "list" })
	}
	switch {
	case len(things) == 0 || incidentalWords.in(r.Name):
		return false
	case !overlap(slices.Concat(subject, keys), things[len(things)-1:]):
		// The last noun is the thing itself: a list of tasks need not show a task's comment.
		return false
	case overlap(subject, things):
		return within(subject) || r.stored()
	default:
		return overlap(keys, things) &&
			(len(subject) == 0 || r.tool() == "" || vocabularyOf("board app store dashboard overview").in(r.Name))
	}
}

var pagingWords = vocabularyOf("page limit offset cursor more next truncated")

func isPaged(tool witness.Tool, said value.Value) bool {
	return slices.ContainsFunc(slices.Concat(tool.Schema.Get("properties").Keys(), said.Keys()), pagingWords.in) ||
		vocabularyOf("first top latest newest oldest recent visible filter filtered displayed shown approved published").in(
			tool.Description)
}

// home returns the reading in which what a call makes belongs.
func (e *Explorer) home(c Call) (Reading, bool) {
	for _, r := range slices.Concat(c.After.Readings, c.Lookups) {
		tool, _ := c.After.Tool(r.tool())
		isSearch := len(markersIn(r.Observer)) > 0
		if r.Observer.Get("args").Len() > 0 && !isSearch || !isSearch && isPaged(tool, r.Value) {
			continue
		}
		all := lists(r.Value)
		if r.Value.Kind() == value.String && r.tool() != "" {
			all = []leaf{{}}
		}
		for _, list := range all {
			// A long list of a round length is one page of a longer one.
			full := list.value.Len() >= 10 && list.value.Len()%5 == 0
			if !full && (r.isAbout(objectOf(c.Tool), list) || slices.Contains(e.written[c.Tool], r.Name) && r.tool() != "") {
				return r, true
			}
		}
	}
	return Reading{}, false
}

// narrowed reports whether an earlier call may have hidden rows from view.
func (t Trace) narrowed() bool {
	return slices.ContainsFunc(t.earlier(), func(c Call) bool {
		return verbOf(c.Tool) == searches && !c.tool().Hints.ReadOnly ||
			incidentalWords.in(c.Tool) && !onlyReads(c.tool()) || verbOf(c.Tool) == shows
	})
}

// notCreated accuses a call that said it made something, which is then nowhere.
func (e *Explorer) notCreated(t Trace) *accusation {
	c := t.last()
	if verbOf(c.Tool) != creates || c.tool().Hints.ReadOnly || !e.claims(c) || c.hindered() || c.Sealed ||
		len(c.inputs(Impossible)) > 0 {
		return nil
	}
	// A counter of ids may rise though nothing was kept.
	kept := slices.ContainsFunc(e.changes(c), func(d change) bool { return !d.incidental() && !isID(d.place()) })
	if kept || c.unreadStorage() || c.changedTools() {
		return nil
	}
	markers := slices.DeleteFunc(markersIn(c.Args), func(marker string) bool {
		return slices.ContainsFunc(c.Inputs, func(in Input) bool {
			return requestWords.in(in.name()) && in.Value.Str() == marker
		})
	})
	home, hasHome := e.home(c)
	if len(markers) == 0 {
		return e.notAdded(t, home, hasHome)
	}
	marker := markers[0]
	if c.Before.shows(marker) || t.narrowed() || e.isShown(c, markers) {
		return nil
	}
	if hasHome {
		return accuse(witness.Critical, proof{observe: []Reading{home}, expect: []value.Value{hasText(home, marker)}},
			"%q is in no tool's reply, in no store and not on the page; %s is %s", marker, home.Name, brief(home.Value))
	}
	if e.mayHaveActed(c) || !c.affirms() && !mentions(c.said().String(), marker) || c.After.Cut {
		return nil
	}
	page := pageReading("body")
	return accuse(witness.Warning, proof{observe: []Reading{page}, expect: []value.Value{hasText(page, marker)}},
		"%q is in no store and not on the page, and no request was sent", marker)
}

// isShown reports whether a marker is anywhere but in an echo of the call.
func (e *Explorer) isShown(c Call, markers []string) bool {
	if slices.ContainsFunc(holders(c.After.Readings, markers), func(r Reading) bool {
		return !vocabularyOf("log audit activity analytic").in(r.Name)
	}) {
		return true
	}
	for _, r := range holders(c.Lookups, markers) {
		inRow := slices.ContainsFunc(leaves(r.Value), func(l leaf) bool {
			return l.inList && mentions(l.value.Str(), markers[0])
		})
		if inRow || len(markersIn(r.Observer)) == 0 || r.Value.Kind() == value.String && !mayRefuse.MatchString(r.Value.Str()) {
			return true
		}
	}
	return slices.ContainsFunc(markers, func(marker string) bool {
		notices := 0
		for _, p := range c.Effects.Page {
			if mentions(p.After, marker) && !e.isNotice(p) {
				return true
			} else if mentions(p.After, marker) {
				notices++
			}
		}
		return notices == 0 && mentions(strings.Join(c.After.Lines, "\n"), marker)
	})
}

// notAdded is notCreated for a tool that takes no text: it adds something that exists to a list that then lacks it.
func (e *Explorer) notAdded(t Trace, home Reading, hasHome bool) *accusation {
	c := t.last()
	ids := slices.DeleteFunc(slices.Clone(c.Inputs), func(in Input) bool {
		return in.Source != Real && len(listed(schemaAt(c.tool().Schema, in.At))) == 0
	})
	if !hasHome || len(ids) == 0 || len(e.pageChanges(c)) > 0 && len(e.written[c.Tool]) == 0 &&
		c.Before.Address != c.After.Address {
		return nil
	}
	// The rows may name it in another way, so it is missing for sure only where there are none, or they have such ids.
	id := ids[0]
	sure := home.Value.Kind() != value.String && !slices.ContainsFunc(lists(home.Value), func(list leaf) bool {
		return list.value.Len() > 0 && !slices.ContainsFunc(leaves(list.value), func(l leaf) bool {
			return folded(l.key()) == folded(id.name())
		})
	})
	if !sure || mentionsWhole(home.Value.String(), id.Value.Plain()) ||
		len(e.pageChanges(c)) > 0 && !slices.Contains(e.written[c.Tool], home.Name) && home.tool() == "" {
		return nil
	}
	if slices.ContainsFunc(e.pageChanges(c), func(p witness.PageChange) bool {
		return p.Kind == witness.Added && p.Role == "row"
	}) {
		return nil
	}
	return accuse(witness.Critical, proof{mayRefuse: true, observe: []Reading{home},
		expect: []value.Value{checkThat(home.Name, "changed", value.Boolean(true))}},
		"%s is still %s, without %s", home.Name, brief(home.Value), brief(id.Value))
}

func schemaAt(schema value.Value, keys []string) value.Value {
	for _, key := range keys {
		schema = schema.Get("properties").Get(key)
		schema = schema.Get("items").Or(schema)
	}
	return schema
}

// target returns the one argument that says what a call removes.
func (c Call) target() (Input, bool) {
	named := slices.DeleteFunc(slices.Clone(c.Inputs), func(in Input) bool {
		return in.Value.Kind() == value.Bool || requestWords.in(in.name()) || vocabularyOf("reason note comment").in(in.name())
	})
	if len(named) != 1 || named[0].Source == Impossible ||
		vocabularyOf("index position idx count quantity amount number").in(named[0].name()) {
		return Input{}, false
	}
	return named[0], true
}

// keyOf returns the member by which a row has a value as its id or name. It is "" for a row that is that value.
func keyOf(row value.Value, in Input) (string, bool) {
	if row.Kind() != value.Object {
		return "", row.Plain() == in.Value.Plain()
	}
	for _, m := range row.Members() {
		named := folded(m.Key) == folded(in.name()) || isID(in.name()) && slices.Contains(words(in.name()), folded(m.Key)) ||
			!isID(in.name()) && m.Value.Kind() == value.String
		if named && m.Value.Plain() == in.Value.Plain() {
			return m.Key, true
		}
	}
	return "", false
}

func rowsWith(list value.Value, in Input) []value.Value {
	return slices.DeleteFunc(slices.Clone(list.Items()), func(row value.Value) bool {
		_, has := keyOf(row, in)
		return !has
	})
}

var softlyRemoved = regexp.MustCompile(
	`(?i)"(is_?)?(deleted|removed|archived|trashed)\w*":(true|")|:"(deleted|removed|archived|trash\w*)"`)

// notRemoved accuses a call that said it removed a row that was seen, when the row stayed or another one went.
func (e *Explorer) notRemoved(t Trace) *accusation {
	c := t.last()
	target, named := c.target()
	if verbOf(c.Tool) != removes || !named || !e.claims(c) || c.hindered() || c.Sealed {
		return nil
	}
	if slices.ContainsFunc(t.earlier(), func(earlier Call) bool {
		return earlier.Tool == c.Tool && value.Equal(earlier.Args, c.Args) && e.seenToAct(earlier)
	}) {
		return nil // the first call may have marked it as removed
	}
	var stayed *accusation
	listed := false
	for _, before := range c.Before.Readings {
		after, read := c.After.reading(before.Name)
		for _, list := range lists(before.Value) {
			was, now := rowsWith(list.value, target), at(after.Value, list.path)
			if !read || len(was) == 0 || now.Kind() != value.List || !e.removesFrom(t, before, list) {
				continue
			}
			listed = true
			key, _ := keyOf(was[0], target)
			filter := func(operator string) string {
				field := "@"
				if key != "" {
					field += member(key)
				}
				return before.Name + list.path + "[?" + field + " " + operator + " " +
					target.inPath(was[0].Get(key).Or(was[0])) + "]"
			}
			left := rowsWith(now, target)
			still := value.Equal(value.ListOf(was...), value.ListOf(left...)) && !softlyRemoved.MatchString(was[0].String())
			// Where ids are positions, another row now has the one that went.
			gone := max(len(was)-len(left), 1)
			if still {
				gone = 0
			}
			lost := lostRow(c, list.value, now, target, gone)
			p := proof{observe: []Reading{before}, expect: []value.Value{checkThat(filter("=="), "absent", value.Boolean(true))}}
			if len(was) > 1 {
				p.expect = []value.Value{checkThat(filter("=="), "changed", value.Boolean(true))}
			}
			switch {
			case !lost.IsZero() && still:
				return accuse(witness.Critical, p, "%s still has %s, and lost %s instead", before.Name,
					brief(was[0]), brief(lost))
			case !lost.IsZero():
				others := filter("!=")
				if key != "" {
					others += member(key)
				}
				p.expect = []value.Value{checkThat(others, "unchanged", value.Boolean(true))}
				return accuse(witness.Critical, p, "%s lost %s as well", before.Name, brief(lost))
			case still && stayed == nil:
				stayed = accuse(witness.Critical, p, "%s still has %s", before.Name, brief(was[0]))
			case !still:
				// It went from one place. Another may be a copy that lags.
				return nil
			}
		}
	}
	if !listed {
		return e.stillInText(t, target)
	}
	if len(e.dataChanges(c)) > 0 && !slices.ContainsFunc(e.dataChanges(c), func(d change) bool {
		return d.Before.Kind() == value.Object || d.Before.Kind() == value.Number
	}) {
		return nil // it may have been marked as removed elsewhere
	}
	return stayed
}

// removesFrom reports whether a list is the one that a trace's last call removes from, and not a catalogue.
func (e *Explorer) removesFrom(t Trace, r Reading, list leaf) bool {
	things := objectOf(t.last().Tool)
	if slices.ContainsFunc(things, func(word string) bool { return !anyThing.has(word) }) {
		return r.isAbout(things, list)
	}
	grown := slices.ContainsFunc(t.earlier(), func(c Call) bool {
		return slices.ContainsFunc(e.dataChanges(c), func(d change) bool {
			return strings.HasPrefix(d.place(), r.Name+list.path+"[")
		})
	})
	return grown || len(t.last().Before.Readings) == 1 && len(lists(r.Value)) == 1 && r.isAbout(things, list)
}

// lostRow returns a row that went though it was not named, and does not belong to the one that was.
func lostRow(c Call, before, after value.Value, target Input, targetsGone int) value.Value {
	if before.Len()-after.Len() <= targetsGone ||
		vocabularyOf("cascade child children subtask dependent descendant related nested").in(c.tool().Description) {
		return value.Value{}
	}
	kept := value.MatchRows(before.Items(), after.Items())
	for i, row := range before.Items() {
		refers := slices.ContainsFunc(leaves(row), func(l leaf) bool {
			return l.value.Plain() == target.Value.Plain() &&
				(l.value.Kind() == value.String || isID(l.key()) || vocabularyOf("parent of").in(l.key()))
		})
		if _, isTarget := keyOf(row, target); !slices.Contains(kept, i) && !isTarget && !refers {
			return row
		}
	}
	return value.Value{}
}

// stillInText is notRemoved for a row that only text shows: one that an earlier call made with a marker, or one that
// the text gives with its id.
func (e *Explorer) stillInText(t Trace, target Input) *accusation {
	c := t.last()
	word := ""
	for _, maker := range t.earlier() {
		made := mentionsWhole(maker.said().String()+maker.Args.String(), target.Value.Plain())
		if markers := markersIn(maker.Args); verbOf(maker.Tool) == creates && made && len(markers) > 0 &&
			slices.Equal(nouns(maker.Tool), nouns(c.Tool)) {
			word = markers[0]
		}
	}
	for _, before := range c.Before.Readings {
		after, _ := c.After.reading(before.Name)
		if before.Value.Kind() != value.String || after.Value.Kind() != value.String ||
			!before.isAbout(objectOf(c.Tool), leaf{}) {
			continue
		}
		was, now := strings.Split(before.Value.Str(), "\n"), strings.Split(after.Value.Str(), "\n")
		rows := linesWith(was, cmp.Or(word, target.Value.Plain()))
		if word == "" && target.Source != Real || len(rows) != 1 || len(was) == 1 && !slices.Equal(was, now) ||
			!slices.Contains(now, rows[0]) {
			return nil
		}
		p := proof{observe: []Reading{before}, expect: []value.Value{checkThat(before.Name, "changed", value.Boolean(true))}}
		if lost := slices.IndexFunc(was, func(line string) bool { return !slices.Contains(now, line) }); lost >= 0 {
			p.expect = []value.Value{hasText(before, was[lost])}
		}
		return accuse(witness.Critical, p, "%s still has %q", before.Name, rows[0])
	}
	return e.stillOnPage(t, target, word)
}

func (e *Explorer) stillOnPage(t Trace, target Input, marker string) *accusation {
	c := t.last()
	word, holder := marker, "body"
	if word == "" && (target.Source == MadeUp || !overlap(words(target.name()), append(nouns(c.Tool), "id")) ||
		len(objectOf(c.Tool)) != len(nouns(c.Tool))) {
		return nil
	}
	for _, earlier := range t.earlier() {
		for _, p := range e.pageChanges(earlier) {
			if word != "" && p.Kind == witness.Added && mentions(p.After, word) {
				holder = cmp.Or(p.Selector, holder)
			}
		}
	}
	rows := linesWith(c.Before.Lines, cmp.Or(word, target.Value.Plain()))
	if len(rows) == 0 || word != "" && holder == "body" ||
		len(c.Effects.Looks) > 0 && len(e.pageChanges(c)) == 0 || c.After.Cut ||
		slices.ContainsFunc(rows, func(row string) bool { return !slices.Contains(c.After.Lines, row) }) {
		return nil
	}
	page := pageRows(holder)
	for _, p := range e.pageChanges(c) {
		if mentionsWhole(p.Before+" "+p.After, cmp.Or(word, target.Value.Plain())) {
			return nil
		}
	}
	for _, p := range e.pageChanges(c) {
		if p.Kind == witness.Removed &&
			(p.Selector == holder || word == "" && len(rows) == 1 && p.Role == "row" && len(idsInText(p.Before, nil)) > 0) {
			check := lacks(page, word)
			if word == "" {
				page = pageRows(p.Selector)
				check = lacks(page, regexp.QuoteMeta(rows[0]))
			}
			return accuse(witness.Critical, proof{observe: []Reading{page}, expect: []value.Value{check}},
				"the page still has %q, and lost %q instead", rows[0], p.Before)
		}
	}
	if word == "" || e.seenToAct(c) || c.reachedServer() {
		return nil // the page may only be behind
	}
	return accuse(witness.Critical, proof{observe: []Reading{page}, expect: []value.Value{lacks(page, word)}},
		"the page still has %q", rows[0])
}
