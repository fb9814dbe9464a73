package explore

import (
	"cmp"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

var (
	// forgivingWords are those of a tool that says it takes ids that are not there.
	forgivingWords = vocabularyOf("idempotent upsert exist ignored ignore noop")
	// setWords name the collections that hold a thing once, however often it is added.
	setWords = vocabularyOf(
		"favorite favourite bookmark tag label wishlist watchlist wish watch like star follow member pin compare " +
			"subscriber filter once already idempotent duplicate unique set ensure replace overwrite")
	// countedWords name the collections that hold a thing as often as it is added.
	countedWords = vocabularyOf("cart basket bag order counter count quantity qty amount point score stock")
)

// unknownID accuses a tool that gives an id that cannot exist the reply that it gave a real one.
func (e *Explorer) unknownID(t Trace) *accusation {
	c := t.last()
	unknown := c.inputs(Impossible)
	if len(unknown) != 1 || !c.saidDone() || c.hindered() || forgivingWords.in(c.tool().Description) {
		return nil
	}
	for _, trace := range e.known(c.Tool).controls {
		control := trace.last()
		i := slices.IndexFunc(control.Inputs, func(in Input) bool { return slices.Equal(in.At, unknown[0].At) })
		if i < 0 || !c.repliesLike(control) {
			continue
		}
		known := control.Inputs[i]
		isReal := known.Source == Real || e.seenToAct(control) && !e.seenToAct(c) ||
			known.Source == Example && e.seenToAct(control) && slices.ContainsFunc(c.After.Lines, surelyRefuses.MatchString) &&
				!slices.ContainsFunc(control.After.Lines, surelyRefuses.MatchString)
		if !isReal {
			continue
		}
		if onlyReads(c.tool()) && (c.prose() == "" || control.Before.Address == control.After.Address) {
			// A tool that only reads may rightly find nothing, but not another thing's record.
			other := slices.IndexFunc(leaves(c.said()), func(l leaf) bool {
				isBlank := slices.Contains([]string{"", "0", "-1", unknown[0].Value.Plain()}, l.value.Plain())
				return !l.inList && isID(l.key()) && !isBlank &&
					value.Equal(at(control.said(), l.path).Or(value.Nil()), known.Value)
			})
			if other < 0 {
				continue
			}
		} else if !c.affirms() || !e.mayHaveActed(control) && (e.known(c.Tool).acted || !e.claims(control)) {
			// A control that did nothing may itself be a refusal in words.
			continue
		}
		a := accuse(witness.Warning, proof{mayRefuse: true, expect: []value.Value{c.saysOtherwise()}},
			"%s %s cannot exist, and the reply is the one that the real %s gets", unknown[0].name(),
			brief(unknown[0].Value), brief(known.Value))
		// A reply that differs each time can only be held to being a refusal.
		a.proofs = append(a.proofs, proof{status: witness.StatusError})
		return a
	}
	return nil
}

func (c Call) saysOtherwise() value.Value {
	return checkThat("reply", "not_equals", literal(c.said())).With("within", value.Text("0s"))
}

// does is what a call says it does: by the first word of its reply, by the action that it names, or by its tool's name.
func (c Call) does() verb {
	kind := verbOf(c.Tool)
	for _, in := range c.Inputs {
		if vocabularyOf("action operation op command").in(in.name()) {
			if kind == advances {
				return sets // toggle_layer with the action add
			}
			return verbOf(in.Value.Str())
		}
	}
	if kind == advances && slices.ContainsFunc(c.Inputs, func(in Input) bool { return in.Value.Kind() == value.Bool }) {
		return sets
	}
	return cmp.Or(kind, advancesIf(vocabularyOf("checkout").in(c.Tool)))
}

func advancesIf(is bool) verb {
	if is {
		return advances
	}
	return otherVerb
}

// didNothing returns the check that c lacks the effect which control had, with that effect in words.
func (e *Explorer) didNothing(c, control Call) (p proof, effect string, nothing bool) {
	if c.unreadStorage() || c.changedTools() || len(e.dataChanges(c)) > 0 {
		return p, "", false
	}
	p.mayRefuse = true
	if missing := e.missingEffect(c, control); missing != nil {
		// Where a tool changes data, a change of the page alone is a message about it.
		p.observe, p.expect = []Reading{missing.reading},
			[]value.Value{checkThat(missing.reading.Name, "changed", value.Boolean(true))}
		unseen := c.reachedServer() && missing.reading.stored()
		return p, missing.String(), !unseen && !slices.ContainsFunc(e.pageChanges(c), func(p witness.PageChange) bool {
			return p.Role == "row"
		})
	}
	shown := slices.DeleteFunc(e.pageChanges(control), func(p witness.PageChange) bool {
		return p.Selector == "" || p.Frame != ""
	})
	if len(shown) == 0 || e.mayHaveActed(c) || len(e.dataChanges(control)) > 0 {
		return p, "", false
	}
	page := pageReading(shown[0].Selector)
	p.observe, p.expect = []Reading{page}, []value.Value{checkThat(page.Name, "changed", value.Boolean(true))}
	return p, pageEffect(shown[0]), true
}

// pageEffect says what a call did to the page, as change.String does for data.
func pageEffect(p witness.PageChange) string {
	if p.After == "" {
		return "took " + brief(value.Text(p.Before)) + " off the page"
	}
	return "put " + brief(value.Text(p.After)) + " on the page"
}

func (c Call) hasRequestID() bool {
	return slices.ContainsFunc(leaves(c.Args), func(l leaf) bool { return requestWords.in(l.key()) })
}

// counts reports whether what a call adds to holds a thing as often as it is added.
func (c Call) counts() bool {
	about := c.Tool + " " + c.tool().Description
	return !setWords.in(about) && !c.hasRequestID() &&
		(countedWords.in(about) || slices.ContainsFunc(c.tool().Schema.Get("properties").Keys(), countedWords.in) ||
			c.Args.Len() == 0)
}

// secondAdd accuses a tool that adds, and whose second call leaves no more than its first did.
func (e *Explorer) secondAdd(t Trace) *accusation {
	c := t.last()
	if len(t.Calls) < 2 || c.does() != creates || c.tool().Hints.ReadOnly || !c.saidDone() ||
		c.hindered() || len(c.inputs(Impossible)) > 0 {
		return nil
	}
	first := t.Calls[len(t.Calls)-2]
	if first.Tool != c.Tool || !first.saidDone() || !c.repliesLike(first) ||
		!vocabularyOf("add append insert reorder create").in(c.Tool) {
		return nil
	}
	if p, effect, nothing := e.didNothing(c, first); nothing && c.counts() && c.affirms() {
		return accuse(witness.Warning, p, "this second call changed nothing, though the first one %s", effect)
	}
	older, newer := markersIn(first.Args), markersIn(c.Args)
	if len(older) == 0 || len(newer) == 0 || older[0] == newer[0] || setWords.in(c.tool().Description) {
		return nil
	}
	for _, r := range holders(first.After.Readings, older[:1]) {
		now, _ := c.After.reading(r.Name)
		inList := slices.ContainsFunc(leaves(r.Value), func(l leaf) bool {
			return l.inList && mentions(l.value.Str(), older[0])
		})
		tool, _ := c.After.Tool(r.tool())
		if inList && !incidentalWords.in(r.Name) && !isPaged(tool, r.Value) && mentions(now.Value.String(),
			newer[0]) && !c.After.shows(older[0]) {
			return accuse(witness.Warning,
				proof{mayRefuse: true, observe: []Reading{r}, expect: []value.Value{hasText(r, older[0])}},
				"this second call took the place of the first: %s no longer has %q", r.Name, older[0])
		}
	}
	return nil
}

// noEffect accuses a call that changed nothing, where the same reply came with an effect elsewhere.
func (e *Explorer) noEffect(t Trace) *accusation {
	c := t.last()
	if onlyReads(c.tool()) || !c.affirms() || c.hindered() || len(c.inputs(Impossible)) > 0 || c.does() == resets ||
		len(c.Effects.OutOfSight) > 0 && !c.reachedServer() || forgivingWords.in(c.tool().Description) {
		return nil
	}
	for _, trace := range e.known(c.Tool).controls {
		control := trace.last()
		if !c.repliesLike(control) || control.does() != c.does() || control.Sealed != c.Sealed {
			continue
		}
		if p, effect, nothing := e.didNothing(c, control); nothing && e.notInPlace(t, control) {
			return accuse(witness.Warning, p, "nothing changed, though another call with the same reply %s", effect)
		}
	}
	return nil
}

// notInPlace reports whether a trace's last call must have had something to do.
func (e *Explorer) notInPlace(t Trace, control Call) bool {
	c := t.last()
	switch c.does() {
	case removes:
		// To remove a filter or a coupon is to reset it. To remove a named thing twice is the same as an unknown id.
		_, named := c.target()
		return !setWords.in(c.Tool) && !vocabularyOf("all coupon discount selection highlight").in(c.Tool+" "+c.Args.String()) &&
			(!named || verbOf(c.Tool) != removes || len(t.Calls) == 1 || t.Calls[len(t.Calls)-2].Tool != c.Tool)
	case creates:
		return c.counts() && (len(t.Calls) == 1 || t.Calls[len(t.Calls)-2].Tool != c.Tool)
	case advances:
		// A reply that gives the unchanged number is honest about a bound.
		return !c.hasRequestID() && !vocabularyOf("vote upvote next previous").in(c.Tool) &&
			!strings.ContainsAny(c.said().String(), "0123456789") ||
			vocabularyOf("checkout pay place purchase buy").in(c.Tool) && !c.hasRequestID()
	}
	if incidentalWords.in(c.Tool) {
		return false
	}
	if len(t.Calls) > 1 && c.does() == sets {
		// It was just set to another of its choices.
		previous := t.Calls[len(t.Calls)-2]
		chosen := slices.DeleteFunc(slices.Clone(c.Inputs), func(in Input) bool { return isID(in.name()) })
		if previous.Tool == c.Tool && len(chosen) == 1 && len(listed(schemaAt(c.tool().Schema, chosen[0].At))) > 0 &&
			previous.saidDone() &&
			vocabularyOf("set change switch").in(c.Tool) && e.seenToAct(previous) && !value.Equal(previous.Args, c.Args) &&
			len(value.Diff("x", previous.Args, c.Args)) == 1 &&
			!value.Equal(put(previous.Args, chosen[0].At, chosen[0].Value), previous.Args) {
			return true
		}
	}
	// The very same call brought text elsewhere, of which the page now has none.
	came := slices.DeleteFunc(slices.Clone(control.After.Lines), func(line string) bool {
		return slices.Contains(control.Before.Lines, line) || noticeWords.MatchString(line)
	})
	return value.Equal(c.Args, control.Args) && len(came) > 0 && !c.After.Cut && !t.narrowed() &&
		len(e.dataChanges(control)) == 0 &&
		!slices.ContainsFunc(t.earlier(), func(earlier Call) bool { return earlier.Tool == c.Tool }) &&
		!slices.ContainsFunc(came, func(line string) bool { return slices.Contains(c.After.Lines, line) })
}
