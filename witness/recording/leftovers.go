package recording

import (
	"fmt"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/preflight"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// A rerun on a shared backend finds what this run wrote. Each check there must need a new write: by a text of the
// run's own, by a change, or by a step that first puts the old value back. Failing those, `given` refuses the leftover.

const needsReset = "a rerun is inconclusive until its setup takes this away"

var (
	proseKeys = wordSet(`text note notes body comment message description subject content bio nickname caption summary headline
		motto memo greeting`)
	// These may be new text, or name a thing that exists.
	labelKeys = wordSet(`title name label tag todo task item topic`)

	addingVerbs  = wordSet(`add create new append post insert increment increase bump log send submit`)
	editingVerbs = wordSet(`set update edit change save rename`)
	picking      = wordSet(`to cart basket bag order favorite favourite wishlist bookmark`)
)

// isFreeText reports whether an argument is the caller's own words, so that any others would do.
func isFreeText(call judge.Call, argument value.Member) bool {
	switch {
	case argument.Value.Str() == "":
		return false
	case endsWith(argument.Key, proseKeys):
		return true
	case !endsWith(argument.Key, labelKeys) || hasWord(call.Tool, picking):
		return false
	default:
		isTheEdit := call.Arguments.Len() == 1 || hasWord(call.Tool, words(argument.Key)) ||
			hasWord(argument.Key, []string{"new"}) ||
			slices.ContainsFunc(call.Arguments.Members(), func(m value.Member) bool { return endsWith(m.Key, idWords) })
		return hasWord(call.Tool, addingVerbs) || hasWord(call.Tool, editingVerbs) && isTheEdit
	}
}

// namesThings reports whether a call's arguments pick something that exists, which an honest tool may take only once.
func namesThings(call judge.Call) bool {
	return slices.ContainsFunc(leaves("", "", call.Arguments), func(l leaf) bool {
		return !requestID.MatchString(identifier(l.key)) && !isFreeText(call, value.Field(l.key, l.Value)) &&
			(l.Str() != "" || endsWith(l.key, idWords))
	})
}

// staysBehind reports whether a call brought a text into state that a rerun will find.
func (r *recorder) staysBehind(call judge.Call, text value.Value) bool {
	has := func(v value.Value) bool { return holds(leaves("", "", v), text) }
	if slices.ContainsFunc(r.steps, func(c numbered) bool { return has(c.Said().Unwrapped()) }) || has(call.Before.Document()) {
		return false
	}
	stays := r.pageShared && reachesBackend(call) && slices.ContainsFunc(call.Effects.Page, func(c witness.PageChange) bool {
		return strings.Contains(c.After, text.Str()) && !strings.Contains(c.Before, text.Str())
	})
	for _, s := range r.Sources {
		switch {
		case r.startsAsNew(s.Name) || s.onPage() && !s.Own:
		case s.Own:
			stays = stays || has(call.After.Reading(s.Name).Value) || has(s.Now.Value)
		case has(s.Now.Value):
			stays = stays || reachesBackend(call)
		}
	}
	return stays
}

// makeTextUnique ties a text to the run, if the tool's schema takes that.
func (r *recorder) makeTextUnique(call judge.Call, argument value.Member) {
	if r.accepts(call, argument.Key, argument.Value.Str()+"-"+sampleRun) {
		declared := !r.tool(call.Tool).Schema.Get("properties").Get(argument.Key).IsZero()
		r.variables = append(r.variables, variable{leaf: leaf{key: argument.Key, Value: argument.Value},
			written: literal(argument.Value.Str()) + "-" + runID, text: true, undeclared: !declared})
	}
}

func (r *recorder) accepts(call judge.Call, key, text string) bool {
	return r.tool(call.Tool).Schema.Get("properties").Get(key).Get("format").IsZero() && r.isValid(call, key, value.Text(text))
}

func (r *recorder) isValid(call judge.Call, key string, v value.Value) bool {
	compiled, _ := preflight.Compile(r.tool(call.Tool).Schema) // a broken schema refuses nothing
	return compiled.Check(call.Arguments.With(key, v)) == nil
}

// checkRow checks a whole row. old is what it is known to have been, and wanted is its repeatable part.
func (r *recorder) checkRow(in scope, path, key string, old, row, wanted value.Value) {
	// A tool may ignore an argument that its schema does not declare, so a new row with or without the run's id will do.
	for _, l := range leaves("@", "", wanted) {
		if i := slices.IndexFunc(r.variables, func(v variable) bool { return v.undeclared && v.written == l.Str() }); i >= 0 {
			either := fmt.Sprintf("%s[?%s == %s || %[2]s == %[4]s]", path, l.path, l, literalValue(r.variables[i].Value))
			r.add(in.changing(), either, check.Exists, value.Boolean(true), "")
			if wanted = flat(wanted.With(l.key, value.Value{})); len(vars.Names(wanted.String())) == 0 {
				return
			}
		}
	}
	r.add(in.item(true), path, check.Contains, wanted, "")
	if !r.mayKeep(in.Source) || r.isOfThisRun(row, in.step > 0 && old.IsZero()) {
		return
	}
	edited := !old.IsZero() || in.step == 0 && slices.ContainsFunc(r.writers(in), func(call judge.Call) bool {
		return namesRow(call, row) || edits(call) && showsArgument(call, row)
	})
	dated := slices.ContainsFunc(row.Members(), func(m value.Member) bool { return endsWith(m.Key, timeWords) })
	picked := slices.ContainsFunc(leaves("", key, row), func(l leaf) bool {
		return r.wasAsked(l.key, l.Value) && (endsWith(l.key, idWords) || l.Str() != "" && !dated)
	})
	switch {
	case edited:
		r.refuseLeftover(in, path, row, wanted)
	case len(vars.Names(wanted.String())) > 0:
		// An id that was only read may have picked the thing that a call added.
		if in.step > 0 && picked {
			r.refuseLeftover(in, path, row, wanted)
		}
	case picked:
		r.refuseLeftover(in, path, row, wanted)
	default:
		r.add(in.item(true), rowsLike(path, wanted), check.Changed, value.Boolean(true), "")
	}
}

// rowsLike is the path of a list's rows that have a row's members.
func rowsLike(path string, row value.Value) string {
	var tests []string
	for _, l := range leaves("@", "", row) {
		tests = append(tests, l.path+" == "+l.String())
	}
	return path + "[?" + strings.Join(tests, " && ") + "]"
}

// guard keeps a check that a path has a fixed value, or none, from passing on what an earlier run has set.
func (r *recorder) guard(in scope, path string, before, after value.Value) {
	setEarlier := slices.ContainsFunc(r.items, func(item Item) bool {
		return item.On && item.Step > 0 && item.Step != in.step && item.Body.Get("path").Str() == path &&
			!item.Body.Get(string(check.Equals)).IsZero()
	})
	switch {
	case !r.mayKeep(in.Source) || setEarlier || r.restores[in.step] != nil && in.onPage():
	case in.step == 0 && r.checkEarlierValue(in, path, after):
	case in.Own && !r.Resets && r.restore(in, path, before, after):
	case after.IsZero():
		r.add(in.given(), path, check.Exists, value.Boolean(true), needsReset)
	case in.step > 0 && before.IsZero():
		r.add(in.given(), path, check.Absent, value.Boolean(true), needsReset)
	default:
		r.add(in.given(), path, check.NotEquals, literalValue(after), needsReset)
	}
}

// argumentFor returns the name under which a call was given v, or "".
func argumentFor(call judge.Call, v value.Value) string {
	for _, m := range call.Arguments.Members() {
		if value.Equal(m.Value, v) {
			return m.Key
		}
	}
	return ""
}

// checkEarlierValue checks the step that set a path to another value before the last one did, if there is one.
func (r *recorder) checkEarlierValue(in scope, path string, final value.Value) bool {
	for i, last := range slices.Backward(r.steps) {
		key := argumentFor(last.Call, final)
		for _, call := range slices.Backward(r.steps[:i]) {
			earlier := call.Arguments.Get(key)
			same := call.Tool == last.Tool && value.Equal(call.Arguments.With(key, final), last.Arguments)
			if wanted := r.repeatable(key, earlier); key != "" && same && isScalar(wanted) && !value.Equal(earlier, final) {
				r.add(scope{in.Source, call.step}.item(true), path, check.Equals, wanted, "")
				return true
			}
		}
	}
	return false
}

// restore has a step of its own put a path's old value back first, by the same tool.
func (r *recorder) restore(in scope, path string, before, after value.Value) bool {
	call := r.steps[len(r.steps)-1]
	key := argumentFor(call.Call, after)
	unfit := r.tool(call.Tool).Hints.Consequential ||
		slices.ContainsFunc(call.Arguments.Members(), func(m value.Member) bool { return r.isRequestID(call.Call, m.Key) })
	if key == "" || unfit || hasWord(call.Tool, addingVerbs) || before.Kind() != after.Kind() ||
		r.isSecret(key, before) || !r.isValid(call.Call, key, before) {
		return false
	}
	if r.restores[in.step] == nil {
		step := r.items[slices.IndexFunc(r.items, func(item Item) bool { return item.Kind == Step && item.Step == in.step })]
		step.Step += len(r.Calls)
		r.restores[in.step] = &step
	}
	step := r.restores[in.step]
	arguments := step.Body.Get("args").With(key, literalValue(before))
	step.Body, step.Label = step.Body.With("args", arguments), call.Tool+" "+flow(arguments)+
		" (added, so that the next step has something to change)"
	r.add(scope{in.Source, step.Step}.item(true), path, check.Equals, literalValue(before), "")
	return true
}

// checkMoved asks at least for a change in a shared source that a step has added to, where nothing else shows the write.
func (r *recorder) checkMoved(source Source) {
	checks := slices.DeleteFunc(slices.Clone(r.items), func(item Item) bool { return !item.On || item.Observer != source.Name })
	// A reply and a reading may agree on what was there already.
	proven := slices.ContainsFunc(checks, func(item Item) bool { return item.Body.Get(string(check.SameAs)).IsZero() })
	if proven || !r.mayKeep(source) || source.moves(source.Name) {
		return
	}
	for _, call := range r.steps {
		agreed := slices.ContainsFunc(checks, func(item Item) bool { return item.Step == call.step })
		if !reachesBackend(call.Call) || !agreed && !r.wrote(call.Call, source) {
			continue
		}
		if in := (scope{source, call.step}); adds(call.Call) {
			r.add(in.item(true), source.Name, check.Changed, value.Boolean(true), "")
		} else {
			r.add(in.item(false), source.Name, check.Changed, value.Boolean(true), "tick it if each call should change it")
		}
	}
}

// adds reports whether a call will change the state each time that it is made.
func adds(call judge.Call) bool { return hasWord(call.Tool, addingVerbs) && !namesThings(call) }
