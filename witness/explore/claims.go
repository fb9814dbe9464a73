package explore

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// wrongValue accuses a call whose reply gives a number, date or id that the state or its own arguments gainsay.
func (e *Explorer) wrongValue(t Trace) *accusation {
	if c := t.last(); !e.claims(c) && !onlyReads(c.tool()) && !e.seenToAct(c) || !c.saidDone() ||
		c.hindered() || len(c.inputs(Impossible)) > 0 {
		return nil
	}
	for _, judge := range []func(Trace) *accusation{e.wrongID, e.wrongDate, e.wrongNumber, e.notSet} {
		if a := judge(t); a != nil {
			return a
		}
	}
	return nil
}

// place is a value within a reading, with a path that finds it again in another run.
type place struct {
	leaf
	reading Reading
	// was is the value before the call.
	was value.Value
	// check is its path in a scenario.
	check string
}

// rowPlaces lists the members of the rows that a call is about: those with its marker, or else with its id.
func (c Call) rowPlaces() []place {
	return c.rowPlacesIn(func(r Reading, list leaf) bool { return !incidentalWords.in(r.Name + list.path) })
}

// rowPlacesIn is rowPlaces for the lists that hold data by the caller's rule.
func (c Call) rowPlacesIn(holdsData func(Reading, leaf) bool) (places []place) {
	markers := markersIn(c.Args)
	ids := slices.DeleteFunc(slices.Clone(c.Inputs), func(in Input) bool { return !isID(in.name()) })
	for _, r := range c.After.Readings {
		before, _ := c.Before.reading(r.Name)
		for _, list := range lists(r.Value) {
			var rows []value.Value
			var filter string
			var was value.Value
			for _, row := range list.value.Items() {
				for _, m := range row.Members() {
					if len(ids) == 0 && len(markers) > 0 && m.Value.Str() == markers[0] && !c.Before.shows(markers[0]) {
						rows, filter = append(rows, row), "@"+member(m.Key)+" == "+m.Value.String()
					}
				}
			}
			if len(ids) == 1 {
				if rows = rowsWith(list.value, ids[0]); len(rows) == 1 {
					key, _ := keyOf(rows[0], ids[0])
					filter = "@" + member(key) + " == " + ids[0].inPath(rows[0].Get(key))
					was = append(rowsWith(at(before.Value, list.path), ids[0]), value.Value{})[0]
				}
			}
			if len(rows) != 1 || !holdsData(r, list) {
				continue
			}
			for _, m := range rows[0].Members() {
				places = append(places, place{leaf{path: list.path + "[…]" + member(m.Key),
					keys: append(slices.Clip(list.keys), m.Key), value: m.Value, row: rows[0], inList: true},
					r, was.Get(m.Key), r.Name + list.path + "[?" + filter + "]" + member(m.Key)})
			}
		}
	}
	return places
}

// singlePlaces lists the values that are in no list, in the readings that a call has to do with.
func (e *Explorer) singlePlaces(c Call) (places []place) {
	for _, r := range c.After.Readings {
		shared := slices.DeleteFunc(slices.Clone(r.Value.Keys()), func(key string) bool {
			return c.said().Get(key).IsZero() || messageKeys.has(key) || outcomeKeys.has(key)
		})
		related := len(shared) > 1 || overlap(r.subject(), nouns(c.Tool)) ||
			overlap(words(strings.Join(r.Value.Keys(), " ")), nouns(c.Tool)) ||
			slices.Contains(e.written[c.Tool], r.Name) || overlap(r.subject(), words(c.tool().Description))
		before, _ := c.Before.reading(r.Name)
		for _, l := range leaves(r.Value) {
			if related && !l.inList && !e.moving[r.Name+l.path] && !incidentalWords.in(r.Name) {
				places = append(places, place{l, r, at(before.Value, l.path), r.Name + l.path})
			}
		}
	}
	return places
}

// only returns the place that matches, if all that do have one value.
func only(places []place, matches func(place) bool) (place, bool) {
	found := slices.DeleteFunc(slices.Clone(places), func(p place) bool { return !matches(p) })
	if len(found) == 0 || slices.ContainsFunc(found, func(p place) bool { return !value.Equal(p.value, found[0].value) }) {
		return place{}, false
	}
	return found[0], true
}

func (p place) name() string { return p.reading.Name + p.path }

// sameAs is the proof that a place holds what the reply gave at a path.
func (p place) sameAs(said leaf) proof {
	agree := proof{observe: []Reading{p.reading}, save: value.ObjectOf(value.Field("seen", value.Text(p.check)))}
	if said.path != "" && said.value.Kind() == p.value.Kind() && !p.inList {
		return proof{observe: agree.observe, expect: []value.Value{checkThat(p.check, "same_as", value.Text("reply"+said.path))}}
	}
	agree.expect = []value.Value{checkThat("reply"+said.path, "matches", value.Text(`(^|[^\w.])${seen}(\.?0*)?($|\W)`))}
	return agree
}

// wrongID accuses a reply whose id is not that of the row that it made, or was asked for.
func (e *Explorer) wrongID(t Trace) *accusation {
	c := t.last()
	ids := slices.DeleteFunc(leaves(c.said()), func(l leaf) bool { return l.inList || !isID(l.key()) || len(l.keys) > 2 })
	if found := idsInText(c.said().Str(), nouns(c.Tool)); len(found) == 1 {
		ids = []leaf{{keys: []string{"id"}, value: found[0].value}}
	}
	if len(ids) != 1 {
		return nil
	}
	said := ids[0]
	if verbOf(c.Tool) == creates && !slices.ContainsFunc(c.Inputs, func(in Input) bool { return isID(in.name()) }) {
		p, found := only(c.rowPlaces(), func(p place) bool {
			return folded(p.key()) == folded(said.key()) || folded(p.key()) == "id" && overlap(words(said.key()), nouns(c.Tool))
		})
		if found && !mentionsWhole(p.row.String(), said.value.Plain()) && !mentionsWhole(c.said().String(), p.value.Plain()) {
			return accuse(witness.Critical, p.sameAs(said), "the row that it made has the id %s, not %s",
				brief(p.value), brief(said.value))
		}
		return nil
	}
	asked, named := c.target()
	// The reply's id is of the same kind of thing if the tool is named for that thing alone.
	sameThing := folded(said.key()) == folded(asked.name()) && (len(words(asked.name())) > 1 || len(nouns(c.Tool)) == 1) ||
		folded(said.key()) == "id" && folded(asked.name()) == strings.Join(nouns(c.Tool), "")+"id"
	if !named || asked.Source != Real || !sameThing || said.path == "" ||
		!slices.Contains([]verb{reads, sets, removes, shows}, verbOf(c.Tool)) ||
		len(said.keys) == 2 && !overlap(words(said.keys[0]),
			append(nouns(c.Tool), "data", "result", "removed", "deleted", "updated")) ||
		mentions(c.said().String(), asked.Value.Plain()) && mentionsWhole(c.said().String(), asked.Value.Plain()) ||
		said.value.Kind() != asked.Value.Kind() {
		return nil
	}
	return accuse(witness.Warning, proof{expect: []value.Value{checkThat("reply"+said.path, "equals", asked.operand())}},
		"it was asked for %s and answered for %s", brief(asked.Value), brief(said.value))
}

var (
	amount = regexp.MustCompile(`^[$€£]? ?(-?\d+(?:,\d{3})*(?:\.\d+)?) ?[$€£]?$`)
	// labelledNumber finds "total is $30" and "Count: 3", and countedNoun "now has 3 items".
	labelledNumber = regexp.MustCompile(
		`(?i)\b([a-z]+)(?: is now| is| now|:| =) +[$€£]?(-?\d+(?:,\d{3})*(?:\.\d+)?)(?:[^\w%:/-]|$)`)
	countedNoun = regexp.MustCompile(
		`(?i)\b(?:now ha(?:s|ve)|now holds|now contains|there are now|you have) (\d+) ([a-z]+)|\b(\d+) ([a-z]+) (?:left|remaining|in total)`)
)

func numberIn(v value.Value) (float64, bool) {
	match := amount.FindStringSubmatch(strings.TrimSpace(v.Plain()))
	if match == nil {
		return 0, false
	}
	n, err := strconv.ParseFloat(strings.ReplaceAll(match[1], ",", ""), 64)
	return n, err == nil
}

// numbersSaid lists the numbers that a reply gives under a name. Those in prose have no path.
func (c Call) numbersSaid() (said []leaf) {
	for _, l := range leaves(c.said()) {
		if _, is := numberIn(l.value); is && !l.inList && l.key() != "" && !isCode(l.key()) &&
			!timeWords.in(l.key()) && !messageKeys.has(l.key()) {
			said = append(said, l)
		}
	}
	if c.said().Kind() != value.String {
		return said
	}
	for _, match := range labelledNumber.FindAllStringSubmatch(c.prose(), -1) {
		said = append(said, leaf{keys: []string{match[1]}, value: value.Text(match[2])})
	}
	for _, match := range countedNoun.FindAllStringSubmatch(c.prose(), -1) {
		said = append(said, leaf{keys: []string{match[2] + match[4] + " count"}, value: value.Text(match[1] + match[3])})
	}
	return slices.DeleteFunc(said, func(l leaf) bool { return isCode(l.key()) })
}

// near reports whether two numbers are one, but for sign, rounding, or the one being in hundredths.
func near(said, seen float64) bool {
	said, seen = math.Abs(said), math.Abs(seen)
	return slices.ContainsFunc([]float64{seen, seen * 100, seen / 100}, func(n float64) bool {
		return math.Abs(said-n) < 0.011 || said == math.Round(n) && n > 1
	})
}

// explains reports whether a number is one of a call's arguments, or is to be found in what the call changed.
func (e *Explorer) explains(c Call, said float64) bool {
	var numbers []float64
	add := func(v value.Value) {
		for _, l := range leaves(v) {
			if n, is := numberIn(l.value); is && !isID(l.key()) {
				numbers = append(numbers, n)
			}
		}
	}
	add(c.Args)
	rows := 0
	for _, d := range e.changes(c) {
		was, _ := numberIn(d.Before)
		if now, is := numberIn(d.After); is {
			numbers = append(numbers, now, now-was)
		} else if d.Before.IsZero() != d.After.IsZero() {
			rows++
			add(d.Before.Or(d.After))
			numbers = append(numbers, float64(rows))
		}
	}
	return slices.ContainsFunc(numbers, func(n float64) bool { return near(said, n) })
}

// wrongNumber accuses a reply whose number is not the one that the state has under that name.
func (e *Explorer) wrongNumber(t Trace) *accusation {
	c := t.last()
	if onlyReads(c.tool()) || vocabularyOf("quote estimate preview").in(c.Tool) {
		return nil
	}
	singles, rows := e.singlePlaces(c), c.rowPlaces()
	for _, said := range c.numbersSaid() {
		n, _ := numberIn(said.value)
		name := words(said.key())
		// A record with an id of its own, such as an order, has its own total.
		ownRecord := slices.ContainsFunc(said.row.Members(), func(m value.Member) bool {
			return isID(m.Key) && !mentionsWhole(c.Args.String(), m.Value.Plain()) && !c.After.shows(m.Value.Plain())
		})
		if len(name) == 0 || ownRecord || e.explains(c, n) {
			continue
		}
		isNumber := func(p place) bool { _, is := numberIn(p.value); return is }
		named := func(p place) bool {
			context := slices.Concat(words(p.reading.Name), words(strings.Join(p.keys, " ")),
				[]string{"new", "data", "result", "state"})
			last := words(p.reading.Name + " " + p.key())
			return isNumber(p) && last[len(last)-1] == name[len(name)-1] &&
				(len(words(p.key())) < 2 || folded(p.key()) == folded(said.key())) &&
				!slices.ContainsFunc(words(strings.Join(said.keys, " ")), func(word string) bool {
					return !slices.Contains(context, word)
				})
		}
		inRow := func(p place) bool { return isNumber(p) && folded(p.key()) == folded(said.key()) }
		candidates := slices.Concat(slices.DeleteFunc(slices.Clone(singles), func(p place) bool { return !named(p) }),
			slices.DeleteFunc(slices.Clone(rows), func(p place) bool { return !inRow(p) }))
		if len(candidates) == 0 {
			if a := e.wrongCount(c, said, n); a != nil {
				return a
			}
			if a := e.wrongOnPage(c, said, n); a != nil {
				return a
			}
		}
		p, found := only(candidates, isNumber)
		seen, _ := numberIn(p.value)
		was, _ := numberIn(p.was)
		// What was emptied, as by a checkout, may be reported with its tax.
		if !found || near(n, seen) || seen == 0 && was != 0 || countsRows(p.reading, n) {
			continue
		}
		return accuse(witness.Critical, p.sameAs(said), "%s is %s, not %s", p.name(), p.value.Plain(), said.value.Plain())
	}
	return nil
}

// countsRows reports whether a number is how many rows a reading has, in all or of some kind, or the sum of a column.
func countsRows(r Reading, n float64) bool {
	for _, list := range lists(r.Value) {
		tally := map[string]float64{"": float64(list.value.Len())}
		for _, l := range leaves(list.value) {
			amount, _ := numberIn(l.value)
			if l.value.Kind() == value.Bool || vocabularyOf("status state").in(l.key()) {
				tally[l.key()+"="+l.value.String()]++
			} else if !isID(l.key()) && amount != 0 {
				tally[l.key()] += amount
			}
		}
		for _, count := range tally {
			if count == n {
				return true
			}
		}
	}
	return false
}

// wrongCount compares a count in the reply, which the state does not name, with the length of the one list that the
// call changed.
func (e *Explorer) wrongCount(c Call, said leaf, n float64) *accusation {
	for _, r := range c.After.Readings {
		all := lists(r.Value)
		tool, _ := c.After.Tool(r.tool())
		if len(all) != 1 || isPaged(tool, r.Value) || !slices.ContainsFunc(e.dataChanges(c), func(d change) bool {
			return d.reading.Name == r.Name
		}) {
			continue
		}
		about := slices.Concat(r.subject(), words(all[0].key()), []string{"count", "total", "item", "size"})
		name := words(said.key())
		if len(said.keys) > 1 || !slices.Contains(name, "count") || slices.ContainsFunc(name, func(word string) bool {
			return !slices.Contains(about, word)
		}) ||
			countsRows(r, n) || n == 0 || all[0].value.Len() >= 10 && all[0].value.Len()%5 == 0 {
			continue
		}
		p := proof{observe: []Reading{r}, expect: []value.Value{checkThat(r.Name+all[0].path, "count", value.Int(int(n)))}}
		if said.path != "" && said.value.Kind() == value.Number {
			p.save, p.expect[0] = value.ObjectOf(value.Field("said", value.Text("reply"+said.path))),
				p.expect[0].With("count", value.Text("${said}"))
		}
		a := accuse(witness.Warning, p, "%s has %d rows, not %s", r.Name+all[0].path, all[0].value.Len(), said.value.Plain())
		a.proofs = append(a.proofs, proof{expect: []value.Value{c.saysOtherwise()}})
		return a
	}
	return nil
}

// wrongOnPage compares a number with the one line of the page that has it under the same name.
func (e *Explorer) wrongOnPage(c Call, said leaf, n float64) *accusation {
	name := words(said.key())
	label := name[len(name)-1]
	pattern := regexp.MustCompile(`(?i)\b` + label + `s?\b[:\s]*[$€£]? ?(-?\d+(?:,\d{3})*(?:\.\d+)?)`)
	now, before := pattern.FindAllStringSubmatch(strings.Join(c.After.Lines, "\n"),
		-1), pattern.FindStringSubmatch(strings.Join(c.Before.Lines, "\n"))
	if len(now) != 1 || before == nil || len(said.keys) > 1 ||
		len(name) > 1 && !overlap(name[:1], append(nouns(c.Tool), "new")) || c.After.Cut {
		return nil
	}
	seen, _ := numberIn(value.Text(now[0][1]))
	was, _ := numberIn(value.Text(before[1]))
	// A page that stood still may only be behind its data.
	if near(n, seen) || near(n, seen-was) || seen == was && e.mayHaveActed(c) || seen == 0 && was != 0 ||
		slices.ContainsFunc(e.pageChanges(c), func(p witness.PageChange) bool {
			return mentionsWhole(p.After, said.value.Plain())
		}) {
		return nil
	}
	page, number := pageReading("body"), regexp.QuoteMeta(said.value.Plain())
	p := proof{observe: []Reading{page}}
	if said.path != "" {
		p.save, number = value.ObjectOf(value.Field("said", value.Text("reply"+said.path))), "${said}"
	}
	p.expect = []value.Value{checkThat(page.Name, "matches", value.Text(`(?i)`+label+`s?\W*`+number))}
	return accuse(witness.Warning, p, "the page says %q, not %s", strings.Join(strings.Fields(now[0][0]), " "),
		said.value.Plain())
}

// marks are the verbs that set a flag, each with the names of that flag.
var marks = map[string]vocabulary{
	"complete": vocabularyOf("done completed complete"), "finish": vocabularyOf("done finished"),
	"done":    vocabularyOf("done completed"),
	"archive": vocabularyOf("archived"), "pin": vocabularyOf("pinned"), "star": vocabularyOf("starred"),
	"publish": vocabularyOf("published"),
}

// notSet accuses a call that said it set a value, which the state does not have under that name.
func (e *Explorer) notSet(t Trace) *accusation {
	c := t.last()
	searched := c.rowPlacesIn(func(r Reading, list leaf) bool {
		// What changes in a search is not taken for data, so only one that stood still is evidence.
		return r.searchesFor(nouns(c.Tool), list) &&
			!slices.ContainsFunc(e.changes(c), func(d change) bool { return d.reading.Name == r.Name })
	})
	rows := append(c.rowPlaces(), searched...)
	if c.tool().Hints.ReadOnly || len(e.dataChanges(c)) > 0 && !slices.ContainsFunc(rows, func(p place) bool {
		return value.Equal(p.value, p.was)
	}) {
		return nil
	}
	isSearched := func(p place) bool {
		return slices.ContainsFunc(searched, func(other place) bool { return other.check == p.check })
	}
	about := func(p place) bool {
		return p.reading.isAbout(nouns(c.Tool)[:min(1, len(nouns(c.Tool)))], p.leaf) ||
			slices.Contains(e.written[c.Tool], p.reading.Name) || isSearched(p)
	}
	for _, word := range words(c.Tool) {
		p, found := only(rows, func(p place) bool { return marks[word].in(p.key()) && about(p) })
		if found && p.value.IsFalse() && p.was.IsFalse() && len(c.Inputs) == 1 && c.affirms() &&
			!vocabularyOf("not un toggle clear remove delete").in(c.Tool) {
			return accuse(witness.Critical, proof{mayRefuse: true, observe: []Reading{p.reading},
				expect: []value.Value{checkThat(p.check, "contains", value.Boolean(true))}},
				"%s is still false for %s", p.name(), brief(c.Inputs[0].Value))
		}
	}
	if verbOf(c.Tool) != sets || len(t.Calls) > 1 && value.Equal(t.Calls[len(t.Calls)-2].Args, c.Args) {
		return nil
	}
	places := slices.DeleteFunc(rows, func(p place) bool { return !about(p) })
	if !slices.ContainsFunc(c.Inputs, func(in Input) bool { return isID(in.name()) }) {
		places = e.singlePlaces(c)
	}
	for _, in := range c.Inputs {
		name := strings.TrimPrefix(folded(in.name()), "new")
		if len(c.Inputs) == 1 && vocabularyOf("value level").has(name) {
			name = strings.Join(nouns(c.Tool), "")
		}
		p, found := only(places, func(p place) bool { return folded(p.key()) == name })
		if !found || isCode(in.name()) || !value.Equal(p.value, p.was) || p.value.Kind() != in.Value.Kind() ||
			p.value.Kind() >= value.List ||
			keptAs(in.Value, p.value) || e.wasStoredAs(c, in, p) ||
			mentionsWhole(c.said().String(), p.value.Plain()) && !mentionsWhole(c.said().String(), in.Value.Plain()) {
			continue
		}
		// Another change may be this one under another name, and a number may have met a bound.
		isMarker := markerPattern.MatchString(in.Value.Str())
		if len(e.dataChanges(c)) > 0 && (!isMarker || c.After.shows(in.Value.Str())) {
			continue
		}
		unclaimed := !isMarker && !mentionsWhole(c.said().String(), in.Value.Plain())
		if unclaimed && isSearched(p) && len(c.writes()) > 0 {
			continue // the server may have computed this from the same value before
		}
		severity := witness.Critical
		if unclaimed || len(e.pageChanges(c)) > 0 {
			severity = witness.Warning
		}
		operator := "equals"
		if p.inList {
			operator = "contains"
		}
		return accuse(severity, proof{mayRefuse: true, observe: []Reading{p.reading},
			expect: []value.Value{checkThat(p.check, operator, in.operand())}},
			"%s is still %s, not %s", p.name(), brief(p.value), brief(in.Value))
	}
	return nil
}
